"""Named pointers, and cleanup: finding the name that a noisy pointer is nearest to."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.vectors.algebras import Algebra, Array, get_algebra
from cogvsa.vectors.checks import check_count, check_not_overflowed, check_probability, finite
from cogvsa.vectors.pointer import Pointer, stack
from cogvsa.vectors.symbols import draw_symbols, orthogonalise, spell

#: Similarities that a cleanup holds at once, however many queries and names there are.
_SCORES_AT_ONCE = 1 << 24
_MOST_PAIRS = 1_000_000


class Match(NamedTuple):
    """The result of a cleanup."""

    name: str | None  #: None if nothing reached the threshold.
    similarity: float  #: To the nearest symbol, whether or not it reached the threshold.


class Vocabulary:
    """A closed, immutable set of named pointers.

    A symbol's vector depends only on its name and on the arguments below, so it is the same in
    every process and in every vocabulary that has it.

    Parameters
    ----------
    names : iterable of str
        Any strings, each once.
    dimensions : int
    seed : int
    algebra : str or Algebra
    unitary : bool
        Draw symbols whose inverse is exact and, in hrr, whose fractional powers are too.
    orthogonal : bool
        Turn at most D symbols until they are exactly orthogonal. Each then depends on the whole
        set of names, and in map and fhrr its components are only near magnitude 1.
    """

    #: The symbols that a product of vocabularies was made from.
    _factors: "Vocabulary | None" = None

    def __init__(
        self,
        names: Iterable[str],
        dimensions: int,
        *,
        seed: int = 0,
        algebra: str | Algebra = "hrr",
        unitary: bool = False,
        orthogonal: bool = False,
    ) -> None:
        if unitary and orthogonal:
            raise InvalidValueError("Symbols can be made unitary or orthogonal. Choose one.")
        self._rows = _number(names)
        spellings = [spell(name) for name in self._rows]
        symbols = draw_symbols(spellings, dimensions, get_algebra(algebra), seed, unitary)
        self._pointers = orthogonalise(symbols) if orthogonal else symbols

    @classmethod
    def from_pointers(cls, pointers: Mapping[str, Pointer]) -> "Vocabulary":
        """A vocabulary of given pointers, such as the powers of a base."""
        if not pointers:
            raise InvalidValueError("A vocabulary of given pointers needs at least one.")
        return cls.from_batch(pointers, stack(pointers.values()))

    @classmethod
    def from_batch(cls, names: Iterable[str], batch: Pointer) -> "Vocabulary":
        """A vocabulary that names the rows of a batch."""
        new = cls.__new__(cls)
        new._rows, new._pointers = _number(names), batch
        if batch.shape != (len(new),):
            raise MismatchError(
                f"{len(new)} names need one vector each, not a batch of shape {batch.shape}."
            )
        return new

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The symbols' names, in the order of `vectors`."""
        return tuple(self._rows)

    @property
    def pointers(self) -> Pointer:
        """All symbols as one batch, in the order of `names`."""
        return self._pointers

    @property
    def vectors(self) -> Array:
        """The components, of shape (n, D); read-only."""
        return self._pointers.v

    @property
    def dimensions(self) -> int:
        """How many components each pointer has."""
        return self._pointers.dimensions

    @property
    def algebra(self) -> Algebra:
        """The algebra of its pointers."""
        return self._pointers.algebra

    def index(self, name: str) -> int:
        """The row of `name` in `vectors`."""
        if name not in self._rows:
            raise UnknownNameError.among("symbol", name, self._rows)
        return self._rows[name]

    def __getitem__(self, names: str | Iterable[str]) -> Pointer:
        """The pointer of a name, or a batch for several."""
        if isinstance(names, str) or not isinstance(names, Iterable):
            return self._pointers[self.index(names)]
        return self._pointers[[self.index(name) for name in names]]

    def __contains__(self, name: object) -> bool:
        return name in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        shown = ", ".join(self.names[:6]) + (f", ... ({len(self)} names)" if len(self) > 6 else "")
        return f"<Vocabulary: {shown}; {self.algebra}, {self.dimensions} dimensions>"

    def __or__(self, other: "Vocabulary") -> "Vocabulary":
        """The names of both. A name that both have must have the same vector in each."""
        if not isinstance(other, Vocabulary):
            return NotImplemented
        self._pointers.check_matches(other._pointers)
        for name in other:
            if name in self and self[name] != other[name]:
                raise MismatchError(
                    f"The symbol {name!r} has a different vector in each vocabulary. "
                    "Make both with the same seed and options, or rename one."
                )
        added = [name for name in other if name not in self]
        stored = np.concatenate((self._pointers.stored, other[added].stored))
        batch = Pointer.from_stored(stored, self.algebra, self.dimensions)
        return Vocabulary.from_batch((*self.names, *added), batch)

    def __mul__(self, other: "Vocabulary") -> "Vocabulary":
        """Every symbol of this bound to every one of `other`, with names like ``red * square``.

        `parse` knows the symbols of both factors too.
        """
        if not isinstance(other, Vocabulary):
            return NotImplemented
        if len(self) * len(other) > _MOST_PAIRS:
            raise InvalidValueError(
                f"{len(self):,} by {len(other):,} symbols make more than {_MOST_PAIRS:,} pairs."
            )
        pairs = self._pointers.reshape(len(self), 1) * other._pointers
        names = [f"{first} * {second}" for first in self for second in other]
        product = Vocabulary.from_batch(names, pairs.reshape(len(names)))
        product._factors = (self._factors or self) | (other._factors or other)
        return product

    def subset(self, names: Iterable[str]) -> "Vocabulary":
        """These names only, in the order given."""
        chosen = _number(names)
        return Vocabulary.from_batch(chosen, self[chosen])

    def parse(self, text: str) -> Pointer:
        """The value of an expression such as ``red * square + 0.5 * ~'ice cream'``."""
        # Imported on use, because building the parser takes longer than importing this package.
        from cogvsa.vectors.expressions import evaluate_pointer

        return evaluate_pointer(text, (self._factors or self).__getitem__)

    @cached_property
    def _index(self) -> Array:
        return self.algebra.index(self._pointers.stored, self.dimensions)

    def _queries(self, pointer: Pointer) -> Array:
        self._pointers.check_matches(pointer)
        if not self._rows:
            raise InvalidValueError("Cannot search an empty vocabulary. Give it some names.")
        stored = pointer.stored
        return stored.reshape(-1, stored.shape[-1])

    def similarities(self, pointer: Pointer) -> Array:
        """The similarity of a pointer, or of each in a batch, to every symbol: shape (..., n)."""
        scores = self.algebra.search(self._queries(pointer), self._index, self.dimensions)
        check_not_overflowed(scores.sum())
        return np.clip(scores, -1, 1).reshape(*pointer.shape, len(self))

    def noise_threshold(self, false_alarms: float = 0.001) -> float:
        """The threshold at which an unrelated pointer gets a name with this probability."""
        check_probability("false_alarms", false_alarms)
        return self.algebra.noise_ceiling(self.dimensions, false_alarms / max(len(self), 1))

    def cleanup(self, pointer: Pointer, threshold: float | None = None) -> Match:
        """The nearest symbol, or the name None if its similarity is below `threshold`."""
        _check_single(pointer)
        return self.cleanup_each(pointer, threshold)[0]

    def cleanup_each(self, batch: Pointer, threshold: float | None = None) -> list[Match]:
        """`cleanup` for every pointer of a batch, in row-major order."""
        queries, least = self._queries(batch), _least(threshold)
        step = max(1, _SCORES_AT_ONCE // len(self._rows))
        matches = []
        for start in range(0, len(queries), step):
            scores = self.algebra.search(
                queries[start : start + step], self._index, self.dimensions
            )
            for query, row in enumerate(scores.argmax(1).tolist()):
                matches.append(self._match(row, scores.item(query, row), least))
        return matches

    def nearest(self, pointer: Pointer, k: int = 3, threshold: float | None = None) -> list[Match]:
        """The `k` nearest symbols, best first, without those below `threshold`."""
        _check_single(pointer)
        check_count("k", k)
        scores, least = self.similarities(pointer), _least(threshold)
        rows = np.argpartition(-scores, min(k, len(scores)) - 1)[:k]
        ranked = rows[np.lexsort((rows, -scores[rows]))]
        matches = (self._match(row, scores.item(row), least) for row in ranked)
        return [match for match in matches if match.name is not None]

    def _match(self, row: int, similarity: float, least: float) -> Match:
        check_not_overflowed(similarity)
        return Match(self.names[row] if similarity >= least else None, min(similarity, 1.0))


def _number(names: Iterable[str]) -> dict[str, int]:
    if isinstance(names, str):
        raise InvalidValueError(f"Give a list of names, such as {names.split()}, not one string.")
    listed = list(names)
    for name in listed:
        if not isinstance(name, str):
            raise InvalidValueError(f"A symbol's name is a string, not {name!r}.")
    rows = {str(name): row for row, name in enumerate(listed)}
    if len(rows) < len(listed):
        repeated = Counter(listed).most_common(1)[0][0]
        raise InvalidValueError(f"The name {repeated!r} is given more than once. Keep one.")
    return rows


def _least(threshold: float | None) -> float:
    return -math.inf if threshold is None else float(finite("A threshold", threshold))


def _check_single(pointer: Pointer) -> None:
    if isinstance(pointer, Pointer) and pointer.shape:
        raise MismatchError(
            f"Expected one pointer, not a batch of shape {pointer.shape}. "
            "Use cleanup_each or similarities."
        )
