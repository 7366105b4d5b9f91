"""Semantic pointers: vectors that know their algebra."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.vectors.algebras import Algebra, Array, get_algebra
from cogvsa.vectors.checks import check_not_overflowed, finite

_NUMBER = (int, float, np.integer, np.floating)
#: The votes behind a bundle in a discrete code, or the call that counts them if they are needed.
_Votes = Array | Callable[[], Array] | None


class Pointer:
    """An immutable vector, or a batch of them, in one algebra.

    ``a * b`` binds, ``~a`` inverts, ``a / b`` unbinds, ``a + b`` bundles, ``2 * a`` weights and
    ``a ** 2`` binds `a` to itself. Batches broadcast as NumPy arrays do.

    In a discrete code (bsc, block) a bundle remembers its votes while it is added to or weighted,
    so that ``a + b + c`` is the majority of three. Any other operation sees only the winners,
    and passes on their weight.

    Parameters
    ----------
    components : (..., D) array_like
        Copied. A batch lies on the leading axes.
    algebra : str or Algebra
    """

    __slots__ = ("_algebra", "_d", "_data", "_votes", "_weight")
    # Makes `np.float64(2) * pointer` come here instead of becoming an array.
    __array_ufunc__ = None

    _algebra: Algebra
    _d: int
    _data: Array
    _votes: _Votes
    _weight: float  #: What a discrete code's votes count for; 1 in a linear algebra.

    def __init__(self, components: ArrayLike, algebra: str | Algebra = "hrr") -> None:
        array = finite("A pointer's components", components, real=False)
        if array.ndim == 0:
            raise InvalidValueError(f"A pointer needs a vector, not the number {array}.")
        self._algebra = get_algebra(algebra)
        if isinstance(components, Pointer) and components._algebra != self._algebra:
            raise MismatchError(
                f"Cannot mix the algebras {components._algebra} and {self._algebra}. "
                "Pass `.v` to read the components in another algebra."
            )
        self._d = array.shape[-1]
        self._algebra.check_dimensions(self._d)
        self._data = np.ascontiguousarray(self._algebra.pack(array))
        self._votes, self._weight = None, 1.0

    @staticmethod
    def from_stored(stored: Array, algebra: Algebra, dimensions: int) -> "Pointer":
        """Take over an array that `algebra`'s methods made, with no check and no copy."""
        new = object.__new__(Pointer)
        new._data, new._algebra, new._d = stored, algebra, dimensions
        new._votes, new._weight = None, 1.0
        return new

    @staticmethod
    def from_embedded(total: Array, algebra: Algebra) -> "Pointer":
        """The bundle that a weighted sum of `embedded` arrays stands for."""
        new = Pointer.from_stored(algebra.quantise(total), algebra, total.shape[-1])
        new._votes = None if algebra.linear else total
        return new

    @staticmethod
    def identity(dimensions: int, algebra: str | Algebra = "hrr") -> "Pointer":
        """The pointer `e` with ``a * e == a``."""
        algebra = get_algebra(algebra)
        algebra.check_dimensions(dimensions)
        return Pointer.from_stored(algebra.identity(dimensions), algebra, dimensions)

    def _like(self, stored: Array, weight: float = 1.0, votes: _Votes = None) -> "Pointer":
        new = object.__new__(Pointer)
        new._data = stored
        new._algebra = self._algebra
        new._d = self._d
        new._votes = votes
        new._weight = weight
        return new

    @property
    def algebra(self) -> Algebra:
        """The algebra that binds and bundles it."""
        return self._algebra

    @property
    def dimensions(self) -> int:
        """How many components each vector has."""
        return self._d

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the batch; empty for a single vector."""
        return self._data.shape[:-1]

    @property
    def v(self) -> Array:
        """The components, of shape (..., D); read-only."""
        return _read_only(self._algebra.unpack(self._data, self._d))

    @property
    def stored(self) -> Array:
        """The form that the algebra's methods take: `v`, packed if the code is discrete."""
        return _read_only(self._data)

    @property
    def embedded(self) -> Array:
        """Numbers of shape (..., D) that can be added: `v`, or the votes of a discrete code."""
        votes = self._votes() if callable(self._votes) else self._votes
        if votes is None:
            votes = self._algebra.embed(self._data, self._d)
        # In double precision, so that a long sum of weights is not rounded into a tie.
        return _read_only(votes if self._weight == 1 else self._weight * votes.astype(float))

    @property
    def length(self) -> Any:
        """The norm: a float, or an array for a batch."""
        return _plain(np.linalg.norm(self._algebra.embed(self._data, self._d), axis=-1))

    def check_matches(self, other: object) -> None:
        """Raise `MismatchError` unless `other` is a pointer of this algebra and dimension."""
        if not isinstance(other, Pointer):
            raise MismatchError(f"Expected a Pointer, not {type(other).__name__} {other!r:.40}.")
        if self._algebra is not other._algebra and self._algebra != other._algebra:
            raise MismatchError(
                f"Cannot mix the algebras {self._algebra} and {other._algebra}. "
                "Make both vocabularies with the same algebra."
            )
        if self._d != other._d:
            raise MismatchError(
                f"Cannot mix pointers of {self._d} and {other._d} dimensions. "
                "Make both vocabularies with the same dimensions."
            )

    def _check_pair(self, other: "Pointer") -> None:
        self.check_matches(other)
        _check_batches(self.shape, other.shape)

    def __mul__(self, other: "Pointer | float") -> "Pointer":
        if not isinstance(other, Pointer):
            return self.__rmul__(other)
        # On short binary codes the full check would cost more than the binding.
        algebra, a, b = self._algebra, self._data, other._data
        if (
            algebra is not other._algebra
            or self._d != other._d
            or (a.ndim > 1 and a.shape != b.shape)
        ):
            self._check_pair(other)
        return self._like(algebra.bind(a, b), self._weight * other._weight)

    def __rmul__(self, weight: float) -> "Pointer":
        if not isinstance(weight, _NUMBER):
            return NotImplemented
        weight = float(finite("A pointer's weight", float(weight)))
        if self._algebra.linear:
            return self._like(self._data * weight)
        if weight > 0:
            return self._like(self._data, self._weight * weight, self._votes)
        votes = self._like(self._data, np.sign(weight), self._votes).embedded
        return self._like(self._algebra.quantise(votes), self._weight * -weight, votes)

    def __truediv__(self, other: "Pointer | float") -> "Pointer":
        if isinstance(other, Pointer):
            return self.unbind(other)
        if not isinstance(other, _NUMBER):
            return NotImplemented
        if other == 0:
            raise InvalidValueError("Cannot divide a pointer by zero.")
        return self * (1 / other)

    def __add__(self, other: "Pointer") -> "Pointer":
        if not isinstance(other, Pointer):
            return NotImplemented
        algebra, a, b = self._algebra, self._data, other._data
        if (
            algebra is not other._algebra
            or self._d != other._d
            or (a.ndim > 1 and a.shape != b.shape)
        ):
            self._check_pair(other)
        if algebra.linear:
            return self._like(algebra.add(a, b, self._d))
        if self._has_votes() or other._has_votes():
            return Pointer.from_embedded(_votes_of_pair(self, other), algebra)
        return self._like(algebra.add(a, b, self._d), 1.0, partial(_votes_of_pair, self, other))

    def _has_votes(self) -> bool:
        return self._votes is not None or self._weight != 1

    def __radd__(self, other: int) -> "Pointer":
        # The built-in `sum` starts from 0.
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __sub__(self, other: "Pointer") -> "Pointer":
        return self + -other if isinstance(other, Pointer) else NotImplemented

    def __neg__(self) -> "Pointer":
        return self * -1

    def __invert__(self) -> "Pointer":
        return self._like(self._algebra.inverse(self._data), self._weight)

    def __pow__(self, exponent: ArrayLike) -> "Pointer":
        """In hrr and fhrr the exponent may be fractional, or an array, which gives a batch."""
        if not isinstance(exponent, (*_NUMBER, np.ndarray, list, tuple, range)):
            return NotImplemented
        exponents = finite("An exponent", exponent)
        _check_batches(self.shape, exponents.shape)
        with np.errstate(over="ignore", invalid="ignore"):
            result = self._algebra.power(self._data, exponents, self._d)
        if not np.isfinite(result).all():
            raise InvalidValueError(
                f"The power {exponents.flat[np.abs(exponents).argmax()]:g} of this pointer "
                "overflows. A unitary pointer keeps its length at any power."
            )
        return self._like(result)

    def unbind(self, key: "Pointer") -> "Pointer":
        """About `a`, if this holds ``a * key``."""
        self._check_pair(key)
        return self._like(self._algebra.unbind(self._data, key._data), self._weight * key._weight)

    def unbind_left(self, key: "Pointer") -> "Pointer":
        """About `b`, if this holds ``key * b``. It differs from `unbind` in vtb and tvtb."""
        self._check_pair(key)
        unbound = self._algebra.unbind_left(self._data, key._data)
        return self._like(unbound, self._weight * key._weight)

    def permute(self, shift: int = 1) -> "Pointer":
        """The components reordered `shift` times; a negative shift undoes a positive one."""
        if not isinstance(shift, int | np.integer):
            raise InvalidValueError(f"A permutation's shift is a whole number, not {shift!r}.")
        return self._like(self._algebra.permute(self._data, int(shift), self._d), self._weight)

    def normalised(self) -> "Pointer":
        """At the length of a fresh symbol. Zero stays zero; a discrete bundle drops its votes."""
        return self._like(self._algebra.normalise(self._data, self._d))

    def unitary(self) -> "Pointer":
        """The nearest pointer whose inverse is exact and whose binding keeps lengths."""
        return self._like(self._algebra.unitary(self._data))

    def similarity(self, other: "Pointer") -> Any:
        """The cosine, or the share of equal bits or blocks: a float, or an array for batches."""
        self._check_pair(other)
        similarity = self._algebra.similarity(self._data, other._data, self._d)
        check_not_overflowed(similarity.sum())
        return _plain(similarity)

    def reshape(self, *shape: int) -> "Pointer":
        """The same vectors in a batch of another shape."""
        return self._like(self._data.reshape(*shape, self._data.shape[-1]), self._weight)

    def __len__(self) -> int:
        if self._data.ndim == 1:
            raise MismatchError("A single pointer is not a batch. Its components are in `.v`.")
        return len(self._data)

    def __getitem__(self, index: Any) -> "Pointer":
        if self._data.ndim == 1 and index is not None:
            raise MismatchError("A single pointer cannot be indexed. Its components are in `.v`.")
        axes = index if isinstance(index, tuple) else (index,)
        return self._like(self._data[(*axes, slice(None))], self._weight)

    def __iter__(self) -> Iterator["Pointer"]:
        return (self[i] for i in range(len(self)))

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pointer):
            return NotImplemented
        same_space = self._algebra == other._algebra and self._d == other._d
        return same_space and np.array_equal(self._data, other._data)

    def __hash__(self) -> int:
        # Equal pointers may differ in precision and in the sign of their zeros.
        return hash((self._data.astype(complex) + 0).tobytes())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.v, dtype) if copy else np.asarray(self.v, dtype)

    def __repr__(self) -> str:
        batch = f", batch of shape {self.shape}" if self.shape else ""
        return f"<Pointer: {self._algebra}, {self._d} dimensions{batch}>"


