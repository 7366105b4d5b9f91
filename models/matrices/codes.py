"""Ordered values as powers of one base vector, so that adding and stepping are bindings."""

import numpy as np

from cogvsa import Model, Pointer, Vocabulary
from cogvsa.tasks.matrices import PERIOD, Matrices


def ordered_codes(m: Model, task: Matrices, seed: int) -> tuple[Vocabulary, Vocabulary]:
    """The values, ``zero * base ** n``, and the steps between them, ``base ** k``.

    The base turns each Fourier coefficient by a multiple of 1 / `PERIOD` of a circle. With
    `PERIOD` dimensions every multiple is used once, and its powers are exactly orthogonal. With
    fewer, some are missing, and values begin to resemble each other.
    """
    d = m.dimensions
    turns = np.resize(np.random.default_rng(seed).permutation(np.arange(1, PERIOD // 2)), d // 2)
    if d % 2 == 0:
        turns[-1] = PERIOD // 2
    spectra = np.exp(2j * np.pi * np.outer(np.arange(PERIOD), [0, *turns]) / PERIOD)
    powers = Pointer(np.fft.irfft(spectra, d))
    (zero,) = m.vocabulary(["zero"], unitary=True).pointers
    return (
        Vocabulary.from_pointers({name: zero * powers[n] for name, n in task.values.items()}),
        Vocabulary.from_batch([f"step {k}" for k in range(PERIOD)], powers),
    )
