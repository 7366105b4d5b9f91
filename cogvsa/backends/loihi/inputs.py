"""Summed inputs into currents that have one time constant, and weights of limited precision."""

import math

import numpy as np

from cogvsa.backends.loihi.chip import DT, GRAIN, WHOLE, Bank, ChipLimitError, grains
from cogvsa.backends.loihi.interneurons import FILTER_QUANTUM, MOST_RUNGS, lowpass, relayed
from cogvsa.backends.loihi.signals import Signal, Sum
from cogvsa.language.space import Array

#: Weights that rounding would change by more than this share go through a relay.
_TOLERANCE = 0.01
#: A relay's quantum, in radii for each step of the synapse after it. Its noise is then 1%.
_COARSENESS = 1 / 30
#: A relay for a whole input passes on this many radii, and survives this many more.
_PASSED, _SURVIVED = 1.5, 6.0
#: An input of this many radii outweighs any other, so a filter need not pass on more.
_DECISIVE = 16.0
#: Seconds. In a slower filter, the rounding of its feedback would show.
_SLOWEST = 30.0


def deliver(given: Sum, bank: Bank, scale: float, banks: list[Bank]) -> None:
    """Make `bank`'s currents follow `given`, in radii, filtered and times `scale`.

    A spike's weight is spread over the whole synapse, so it can fall below the chip's grain. Such
    a term is first summed by a relay, which spikes less often and more heavily.
    """
    steps = WHOLE / bank.current_decay
    gain = scale / steps
    for signal, weights in given.terms.items():
        term = Sum(given.size, {signal: weights})
        exact = weights.data * signal.quantum[weights.indices] * gain
        error = np.linalg.norm(exact - np.round(exact / GRAIN) * GRAIN)
        error /= np.linalg.norm(exact) or 1
        reach = term.reach().max()
        quantum = np.clip(steps * _COARSENESS / 2, reach / MOST_RUNGS, reach / 2)
        # A relay with a wide range is coarse itself, and may do more harm than the rounding.
        noise = reach / MOST_RUNGS / 12**0.5 / steps
        if error > _TOLERANCE and noise < error * min(reach, 1):
            # A little room, or rounding could leave the relay ever further behind.
            low, high = (1.1 * end for end in term.bounds())
            relay = relayed(bank.part, term, _snapped(quantum, gain), low, high)
            banks.append(relay.bank)
            term = relay.whole
        term.drive(bank, gain)


def gathered(given: Sum, bank: Bank, scale: float, bias: Array) -> Signal:
    """A wide sum through a relay, which has far fewer compartments to need its weights."""
    steps = WHOLE / bank.current_decay
    quantum = _snapped(np.clip(steps, 4, 9) * _COARSENESS, scale / steps)
    return relayed(bank.part, given, quantum, -bias - _PASSED, -bias + _PASSED, _SURVIVED)


def filtered(
    part: str, given: Sum, decay: float, banks: list[Bank], most: Array | float = np.inf
) -> Sum:
    """`given` through a filter, scaled for its bounds or for `most`, whichever is less."""
    if (seconds := WHOLE * DT / decay) > _SLOWEST * 1.001:
        raise ChipLimitError(
            f"The part {part!r} does not fit on Loihi: it has a filter or noise of {seconds:g} s, "
            f"and the chip's weights can hold a time constant of {_SLOWEST:g} s at most. "
            "Use a shorter one, or a memory with a decay."
        )
    decay = min(decay, WHOLE)
    # Four standard deviations of filtered white noise, as a share of its unfiltered bound.
    low, high = given.bounds(white_share=2 * (decay / WHOLE) ** 0.5)
    low, high = np.maximum(low, -most), np.minimum(high, most)
    radius = np.maximum(-low, high)
    if not radius.any():
        return Sum(given.size)
    radius[radius == 0] = radius.max()
    # A pointer's errors average out over its components, if their range is known.
    rungs = MOST_RUNGS // 2 if np.size(most) > 1 else MOST_RUNGS
    coarse = abs(round(decay) / decay - 1) > _TOLERANCE
    whole = math.ceil(decay) if coarse else round(decay)
    signal = lowpass(part, radius / rungs, low, high, whole)
    if coarse:
        # The chip has few slow decays, so feedback gives back what a faster one loses.
        given = given * (decay / whole) + signal.whole * (1 - decay / whole)
    deliver(given * (1 / radius), signal.bank, FILTER_QUANTUM * rungs, banks)
    banks.append(signal.bank)
    return signal.whole


def retimed(part: str, given: Sum, wanted: int, actual: int, banks: list[Bank]) -> Sum:
    """What to give a current of the `actual` decay, so that it acts as one of the `wanted` decay.

    A share of the input goes straight in and the rest through a filter, which is exact.
    """
    if wanted == actual:
        return given
    share = wanted / actual
    return given * share + filtered(part, given, wanted, banks, _DECISIVE) * (1 - share)


def _snapped(quantum: float, gain: float) -> float:
    """Raised until its weight is exactly one that the chip has."""
    spacing = grains(np.array(quantum * gain))
    return float(np.ceil(quantum * gain / spacing) * spacing / gain)
