"""The fixed vector that stands for each word's form. It depends on the word and the seed alone."""

import hashlib
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from cogvsa.errors import InvalidValueError
from cogvsa.language.space import Array
from cogvsa.vectors import Vocabulary

#: Numbers in a dense code, which then takes 2 GB.
_MOST_NUMBERS = 500_000_000


def gaussian(words: Sequence[str], dimensions: int, seed: int) -> Array:
    """Dense random vectors: the symbols that any `Vocabulary` of this seed has for the words."""
    if len(words) * dimensions > _MOST_NUMBERS:
        raise InvalidValueError(
            f"Dense vectors for {len(words):,} words can have {_MOST_NUMBERS // len(words):,} "
            f"dimensions at most, not {dimensions:,}. Use fewer."
        )
    return Vocabulary(words, dimensions, seed=seed).vectors


def ternary(words: Sequence[str], dimensions: int, active: int, seed: int) -> sparse.csr_array:
    """Unit vectors with one element of either sign in each of `active` equal stretches."""
    if active > dimensions:
        raise InvalidValueError(
            f"{active} elements cannot be active in {dimensions} dimensions. Use fewer."
        )
    digests = (hashlib.shake_128(f"{seed} {word}".encode()).digest(4 * active) for word in words)
    draws = np.frombuffer(b"".join(digests), "<u4").reshape(-1, active).astype(np.int64)
    stretch = dimensions // active
    columns = (draws >> 1) % stretch + stretch * np.arange(active)
    values = (((draws & 1) * 2 - 1) / np.sqrt(active)).astype(np.float32)
    starts = active * np.arange(len(words) + 1)
    return sparse.csr_array((values.ravel(), columns.ravel(), starts), (len(words), dimensions))
