"""Random vectors that depend on a name and a seed, and on nothing else."""

from collections.abc import Sequence

import numpy as np

from cogvsa.errors import InvalidValueError
from cogvsa.seeds import derive_seed
from cogvsa.vectors.algebras import Algebra
from cogvsa.vectors.pointer import Pointer


def generator(*parts: str | int) -> np.random.Generator:
    """A generator named by `parts`."""
    # One seed has 31 bits, with which two of 100,000 words would probably share a vector.
    return np.random.default_rng(derive_seed(0, *parts) << 31 | derive_seed(1, *parts))


def draw_symbols(
    tokens: Sequence[object], d: int, algebra: Algebra, seed: int, unitary: bool = False
) -> Pointer:
    """A batch with one symbol for each token, named by the token's `ascii` text."""
    algebra.check_dimensions(d)
    blank = algebra.identity(d)
    stored = np.empty((len(tokens), len(blank)), blank.dtype)
    for row, token in enumerate(tokens):
        stored[row] = algebra.draw(generator(seed, d, algebra.name, ascii(token)), d, unitary)
    return Pointer.from_stored(stored, algebra, int(d))


def orthogonalise(symbols: Pointer) -> Pointer:
    """The mutually orthogonal symbols nearest to a batch, whatever its order."""
    algebra, d = symbols.algebra, symbols.dimensions
    if not algebra.linear:
        raise InvalidValueError(
            f"The {algebra.name} algebra has no orthogonal symbols. Leave out orthogonal=True."
        )
    if len(symbols) > d:
        raise InvalidValueError(
            f"{len(symbols)} symbols cannot be orthogonal in {d} dimensions. "
            f"Use at least {algebra.round_dimensions(len(symbols))}."
        )
    left, _, right = np.linalg.svd(symbols.v.astype(np.result_type(symbols.v, float)), False)
    return Pointer((left @ right * algebra.length(d)).astype(symbols.v.dtype), algebra)
