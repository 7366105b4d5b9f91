"""Encoders of discrete things: tokens, and bags, sequences and n-grams of anything."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from cogvsa.errors import InvalidValueError
from cogvsa.vectors.algebras import Algebra, Array, get_algebra
from cogvsa.vectors.algebras.base import slices
from cogvsa.vectors.checks import check_count, finite
from cogvsa.vectors.encoders.base import Encoder
from cogvsa.vectors.pointer import Pointer, bundle, stack
from cogvsa.vectors.symbols import draw_symbols, spell

#: How many bytes of vectors `Tokens` keeps for tokens that it may meet again.
_CACHE_BYTES = 1 << 26
_OVERHEAD_BYTES = 500
#: How many characters an n-gram encoder keeps ready from one text to the next.
_ALPHABET = 128


class Tokens(Encoder[object]):
    """An open vocabulary: every object has a random symbol, the same in every process.

    A token is a string, bytes, a number, None, an enum, or a tuple, list, array, set, dict or
    dataclass of them. A string gets the vector that it has in a `Vocabulary` made with the same
    arguments.
    """

    def __init__(
        self,
        dimensions: int,
        *,
        seed: int = 0,
        algebra: str | Algebra = "hrr",
        unitary: bool = False,
    ) -> None:
        self._draw = partial(
            draw_symbols, d=dimensions, algebra=get_algebra(algebra), seed=seed, unitary=unitary
        )
        self._room = _CACHE_BYTES // (self._draw([""]).stored.nbytes + _OVERHEAD_BYTES)
        self._known: dict[str, Pointer] = {}

    def encode(self, value: object) -> Pointer:
        spelling = spell(value)
        if spelling in self._known:
            return self._known[spelling]
        symbol = self._draw([spelling])[0]
        if len(self._known) < self._room:
            self._known[spelling] = symbol
        return symbol


class Bag(Encoder[Iterable[Any]]):
    """The bundle of some items, whatever their order; a repeated item counts each time.

    A mapping, such as a `Counter`, gives each item's weight.
    """

    def __init__(self, items: Encoder[Any]) -> None:
        self.items = items

    def encode(self, value: Iterable[Any]) -> Pointer:
        distinct, rows = _tabulate(list(value))
        _check_length(len(rows), "A bag", 1)
        weights = list(value.values()) if isinstance(value, Mapping) else np.bincount(rows)
        counts = finite("A bag's weights", weights)
        # In pieces, as a long text has too many distinct k-mers to hold all their vectors.
        total: Any = 0
        for piece in slices(len(distinct), 1024):
            part = self.items.encode_each(distinct[piece])
            total += part.algebra.total(part.stored, counts[piece], part.dimensions)
        return Pointer.from_embedded(total, part.algebra)


class KMers(Bag):
    """The bag of all runs of `k` items, each run an unrelated token: "cat" is unlike "cap"."""

    def __init__(self, tokens: Tokens, k: int = 3) -> None:
        check_count("k", k)
        super().__init__(tokens)
        self.k = k

    def encode(self, value: Iterable[Any]) -> Pointer:
        items = value if isinstance(value, str | bytes) else tuple(value)
        _check_length(len(items), "A profile of k-mers", self.k)
        return super().encode(items[i : i + self.k] for i in range(len(items) - self.k + 1))


class Ordered(Encoder[Iterable[Any]]):
    """A sequence: the bundle of its items, each permuted by its position."""

    def __init__(self, items: Encoder[Any]) -> None:
        self.items = items

    def encode(self, value: Iterable[Any]) -> Pointer:
        distinct, rows = _tabulate(list(value))
        _check_length(len(rows), "A sequence", 1)
        table = self.items.encode_each(distinct)
        return bundle(table[row].permute(position) for position, row in enumerate(rows))

    def item(self, sequence: Pointer, position: int) -> Pointer:
        """A noisy copy of the item at `position`."""
        return sequence.permute(-position)


class NGrams(Encoder[Iterable[Any]]):
    """The bundle of all runs of `n` items, each bound from its permuted items.

    The run a, b, c is ``a.permute(2) * b.permute(1) * c``. Only the items need vectors, so this
    is much faster than `KMers`, and runs of similar items are similar.
    """

    def __init__(self, items: Encoder[Any], n: int = 3) -> None:
        check_count("n", n)
        self._items, self._n = items, n
        #: The row of each character's code (-1 if it has none), and the characters' tables.
        self._alphabet: tuple[Array, Pointer] | None = None

    def encode(self, value: Iterable[Any]) -> Pointer:
        items = value if isinstance(value, str) else list(value)
        _check_length(len(items), "A profile of n-grams", self._n)
        if isinstance(items, str):
            rows, tables = self._read_text(items)
        else:
            distinct, rows = _tabulate(items)
            tables = self._tables(distinct)
        algebra, d = tables.algebra, tables.dimensions
        return Pointer.from_stored(algebra.ngrams(tables.stored, rows, d), algebra, d)

    def _tables(self, distinct: Iterable[Any]) -> Pointer:
        """The items' pointers as they are permuted for each place in a run."""
        table = self._items.encode_each(distinct)
        return stack(table.permute(shift) for shift in reversed(range(self._n)))

    def _read_text(self, text: str) -> tuple[Array, Pointer]:
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        letters = codes
        if self._alphabet is not None:
            places, tables = self._alphabet
            rows = places.take(codes, mode="clip")
            if rows[rows.argmin()] >= 0:
                return rows, tables
            if tables.shape[1] < _ALPHABET:
                letters = np.append(codes, np.flatnonzero(places >= 0))
        letters = np.unique(letters)
        # The last place stays empty, for the codes beyond it.
        places = np.full(letters[-1] + 2, -1)
        places[letters] = np.arange(len(letters))
        tables = self._tables(map(chr, letters))
        self._alphabet = places, tables
        return places[codes], tables


def _tabulate(listed: list[Any]) -> tuple[list[Any], Array]:
    """The distinct items, and the place among them of each item."""
    places: dict[Any, int] = {}
    try:
        rows = np.array([places.setdefault(item, len(places)) for item in listed])
    except TypeError:
        # Items that cannot be hashed, such as arrays, are each encoded on their own.
        return listed, np.arange(len(listed))
    return list(places), rows


def _check_length(length: int, what: str, least: int) -> None:
    if length < least:
        raise InvalidValueError(
            f"{what} from {length} items would be an empty bundle. Give at least {least}."
        )
