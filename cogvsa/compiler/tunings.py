"""The kinds of unit that circuits are made of. A unit is an ensemble that holds one number."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from statistics import NormalDist

import nengo
import numpy as np

from cogvsa.language.space import Array

#: A unit's radius, in standard deviations of a pointer's components. 0.14% lie outside.
SPREADS = 3.2
#: A square gets this much more radius, since its rare large values are most of its output.
HEADROOM = 1.2
#: A step unit's output rises from 0 to 1 as its input goes from 0 to this.
RAMP = 0.25


def _evenly(n: int) -> Array:
    return (np.arange(n) + 0.5) / n


_BELL = np.array([NormalDist(0, 1 / SPREADS).inv_cdf(p) for p in _evenly(300)])
_FLAT = 2 * _evenly(100) - 1


@dataclass(frozen=True, eq=False)
class Tuning:
    """How to draw the LIF neurons of a unit, and what to decode from them.

    Intercepts are spaced evenly, not drawn, and the neurons of a two-sided unit come in mirrored
    pairs. That halves the neurons needed for a given error, and makes zero decode to zero.
    """

    name: str
    function: Callable[[Array], Array]
    neurons: int
    #: The least and greatest intercept, and a power above 1 to crowd them towards the least.
    intercepts: tuple[float, float, float]
    #: The inputs on which the decoders are solved.
    points: Array
    regularisation: float
    two_sided: bool = True
    #: Firing rates at the radius, in Hz.
    rates: tuple[float, float] = (200, 400)

    def draw(self, seed: int) -> tuple[Array, Array, Array]:
        """The encoders, intercepts and peak rates of one unit."""
        sides = 2 if self.two_sided else 1
        low, high, power = self.intercepts
        intercepts = low + (high - low) * _evenly(self.neurons // sides) ** power
        rates = np.random.default_rng(seed).uniform(*self.rates, len(intercepts))
        encoders = np.tile([1.0, -1.0][:sides], len(intercepts))
        return encoders, np.repeat(intercepts, sides), np.repeat(rates, sides)

    @cached_property
    def response(self) -> tuple[Array, Array]:
        """The unit's ideal output for inputs from -8 to 8, and the size of its spike noise.

        The output is the exact function as far as the decoders are solved, and past that it
        saturates as the neurons do. A regularly firing neuron's spike count is off by its phase,
        of variance 1/12, so the noise is the standard deviation of the output's time integral.
        """
        grid = np.linspace(-8, 8, 2049)
        low, high = self.points.min(), self.points.max()
        inside = np.clip(grid, low if self.two_sided else None, high)
        neuron, solver = nengo.LIF(), nengo.solvers.LstsqL2(reg=self.regularisation)
        beyond, variance, draws = np.zeros_like(grid), np.zeros_like(grid), 4
        for seed in range(draws):
            encoders, intercepts, rates = self.draw(seed)
            gain, bias = neuron.gain_bias(rates, intercepts)
            trained, actual, clipped = (
                neuron.rates(np.outer(x, encoders), gain, bias) for x in (self.points, grid, inside)
            )
            decoders = solver(trained, self.function(self.points)[:, None])[0][:, 0]
            beyond += (actual - clipped) @ decoders / draws
            variance += (actual > 0) @ decoders**2 / 12 / draws
        return self.function(inside) + beyond, np.sqrt(variance)


def _same(x: Array) -> Array:
    return x


def _positive(x: Array) -> Array:
    return np.asarray(np.maximum(x, 0))


def _step(x: Array) -> Array:
    return np.asarray(np.clip(x / RAMP, 0, 1))


#: Passes a component on, so that inhibition can stop it.
LINEAR = Tuning("linear", _same, 32, (-0.7, 0.9, 1), np.concatenate((_BELL, _FLAT)), 0.02)
#: Its decoding error is what makes a memory drift, so it is solved almost exactly.
INTEGRATOR = replace(LINEAR, name="integrator", neurons=80, regularisation=0.005)
#: Silent at zero, so an empty pointer costs no spikes and makes no noise.
SQUARE = Tuning(
    "square",
    np.square,
    64,
    (0, 0.9, 1.3),
    np.append(_BELL / HEADROOM, np.linspace(-1, 1, 40)),
    0.015,
)
#: The errors of many units average out in a sum, so each can be coarse.
SUMMED_SQUARE = replace(SQUARE, neurons=32)
MAGNITUDE = Tuning("magnitude", np.abs, 32, (0, 0.9, 2.5), _FLAT**3, 0.02)
RECTIFIER = Tuning("rectifier", _positive, 32, (0, 0.9, 1.6), _evenly(300) ** 1.5, 0.03, False)
#: Its neurons fire near their limit, so that the output is flat without cancelling decoders.
STEP = Tuning("step", _step, 32, (0, 0.4, 1.5), 4 * _evenly(300) ** 1.7, 0.1, False, (410, 460))


@cache
def lone(tuning: Tuning) -> Tuning:
    """For a number: it has no other components to average with, and is often at its limit."""
    neurons, exactness = 8 * tuning.neurons, tuning.regularisation / 2
    return replace(tuning, neurons=neurons, points=2 * _evenly(1000) - 1, regularisation=exactness)


def decoding(function: Callable[[Array], Array]) -> Tuning:
    """A unit for any function on -1 to 1."""
    return Tuning("function", function, 256, (-0.95, 0.95, 1), 2 * _evenly(600) - 1, 0.02)
