"""Scoring of free recall, for a model's trials and people's alike.

A trial has a row for each studied word, with its ``position`` from 1 and its ``output`` position,
which is blank, or 0 or less, if it was not recalled. An intrusion or a repeat takes up an output
position. It may have a row too, with a blank ``position``.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cogvsa.lab.columns import Column
from cogvsa.lab.experiment import Condition, Mean, Measure
from cogvsa.lab.list_columns import ITEM, LIST_LENGTH, POSITION

#: The lags of the conditional response probability.
LAGS = (*range(-5, 0), *range(1, 6))

#: The columns of people's trials.
FREE_RECALL = (
    replace(POSITION, blank=True),
    LIST_LENGTH,
    ITEM,
    Column(
        "output",
        "whole",
        blank=True,
        checks={
            "another word of this list has the same output position.": lambda trial, output: (
                (output > 0) & pd.concat([trial, output], axis=1).duplicated()
            )
        },
        aliases=("output_position", "output_order", "outputorder"),
    ),
)


def recall_rows(items: Sequence[str], said: Sequence[str]) -> list[dict[str, object]]:
    """The rows of a trial in which `items` were studied and `said` was reported."""
    first = {word: output for output, word in reversed(list(enumerate(said, 1))) if word in items}
    rows: list[dict[str, object]] = [
        {"position": position, "item": item, "output": first.get(item)}
        for position, item in enumerate(items, 1)
    ]
    errors = [(output, word) for output, word in enumerate(said, 1) if first.get(word) != output]
    return rows + [{"position": None, "item": word, "output": output} for output, word in errors]


def spc(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
    """The serial-position curve: the share of lists in which the word there was recalled."""
    return _studied(responses, by).groupby([*by, "position"])["recalled"].mean()


def n_recalled(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
    """The mean number of different list words that were recalled."""
    return _studied(responses, by).groupby([*by, "list"])["recalled"].sum().groupby(by).mean()


def pfr(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
    """The probability of first recall, among the lists of which any word was recalled."""
    rows = _studied(responses, by)
    earliest = rows.groupby("list")["output"].transform("min")
    rows = rows.assign(first=rows["output"] == earliest)[np.isfinite(earliest)]
    return Mean("first", "position")(rows, by)


def lag_crp(responses: pd.DataFrame, by: list[str], lags: Sequence[int] = LAGS) -> pd.Series[float]:
    """The transitions made at each lag, over those at which it led to a word not yet recalled.

    A step into or out of an intrusion or a repeat is no transition.
    """
    rows = _studied(responses, by)
    recalled = rows[rows["recalled"]]
    following = recalled[["list"]].assign(output=recalled["output"] - 1, to=recalled["position"])
    steps = recalled.merge(following, on=["list", "output"])
    outputs = rows[["list", "position"]].assign(turn=rows["output"])
    choices = []
    for lag in lags:
        ends = steps.assign(position=steps["position"] + lag).merge(outputs)
        ends = ends[ends["turn"] > ends["output"]]
        choices.append(ends[by].assign(lag=lag, made=ends["to"] == ends["position"]))
    return pd.concat(choices).groupby([*by, "lag"])["made"].mean()


def _studied(responses: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The studied words, with a number for each list. One never recalled comes at infinity."""
    rows = responses[responses["position"].notna()]
    output = rows["output"].astype(float)
    return rows[by].assign(
        list=rows.groupby([*by, "trial"]).ngroup(),
        position=rows["position"].astype(int),
        output=output.where(output > 0, np.inf),
        recalled=output > 0,
    )


def _positions(condition: Condition) -> range:
    return range(1, condition["list_length"] + 1)


#: For an experiment that has the factor ``list_length``.
FREE_RECALL_MEASURES = (
    Measure("spc", "Recalled", spc, "Serial position", _positions, (0, 1)),
    Measure("pfr", "Recalled first", pfr, "Serial position", _positions, (0, 1)),
    Measure("lag_crp", "Conditional response probability", lag_crp, "Lag", lambda _: LAGS, (0, 1)),
    # The sum of a fitted curve is no prediction, but it has nothing to add to the fit.
    Measure("n_recalled", "Words recalled", n_recalled, bounds=(0, np.inf), weight=0),
)
