"""Bootstrap intervals: how far a fit would move if the study and the simulation were run again."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from cogvsa.lab.fitting.surrogate import Array, Surrogate
from cogvsa.lab.people.human import People
from cogvsa.seeds import derive_seed

#: The share of the refits that an interval holds.
LEVEL = 0.95


class Replication(NamedTuple):
    """How another study's means might differ from these."""

    #: What that is judged from: "people", "standard errors" or "residuals".
    source: str
    #: Draws a difference for each fitted point.
    draw: Callable[[np.random.Generator], Array]


def replication(
    people: People, points: pd.DataFrame, errors: Array, free: int
) -> Replication | None:
    """The best account that the data allow of their own noise; None if they allow none.

    Parameters
    ----------
    points
        The fitted rows of the people's figures.
    errors
        Model less people at each, for a measure that has no standard errors.
    free
        The number of parameters that were fitted.
    """
    if people.scores is not None and (count := people.scores["subject"].nunique()) > 1:

        def resample(rng: np.random.Generator) -> Array:
            means = people.resampled(rng)["human"].set_axis(people.figures.index)
            change = means.loc[points.index] - points["human"]
            # A plain bootstrap of a few people is too narrow, as a normal is beside Student's t.
            widening = (count / rng.chisquare(count - 1)) ** 0.5
            return np.asarray(widening * change.fillna(0), float)

        return Replication("people", resample)

    def typical(values: "pd.Series[float]") -> "pd.Series[float]":
        return (values**2).groupby(points["measure"]).transform("mean") ** 0.5

    stated = points["human_se"].fillna(typical(points["human_se"])).to_numpy(float)
    if not np.isnan(stated).any():
        return Replication("standard errors", lambda rng: rng.normal(0, stated))
    if len(points) <= free:
        return None
    scatter = typical(pd.Series(errors, points.index)).to_numpy(float)

    def scattered(rng: np.random.Generator) -> Array:
        widened = scatter * (len(points) / rng.chisquare(len(points) - free)) ** 0.5
        return rng.normal(0, np.where(np.isnan(stated), widened, stated))

    return Replication("residuals", scattered)


def refits(
    surrogate: Surrogate, best: Array, again: Replication, scales: Array, count: int, seed: int
) -> Array:
    """`count` fits to replications, as rows. `scales` turns the points' errors into residuals."""
    rng = np.random.default_rng(derive_seed(seed, "bootstrap"))
    return np.array([surrogate.refit(best, scales * again.draw(rng), rng) for _ in range(count)])


def interval(best: Array, refitted: Array) -> tuple[Array, Array]:
    """The lower and upper percentiles of each coordinate, widened to hold the answer itself."""
    tail = (1 - LEVEL) / 2
    # Weibull's positions leave the stated share outside even of a small sample.
    low, high = np.quantile(refitted, [tail, 1 - tail], axis=0, method="weibull")
    return np.minimum(low, best), np.maximum(high, best)
