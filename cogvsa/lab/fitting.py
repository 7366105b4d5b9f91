"""Searches a model's free parameters on the ideal backend."""

import math
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from cogvsa.errors import InvalidValueError
from cogvsa.lab.catalogue import find_experiment, find_model
from cogvsa.lab.experiment import Experiment
from cogvsa.lab.human import read_human
from cogvsa.lab.result import Result
from cogvsa.lab.plans import fitting_points
from cogvsa.lab.running import run
from cogvsa.lab.scoring import summarise
from cogvsa.lab.search import POPULATION, Misfit, Point, Search
from cogvsa.lab.subjects import Cohort, Progress, at_least_one
from cogvsa.lab.workers import spread
from cogvsa.seeds import derive_seed
from cogvsa.tasks import Parameter, Parameters, Theory


@dataclass(frozen=True, eq=False)
class Fit:
    """What a search found."""

    #: The searched parameters, to four significant digits.
    parameters: Parameters
    #: One row for each candidate: ``generation``, the searched parameters and ``loss``.
    history: pd.DataFrame
    #: Whether the time ran out first, in which case another machine may end elsewhere.
    timed_out: bool
    #: The full design on the ideal backend at these parameters, with subjects new to the fit.
    result: Result

    def to_dict(self) -> dict[str, Any]:
        """The confirming run's fit.json, with an account of the search."""
        search = {
            "parameters": dict(self.parameters),
            "evaluations": len(self.history),
            "timed_out": self.timed_out,
        }
        return {**self.result.to_dict(), "search": search}


def fit(
    experiment: str | Experiment[Any],
    model: str | os.PathLike[str] | Theory | None = None,
    *,
    parameters: Parameters | None = None,
    evaluations: int = 216,
    minutes: float = 4.5,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Fit:
    """Fit the free parameters to the experiment's fitting conditions, from their present values.

    Parameters
    ----------
    experiment, model, seed, workers
        As for `run`. No seed that the search uses is one that `run` uses.
    parameters
        Values to hold fixed, which takes a free parameter out of the search.
    evaluations, minutes
        The search ends with the generation in which either budget runs out.
    progress
        Called with the number of evaluations that are done, and their budget.
    """
    experiment = find_experiment(experiment)
    theory = find_model(model, experiment)
    held = dict(parameters or {})
    settings = theory.settings(experiment.name, held)
    free = [each for name, each in settings.items() if each.free and name not in held]
    if not free:
        raise InvalidValueError(
            f"{theory.name!r} has no free parameter left to fit in {experiment.name!r}. "
            "Hold fewer of them fixed, or mark one as free."
        )
    at_least_one(evaluations=evaluations)
    if not minutes > 0:
        raise InvalidValueError(f"minutes is {minutes}. Give the search some time.")
    human = fitting_points(experiment, read_human(experiment))
    start = {name: each.value for name, each in settings.items()}
    conditions = experiment.conditions_of(human)
    cohort = Cohort(experiment, theory, start, conditions, experiment.fitting.trials, "ideal")
    cohort.check(seed)

    report = progress or (lambda done, total: None)
    search = Search([(each.value - each.low) / (each.high - each.low) for each in free], seed)
    generations = math.ceil(evaluations / POPULATION)
    deadline = time.monotonic() + 60 * minutes
    history: list[dict[str, float]] = []
    for generation in range(1, generations + 1):
        report(len(history), generations * POPULATION)
        # Candidates share their subjects, so that luck does not rank them; each generation has
        # new ones, so that the search cannot adapt to a few.
        seeds = [
            derive_seed(seed, "fit", generation, n) for n in range(experiment.fitting.subjects)
        ]
        points = search.ask()
        candidates = [_values(free, point) for point in points]
        cohorts = [replace(cohort, parameters=start | values) for values in candidates]
        misfits = spread([partial(_evaluate, each, seeds, human) for each in cohorts], workers)
        search.tell(points, misfits)
        history += [
            {"generation": generation, **values, "loss": each.loss}
            for values, each in zip(candidates, misfits, strict=True)
        ]
        if time.monotonic() > deadline:
            break
    report(len(history), len(history))

    best = _values(free, search.conclude()[0])
    result = run(
        experiment,
        theory,
        full=True,
        parameters=held | best,
        backend="ideal",
        seed=seed,
        example=False,
        workers=workers,
    )
    return Fit(best, pd.DataFrame(history), generation < generations, result)


def misfit(summary: pd.DataFrame, weights: Mapping[str, float]) -> Misfit:
    """The weighted sum, over measures, of the mean squared error of the model's true means."""
    measures = summary["measure"]
    share = measures.map(weights) / measures.map(measures.value_counts())
    # A point with no value must cost more than a poor value, or silence would win.
    worst = 2 * summary["human"].abs().groupby(measures).transform("max")
    residuals = share**0.5 * (summary["model"] - summary["human"]).fillna(worst)
    # Sampling adds the variance of a mean to its squared error. Left in, it would reward a
    # model for being consistent, by pushing proportions to 0 and 1.
    sampling = (share * summary["model_se"] ** 2).sum()
    return Misfit(float((residuals**2).sum() - sampling), residuals.to_numpy(dtype=float))


def _evaluate(cohort: Cohort, seeds: Sequence[int], human: pd.DataFrame) -> Misfit:
    responses = pd.concat(
        [cohort.simulate(number, seed).responses for number, seed in enumerate(seeds)],
        ignore_index=True,
    )
    weights = {measure.name: measure.weight for measure in cohort.experiment.measures}
    return misfit(summarise(cohort.experiment, responses, human), weights)


def _values(free: Sequence[Parameter], point: Point) -> dict[str, float]:
    """A point of the unit cube as parameter values, short enough to be typed back exactly."""
    values = {}
    for each, share in zip(free, point, strict=False):
        value = each.low + float(share) * (each.high - each.low)
        rounded = round(value) if each.integer else float(f"{value:.4g}")
        values[each.name] = min(max(rounded, each.low), each.high)
    return values