def stack(pointers: Pointer | Iterable[Pointer]) -> Pointer:
    """One batch with the pointers along its first axis. A batch is returned as it is."""
    if isinstance(pointers, Pointer):
        return pointers
    items = list(pointers)
    if not items:
        raise InvalidValueError("Cannot stack an empty list of pointers. Give at least one.")
    first = items[0]
    if not isinstance(first, Pointer):
        raise MismatchError(f"Expected pointers, not {type(first).__name__} {first!r:.40}.")
    for item in items:
        first.check_matches(item)
        if item._data.shape != first._data.shape:
            raise MismatchError(f"Cannot stack batches of shapes {first.shape} and {item.shape}.")
    return first._like(np.array([item._data for item in items]))


def bundle(pointers: Pointer | Iterable[Pointer], weights: ArrayLike | None = None) -> Pointer:
    """The weighted sum or majority of some pointers, or of a batch along its first axis."""
    items = pointers if isinstance(pointers, Pointer) else list(pointers)
    if not len(items):
        raise InvalidValueError("Cannot make an empty bundle. Give at least one pointer.")
    batch = stack(items)
    if weights is not None:
        weights = finite("A bundle's weights", weights).astype(float)
        if weights.shape != (len(batch),):
            raise MismatchError(
                f"A bundle of {len(batch)} pointers needs {len(batch)} weights, "
                f"not an array of shape {weights.shape}."
            )
        if not weights.any():
            raise InvalidValueError("Cannot make an empty bundle: all its weights are zero.")
    if isinstance(items, list) and any(item._has_votes() for item in items):
        weighted = items if weights is None else map(Pointer.__rmul__, items, weights)
        return reduce(Pointer.__add__, weighted)
    algebra, arguments = batch._algebra, (batch._data, weights, batch._d)
    votes = None if algebra.linear else partial(algebra.total, *arguments)
    return batch._like(algebra.bundle(*arguments), batch._weight, votes)


def _votes_of_pair(a: Pointer, b: Pointer) -> Array:
    return np.asarray(a.embedded + b.embedded)


def _check_batches(a: tuple[int, ...], b: tuple[int, ...]) -> None:
    if a != b and any(m != n and 1 not in (m, n) for m, n in zip(a[::-1], b[::-1], strict=False)):
        raise MismatchError(f"Batches of shapes {a} and {b} do not broadcast together.")


def _read_only(array: Array) -> Array:
    view = array.view()
    view.setflags(write=False)
    return view


def _plain(values: Array) -> Any:
    return values if values.ndim else float(values)
