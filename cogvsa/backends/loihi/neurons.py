"""A population's units as the chip's LIF neurons, with decoders solved for those.

The chip times a spike only to the step, so its rate curve is a staircase that coarsens as the rate
rises. The neurons of a unit share a gain and differ in bias, so that one 8-bit weight serves them
all equally well.
"""

import math
from typing import NamedTuple

import numpy as np

from cogvsa.backends.loihi.chip import DT, WHOLE
from cogvsa.compiler.graph import Population
from cogvsa.compiler.lesions import Lesion
from cogvsa.compiler.network import unit_seeds
from cogvsa.compiler.tunings import RAMP, STEP, Tuning
from cogvsa.language.space import Array
from cogvsa.seeds import derive_seed

#: A membrane time constant of 20 ms, and a refractory period of one step.
VOLTAGE_DECAY, REFRACTORY = round(-WHOLE * math.expm1(-DT / 0.02)), 1
#: The input current, in thresholds, of a unit's most excitable neuron at its radius: 500 Hz.
#: With this the unit is about as noisy, and saturates about as soon, as on the other backends.
_PEAK = 26.0
#: A step unit's neurons go from silence to their highest rate over a fifth of its ramp.
_STEP_GAIN = WHOLE / VOLTAGE_DECAY / (RAMP / 5)
#: Enough inputs to see every stair.
_POINTS = 1500


class Units(NamedTuple):
    """Neurons whose current is ``1 + gain * (sign * input - intercept)`` thresholds."""

    gain: float
    signs: Array
    #: Of shape (units, neurons), like the next two.
    intercepts: Array
    #: What one spike adds to the output for a step.
    decoders: Array
    alive: Array
    #: The least and greatest output for any input.
    low: float
    high: float


def spikes_per_step(currents: Array) -> Array:
    """The chip's rate for steady currents, in thresholds."""
    with np.errstate(divide="ignore", invalid="ignore"):
        steps = np.floor(np.log1p(-1 / currents) / math.log1p(-VOLTAGE_DECAY / WHOLE)) + 1
        return np.asarray(np.where(currents > 1, 1 / (REFRACTORY + steps), 0))


def tune(population: Population, seed: int, lesion: Lesion) -> Units:
    """As many neurons as on the other backends, with the same encoders and spread of intercepts."""
    tuning, seeds = population.tuning, unit_seeds(population, seed)
    stepping = tuning.function is STEP.function
    signs, even, _ = tuning.draw(0)
    if stepping:
        even = 0.8 * RAMP * (np.arange(tuning.neurons) + 0.5) / tuning.neurons
    gain = _STEP_GAIN if stepping else (_PEAK - 1) / (1 - even.min())
    lost = np.random.default_rng(derive_seed(seeds[0], population.role))
    survivors = round((1 - lesion.share) * tuning.neurons)
    sweep = np.linspace(-8, 8, 321)

    variants = []
    for each in seeds[: population.size]:
        intercepts, kept = _jittered(even, tuning, each), np.ones(tuning.neurons, bool)
        if lesion.retrained:
            kept[lost.permutation(tuning.neurons)[survivors:]] = False
        decoders = np.zeros(tuning.neurons)
        if stepping:
            decoders[kept] = (1 + REFRACTORY) / max(kept.sum(), 1)
        elif kept.any():
            decoders[kept] = _solve(tuning, gain, signs[kept], intercepts[kept])
        outputs = _rates(sweep, gain, signs, intercepts) @ decoders
        variants.append((intercepts, decoders, kept, outputs))
    which = np.arange(population.size) % len(variants)
    intercepts, decoders, alive, outputs = (
        np.array(each)[which] for each in zip(*variants, strict=True)
    )
    if not lesion.retrained:
        alive = lost.random(alive.shape) >= lesion.share
    return Units(gain, signs, intercepts, decoders, alive, outputs.min(), outputs.max())


def _jittered(intercepts: Array, tuning: Tuning, seed: int) -> Array:
    """Each moved by up to half the gap to its neighbours; mirrored pairs move together."""
    sides = 2 if tuning.two_sided else 1
    distinct = intercepts[::sides]
    shifts = np.random.default_rng(seed).uniform(-0.5, 0.5, len(distinct))
    moved = np.maximum(distinct + shifts * np.gradient(distinct), distinct[0])
    return np.repeat(moved, sides)


def _rates(inputs: Array, gain: float, signs: Array, intercepts: Array) -> Array:
    return spikes_per_step(1 + gain * (np.outer(inputs, signs) - intercepts))


def _solve(tuning: Tuning, gain: float, signs: Array, intercepts: Array) -> Array:
    """Ridge regression, with half the usual penalty so that gains stay true along a chain."""
    given = np.abs(tuning.points) if tuning.two_sided else tuning.points
    inputs = np.quantile(given, np.linspace(0, 1, _POINTS))
    inputs = np.append(inputs, -inputs) if tuning.two_sided else inputs
    rates = _rates(inputs, gain, signs, intercepts)
    ridge = len(inputs) * (tuning.regularisation / 2 * rates.max()) ** 2 * np.eye(len(signs))
    return np.asarray(np.linalg.solve(rates.T @ rates + ridge, rates.T @ tuning.function(inputs)))
