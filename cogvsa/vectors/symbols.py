"""Random vectors that depend on a name and a seed, and on nothing else."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from enum import Enum

import numpy as np

from cogvsa.errors import InvalidValueError
from cogvsa.seeds import derive_seed
from cogvsa.vectors.algebras import Algebra
from cogvsa.vectors.checks import finite
from cogvsa.vectors.pointer import Pointer

_MAX_NESTING = 100


def generator(*parts: str | int) -> np.random.Generator:
    """A generator named by `parts`."""
    # One seed has 31 bits, with which two of 100,000 words would probably share a vector.
    return np.random.default_rng(derive_seed(0, *parts) << 31 | derive_seed(1, *parts))


def spell(token: object, depth: int = 0) -> str:
    """A text for `token` that is the same in every process, and the same for equal tokens."""
    if isinstance(token, Enum):
        return f"{type(token).__qualname__}.{token.name}"
    if isinstance(token, np.generic | np.ndarray):
        token = token.tolist()
    if token is None or isinstance(token, str | bytes):
        return ascii(token)
    if isinstance(token, int | float):
        if isinstance(token, float):
            finite("A token", token)
        return repr(token) if token % 1 else hex(int(token))
    if depth >= _MAX_NESTING:
        raise InvalidValueError(f"A token may be nested {_MAX_NESTING} deep at most.")
    if isinstance(token, tuple | list):
        return f"({','.join(spell(part, depth + 1) for part in token)})"
    if isinstance(token, Set | Mapping):
        parts = token.items() if isinstance(token, Mapping) else token
        members = ",".join(sorted(spell(part, depth + 1) for part in parts))
        return f"{'map' if isinstance(token, Mapping) else 'set'}({members})"
    if is_dataclass(token) and not isinstance(token, type):
        values = [getattr(token, field.name) for field in fields(token) if field.compare]
        return type(token).__qualname__ + spell(values, depth + 1)
    raise InvalidValueError(
        f"A {type(token).__name__} has no value that is the same in every process, so it cannot "
        "be a token. Use a string, a number, an enum, or a tuple, set, dict or dataclass of them."
    )


def draw_symbols(
    spellings: Sequence[str], d: int, algebra: Algebra, seed: int, unitary: bool = False
) -> Pointer:
    """A batch with one symbol for each text that `spell` gave."""
    algebra.check_dimensions(d)
    d, blank = int(d), algebra.identity(int(d))
    stored = np.empty((len(spellings), len(blank)), blank.dtype)
    for row, spelling in enumerate(spellings):
        stored[row] = algebra.draw(generator(seed, d, algebra.name, spelling), d, unitary)
    return Pointer.from_stored(stored, algebra, d)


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
