"""Encoders of discrete things: tokens, and bags, sequences and n-grams of anything."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from cogvsa.errors import InvalidValueError
from cogvsa.vectors.algebras import Algebra, Array, get_algebra
from cogvsa.vectors.algebras.base import slices
from cogvsa.vectors.checks import check_count
from cogvsa.vectors.encoders.base import Encoder
from cogvsa.vectors.pointer import Pointer, bundle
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
    """The bundle of some items, whatever their order; a repeated item counts each time."""

    def __init__(self, items: Encoder[Any]) -> None:
        self.items = items

    def encode(self, value: Iterable[Any]) -> Pointer:
        distinct, rows = _tabulate(value, "bag", least=1)
        counts = np.bincount(rows)
        # In pieces, as a long text has too many distinct k-mers to hold all their vectors.
        total: Any = 0
        for piece in slices(len(distinct), 1024):
            part = bundle(self.items.encode_each(distinct[piece]), counts[piece])
            total = total + part.embedded
        return Pointer.from_embedded(total, part.algebra)


class KMers(Bag):
    """The bag of all runs of `k` items, each run an unrelated token: "cat" is unlike "cap"."""

    def __init__(self, tokens: Tokens, k: int = 3) -> None:
        check_count("k", k)
        super().__init__(tokens)
        self.k = k

    def encode(self, value: Iterable[Any]) -> Pointer:
        items = value if isinstance(value, str | bytes) else tuple(value)
        _check_length(len(items), f"profile of {self.k}-mers", self.k)
        return super().encode(items[i : i + self.k] for i in range(len(items) - self.k + 1))


class Ordered(Encoder[Iterable[Any]]):
    """A sequence: the bundle of its items, each permuted by its position."""

    def __init__(self, items: Encoder[Any]) -> None:
        self.items = items

    def encode(self, value: Iterable[Any]) -> Pointer:
        distinct, rows = _tabulate(value, "sequence", least=1)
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
        self._alphabet: tuple[dict[str, int], list[Pointer]] = {}, []

    def encode(self, value: Iterable[Any]) -> Pointer:
        what = f"profile of {self._n}-grams"
        if isinstance(value, str):
            _check_length(len(value), what, self._n)
            tables, rows = self._read_text(value)
        else:
            distinct, rows = _tabulate(value, what, least=self._n)
            tables = self._tables(distinct)
        algebra, d, count = tables[0].algebra, tables[0].dimensions, len(rows) - self._n + 1
        runs = [rows[i : i + count] for i in range(self._n)]
        stored = algebra.bundle_chains([table.stored for table in tables], runs, d)
        return Pointer.from_stored(stored, algebra, d)

    def _tables(self, distinct: Iterable[Any]) -> list[Pointer]:
        """The items' pointers as they are permuted for each place in a run."""
        table = self._items.encode_each(distinct)
        return [table.permute(shift) for shift in reversed(range(self._n))]

    def _read_text(self, text: str) -> tuple[list[Pointer], Array]:
        places, tables = self._alphabet
        try:
            return tables, np.fromiter(map(places.__getitem__, text), np.intp, len(text))
        except KeyError:
            letters = sorted({*text, *(places if len(places) < _ALPHABET else ())})
        self._alphabet = {letter: row for row, letter in enumerate(letters)}, self._tables(letters)
        return self._read_text(text)


def _tabulate(items: Iterable[Any], what: str, least: int) -> tuple[Sequence[Any], Array]:
    """The distinct items, and the place among them of each item."""
    listed = list(items)
    _check_length(len(listed), what, least)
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
            f"A {what} of {length} items would be an empty bundle. Give at least {least}."
        )
