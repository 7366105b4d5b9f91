"""The study's blocks of letters, and their scoring."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from cogvsa.lab import (
    Column,
    Condition,
    Criterion,
    Design,
    Experiment,
    Factor,
    Result,
    Trial,
    plot_curves,
    seconds,
)
from cogvsa.tasks import NBack
from cogvsa.tasks.keys import NO, YES

from .measures import LOADS, MEASURES

CONSONANTS = tuple("BCDFGHJKLMNPQRSTVWXZ")
#: Letters in a block that have one n before them. Three trials give the protocol's 45 at each n.
SCORED = 15
#: Those of the one block that a report shows.
SHOWN = 6
TITLES = {"p_correct": "Accuracy", "rt_s": "Speed"}


class Load(Experiment[NBack]):
    """The practice session. A trial is one block at each n, in random order."""

    name = "n-back"
    summary = "The n-back task: accuracy and speed by load"
    authors = "Jonides et al. (1997)"
    citation = (
        "Jonides et al. (1997). Verbal working memory load affects regional brain activation as "
        "measured by PET. Journal of Cognitive Neuroscience 9, 462-475. Practice session."
    )
    provenance = (
        "Second-hand: numbers typed into the evaluation notebook of Gosmann & Eliasmith's (2015) "
        "spiking model (ctn-archive/gosmann-cogsci2015), with no sample size. Its error bars are "
        "unlabelled, and are left out. That model's own curve was read by eye from the notebook's "
        "plots. The timing is that model's protocol, and was not checked against the article."
    )
    published = "Gosmann & Eliasmith (2015): up to 0.07 off in accuracy, and 0.06 s in time"
    criteria = (Criterion.within("p_correct", 0.03), Criterion.within("rt_s", 0.06))
    human = Path(__file__).with_name("human.csv")
    task_type = NBack
    factors = (Factor("condition", "Session", ("practice", "pet"), usual="practice"),)
    measures = MEASURES
    trial_columns = (
        Column("n", "whole", (0, 20), aliases=["load"]),
        Column("match", "flag", measures=(), aliases=["target"]),
        Column("response", "flag", blank=True, measures=()),
        Column("correct", "flag", derive=[lambda match, response: response == match]),
        *seconds("rt_s", aliases=["rt"], measures=["rt_s"]),
    )
    quick = Design(subjects=12, trials=3)
    full = Design(subjects=22, trials=3)
    fitting = Design(subjects=8, trials=1)

    def task(self, conditions: Sequence[Condition], seed: int) -> NBack:
        return NBack(CONSONANTS, max(LOADS), max(LOADS) + SCORED)

    def trial(self, task: NBack, condition: Condition, rng: np.random.Generator) -> Trial:
        rows: list[Mapping[str, object]] = []
        for n in rng.permutation(LOADS).tolist():
            rows += yield from _block(task, n, SCORED, rng)
        return rows

    def short_trial(self, task: NBack, condition: Condition, rng: np.random.Generator) -> Trial:
        return _block(task, 2, SHOWN, rng)

    def figure(self, result: Result) -> Figure:
        curves = result.summary.groupby(["measure", "condition"], sort=False)
        titles = {
            TITLES[str(measure)] + ", PET session" * (session == "pet"): rows
            for (measure, session), rows in curves
        }
        return plot_curves(result, titles, "n")


def _block(task: NBack, n: int, scored: int, rng: np.random.Generator) -> Trial:
    letters = task.block(n, n + scored, rng)
    presses = yield from task.trial(n, letters)
    return [
        {
            "n": n,
            "position": n + index + 1,
            "letter": letters[n + index],
            "match": int(match := letters[n + index] == letters[index]),
            "response": key,
            "correct": int(key == (YES if match else NO)),
            "rt_s": math.nan if rt is None else rt,
        }
        for index, (key, rt) in enumerate(presses)
    ]
