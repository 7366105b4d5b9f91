"""The study's session of lists, and its scoring."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cogvsa.lab import (
    Baseline,
    Column,
    Condition,
    Criterion,
    Design,
    Experiment,
    Factor,
    Mean,
    Measure,
    Result,
    Trial,
)
from cogvsa.lab.list_columns import ITEM, POSITION, RESPONSE
from cogvsa.lab.serial_scoring import serial_rows
from cogvsa.tasks import RecallSession
from cogvsa.tasks.lists import LETTER_OFF, LETTER_ON

#: Model-written: consonants of which no two rhyme.
LETTERS = tuple("BFHJLMQRSWXY")
LENGTH, CYCLES = 8, 16
#: The lists of one cycle, in order, with their captions.
CYCLE = {"filler_a": "first filler", "filler_b": "second filler", "repeated": "repeated list"}


def slopes(result: Result) -> pd.DataFrame:
    """The least-squares gain in accuracy at each occurrence, for each type of list."""
    rows = result.rows("p_correct")
    table = {}
    for kind, curve in rows.groupby("list_type"):
        x = curve["x"] - curve["x"].mean()
        table[kind] = {who: x @ curve[who] / (x @ x) for who in ("human", "model")}
    return pd.DataFrame.from_dict(table, orient="index").rename_axis("list_type")


def _ratio(result: Result) -> float:
    table = slopes(result)
    return float((table["model"] / table["human"])["repeated"])


class HebbRepetition(Experiment[RecallSession]):
    """The study's silent condition. One trial is a subject's whole session of 48 lists."""

    name = "hebb-repetition"
    summary = "Learning of a list that recurs unannounced"
    authors = "Page et al. (2006)"
    citation = (
        "Page, Cumming, Norris, Hitch & McNeil (2006). Repetition learning in the immediate "
        "serial recall of visual and auditory materials. Journal of Experimental Psychology: "
        "Learning, Memory, and Cognition, 32, 716-733."
    )
    provenance = (
        "Computed from the scores of 72 people on each list (Page.Hebb.txt in the BenchmarksWM "
        "collection of Oberauer et al., 2018), probably of experiment 1. The letters, the rate "
        "of two a second and the order within a cycle are assumptions."
    )
    human = Path(__file__).with_name("human.csv")
    task_type = RecallSession
    factors = (
        Factor("articulation", "Articulation", ("silent",), caption=str.capitalize),
        Factor("list_type", "List type", tuple(CYCLE), CYCLE.__getitem__, within_trial=True),
    )
    measures = (
        Measure(
            "p_correct",
            "Letters in position",
            Mean("correct", "occurrence"),
            x_label="Occurrence of that type of list",
            xs=lambda condition: range(1, CYCLES + 1),
            bounds=(0, 1),
            baselines=(Baseline.mean_by("no learning", "list_type"),),
        ),
    )
    # A row is a letter, or else a whole list with the share that was correct.
    trial_columns = (
        Column("trial", "text", derive=[lambda: "the session"]),
        Column("occurrence", "whole", (1, 10_000), key=True, aliases=["repetition"]),
        replace(POSITION, measures=()),
        ITEM,
        RESPONSE,
        Column("correct", bounds=(0, 1), derive=[lambda item, response: item == response]),
    )
    published = (
        "None for these data. In CUE (Gosmann & Eliasmith 2021) the repeated list gains 2 to 3 "
        "items, as it does for people"
    )
    criteria = (Criterion("slope of the repeated list, over people's", _ratio, 1 / 1.5, 1.5),)
    quick = Design(subjects=12, trials=1)
    full = Design(subjects=48, trials=1)
    fitting = Design(subjects=4, trials=1)

    def task(self, conditions: Sequence[Condition], seed: int) -> RecallSession:
        return RecallSession(LETTERS, LENGTH, shown=LETTER_ON, blank=LETTER_OFF)

    def trial(self, task: RecallSession, condition: Condition, rng: np.random.Generator) -> Trial:
        return _session(task, rng, CYCLES)

    def short_trial(
        self, task: RecallSession, condition: Condition, rng: np.random.Generator
    ) -> Trial:
        return _session(task, rng, 1)

    def findings(self, result: Result) -> Mapping[str, pd.DataFrame]:
        return {"slopes": slopes(result).reset_index()}


def _session(task: RecallSession, rng: np.random.Generator, cycles: int) -> Trial:
    repeated = rng.permutation(task.words)[:LENGTH].tolist()
    rows = []
    for occurrence in range(1, cycles + 1):
        for kind in CYCLE:
            items = (
                repeated if kind == "repeated" else rng.permutation(task.words)[:LENGTH].tolist()
            )
            scored = serial_rows(items, (yield from task.trial(items)))
            rows += [{"list_type": kind, "occurrence": occurrence, **row} for row in scored]
    return rows
