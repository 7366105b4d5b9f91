"""What the codes share in which a bundle is a vote and similarity is the share of equal parts."""

import math
from functools import cache
from types import ModuleType

import numpy as np

from cogvsa.vectors.algebras.base import Algebra, Array


@cache
def kernels() -> ModuleType:
    """The compiled loops, which are imported on first use."""
    from cogvsa.vectors.algebras import kernels

    return kernels


def binomial(n: int, p: float) -> Array:
    """The probabilities of 0 to `n` successes."""
    if p >= 1:
        return np.asarray(np.arange(n + 1) == n, float)
    k = np.arange(1, n + 1)
    ratios = np.log((n - k + 1) / k * p / (1 - p))
    return np.asarray(np.exp(n * math.log1p(-p) + np.concatenate(([0], ratios.cumsum()))))


class DiscreteAlgebra(Algebra):
    """A vector is a row of independent parts, each with ``1 / chance`` possible values."""

    def spread(self, d: int) -> float:
        return math.sqrt(self.chance * (1 - self.chance) / self.parts(d))

    def length(self, d: int) -> float:
        return math.sqrt(self.parts(d))

    def noise_ceiling(self, d: int, probability: float) -> float:
        parts = self.parts(d)
        at_least = binomial(parts, self.chance)[::-1].cumsum()
        return (int((at_least > probability).sum()) - 0.5) / parts

    def index(self, keys: Array, d: int) -> Array:
        return np.ascontiguousarray(keys.T)
