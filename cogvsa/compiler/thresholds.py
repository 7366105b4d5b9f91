"""Thresholds, derived from dimension, load and vocabulary."""

import math

import numpy as np

from cogvsa.compiler.ranges import Ranges
from cogvsa.language import Cleanup, Expression
from cogvsa.language.space import Array

#: Two pointers with a cosine above this are the same symbol.
SAME = 0.99
#: Above this share of a match, spike noise would lose true matches.
_HIGHEST = 0.85


def cosines(first: Array, second: Array) -> Array:
    """Between each row of one and each row of the other; zero for an empty row."""
    a, b = (
        rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12) for rows in (first, second)
    )
    return np.asarray(a @ b.T)


def separating(strength: float, crosstalk: float, rivals: int) -> float:
    """The level at which one symbol that is there is as likely as any of `rivals` that are not."""
    return min(
        strength / 2 + crosstalk**2 * math.log(max(rivals, 1)) / strength, _HIGHEST * strength
    )


def detection(ranges: Ranges, source: Expression, candidates: Array) -> tuple[float, float]:
    """The threshold for a candidate's dot product with `source`, and the size of a match."""
    size = float(np.linalg.norm(candidates, axis=1).mean()) / ranges.space.unit
    strength = ranges.faintest(source) * size
    crosstalk = ranges.typical(source) * size / math.sqrt(source.size)
    return separating(strength, crosstalk, len(candidates)), strength


def cleanup(ranges: Ranges, part: Cleanup) -> tuple[float, float]:
    """A cleanup's threshold, and the size of a match."""
    derived, strength = detection(ranges, part.source, part.candidates.vectors)
    return derived if part.threshold is None else part.threshold, strength


def matching(ranges: Ranges, source: Expression, candidates: Array) -> tuple[Array, float]:
    """As `detection`, but each threshold also clears the candidate's nearest rival.

    A cleanup's candidates compete, so the best wins. Nothing competes with a test for one symbol.
    """
    threshold, strength = detection(ranges, source, candidates)
    likeness = cosines(candidates, values(ranges, source))
    known = source.vocabulary is not None or ranges.is_clean(source)
    nearest = np.where(known & (likeness < SAME), likeness, 0).max(axis=1)
    # A rival may be fresh while the symbol itself has faded.
    fresh = strength * ranges.strength(source) / ranges.faintest(source)
    levels = np.clip((nearest * fresh + strength) / 2, threshold, _HIGHEST * fresh)
    return levels, fresh


def presence(ranges: Ranges, source: Expression) -> float:
    """The length from which a pointer counts as there."""
    level = 0.55 * ranges.faintest(source)
    if ranges.fades(source) and source.vocabulary is not None:
        # As it fades, it must not be present for a while without matching its own symbol.
        levels, _ = matching(ranges, source, source.vocabulary.vectors)
        return max(level, 1.05 * float(levels.max()))
    return level


def values(ranges: Ranges, term: Expression) -> Array:
    """The symbols that `term` can hold, or a sample of its values where they are not known."""
    return ranges.samples(term) if term.vocabulary is None else term.vocabulary.vectors


def pairing(ranges: Ranges, a: Expression, b: Expression) -> tuple[Array, float]:
    """The threshold for the dot product of two changing pointers, and the size of a match."""
    symbols = values(ranges, b)
    lengths = np.linalg.norm(symbols, axis=1) / ranges.space.unit
    symbols = symbols[lengths > 0] * (ranges.faintest(b) / lengths[lengths > 0])[:, None]
    levels, strength = matching(ranges, a, symbols)
    return levels.max(keepdims=True), strength
