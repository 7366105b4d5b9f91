"""Scoring of serial recall. A word is correct only in its own box; an omission is an error."""

from __future__ import annotations

import pandas as pd

from cogvsa.lab import Baseline, Measure

PROPORTION = (0.0, 1.0)


def spc(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
    """The serial-position curve: the share of words written in their own box."""
    return responses.groupby([*by, "position"])["correct"].mean()


def p_correct(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
    """The serial-position curve's mean over positions."""
    return responses.groupby(by)["correct"].mean()


def p_item(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
    """The share of words written in any box."""
    return responses.groupby(by)["recalled"].mean()


def p_whole_list(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
    """The share of lists with every word in its own box."""
    return responses.groupby([*by, "trial"])["correct"].min().groupby(by).mean()


LENGTH_ALONE = Baseline(
    "list length alone", lambda rows: rows.groupby("list_length")["human"].transform("mean")
)

MEASURES = (
    Measure(
        "spc",
        "Recalled in position",
        spc,
        x_label="Serial position",
        xs=lambda condition: range(1, condition["list_length"] + 1),
        bounds=PROPORTION,
        baselines=(LENGTH_ALONE,),
    ),
    # The mean of a fitted curve is no prediction, but it has nothing to add to the fit.
    Measure("p_correct", "Words in position", p_correct, bounds=PROPORTION, weight=0),
    Measure("p_item", "Words in any box", p_item, bounds=PROPORTION, fitted=False),
    Measure("p_whole_list", "Perfect lists", p_whole_list, bounds=PROPORTION, fitted=False),
)
