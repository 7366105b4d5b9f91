"""Codes for the places in a list, under which neighbours are alike."""

from collections.abc import Iterable

import numpy as np

from cogvsa.errors import InvalidValueError
from cogvsa.vectors.pointer import Pointer
from cogvsa.vectors.symbols import generator
from cogvsa.vectors.vocabulary import Vocabulary


def positions(
    names: Iterable[str], dimensions: int, overlap: float = 0.0, *, seed: int = 0
) -> Vocabulary:
    """Unitary hrr symbols in order, of which two that are n apart have a cosine of ``overlap**n``.

    Each is the one before it bound to the same step, so ``second / first`` moves a whole list on.
    """
    if not 0 <= overlap < 1:
        raise InvalidValueError(f"overlap must be at least 0 and below 1, not {overlap!r}.")
    names = tuple(names)
    start = Vocabulary(["first position"], dimensions, seed=seed, unitary=True).pointers
    rng, turning = generator(seed, "positions"), (dimensions - 1) // 2
    # A step's phases follow the wrapped Cauchy law, whose nth moment is overlap ** n. One draw
    # from each quantile comes much nearer to that than independent draws do.
    quantiles = (rng.permutation(turning) + rng.random(turning)) / turning
    half = np.arctan((1 - overlap) / (1 + overlap) * np.tan(np.pi / 2 * quantiles))
    phases = np.zeros(dimensions // 2 + 1)
    phases[1 : turning + 1] = 2 * half * rng.choice([-1, 1], turning)
    steps = np.fft.irfft(np.exp(1j * np.outer(np.arange(len(names)), phases)), dimensions)
    return Vocabulary.from_batch(names, start * Pointer(steps.astype(np.float32)))
