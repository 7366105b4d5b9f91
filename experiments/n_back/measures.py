"""Scoring of the n-back task. No answer is an error, and only correct answers are timed."""

from __future__ import annotations

import math
from functools import partial
from pathlib import Path

import pandas as pd

from cogvsa.lab import Baseline, Mean, Measure
from cogvsa.lab.experiment import GRAND_MEAN

LOADS = (1, 2, 3)


def published(rows: pd.DataFrame) -> pd.Series[float]:
    """The published spiking model's figures on the measure of these rows."""
    rivals = pd.read_csv(Path(__file__).with_name("rivals.csv"), index_col="n")
    return rows["x"].map(rivals[rows["measure"].iloc[0]])


PUBLISHED = Baseline("Gosmann & Eliasmith (2015)", published, drawn=True)

_by_load = partial(Measure, x_label="n", xs=lambda _: LOADS, baselines=(GRAND_MEAN, PUBLISHED))
MEASURES = (
    # An error of 0.03 in accuracy counts as much as one of 0.06 s.
    _by_load("p_correct", "Correct answers", Mean("correct", "n"), bounds=(0, 1), weight=4),
    _by_load(
        "rt_s",
        "Time of a correct answer (s)",
        Mean("rt_s", "n", where="correct"),
        bounds=(0, math.inf),
    ),
)
