"""The study's conditions, materials, trials and scoring."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from cogvsa.lab import (
    Baseline,
    Condition,
    Criterion,
    Design,
    Experiment,
    Factor,
    Mean,
    Measure,
    Trial,
)
from cogvsa.lab.list_columns import LIST_LENGTH, SERIAL_RECALL
from cogvsa.lab.serial_scoring import serial_rows, transpositions
from cogvsa.tasks import OrderedRecall
from cogvsa.tasks.lists import LETTER_OFF, LETTER_ON

#: The letters that rhyme (S, for similar) and those that do not (D).
LETTERS = {"S": tuple("BDGPTV"), "D": tuple("HKMQRY")}
#: A letter's name is one syllable, of three sounds. Rhyming letters differ only in the first.
SOUNDS = {
    letter: (f"{letter} onset", f"{rime} nucleus", f"{rime} coda")
    for kind, letters in LETTERS.items()
    for letter in letters
    for rime in ["ee" if kind == "S" else letter]
}
#: Every list that the letters can fill, up to eight long.
PATTERNS = tuple(
    "".join(pattern)
    for length in range(2, 9)
    for pattern in product(LETTERS, repeat=length)
    if all(pattern.count(kind) <= len(letters) for kind, letters in LETTERS.items())
)


def lists(*patterns: str) -> list[Condition]:
    """The conditions of the first experiment with lists of these types."""
    return [{"experiment": 1, "list_type": pattern} for pattern in patterns]


class ConfusableLists(Experiment[OrderedRecall]):
    """Experiments 1 and 3 of the study, which the model takes in the same way."""

    name = "confusable-lists"
    summary = "Serial recall of letters that sound alike"
    authors = "Farrell & Lewandowsky (2003)"
    citation = (
        "Farrell & Lewandowsky (2003). Dissimilar items benefit from phonological similarity in "
        "serial recall. Journal of Experimental Psychology: Learning, Memory, and Cognition, 29, "
        "838-849. Experiments 1 and 3."
    )
    provenance = (
        "Computed from the raw trials of 20 and 17 people (normed1201.txt and psim2dat.ed in the "
        "BenchmarksWM collection of Oberauer et al., 2018). The letters, their sounds and the "
        "rate of two a second are model-written assumptions."
    )
    human = Path(__file__).with_name("human.csv")
    task_type = OrderedRecall
    factors = (
        Factor("experiment", "Experiment", range(1, 4, 2), caption="Exp. {}".format, usual=1),
        Factor("list_type", "List type", PATTERNS),
    )
    measures = (
        Measure(
            "spc",
            "Recalled in position",
            Mean("correct", "position"),
            x_label="Serial position",
            xs=lambda condition: range(1, len(condition["list_type"]) + 1),
            bounds=(0, 1),
            baselines=(Baseline.mean_by("position alone", "x"),),
        ),
        Measure(
            "transposition",
            "Share of misplaced letters",
            transpositions,
            x_label="Distance moved",
            xs=lambda condition: range(1, len(condition["list_type"])),
            bounds=(0, 1),
            baselines=(Baseline.mean_by("distance alone", "x"),),
            fitted=False,
        ),
    )
    trial_columns = (
        *SERIAL_RECALL,
        replace(LIST_LENGTH, derive=[lambda list_type: list_type.str.len()]),
    )
    criteria = (Criterion.rmse("spc", 0.08), Criterion.r("transposition", 0.9))
    quick = Design(subjects=8, trials=20, conditions=lists("DDDDDD", "SDSDSD", "SSSSSS"))
    full = Design(subjects=48, trials=10)
    fitting = Design(subjects=4, trials=3)
    example = lists("SDSDSD")[0]

    def task(self, conditions: Sequence[Condition], seed: int) -> OrderedRecall:
        slots = max(6, *(len(each["list_type"]) for each in conditions))
        return OrderedRecall(list(SOUNDS), slots, sounds=SOUNDS, shown=LETTER_ON, blank=LETTER_OFF)

    def trial(self, task: OrderedRecall, condition: Condition, rng: np.random.Generator) -> Trial:
        piles = {kind: rng.permutation(letters).tolist() for kind, letters in LETTERS.items()}
        items = [piles[kind].pop() for kind in condition["list_type"]]
        return serial_rows(items, (yield from task.trial(items)))

    def cost(self, condition: Condition) -> float:
        return len(condition["list_type"])
