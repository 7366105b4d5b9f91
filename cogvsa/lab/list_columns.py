"""How people's trials of list memory are read: one row for each studied item."""

from __future__ import annotations

import math
from typing import Any

import pandas as pd

from cogvsa.lab.columns import Column

POSITION = Column(
    "position", "whole", (1, math.inf), key=True, aliases=("serial_position", "serpos")
)
ITEM = Column("item", "text", measures=(), aliases=("word", "stimulus"))
RESPONSE = Column("response", "text", blank=True, measures=())
LIST_LENGTH = Column(
    "list_length",
    "whole",
    (1, math.inf),
    derive=[lambda position, trial: position.groupby(trial).transform("max")],
    checks={
        "position is greater than list_length.": lambda position, list_length: (
            position > list_length
        ),
        # Leaving out the forgotten items would raise every score.
        "this list has fewer rows than items. Give every studied item a row, recalled or not.": (
            lambda position, trial, list_length: (
                position.groupby(trial).transform("count") < list_length
            )
        ),
    },
    aliases=("length", "set_size"),
)


def _written_in(
    trial: pd.Series[int], position: pd.Series[int], item: pd.Series[Any], response: pd.Series[Any]
) -> pd.Series[float]:
    """Each item's own box if it is there, or else the first that has it; blank for none."""
    codes, words = pd.factorize(pd.concat([item, response]))
    items, responses = codes.reshape(2, -1) + (len(words) + 1) * trial.to_numpy()
    first = position.groupby(responses).min().reindex(items).set_axis(position.index)
    return first.mask(items == responses, position).astype(float)


#: Recall in order. A row gives the ``response`` in the item's place, or the ``box`` in which the
#: item was written (blank, 0 or less for none), or is scored already.
SERIAL_RECALL = (
    POSITION,
    LIST_LENGTH,
    ITEM,
    RESPONSE,
    Column("box", "whole", blank=True, derive=[_written_in], measures=["transposition"]),
    Column(
        "correct",
        "flag",
        derive=[lambda item, response: item == response, lambda box, position: box == position],
        aliases=("accuracy", "acc"),
    ),
    Column(
        "recalled",
        "flag",
        derive=[lambda box, correct: (box > 0) | (correct == 1)],
        checks={"correct is 1 but recalled is 0.": lambda correct, recalled: correct > recalled},
        measures=["p_item"],
    ),
)
