"""Units made of NIR's neurons, which have no refractory period and no floor under their voltage.

Gains and decoders are solved for what a clocked runtime computes: a forward Euler step, at most
one spike in it, and a reset to zero.
"""

from typing import NamedTuple

import nengo
import numpy as np

from cogvsa.compiler.tunings import RAMP, STEP, Tuning
from cogvsa.language.space import Array

#: The membrane time constant in seconds. With no floor, inhibition drives the voltage far below
#: zero, and at the usual 20 ms a gate would take 30 ms to open.
MEMBRANE = 0.005
#: One neuron in this many has its threshold past the radius. They bend the unit's output over, as
#: the refractory period does in the compiled network.
_LIMITERS = 8
#: The inputs, in radii, over which they are fitted.
_BEYOND = np.geomspace(1, 4, 100)


class Unit(NamedTuple):
    """Neurons whose current is ``gains * (encoders * x - inhibition) + biases``."""

    tau: float
    encoders: Array
    gains: Array
    biases: Array
    #: The weight of each neuron's spike.
    decoders: Array


def draw_unit(tuning: Tuning, seed: int, dt: float) -> Unit:
    """One unit with the neuron count, function and saturation of `tuning`."""
    if tuning.function is STEP.function:
        return _truth(tuning.neurons, dt)
    encoders, intercepts, peaks = tuning.draw(seed)
    sides = 1 + tuning.two_sided
    limiters = max(2, tuning.neurons // sides // _LIMITERS)
    # Every so many give way, so that the others still cover the radius.
    spared = np.linspace(0, tuning.neurons // sides, limiters + 2)[1:-1].astype(int)
    outer = np.isin(np.arange(tuning.neurons) // sides, spared)
    intercepts[outer] = np.repeat(np.geomspace(1, 2, limiters, endpoint=False), sides)
    # A spike waits for the end of its step, which on average adds half a step to the interval.
    peak_currents = 1 / (1 - (1 - dt / MEMBRANE) ** (1 / (peaks * dt) - 0.5))
    gains = (peak_currents - 1) / np.where(outer, 1, 1 - intercepts)
    biases = 1 - gains * intercepts

    def rates(x: Array) -> Array:
        return _rates(np.outer(x, encoders) * gains + biases, dt)

    solver = nengo.solvers.LstsqL2(reg=tuning.regularisation)
    decoders = np.zeros(tuning.neurons)
    targets = tuning.function(tuning.points)[:, None]
    decoders[~outer] = solver(rates(tuning.points)[:, ~outer], targets)[0][:, 0]
    beyond = np.append(_BEYOND, -_BEYOND) if tuning.two_sided else _BEYOND
    response = tuning.response[0]
    wanted = np.interp(beyond, np.linspace(-8, 8, len(response)), response)
    excess = wanted - rates(beyond) @ decoders
    decoders[outer] = solver(rates(beyond)[:, outer], excess[:, None])[0][:, 0]
    return Unit(MEMBRANE, encoders, gains, biases, decoders / dt)


def _truth(neurons: int, dt: float) -> Unit:
    """Neurons that fire in every step above their thresholds, so that "true" is steady."""
    ones = np.ones(neurons)
    return Unit(dt, ones, ones, 1 - RAMP * (np.arange(neurons) + 0.5) / neurons, ones / neurons)


def _rates(currents: Array, dt: float) -> Array:
    """In hertz, at steady currents."""
    rates, firing = np.zeros_like(currents), currents > 1
    steps = np.floor(np.log1p(-1 / currents[firing]) / np.log1p(-dt / MEMBRANE)) + 1
    rates[firing] = 1 / (steps * dt)
    return rates
