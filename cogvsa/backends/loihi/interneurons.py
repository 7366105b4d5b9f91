"""Compartments that carry a number exactly on average, so that linear maps stay on the chip.

An ordinary neuron loses its overshoot when it is reset, which shrinks whatever passes through it.
These keep nothing in their voltage. Each number has a ladder of them for each sign, with
thresholds one quantum apart, and their state is in the current, which no spike resets.
"""

import math

import numpy as np
from scipy import sparse

from cogvsa.backends.loihi.chip import (
    DT,
    GRAIN,
    MOST_BIAS,
    MOST_CURRENT,
    NOISE_EXPONENT,
    WHOLE,
    Bank,
    as_bias,
)
from cogvsa.backends.loihi.signals import Signal, Sum
from cogvsa.language.space import Array

#: The rungs that the range of the biases allows a filter.
MOST_RUNGS = 16
#: A filter's current for one quantum, which is the width of the chip's noise.
FILTER_QUANTUM = 2 ** (NOISE_EXPONENT + 1)
#: The decay of a relay that can be overloaded. It forgets a backlog in 16 steps.
_FORGETTING = WHOLE // 16


def _ladders(part: str, role: str, size: int, rungs: tuple[int, int], spacing: int) -> Bank:
    heights = np.concatenate([np.arange(count) + 0.5 for count in rungs]) * spacing
    threshold = max(rungs) * spacing // 2
    biases = np.tile(as_bias(threshold - heights), (size, 1))
    return Bank(part, role, np.repeat([1, -1], rungs), biases, threshold)


def relay(
    part: str, role: str, size: int, rungs: tuple[int, int], overload: float = 0.0
) -> tuple[Bank, float]:
    """A sigma-delta modulator, and the weight that makes it spike once.

    The current sums the input, and each spike takes one quantum back out. So the spikes are never
    more than half a quantum behind the input's integral, and zero makes none.

    Parameters
    ----------
    rungs
        The most positive and negative spikes in a step.
    overload
        By how many quanta a step the input can exceed that.
    """
    decay = _FORGETTING if overload > 0 else 1
    most = MOST_BIAS / max(rungs)
    if overload > 0:
        most = min(most, 0.9 * MOST_CURRENT * decay / WHOLE / (overload + 1))
    spacing = 2 ** int(math.log2(most))
    bank = _ladders(part, role, size, rungs, spacing)
    bank.current_decay = decay
    bank.listen(bank, sparse.kron(sparse.identity(size), -spacing * bank.polarities[:, None]))
    return bank, spacing * (1 + decay / WHOLE)


def rungs_for(low: Array, high: Array, quantum: Array | float) -> tuple[int, int]:
    """The positive and negative rungs that reach from `low` to `high`."""
    up, down = (math.ceil(np.max(end / quantum) - 1e-9) for end in (high, -low))
    return max(up, 1), max(down, 0)


def relayed(
    part: str, given: Sum, quantum: float, low: Array, high: Array, beyond: float = 0.0
) -> Signal:
    """`given`, clipped to `low` and `high`, which it can pass by `beyond`."""
    rungs = rungs_for(low, high, quantum)
    bank, weight = relay(part, "relay", given.size, rungs, beyond / quantum)
    given.drive(bank, weight / quantum)
    return Signal(bank, np.full(given.size, quantum), low, high)


def lowpass(part: str, quantum: Array, low: Array, high: Array, decay: int) -> Signal:
    """A filter, still to be driven. Its current is the result.

    The chip's noise dithers the thresholds, so the count of spikes is that current without bias.
    """
    bank = _ladders(part, "filter", len(quantum), rungs_for(low, high, quantum), FILTER_QUANTUM)
    bank.current_decay, bank.noisy = decay, True
    return Signal(bank, quantum, low, high)


def decay_for(steps: float) -> int:
    """The decay of a current that delays its input by so many steps, the step to reach it too."""
    return max(1, round(WHOLE / max(steps, 1)))


def white_noise(part: str, size: int) -> Signal:
    """Noise whose integral over a second has variance 1: the difference of two tossed coins."""
    biases = np.full((size, 2), FILTER_QUANTUM, np.int32)
    bank = Bank(part, "noise", np.array([1, -1]), biases, FILTER_QUANTUM, noisy=True)
    quantum = np.full(size, math.sqrt(2 / DT))
    return Signal(bank, quantum, -quantum, quantum, white=True)


def constant(part: str) -> Signal:
    """The number 1: a compartment that spikes at every step."""
    bank = Bank(part, "constant", np.ones(1), np.array([[2 * GRAIN]], np.int32), GRAIN)
    return Signal(bank, np.ones(1), np.zeros(1), np.ones(1))
