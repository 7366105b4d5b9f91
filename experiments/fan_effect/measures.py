"""Scoring of recognition. Only correct answers are timed, and no answer is an error."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd

from cogvsa.lab import Baseline, Mean, Measure
from cogvsa.lab.experiment import GRAND_MEAN


def accuracy(responses: pd.DataFrame) -> pd.DataFrame:
    """For targets and for foils, how many were tested, and the shares right and unanswered."""
    kinds = responses.assign(unanswered=responses["response"].isna()).groupby("probe", sort=False)
    return kinds.agg(
        sentences=("correct", "size"),
        p_correct=("correct", "mean"),
        p_unanswered=("unanswered", "mean"),
    ).reset_index()


def fan_line(rows: pd.DataFrame) -> pd.Series[float]:
    """The least-squares line in the sum of the two fans, with a constant cost for a foil."""
    fans, foil = rows["person_fan"] + rows["location_fan"], rows["probe"] == "foil"
    terms, known = np.column_stack((np.ones(len(rows)), fans, foil)), rows["human"].notna()
    weights = np.linalg.lstsq(terms[known], rows["human"][known], rcond=None)[0]
    return pd.Series(terms @ weights, rows.index)


MEASURES = (
    Measure(
        "rt_s",
        "Time of a correct answer (s)",
        Mean("rt_s", where="correct"),
        bounds=(0, math.inf),
        baselines=(GRAND_MEAN, Baseline("A line in the summed fan", fan_line)),
    ),
)
