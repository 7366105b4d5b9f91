"""Scoring of recall in order. An item is correct only in its own box; an omission is an error."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd


def serial_rows(items: Sequence[str], responses: Sequence[str | None]) -> list[dict[str, object]]:
    """One row for each item of a list, given the response in each box.

    ``box`` is where the item was written: its own box if it is there, and 0 if it is in none.
    """
    rows: list[dict[str, object]] = []
    for position, (item, response) in enumerate(zip(items, responses, strict=True), 1):
        first = responses.index(item) + 1 if item in responses else 0
        rows.append(
            {
                "position": position,
                "item": item,
                "response": response,
                "correct": int(response == item),
                "recalled": int(first > 0),
                "box": position if response == item else first,
            }
        )
    return rows


def whole_lists(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
    """The share of lists with every item in its own box."""
    return responses.groupby([*by, "trial"])["correct"].min().groupby(by).mean()


def transpositions(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
    """Of the items written in a wrong box, the share that moved each distance.

    A group in which none moved has no score.
    """
    box, position = responses["box"], responses["position"]
    distance = (box - position).abs().where(box > 0, 0)
    # Each position but the first stands for a distance that its list allows.
    possible = responses.assign(distance=position - 1).groupby([*by, "distance"]).size().index
    counts = responses.assign(distance=distance.astype(int)).groupby([*by, "distance"]).size()
    counts = counts.reindex(possible[possible.get_level_values("distance") > 0], fill_value=0)
    return (counts / counts.groupby(by).transform("sum")).dropna()
