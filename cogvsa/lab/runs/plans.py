"""A run that is settled and checked, but not yet simulated."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from cogvsa.backends import SaturationWarning
from cogvsa.compiler.lesions import Lesion, Lesions, as_lesion
from cogvsa.lab.catalogue import find_experiment, find_model
from cogvsa.lab.experiment import Condition, Design, Experiment
from cogvsa.lab.people.human import People, read_people
from cogvsa.lab.result import Result
from cogvsa.lab.runs.example import Example
from cogvsa.lab.runs.subjects import Cohort, Session, at_least_one
from cogvsa.lab.scoring import summarise
from cogvsa.lab.storage.fingerprints import fingerprint, used_by
from cogvsa.lab.storage.pieces import Settings
from cogvsa.lab.storage.sources import source_files
from cogvsa.seeds import derive_seed
from cogvsa.tasks import Parameter, Parameters, Theory
from cogvsa.tasks.corpora import Source


@dataclass(frozen=True, eq=False)
class Plan:
    """Everything that a run's results depend on. Make one with `plan`."""

    cohort: Cohort
    parameters: Mapping[str, Parameter]
    subjects: int
    seed: int
    full: bool
    #: Whom the model is compared with, in the conditions that are simulated.
    people: People
    #: All of the experiment's own figures.
    own: pd.DataFrame
    human_file: Path | None
    columns: Mapping[str, str]
    #: The corpus, as it was given.
    corpus: Source | None
    #: For "model" and "experiment", the user's files as they were when the plan was made.
    sources: Mapping[str, Mapping[str, bytes]]
    #: The figures that a fit saw, if they are not those that the experiment offers to one.
    fitted: pd.DataFrame | None = None

    def subject_seed(self, number: int) -> int:
        """The seed of a subject, counting from 1."""
        return derive_seed(self.seed, "subject", number)

    def jobs(self) -> dict[str, Callable[[], Session]]:
        """A job for each subject, by name."""
        return {
            f"subject-{number}": partial(self.cohort.simulate, number, self.subject_seed(number))
            for number in range(1, self.subjects + 1)
        }

    @cached_property
    def settings(self) -> Settings:
        """What must be the same for a folder to be resumed, in JSON's types."""
        cohort, experiment = self.cohort, self.cohort.experiment
        measures = [(each.name, each.score) for each in experiment.measures]
        return {
            "experiment": experiment.name,
            "model": cohort.theory.name,
            "backend": cohort.backend,
            "seed": int(self.seed),
            "subjects": int(self.subjects),
            "trials": int(cohort.trials),
            "conditions": list(cohort.conditions),
            "parameters": dict(cohort.parameters),
            "lesions": {name: each._asdict() for name, each in self._lesions.items()},
            "the human figures": fingerprint(self.people.figures),
            "the people's trials": None
            if self.people.scores is None
            else fingerprint(self.people.scores),
            "the model's code": fingerprint(
                cohort.theory.builder(experiment.task_type), self.sources.get("model")
            ),
            "the experiment's code or materials": fingerprint(
                used_by(experiment, "task", "trial", "trial_conditions", "cohort"),
                measures,
                self.sources.get("experiment"),
            ),
        }

    def result(self, sessions: Sequence[Session], example: Example | None = None) -> Result:
        """Score what `jobs` returned."""
        cohort = self.cohort
        saturated = Counter(part for session in sessions for part in session.saturated)
        for part, count in saturated.items():
            message = (
                f"The part {part!r} of {cohort.theory.name} was driven past its range in {count} "
                f"of {self.subjects} subjects. Unless that is meant, declare a greater load, "
                f"length or range.{' A lesion can also cause this.' * bool(cohort.lesions)}"
            )
            warnings.warn(message, SaturationWarning, stacklevel=3)
        responses = pd.concat([session.responses for session in sessions], ignore_index=True)
        summary = summarise(cohort.experiment, responses, self.people.figures)
        seen = fitting_points(cohort.experiment, self.own) if self.fitted is None else self.fitted
        fitted = among(summary, seen)
        free = any(each.free for each in self.parameters.values())
        return Result(
            experiment=cohort.experiment,
            model=cohort.theory.name,
            backend=cohort.backend,
            seed=self.seed,
            neurons=int(sessions[0].neurons),
            saturated=tuple(saturated),
            subjects=self.subjects,
            trials_per_condition=cohort.trials,
            parameters=self.parameters,
            lesions=self._lesions,
            human_file=self.human_file,
            trials=responses,
            summary=summary.assign(fitted=fitted & free),
            example=example,
            ceilings=self.people.ceilings,
            plan=self,
        )

    @property
    def _lesions(self) -> dict[str, Lesion]:
        return {name: as_lesion(each) for name, each in (self.cohort.lesions or {}).items()}


