"""What a sweep found."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from cogvsa.displayed import Displayed
from cogvsa.lab.experiment import Experiment

#: The version of sweep.json's layout.
FORMAT = 1
#: The members of a run that every cell has in common.
SHARED = "model", "backend", "seed", "subjects", "trials_per_condition"
SCORES = "r", "rmse", "points", "noise_rmse", "baseline_rmse"


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Displayed):
    """A model's behaviour in each cell of a grid."""

    experiment: Experiment[Any]
    #: What the cells share: ``model, backend, seed, subjects, trials_per_condition, human``, and
    #: the ``parameters`` that did not vary, and ``lesions``, with no share for one that did.
    shared: Mapping[str, Any]
    #: The levels of each axis, by the name of its column.
    axes: Mapping[str, Sequence[float]]
    #: A row for each cell and point: the axes, the condition columns, then
    #: ``measure, x, human, human_se, model, model_se``.
    table: pd.DataFrame
    #: A row for each cell and measure: the axes, then ``measure``, the means over its points
    #: ``human, model, model_se``, then ``r, rmse, points, noise_rmse, baseline_rmse, neurons``.
    agreement: pd.DataFrame
    #: Of cells that could not be run or lack points, and parts that were driven past their range.
    notes: Sequence[str]
    #: Where it was written, if anywhere.
    folder: Path | None = None

    @property
    def measures(self) -> list[str]:
        """The names of the measures, headline first."""
        return list(self.agreement["measure"].unique())

    def rows(self, measure: str) -> pd.DataFrame:
        """One measure's rows of `agreement`: one for each cell."""
        return self.agreement[self.agreement["measure"] == measure]

    def to_dict(self) -> dict[str, Any]:
        """The content of sweep.json."""
        return {
            "format": FORMAT,
            "experiment": self.experiment.name,
            **self.shared,
            "axes": {name: list(levels) for name, levels in self.axes.items()},
            "notes": list(self.notes),
            "agreement": json.loads(self.agreement.to_json(orient="records")),
        }

    def __repr__(self) -> str:
        sizes = " x ".join(f"{len(levels)} {name}" for name, levels in self.axes.items())
        return f"<Sweep of {self.shared['model']} in {self.experiment.name}: {sizes}>"


def typed(agreement: pd.DataFrame) -> pd.DataFrame:
    """Counts stay whole beside a blank, and figures that are never defined stay numbers."""
    counts = dict.fromkeys(("points", "neurons"), "Int64")
    return agreement.astype(dict.fromkeys(("human", "model", "model_se", *SCORES), float) | counts)
