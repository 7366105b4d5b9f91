"""Simulated subjects: each is one build, and depends on nothing but its own seed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from cogvsa.backends import BACKENDS, Recording, Subject
from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.lab.example import Example
from cogvsa.lab.experiment import Condition, Experiment
from cogvsa.language import Model
from cogvsa.seeds import derive_seed
from cogvsa.tasks import Parameters, Task, Theory

#: Called with the units of work that are done, and their total.
Progress = Callable[[int, int], None]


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

    def check(self, seed: int) -> None:
        """Raise whatever is wrong with the description, without building anything."""
        if self.backend not in BACKENDS:
            raise UnknownNameError.among("backend", self.backend, BACKENDS)
        self._describe(seed)

    def simulate(self, subject: int, seed: int) -> tuple[pd.DataFrame, int]:
        """One subject's responses, a row each, and its number of neurons."""
        plan = [(each, repeat) for each in self.conditions for repeat in range(self.trials)]
        _, recordings, neurons = self._run(seed, plan, look_inside=False)
        rows = [
            {"subject": subject, "trial": index + 1, **plan[index][0], **row}
            for index, recording in enumerate(recordings)
            for row in recording.result
        ]
        return pd.DataFrame(rows), neurons

    def example(self, seed: int) -> Example:
        """A subject's first trial in one condition again, with every part recorded."""
        wanted = self.experiment.example
        condition = (
            wanted if wanted is not None and wanted in self.conditions else self.conditions[0]
        )
        model, recordings, _ = self._run(seed, [(condition, 0)], look_inside=True)
        return Example.of(model, recordings[0], self.experiment.caption(condition))

    def _describe(self, seed: int) -> tuple[Task, Model]:
        task = self.experiment.task(self.conditions, seed)
        return task, self.theory.build(task, self.parameters, seed)

    def _run(
        self, seed: int, plan: Sequence[tuple[Condition, int]], look_inside: bool
    ) -> tuple[Model, Sequence[Recording], int]:
        task, model = self._describe(seed)
        # Seeded by condition and repeat, so that a trial is the same in any design that has it.
        seeds = [
            derive_seed(seed, "trial", *(each[name] for name in self.experiment.columns), repeat)
            for each, repeat in plan
        ]
        trials = [
            self.experiment.trial(task, each, np.random.default_rng(derive_seed(drawn, "world")))
            for (each, _), drawn in zip(plan, seeds, strict=True)
        ]
        watch = None if look_inside else list(task.outputs)
        # Threaded BLAS rounds differently, which would tie spikes to how the work is spread.
        with (
            threadpool_limits(1),
            Subject(
                model, self.backend, seed, watch=watch, spikes=look_inside, threads=1
            ) as subject,
        ):
            return model, subject.run(trials, seeds=seeds), subject.neurons


def spread(
    jobs: Sequence[Callable[[], Any]], workers: int | None, progress: Progress | None = None
) -> list[Any]:
    """The results of `jobs` in order, computed by `workers` processes (None: one a core)."""
    workers = joblib.cpu_count() if workers is None else workers
    at_least_one(workers=workers)
    report = progress or (lambda done, total: None)
    report(0, len(jobs))
    results = []
    with joblib.parallel_config(backend="loky", inner_max_num_threads=1):
        parallel = joblib.Parallel(min(workers, len(jobs)), return_as="generator", batch_size=1)
        for result in parallel(joblib.delayed(job)() for job in jobs):
            results.append(result)
            report(len(results), len(jobs))
    return results


def at_least_one(**counts: int) -> None:
    """Refuse a count that is not a positive whole number."""
    for name, count in counts.items():
        if not isinstance(count, int | np.integer) or count < 1:
            raise InvalidValueError(f"{name} is {count!r}. Give a whole number, at least 1.")