def plan(
    experiment: str | os.PathLike[str] | Experiment[Any],
    model: str | os.PathLike[str] | Theory | None = None,
    *,
    full: bool = False,
    subjects: int | None = None,
    trials: int | None = None,
    parameters: Parameters | None = None,
    lesions: Lesions | None = None,
    human: str | os.PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
    corpus: Source | None = None,
    backend: str = "spiking",
    seed: int = 0,
) -> Plan:
    """Settle and check what `run` would do with these arguments, without building anything."""
    experiment = find_experiment(experiment)
    theory = find_model(model, experiment)
    settings = theory.settings(experiment.name, parameters, experiment.task_type)
    design = experiment.full if full else experiment.quick
    if backend == "loihi" and not full:
        design = experiment.emulated or replace(design, subjects=1, trials=1)
    own = read_people(experiment, columns=columns if human is None else None)
    planned = _in_design(experiment, own, design)
    people = planned if human is None else read_people(experiment, human, columns)
    conditions = experiment.conditions_of(people.figures)
    if trials is None:
        usual = experiment.conditions_of(planned.figures)
        trials = design.trials if full else affordable(experiment, design, usual, conditions)
    subjects = design.subjects if subjects is None else subjects
    at_least_one(subjects=subjects, trials=trials)

    values = {name: each.value for name, each in settings.items()}
    files = {
        "model": theory.source,
        "experiment": experiment.source,
    }
    experiment = experiment.with_corpus(corpus)
    kind = experiment.cohort or Cohort
    made = Plan(
        cohort=kind(experiment, theory, values, conditions, trials, backend, lesions),
        parameters=settings,
        subjects=subjects,
        seed=seed,
        full=full,
        people=people,
        own=own.figures,
        columns=dict(columns or {}),
        human_file=None if human is None else Path(human),
        corpus=corpus,
        sources={
            role: source_files(file, experiment.human, human)
            for role, file in files.items()
            if file
        },
    )
    made.cohort.check(made.subject_seed(1))
    return made


def fitting_points(experiment: Experiment[Any], human: pd.DataFrame) -> pd.DataFrame:
    """The rows of the experiment's own figures that a fit may see."""
    measures = [measure.name for measure in experiment.measures if measure.fitted]
    seen = experiment.within(human, experiment.fitting.conditions)
    return human[seen & human["measure"].isin(measures) & human["human"].notna()]


def among(summary: pd.DataFrame, points: pd.DataFrame) -> pd.Series[bool]:
    """Which rows are among `points`. Other people's means for a fitted condition are not."""
    return summary.merge(points, how="left", indicator=True)["_merge"] == "both"


def _in_design(experiment: Experiment[Any], people: People, design: Design) -> People:
    def part(table: pd.DataFrame) -> pd.DataFrame:
        return table[experiment.within(table, design.conditions)]

    scores = None if people.scores is None else part(people.scores)
    return replace(people, figures=part(people.figures), scores=scores)


def affordable(
    experiment: Experiment[Any],
    design: Design,
    usual: Sequence[Condition],
    wanted: Sequence[Condition],
) -> int:
    """Trials in each condition that keep a plain run quick when there are more conditions."""
    share = sum(map(experiment.cost, usual)) / sum(map(experiment.cost, wanted))
    return max(1, round(design.trials * min(1.0, share)))
