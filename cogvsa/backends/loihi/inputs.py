"""Summed inputs into currents that have one time constant, and weights of limited precision."""

import numpy as np

from cogvsa.backends.loihi.chip import GRAIN, WHOLE, Bank, grains
from cogvsa.backends.loihi.interneurons import FILTER_QUANTUM, MOST_RUNGS, lowpass, relayed
from cogvsa.backends.loihi.signals import Signal, Sum
from cogvsa.compiler.ranges import radii
from cogvsa.language.space import Array

#: Weights that rounding would change by more than this share go through a relay.
_TOLERANCE = 0.01
#: A relay's quantum, in radii, for each step of the synapse after it, and at most.
_COARSENESS, _COARSEST = 1 / 30, 0.3
#: A relay for a whole input passes on this many radii, and survives this many more.
_PASSED, _SURVIVED = 1.5, 6.0


def deliver(given: Sum, bank: Bank, scales: Array | float, banks: list[Bank], exact: bool) -> None:
    """Make `bank`'s currents follow `given`, filtered, times `scales`.

    A spike's weight is spread over the whole synapse, so it can fall below the chip's grain. Such
    terms are first summed by a relay, which spikes less often and more heavily. With `exact`, that
    relay forgets nothing, as an integrator needs.
    """
    steps = WHOLE / bank.current_decay
    gains = np.broadcast_to(scales / steps, given.size)
    direct, weak = Sum(given.size), Sum(given.size)
    for signal, weights in given.terms.items():
        term = Sum(given.size, {signal: weights})
        if _rounds_badly(signal, term, gains, steps, exact):
            weak += term
        else:
            direct += term
    if weak.terms:
        low, high = weak.bounds()
        reach = weak.reach()
        wanted = reach / 2 if exact else np.maximum(reach / MOST_RUNGS, _quantum(steps))
        # A little room, or rounding could leave an exact relay ever further behind.
        signal = relayed(
            bank.part, weak, _snapped(wanted, gains), 1.1 * low, 1.1 * high, 0 if exact else reach
        )
        banks.append(signal.bank)
        direct += signal.whole
    direct.drive(bank, gains)


def gathered(given: Sum, bank: Bank, scale: float, bias: Array) -> Signal:
    """A wide sum through a relay, which has far fewer compartments to need its weights."""
    steps = WHOLE / bank.current_decay
    quantum = _snapped(np.full(given.size, _quantum(steps)), scale / steps)
    return relayed(bank.part, given, quantum, -bias - _PASSED, -bias + _PASSED, _SURVIVED)


def filtered(
    part: str, given: Sum, decay: int, banks: list[Bank], samples: Array | None = None
) -> Sum:
    """`given` through a filter, scaled for `samples` of it or else for its bounds."""
    if not given.terms:
        return given
    # Four standard deviations of filtered white noise, as a share of its unfiltered bound.
    low, high = given.bounds(white_share=2 * (decay / WHOLE) ** 0.5)
    rungs = MOST_RUNGS
    if samples is not None:
        most = 1.3 * radii(samples)
        low, high = np.maximum(low, -most), np.minimum(high, most)
        rungs //= 2 if given.size > 1 else 1
    reach = np.maximum(-low, high)
    quantum = np.where(reach > 0, reach, 1) / rungs
    signal = lowpass(part, quantum, low, high, decay)
    deliver(given, signal.bank, FILTER_QUANTUM / quantum, banks, exact=True)
    banks.append(signal.bank)
    return signal.whole


def retimed(part: str, given: Sum, wanted: int, actual: int, banks: list[Bank]) -> Sum:
    """What to give a current of the `actual` decay, so that it acts as one of the `wanted` decay.

    A share of the input goes straight in and the rest through a filter, which is exact.
    """
    if wanted == actual:
        return given
    share = wanted / actual
    return given * share + filtered(part, given, wanted, banks) * (1 - share)


def _quantum(steps: float) -> float:
    return min(max(steps, 4) * _COARSENESS, _COARSEST)


def _snapped(quanta: Array, gains: Array | float) -> Array:
    """Raised until each one's weight is exactly one that the chip has."""
    weights = np.maximum(quanta * gains, GRAIN)
    spacing = grains(weights)
    return np.asarray(np.ceil(weights / spacing) * spacing / gains)


def _rounds_badly(signal: Signal, term: Sum, gains: Array, steps: float, exact: bool) -> bool:
    entries = term.terms[signal].tocoo()
    weights = entries.data * gains[entries.row] * signal.quantum[entries.col]
    error = np.linalg.norm(weights - np.round(weights / GRAIN) * GRAIN)
    if error <= _TOLERANCE * np.linalg.norm(weights):
        return False
    # A relay with a very wide range is coarse itself, and may do more harm than the rounding.
    reach = term.reach().max()
    noise = reach / MOST_RUNGS / 12**0.5 / steps
    return exact or bool(noise < error / np.linalg.norm(weights) * min(reach, 1))
