"""What a run found."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from cogvsa.compiler import Lesion
from cogvsa.displayed import Displayed
from cogvsa.lab.experiment import Experiment
from cogvsa.lab.people.ceilings import Ceiling
from cogvsa.lab.runs.example import Example
from cogvsa.lab.scoring import Comparison, compare
from cogvsa.lab.storage.fingerprints import versions
from cogvsa.tasks import Parameter

if TYPE_CHECKING:
    from cogvsa.lab.runs.plans import Plan

#: The version of fit.json's layout.
FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class Result(Displayed):
    """A model's behaviour in an experiment, beside people's."""

    experiment: Experiment[Any]
    model: str
    backend: str
    seed: int
    #: Neurons in one subject; on the ideal backend, those that it stands for.
    neurons: int
    #: The parts that were driven past their range, which the model did not ask for.
    saturated: Sequence[str]
    subjects: int
    trials_per_condition: int
    parameters: Mapping[str, Parameter]
    lesions: Mapping[str, Lesion]
    #: The user's own file of human figures, if there was one.
    human_file: Path | None
    #: One row for each response.
    trials: pd.DataFrame
    #: The condition columns, then ``measure, x, human, human_se, model, model_se``, and
    #: ``fitted``, which is false for the points that are predictions.
    summary: pd.DataFrame
    example: Example | None
    #: The noise ceiling of each measure, if people's trials were given.
    ceilings: Mapping[str, Ceiling] = field(default_factory=dict)
    #: What was run; None for a result that was loaded.
    plan: Plan | None = None
    #: Where `run` wrote it, or `load` read it.
    folder: Path | None = None

    @cached_property
    def measures(self) -> dict[str, Comparison]:
        """The agreement with people on each measure that has human figures, headline first."""
        return {
            measure.name: compare(measure, rows, self.ceilings.get(measure.name))
            for measure in self.experiment.measures
            if len(rows := self.rows(measure.name))
        }

    @cached_property
    def findings(self) -> Mapping[str, pd.DataFrame]:
        """The experiment's own statistics, as tables by name."""
        return self.experiment.findings(self)

    @property
    def people(self) -> str:
        """Whose figures the model is compared with."""
        return self.human_file.name if self.human_file else self.experiment.authors

    @property
    def damage(self) -> str:
        """The lesions in a sentence; empty if there are none."""
        losses = (
            f"{share * 100:g}% of {name}{' (retrained)' * retrained}"
            for name, (share, retrained) in self.lesions.items()
        )
        return f"Neurons lost: {', '.join(losses)}." if self.lesions else ""

    def rows(self, measure: str) -> pd.DataFrame:
        """One measure's rows of the summary."""
        return self.summary[self.summary["measure"] == measure]

    def to_dict(self) -> dict[str, Any]:
        """The content of fit.json."""
        return {
            "format": FORMAT,
            "experiment": self.experiment.name,
            "model": self.model,
            "backend": self.backend,
            "seed": self.seed,
            "neurons": self.neurons,
            "saturated": list(self.saturated),
            "subjects": self.subjects,
            "trials_per_condition": self.trials_per_condition,
            "conditions": self.experiment.conditions_of(self.summary),
            "human": self.people,
            "parameters": {name: each.value for name, each in self.parameters.items()},
            "free_parameters": [name for name, each in self.parameters.items() if each.free],
            "lesions": {name: each._asdict() for name, each in self.lesions.items()},
            "versions": versions(),
            "measures": {name: asdict(each) for name, each in self.measures.items()},
            "findings": {
                name: json.loads(table.to_json(orient="records"))
                for name, table in self.findings.items()
            },
        }

    def __repr__(self) -> str:
        name, headline = next(iter(self.measures.items()))
        return (
            f"<Result of {self.model} in {self.experiment.name} on {self.backend}: "
            f"{name} r {shown(headline.r)}, RMSE {shown(headline.rmse)}>"
        )


def shown(figure: float | None) -> str:
    """A figure of agreement as tables print it."""
    return "n/a" if figure is None else f"{figure:.3f}"
