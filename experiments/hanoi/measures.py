"""Scoring of move times. As for people, only problems solved in the fewest moves count."""

from __future__ import annotations

import math
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from cogvsa.lab import Baseline, Measure

MOVES = 15


def latency(responses: pd.DataFrame, by: list[str], average: str = "mean") -> pd.Series[float]:
    """Seconds from the previous move, or from the start."""
    optimal = responses[responses["optimal"] == 1]
    return optimal.groupby([*by, "move"])["latency"].agg(average)


def _rivals() -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name("rivals.csv"), index_col="move")


def goal_line(rows: pd.DataFrame) -> pd.Series[float]:
    """The least-squares line in the number of goals that are formed before each move."""
    goals = rows["x"].map({**_rivals()["new_goals"], MOVES: 1})
    terms = np.column_stack((np.ones(len(rows)), goals))
    return pd.Series(terms @ np.linalg.lstsq(terms, rows["human"], rcond=None)[0], rows.index)


GOAL_LINE = Baseline("A line in new goals", goal_line, drawn=True)
PUBLISHED = Baseline(
    "Stewart & Eliasmith (2011)",
    lambda rows: rows["x"].map(_rivals()["published_model"]),
    drawn=True,
)

_timed = partial(Measure, x_label="Move", xs=lambda _: range(1, MOVES + 1), bounds=(0, math.inf))
MEASURES = (
    _timed("latency", "Latency (s)", latency, baselines=(GOAL_LINE, PUBLISHED)),
    _timed(
        "median_latency",
        "Median latency (s)",
        partial(latency, average="median"),
        baselines=(GOAL_LINE,),
        fitted=False,
        authors="Gupta et al. (2024)",
    ),
)
