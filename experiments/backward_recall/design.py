"""The study's conditions, trials and scoring."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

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
    Trial,
)
from cogvsa.lab.list_columns import LIST_LENGTH, RESPONSE, SERIAL_RECALL
from cogvsa.lab.serial_scoring import serial_rows
from cogvsa.tasks import OrderedRecall
from cogvsa.tasks.lists import NOUNS

LENGTH = 8


def _in_study_order(
    direction: pd.Series[str],
    trial: pd.Series[int],
    position: pd.Series[int],
    said: pd.Series[Any],
) -> pd.Series[Any]:
    """Responses that are listed as they were given, each moved to the item that it was for."""
    turn = position.where(direction == "forward", LENGTH + 1 - position)
    given = said.set_axis(pd.MultiIndex.from_arrays([trial, position]))
    return given.reindex(pd.MultiIndex.from_arrays([trial, turn])).set_axis(said.index)


def _unreversed(
    direction: pd.Series[str],
    trial: pd.Series[int],
    position: pd.Series[int],
    item: pd.Series[Any],
    response: pd.Series[Any],
) -> pd.Series[bool]:
    """The backward rows, if their responses fit the items far better from the other end."""
    backward = direction == "backward"
    turned = _in_study_order(direction, trial, position, response)
    return backward & ((item == turned)[backward].sum() > 2 * (item == response)[backward].sum())


class BackwardRecall(Experiment[OrderedRecall]):
    """The study's visual group."""

    name = "backward-recall"
    summary = "Forward and backward recall of eight words"
    authors = "Madigan (1971)"
    citation = (
        "Madigan (1971). Modality and recall order interactions in short-term memory for serial "
        "order. Journal of Experimental Psychology, 87, 294-296."
    )
    provenance = (
        "Computed from the raw trials of the 8 people who saw their lists (Madigan.1971.txt in "
        "the BenchmarksWM collection of Oberauer et al., 2018). The rate of one word a second is "
        "an assumption."
    )
    human = Path(__file__).with_name("human.csv")
    task_type = OrderedRecall
    factors = (
        Factor("modality", "Modality", ("visual",), caption=str.capitalize),
        Factor("direction", "Direction of recall", ("forward", "backward")),
    )
    measures = (
        Measure(
            "spc",
            "Recalled in position",
            Mean("correct", "position"),
            x_label="Serial position at study",
            xs=lambda condition: range(1, LENGTH + 1),
            bounds=(0, 1),
            baselines=(Baseline.mean_by("position alone", "x"),),
        ),
    )
    trial_columns = (
        *SERIAL_RECALL,
        replace(LIST_LENGTH, levels=[LENGTH], advice="This experiment has no other length."),
        Column("said", "text", blank=True, measures=()),
        replace(
            RESPONSE,
            derive=[_in_study_order],
            checks={
                "backward recall seems to be listed in the order in which it was given, and not "
                "beside its items. If so, add --column said=YOUR_COLUMN.": _unreversed
            },
        ),
    )
    criteria = (Criterion.rmse("spc", 0.10),)
    quick = Design(subjects=8, trials=12)
    full = Design(subjects=24, trials=16)
    fitting = Design(subjects=4, trials=6)

    def task(self, conditions: Sequence[Condition], seed: int) -> OrderedRecall:
        return OrderedRecall(NOUNS, LENGTH)

    def trial(self, task: OrderedRecall, condition: Condition, rng: np.random.Generator) -> Trial:
        items = rng.permutation(task.words)[:LENGTH].tolist()
        backward = condition["direction"] == "backward"
        return serial_rows(items, (yield from task.trial(items, backward=backward)))
