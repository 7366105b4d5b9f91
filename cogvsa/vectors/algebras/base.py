"""The interface that every algebra meets."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from statistics import NormalDist
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cogvsa.errors import InvalidValueError
from cogvsa.vectors.checks import check_count

Array = NDArray[Any]

MAX_DIMENSIONS = 10_000_000
#: Long jobs are done in pieces of about this many bytes, which stay in the processor's cache.
_PIECE = 1 << 18


def slices(count: int, bytes_each: int) -> Iterator[slice]:
    """`count` rows in pieces that fit the cache."""
    step = max(1, _PIECE // max(1, bytes_each))
    return (slice(start, start + step) for start in range(0, count, step))


def rotate(a: Array, shift: int) -> Array:
    """`np.roll` on the last axis, without its overhead."""
    cut = -shift % a.shape[-1]
    return np.concatenate((a[..., cut:], a[..., :cut]), axis=-1)


class Products(NamedTuple):
    """Binding as K scalar products: ``bind(a, b) == out @ ((left @ a) * (right @ b))``."""

    left: Array  #: (K, D)
    right: Array  #: (K, D)
    out: Array  #: (D, K)


@dataclass(frozen=True)
class Algebra(ABC):
    """The arithmetic of one vector-symbolic architecture, on arrays.

    Methods take vectors on the last axis and broadcast over the others. They work on the stored
    form of a vector, which in a linear algebra is its D components and in a discrete code is
    something smaller (see `pack`); that is why some also take the dimension `d`. They do not check
    their input: `Pointer` does.
    """

    name: ClassVar[str]
    #: Whether ``bind(a, b) == bind(b, a)``.
    commutative: ClassVar[bool] = True
    #: Whether a bundle is a sum. In a discrete code it is a vote.
    linear: ClassVar[bool] = False

    def __str__(self) -> str:
        return self.name

    @property
    def chance(self) -> float:
        """The mean similarity of unrelated vectors."""
        return 0.0

    def spread(self, d: int) -> float:
        """The standard deviation of the similarity of unrelated vectors."""
        return 1 / math.sqrt(d)

    def noise_ceiling(self, d: int, probability: float) -> float:
        """The similarity that an unrelated vector reaches with at most this probability."""
        return -NormalDist().inv_cdf(probability) * self.spread(d)

    def parts(self, d: int) -> int:
        """How many independent parts a symbol has: components, bits or blocks."""
        return d

    def above_chance(self, similarity: Any) -> Any:
        """A similarity on the scale where chance is 0 and a perfect match is 1."""
        return (similarity - self.chance) / (1 - self.chance)

    def length(self, d: int) -> float:
        """The norm of a fresh symbol, once embedded."""
        return 1.0

    def check_dimensions(self, d: int) -> None:
        """Raise `InvalidValueError` unless this algebra has vectors of `d` dimensions."""
        check_count("dimensions", d)
        if d > MAX_DIMENSIONS:
            raise InvalidValueError(f"dimensions must be at most {MAX_DIMENSIONS:,}, not {d:,}.")

    def round_dimensions(self, d: int) -> int:
        """The smallest dimension from `d` up that this algebra allows."""
        return d

    @abstractmethod
    def draw(self, rng: np.random.Generator, d: int, unitary: bool = False) -> Array:
        """One random symbol."""

    @abstractmethod
    def identity(self, d: int) -> Array:
        """The vector `e` with ``bind(a, e) == a``."""

    @abstractmethod
    def pack(self, components: Array) -> Array:
        """A new array in the stored form, from finite components of shape (..., D)."""

    def unpack(self, a: Array, d: int) -> Array:
        """The components of `a`, of shape (..., D)."""
        return a

    def embed(self, a: Array, d: int) -> Array:
        """`a` as numbers of shape (..., D) that can be added up."""
        return a

    def quantise(self, total: Array) -> Array:
        """The vector that best stands for a sum of embedded vectors."""
        return total

    @abstractmethod
    def bind(self, a: Array, b: Array) -> Array:
        """A vector unlike both, from which either can be had with the other."""

    @abstractmethod
    def inverse(self, a: Array) -> Array:
        """The approximate inverse, which is exact if `a` is unitary."""

    def unbind(self, bound: Array, b: Array) -> Array:
        """About `a`, from ``bound = bind(a, b)``."""
        return self.bind(bound, self.inverse(b))

    def unbind_left(self, bound: Array, a: Array) -> Array:
        """About `b`, from ``bound = bind(a, b)``."""
        return self.bind(self.inverse(a), bound)

    @abstractmethod
    def add(self, a: Array, b: Array, d: int) -> Array:
        """The bundle of two vectors."""

    @abstractmethod
    def total(self, stack: Array, weights: Array | None, d: int) -> Array:
        """The weighted sum of the embedded vectors along the first axis."""

    def bundle(self, stack: Array, weights: Array | None, d: int) -> Array:
        """A vector like each of those along the first axis, in step with its weight."""
        return self.quantise(self.total(stack, weights, d))

    def ngrams(self, tables: Array, rows: Array, d: int) -> Array:
        """The bundle over i of ``tables[0][rows[i]] * tables[1][rows[i + 1]] * ...``."""
        count = len(rows) - len(tables) + 1
        runs = [(table, rows[place : place + count]) for place, table in enumerate(tables)]
        total: Any = 0
        for piece in slices(count, tables[0, 0].nbytes):
            bound = reduce(self.bind, (table.take(run[piece], axis=0) for table, run in runs))
            total += self.total(bound, None, d)
        return self.quantise(total)

    def permute(self, a: Array, shift: int, d: int) -> Array:
        """`a` with a fixed permutation applied `shift` times."""
        return rotate(a, shift)

    def power(self, a: Array, exponent: Array, d: int) -> Array:
        """`a` bound to itself; a negative exponent binds the approximate inverse."""
        remaining = self._whole(exponent)
        factor = self.inverse(a) if remaining < 0 else a
        result = np.broadcast_to(self.identity(d), a.shape)
        for bit in f"{abs(remaining):b}":
            result = self.bind(result, result)
            if bit == "1":
                result = self.bind(result, factor)
        return result

    def normalise(self, a: Array, d: int) -> Array:
        """`a` at the length of a fresh symbol."""
        return a

    def unitary(self, a: Array) -> Array:
        """The nearest vector whose inverse is exact."""
        return a

    @abstractmethod
    def similarity(self, a: Array, b: Array, d: int) -> Array:
        """The similarity of each `a` to its `b`: 1 for the same vector, `chance` if unrelated."""

    def index(self, keys: Array, d: int) -> Array:
        """Keys of shape (n, ...) in the form that `search` is fastest on."""
        return keys

    @abstractmethod
    def search(self, queries: Array, index: Array, d: int) -> Array:
        """The similarity of each of m queries to each of n indexed keys, of shape (m, n)."""

    def products(self, d: int) -> Products:
        """Binding as few products of real numbers, which is how neurons compute it."""
        raise InvalidValueError(
            f"The {self.name} algebra does not compile to spikes. Use hrr, map, vtb or tvtb."
        )

    def _whole(self, exponent: Array) -> int:
        if exponent.ndim or exponent % 1:
            raise InvalidValueError(
                f"A power in the {self.name} algebra takes one whole number, not {exponent}. "
                "Use hrr or fhrr for fractional powers."
            )
        return int(exponent)
