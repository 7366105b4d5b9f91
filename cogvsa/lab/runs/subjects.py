"""Simulated subjects: each is one build, and depends on nothing but its own seed."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.linalg  # noqa: F401  (its BLAS must be loaded before threadpool_limits can see it)
from threadpoolctl import threadpool_limits

from cogvsa.backends import Recording, SaturationWarning, Subject
from cogvsa.compiler.lesions import Lesions
from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.lab.authoring.user_files import check_compiles
from cogvsa.lab.experiment import Condition, Experiment
from cogvsa.lab.runs.example import Example
from cogvsa.seeds import derive_seed
from cogvsa.tasks import Parameters, Task, Theory

#: Called with the units of work that are done, and their total.
Progress = Callable[[int, int], None]
#: Trials whose recordings are held together, so that memory does not grow with the design.
AT_ONCE = 128


class Session(NamedTuple):
    """What came of one subject."""

    #: One row for each response.
    responses: pd.DataFrame
    neurons: int
    #: The parts that were driven past their range.
    saturated: Sequence[str]


@dataclass(frozen=True)
class Cohort:
    """What the subjects of one run have in common."""

    experiment: Experiment[Any]
    theory: Theory
    parameters: Parameters
    conditions: Sequence[Condition]
    #: Trials in each condition.
    trials: int
    backend: str
    lesions: Lesions | None = None

    def check(self, seed: int) -> None:
        """Raise whatever is wrong with the description, without building any neurons."""
        if self.theory.source is not None:
            task = self.experiment.task(self.conditions, seed)
            check_compiles(self.theory, task, self.parameters, seed)
        with self._subject(seed):
            pass

    def simulate(self, number: int, seed: int) -> Session:
        """Put one subject through every condition."""
        conditions = self.experiment.trial_conditions(self.conditions)
        plan = [(each, repeat) for each in conditions for repeat in range(self.trials)]
        with self._subject(seed) as (task, subject):
            results = [
                recording.result
                for first in range(0, len(plan), AT_ONCE)
                for recording in self._run(task, subject, plan[first : first + AT_ONCE])
            ]
        rows = [
            {"subject": number, "trial": index + 1, **plan[index][0], **row}
            for index, result in enumerate(results)
            for row in result
        ]
        responses = pd.DataFrame(rows)
        if rows:
            self._check_labels(responses, number)
        return Session(responses, subject.neurons, subject.saturated)

    def _check_labels(self, responses: pd.DataFrame, number: int) -> None:
        """Refuse rows that would count for another subject, or in no condition."""
        possible: dict[str, list[Any]] = {
            factor.name: [*(factor.levels or ()), *(each[factor.name] for each in self.conditions)]
            for factor in self.experiment.factors
            if not factor.within_trial
        }
        for name, levels in {"subject": [number], **possible}.items():
            if strays := responses[name][~responses[name].isin(levels)].tolist():
                raise MismatchError(
                    f"A trial of {self.experiment.name} returned {name} = {strays[0]!r}, but rows "
                    f"are grouped by the run's own {name!r}. Give that column another name."
                )

    def example(self, seed: int) -> Example | None:
        """A subject's first trial in one condition again, with every part recorded."""
        condition = next(
            (each for each in self.conditions if each == self.experiment.example),
            self.conditions[0],
        )
        with self._subject(seed, look_inside=True) as (task, subject):
            (recording,) = self._run(task, subject, [(condition, 0)], short=True)
        return Example.of(recording, self.experiment.caption(condition))

    @contextmanager
    def _subject(self, seed: int, look_inside: bool = False) -> Iterator[tuple[Task, Subject]]:
        # Threaded BLAS rounds differently, which would tie spikes to how the work is spread.
        # Saturation is reported once for the whole cohort.
        with (
            threadpool_limits(1),
            warnings.catch_warnings(action="ignore", category=SaturationWarning),
        ):
            task = self.experiment.task(self.conditions, seed)
            model = self.theory.build(task, self.parameters, seed)
            inside = self.theory.highlights or model.parts
            watch = [*inside, *task.outputs] if look_inside else list(task.outputs)
            with Subject(
                model,
                self.backend,
                seed,
                watch=watch,
                spikes=look_inside,
                threads=1,
                lesions=self.lesions,
            ) as subject:
                yield task, subject

    def _run(
        self,
        task: Task,
        subject: Subject,
        plan: Sequence[tuple[Condition, int]],
        short: bool = False,
    ) -> list[Recording]:
        # Seeded by condition and repeat, so that a trial is the same in any design that has it.
        columns = self.experiment.columns
        seeds = [
            derive_seed(subject.seed, "trial", *(each[name] for name in columns), repeat)
            for each, repeat in plan
        ]
        begin = self.experiment.short_trial if short else self.experiment.trial
        trials = [
            begin(task, each, np.random.default_rng(derive_seed(seed, "world")))
            for (each, _), seed in zip(plan, seeds, strict=True)
        ]
        return subject.run(trials, seeds=seeds)


def at_least_one(**counts: int) -> None:
    """Refuse a count that is not a positive whole number."""
    for name, count in counts.items():
        if not isinstance(count, int | np.integer) or count < 1:
            raise InvalidValueError(f"{name} is {count!r}. Give a whole number, at least 1.")
