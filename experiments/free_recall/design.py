"""The studies' conditions, materials and trials."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from cogvsa.lab import Condition, Criterion, Design, Experiment, Factor, Result, Trial
from cogvsa.lab.free_recall import FREE_RECALL, FREE_RECALL_MEASURES, recall_rows
from cogvsa.tasks import FreeRecall

#: Model-written nouns. They only name vectors, so their sound and meaning play no part.
WORDS = (
    *("arrow", "barrel", "beaver", "bottle", "bucket", "cabin", "camel", "canvas"),
    *("carpet", "cellar", "chapel", "collar", "copper", "cottage", "desert", "doctor"),
    *("eagle", "elbow", "farmer", "fountain", "harbour", "helmet", "honey", "lantern"),
    *("lawyer", "magnet", "marble", "monkey", "mountain", "napkin", "onion", "orchard"),
    *("oyster", "palace", "parcel", "pepper", "pillow", "pocket", "ribbon", "sailor"),
    *("shovel", "spider", "temple", "thunder", "towel", "trumpet", "valley", "walnut"),
)


def _lists(length: int, delay_s: float = 0.0) -> Condition:
    return {"list_length": length, "word_s": 1.0, "gap_s": 0.0, "delay_s": delay_s}


HOWARD_KAHANA = (_lists(12), _lists(12, delay_s=10.0))
MURDOCK = (_lists(20), _lists(30), _lists(40))


def _fitted(measure: str, figure: str) -> Callable[[Result], float | None]:
    """A figure of the agreement with Howard & Kahana alone."""
    return lambda result: getattr(result.measures[measure].fitted, figure, None)


class ImmediateAndDelayed(Experiment[FreeRecall]):
    """Experiment 1 of Howard & Kahana, which is fitted, and Murdock's longer lists."""

    name = "free-recall"
    summary = "Free recall, immediate and delayed"
    authors = "Howard & Kahana (1999); Murdock (1962)"
    citation = (
        "Howard & Kahana (1999). Contextual variability and serial position effects in free "
        "recall. Journal of Experimental Psychology: Learning, Memory, and Cognition, 25(4), "
        "923-941. Experiment 1 (12 words). Murdock (1962). The serial position effect of free "
        "recall. Journal of Experimental Psychology, 64(5), 482-488 (20 to 40 words)."
    )
    provenance = (
        "Computed from raw trials: Howard & Kahana's 62 people from the files in "
        "ctn-archive/cue-model, and Murdock's 15 at each length from githubpsyche/compmemlearn. "
        "The delay of 10 s, and the rate of the delayed and the 20-word lists, are assumptions "
        "that were not checked against the articles."
    )
    published = (
        "CUE (Gosmann & Eliasmith 2021), in 886,505 neurons: 101 of 108 confidence intervals "
        "overlap people's, on partly other conditions"
    )
    human = Path(__file__).with_name("human.csv")
    task_type = FreeRecall
    factors = (
        Factor(
            "list_length",
            "List length",
            range(1, len(WORDS) + 1),
            caption=lambda length: f"{length} word{'s' * (length > 1)}",
        ),
        Factor("word_s", "Seconds a word", caption=lambda s: f"{s:g} s each", usual=1.0),
        Factor(
            "gap_s",
            "Arithmetic between words",
            caption=lambda s: f"{s:g} s apart",
            usual=0.0,
            aliases=("gap", "ipi"),
        ),
        Factor(
            "delay_s",
            "Arithmetic before recall",
            caption=lambda s: f"{s:g} s delay",
            usual=0.0,
            aliases=("delay", "retention_interval"),
        ),
    )
    # Its errors are the smallest, so without more weight a fit would all but ignore contiguity.
    measures = tuple(
        replace(each, weight=4.0) if each.name == "lag_crp" else each
        for each in FREE_RECALL_MEASURES
    )
    trial_columns = FREE_RECALL
    criteria = (
        Criterion("spc RMSE, 12 words,", _fitted("spc", "rmse"), most=0.07),
        Criterion("pfr r, 12 words,", _fitted("pfr", "r"), least=0.9),
        Criterion("lag_crp r, 12 words,", _fitted("lag_crp", "r"), least=0.9),
        Criterion("neurons", lambda result: result.neurons, most=200_000),
    )
    quick = Design(subjects=8, trials=11, conditions=HOWARD_KAHANA)
    full = Design(subjects=24, trials=11, conditions=(*HOWARD_KAHANA, *MURDOCK))
    fitting = Design(subjects=4, trials=11, conditions=HOWARD_KAHANA)
    example = HOWARD_KAHANA[0]

    def task(self, conditions: Sequence[Condition], seed: int) -> FreeRecall:
        task = FreeRecall(WORDS)
        for condition in conditions:
            # Refuses impossible times before anything is built.
            task.trial(WORDS[:1], *_times(condition))
        return task

    def trial(self, task: FreeRecall, condition: Condition, rng: np.random.Generator) -> Trial:
        drawn = rng.permutation(len(task.words))[: condition["list_length"]]
        items = [task.words[index] for index in drawn]
        said = yield from task.trial(items, *_times(condition))
        return recall_rows(items, said)

    def cost(self, condition: Condition) -> float:
        word_s, gap_s, delay_s = _times(condition)
        # Recall takes about 3 s.
        return float(condition["list_length"] * (word_s + gap_s) + delay_s + 3)


def _times(condition: Condition) -> tuple[float, float, float]:
    return condition["word_s"], condition["gap_s"], condition["delay_s"]
