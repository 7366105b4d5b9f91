"""The study's conditions, trials and scoring."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from cogvsa.lab import (
    Baseline,
    Condition,
    Criterion,
    Design,
    Experiment,
    Factor,
    Mean,
    Measure,
    Trial,
)
from cogvsa.lab.list_columns import LIST_LENGTH, SERIAL_RECALL
from cogvsa.lab.serial_scoring import serial_rows
from cogvsa.tasks import OrderedRecall
from cogvsa.tasks.lists import NOUNS

LENGTH = 8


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
        replace(LIST_LENGTH, levels=[LENGTH], derive=[lambda: LENGTH]),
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
