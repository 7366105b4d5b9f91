"""Tries the candidates of a search on simulated subjects, a generation at a time."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cogvsa.lab.fitting.campaigns import attempt
from cogvsa.lab.fitting.freedom import share_of, values_at
from cogvsa.lab.fitting.search import POPULATION, Search
from cogvsa.lab.fitting.surrogate import Array
from cogvsa.lab.fitting.targets import Target
from cogvsa.lab.runs.subjects import Cohort
from cogvsa.lab.scoring import summarise
from cogvsa.seeds import derive_seed
from cogvsa.tasks import Parameter

#: Gives the results of named jobs, in their order.
Spread = Callable[[Mapping[str, Callable[[], Any]]], list[Any]]


class Searched(NamedTuple):
    """A search that has ended."""

    search: Search
    #: One row for each candidate: ``generation``, the free parameters and ``loss``.
    history: pd.DataFrame
    #: For each candidate at which the model could not be run, why not.
    failures: Sequence[str]


@dataclass(frozen=True)
class Trying:
    """What the evaluations of one search have in common."""

    #: The fitted conditions on the ideal backend.
    cohort: Cohort
    free: Sequence[Parameter]
    target: Target
    #: Subjects for each candidate.
    subjects: int
    seed: int

    def search(self, generations: int, seconds: float, spread: Spread) -> Searched:
        """Search for so many generations, or until the first that ends after `seconds`."""
        search = Search([share_of(each, each.value) for each in self.free], self.seed)
        deadline = time.monotonic() + seconds
        rows: list[list[float]] = []
        failures: list[str] = []
        for generation in range(1, generations + 1):
            points = search.ask()
            candidates = [values_at(self.free, point) for point in points]
            done = spread(self._jobs(generation, candidates))
            groups = [done[first :: len(points)] for first in range(len(points))]
            reasons = [[each for each in group if isinstance(each, str)] for group in groups]
            failures += [each[0] for each in reasons if each]
            silence = np.full((1, len(self.target.points)), math.nan)
            misfits = [
                self.target.misfit(silence if failed else np.array(group))
                for group, failed in zip(groups, reasons, strict=True)
            ]
            search.tell(points, misfits)
            rows += [
                [generation, *values.values(), each.loss]
                for values, each in zip(candidates, misfits, strict=True)
            ]
            if time.monotonic() > deadline:
                break
        names = (each.name + "_" * (each.name in ("generation", "loss")) for each in self.free)
        columns = ["generation", *names, "loss"]
        return Searched(search, pd.DataFrame(rows, columns=columns), failures)

    def _jobs(
        self, generation: int, candidates: Sequence[Mapping[str, float]]
    ) -> dict[str, Callable[[], Array | str]]:
        # Candidates share their subjects, so that luck does not rank them; each generation has
        # new ones, so that the search cannot adapt to a few. No run has any of them.
        return {
            f"candidate-{(generation - 1) * POPULATION + index}-subject-{number + 1}": partial(
                _scores,
                self.cohort,
                replace(self.cohort, parameters={**self.cohort.parameters, **values}),
                number,
                derive_seed(self.seed, "fit", generation, number),
                self.target.points,
            )
            for number in range(self.subjects)
            for index, values in enumerate(candidates, start=1)
        }


def _scores(
    usual: Cohort, changed: Cohort, number: int, seed: int, points: pd.DataFrame
) -> Array | str:
    """One subject's value at each point, or else why there is none."""
    if isinstance(session := attempt(usual, changed, number, seed), str):
        return session
    return summarise(usual.experiment, session.responses, points)["model"].to_numpy(float)
