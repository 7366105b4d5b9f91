"""A smooth stand-in for a noisy model, learned from the candidates that a search has tried."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize

Array = NDArray[np.float64]

#: The ranges of a length scale, in sides of the cube, and of a noise, in the signal's variance.
LENGTHS, NOISES = (0.05, 20.0), (1e-8, 10.0)
#: A descent's first step. A long one would leap to wherever the stand-in is only a guess.
STRIDE = 0.02


class Surrogate:
    """A Gaussian process from points of the unit cube to the residuals there.

    The residuals share one Matern 5/2 kernel, with a length scale for each coordinate. There is a
    noise for each candidate, and one for each generation, whose candidates share their subjects.
    All are set by maximum likelihood.

    Parameters
    ----------
    points, residuals, generations
        A row for each candidate.
    """

    def __init__(self, points: Array, residuals: Array, generations: NDArray[np.int64]) -> None:
        self._points, self._level = points, residuals.mean(axis=0)
        self._generations = np.unique(generations, return_inverse=True)[1]
        self._together = generations[:, None] == generations
        self._gaps = (points[:, None] - points) ** 2
        # A model breaks down abruptly far from the data. Such candidates must not blur the rest.
        losses = (residuals**2).sum(axis=1)
        self._doubt = np.maximum(1, losses / (2 * np.median(losses) or 1))
        centred = residuals - self._level
        self._scatter = centred @ centred.T

        size = points.shape[1]
        bounds = np.log([LENGTHS] * size + [NOISES] * 2)
        start = np.log([0.7] * size + [0.05, 0.01])
        logs = minimize(self._surprise, start, jac=True, bounds=bounds, tol=1e-5).x
        self._lengths = np.exp(logs[:size])
        signal, _, noises = self._covariances(logs)
        self._inverse = _inverted(signal + sum(noises))[0]
        self._weights = self._inverse @ centred
        self._variance = float(np.sum(centred * self._weights)) / len(points)
        self._errors = centred - signal @ self._weights

    def __call__(self, point: Array) -> Array:
        """The residuals to expect at a point, free of sampling noise."""
        return np.asarray(self._level + self._likeness(point)[0] @ self._weights)

    def best(self, start: Array) -> Array:
        """The point near `start` with the least expected loss.

        Doubt adds to that loss, which keeps the answer among the candidates that were tried.
        """
        return self._least(start, self._level, self._weights, caution=self._variance)

    def refit(self, start: Array, shift: Array, rng: np.random.Generator) -> Array:
        """Where the loss is least if people's means move by `shift`, with other simulated luck.

        That luck comes from a wild bootstrap: each generation's errors keep or change their sign.
        A faint pull to a random point lets a coordinate that nothing determines take any value.
        """
        signs = rng.choice([-1.0, 1.0], self._generations.max() + 1)[self._generations]
        weights = self._weights + self._inverse @ (signs[:, None] * self._errors)
        lure = rng.random(len(start)), float(np.mean(shift**2))
        return self._least(start, self._level - shift, weights, lure=lure)

    def _least(
        self,
        start: Array,
        level: Array,
        weights: Array,
        caution: float = 0.0,
        lure: tuple[Array | float, float] = (0.0, 0.0),
    ) -> Array:
        def loss(strides: Array, unit: float) -> tuple[float, Array]:
            likeness, slopes = self._likeness(STRIDE * strides)
            residuals = level + likeness @ weights
            value, pull = residuals @ residuals, weights @ residuals
            if caution:
                known = self._inverse @ likeness
                value, pull = value + caution * (1 - likeness @ known), pull - caution * known
            away, strength = STRIDE * strides - lure[0], lure[1]
            gradient = 2 * STRIDE * (pull @ slopes + strength * away)
            return float(value + strength * away @ away) / unit, gradient / unit

        first, bounds = start / STRIDE, [(0, 1 / STRIDE)] * len(start)
        unit = abs(loss(first, 1.0)[0]) or 1.0
        found = minimize(loss, first, (unit,), jac=True, bounds=bounds, tol=1e-7)
        return np.asarray(np.clip(STRIDE * found.x, 0, 1))

    def _likeness(self, point: Array) -> tuple[Array, Array]:
        """The kernel between a point and each candidate, and its gradient."""
        offsets = (point - self._points) / self._lengths
        kernel, steepness = _matern((offsets**2).sum(axis=1))
        return kernel, -steepness[:, None] * offsets / self._lengths

    def _covariances(self, logs: Array) -> tuple[Array, Array, list[Array]]:
        signal, steepness = _matern(self._gaps @ np.exp(-2 * logs[:-2]))
        own, shared = np.exp(logs[-2:])
        return signal, steepness, [own * np.diag(self._doubt), shared * self._together]

    def _surprise(self, logs: Array) -> tuple[float, Array]:
        """Minus the log likelihood for each number, at the best variance, and its gradient."""
        signal, steepness, noises = self._covariances(logs)
        inverse, volume = _inverted(signal + sum(noises))
        count = len(inverse)
        spread = float(np.sum(inverse * self._scatter)) + 1e-300
        pull = inverse / count - inverse @ self._scatter @ inverse / spread
        by_length = np.tensordot(pull * steepness, self._gaps) * np.exp(-2 * logs[:-2])
        gradient = np.array([*by_length, *(np.sum(pull * noise) for noise in noises)])
        return np.log(spread) + volume / count, gradient


def _matern(squared: Array) -> tuple[Array, Array]:
    """The kernel at these squared distances, and minus twice its derivative by them."""
    distance = np.sqrt(5 * squared)
    decay = np.exp(-distance)
    return (1 + distance + distance**2 / 3) * decay, 5 / 3 * (1 + distance) * decay


def _inverted(covariance: Array) -> tuple[Array, float]:
    """Its inverse, and the log of its determinant."""
    factor = cho_factor(covariance)
    return cho_solve(factor, np.eye(len(covariance))), 2 * np.log(np.diag(factor[0])).sum()
