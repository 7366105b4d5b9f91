"""Noisy least squares on the unit cube: CMA-ES, steered by a regression on its own candidates."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cogvsa.lab.fitting.surrogate import Surrogate
from cogvsa.seeds import derive_seed

Point = NDArray[np.float64]

#: Candidates in a generation: above CMA-ES's usual 9 for six parameters, as the loss is noisy.
POPULATION = 12
#: The first generation's standard deviation, as a share of each side of the cube.
FIRST_STEP = 0.1
#: The latest candidates that the regression uses; older ones lie too far off to be linear.
REMEMBERED = 4 * POPULATION
#: How firmly a proposal is held near those candidates, in units of the unexplained variance.
DAMPING = 0.3
#: The closing share of the generations whose proposals are averaged into a first answer.
SETTLED = 0.2
#: The first and last generations that the surrogate learns from, as its cost is cubic. The first
#: are the widest, and show how the model behaves around the answer.
EARLY, LATE = 10, 30


class Misfit(NamedTuple):
    """How one candidate did: its loss, and the signed errors whose squares make that up."""

    loss: float
    residuals: NDArray[np.float64]


class Search:
    """Alternate `ask` and `tell`, then call `conclude`.

    CMA-ES alone uses only the rank of each loss, and needs thousands of noisy evaluations to
    follow a narrow valley. The residuals say far more, so each generation also gets one
    candidate from a Gauss-Newton step on them.
    """

    def __init__(self, start: Sequence[float], seed: int) -> None:
        import cma  # Slow to import, and no run needs it.

        rng = np.random.default_rng(derive_seed(seed, "search"))
        options = {
            "bounds": [0, 1],
            "popsize": POPULATION,
            # Its own seeding would go through NumPy's global generator.
            "seed": math.nan,
            "randn": lambda *shape: rng.standard_normal(shape),
            "verbose": -9,
        }
        # cma does not search a line, so a lone coordinate gets a companion that nothing reads.
        padded = [*start, 0.5] if len(start) == 1 else list(start)
        self._strategy = cma.CMAEvolutionStrategy(padded, FIRST_STEP, options)
        self._size = len(start)
        self._points: list[Point] = []
        self._residuals: list[NDArray[np.float64]] = []
        self._proposals: list[Point] = []

    def ask(self) -> list[Point]:
        """The next generation's candidates."""
        return list(self._strategy.ask())

    def tell(self, points: Sequence[Point], misfits: Sequence[Misfit]) -> None:
        """Learn from how a generation did."""
        self._strategy.tell(points, [each.loss for each in misfits])
        self._points += points
        self._residuals += [each.residuals for each in misfits]
        proposal = _gauss_newton(
            np.array(self._points[-REMEMBERED:]), np.array(self._residuals[-REMEMBERED:])
        )
        self._proposals.append(proposal)
        self._strategy.inject([self._strategy.boundary_handler.inverse(proposal)], force=True)

    def conclude(self) -> tuple[Point, Surrogate]:
        """The estimate of the optimum, and the surrogate that gave it.

        The best single candidate would mostly be the luckiest.
        """
        generations = np.arange(len(self._points)) // POPULATION
        used = (generations < EARLY) | (generations > generations[-1] - LATE)
        points = np.array(self._points)[used, : self._size]
        surrogate = Surrogate(points, np.array(self._residuals)[used], generations[used])
        latest = self._proposals[-math.ceil(SETTLED * len(self._proposals)) :]
        return surrogate.best(np.mean(latest, axis=0)[: self._size]), surrogate


def _gauss_newton(points: Point, residuals: NDArray[np.float64]) -> Point:
    """Where a linear fit to the residuals is least, damped by the spread of the points."""
    centre, level = points.mean(axis=0), residuals.mean(axis=0)
    slopes = np.linalg.lstsq(points - centre, residuals - level, rcond=None)[0]
    unexplained = np.mean((residuals - level - (points - centre) @ slopes) ** 2)
    pull = np.cov(points.T) @ slopes
    curvature = pull @ slopes.T + DAMPING * unexplained * np.eye(len(centre))
    step = np.linalg.lstsq(curvature, -pull @ level, rcond=None)[0]
    return np.asarray(np.clip(centre + step, 0, 1))
