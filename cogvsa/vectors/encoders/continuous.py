"""Encoders of numbers, under which near values get similar pointers."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.vectors.algebras import Algebra, Array, get_algebra
from cogvsa.vectors.algebras.base import slices
from cogvsa.vectors.algebras.linear import as_real
from cogvsa.vectors.checks import check_count, finite
from cogvsa.vectors.encoders.base import Encoder
from cogvsa.vectors.pointer import Pointer
from cogvsa.vectors.symbols import draw_symbols, generator

#: The most points that `FractionalPower.decode` searches.
MAX_GRID = 1_000_000


class _Numeric(Encoder[ArrayLike]):
    """`encode` takes arrays of values, and gives a batch."""

    def encode_each(self, values: Iterable[ArrayLike]) -> Pointer:
        return self.encode(finite("Values to encode", list(values)))  # type: ignore[arg-type]


class Levels(_Numeric):
    """Evenly spaced values from `low` to `high`, whose similarity falls linearly with distance.

    The two ends are unrelated symbols, and each step takes more of its parts from the upper one.

    Parameters
    ----------
    levels : int, optional
        How many values are told apart; by default 101, or as many as the dimension allows.
    """

    def __init__(
        self,
        low: float,
        high: float,
        dimensions: int,
        *,
        levels: int | None = None,
        seed: int = 0,
        algebra: str | Algebra = "hrr",
    ) -> None:
        _check_range(low, high)
        algebra = get_algebra(algebra)
        lower, upper = draw_symbols(["level 0", "level 1"], dimensions, algebra, seed).v
        # A part in which the ends agree could not tell two levels apart.
        parts = algebra.parts(dimensions)
        differing = np.flatnonzero((lower != upper).reshape(parts, -1).any(1))
        levels = min(101, len(differing) + 1) if levels is None else levels
        check_count("levels", levels, least=2)
        if levels > len(differing) + 1:
            raise InvalidValueError(
                f"{dimensions} {algebra.name} dimensions tell {len(differing) + 1} levels apart, "
                f"not {levels}. Use fewer levels or more dimensions."
            )
        turns_at = np.zeros(parts)
        order = generator(seed, "levels").permutation(len(differing))
        turns_at[differing] = order * (levels - 1) // len(differing)
        turned = np.arange(levels)[:, None] > turns_at.repeat(dimensions // parts)
        self.values = np.linspace(low, high, levels)
        self.pointers = Pointer(np.where(turned, upper, lower), algebra).normalised()
        self._index = algebra.index(self.pointers.stored, dimensions)

    def encode(self, value: ArrayLike) -> Pointer:
        values, (low, high) = finite("A value to encode", value), self.values[[0, -1]]
        outside = (values < low) | (values > high)
        if outside.any():
            raise InvalidValueError(
                f"{values[outside].flat[0]} is outside these levels, {low:g} to {high:g}. "
                "Widen the range or clip the value."
            )
        steps = (values - low) / (high - low) * (len(self.values) - 1)
        return self.pointers[np.rint(steps).astype(int)]

    def decode(self, pointer: Pointer) -> Array:
        """The value of the most similar level, for a pointer or each in a batch."""
        self.pointers.check_matches(pointer)
        scores = pointer.algebra.search(pointer.reshape(-1).stored, self._index, pointer.dimensions)
        values: Array = self.values[scores.argmax(-1).reshape(pointer.shape)]
        return values


class RandomProjection(_Numeric):
    """Feature vectors, such as colours, through a fixed random matrix.

    A constant feature is projected with the others, so that a dark and a light grey differ
    although they lie in one direction, and so that a pointer of any length can be decoded.

    Parameters
    ----------
    features : int
    centre, scale : float or (features,) array_like
        Where the values lie and how far they typically are from there.
    """

    def __init__(
        self,
        features: int,
        dimensions: int,
        *,
        centre: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        seed: int = 0,
        algebra: str | Algebra = "hrr",
    ) -> None:
        check_count("features", features)
        self._blank = Pointer.identity(dimensions, algebra)
        self.centre = _per_axis("centre", centre, features)
        self.scale = _scale(scale, features)
        is_complex = self._blank.v.dtype.kind == "c"
        shape = (features + 1, dimensions * (2 if is_complex else 1))
        matrix = generator(seed, "projection").standard_normal(shape, dtype=np.float32)
        self._matrix = matrix.view(np.complex64) if is_complex else matrix

    def encode(self, value: ArrayLike) -> Pointer:
        values = (_points(value, len(self.scale)) - self.centre) / self.scale
        extended = np.concatenate((values, np.ones((*values.shape[:-1], 1))), axis=-1)
        extended /= np.abs(extended).max(-1, keepdims=True)
        projected = extended.astype(np.float32) @ self._matrix
        return Pointer.from_embedded(projected, self._blank.algebra).normalised()

    @cached_property
    def _decoder(self) -> Array:
        matrix = as_real(self._matrix).astype(float)
        if len(matrix) > matrix.shape[1]:
            raise InvalidValueError(
                f"{len(self.scale)} features cannot be decoded from {self._blank.dimensions} "
                f"dimensions. Use at least {len(matrix)}."
            )
        return np.asarray(np.linalg.pinv(matrix))

    def decode(self, pointer: Pointer) -> Array:
        """The features, of shape (..., features): exact, or close to it in a discrete code."""
        self._blank.check_matches(pointer)
        extended = as_real(pointer.embedded) @ self._decoder
        if (extended[..., -1] <= 0).any():
            raise InvalidValueError(
                "This pointer is unlike any that the projection makes, or its features are far "
                "larger than `scale`."
            )
        return np.asarray(extended[..., :-1] / extended[..., -1:] * self.scale + self.centre)


class FractionalPower(_Numeric):
    """A number x as ``base ** x``, and a position as ``X ** x * Y ** y``; in hrr or fhrr.

    Binding two pointers adds their values, and there are no bounds.

    Parameters
    ----------
    axes : int
        1 for numbers; 2 or more for positions, which have their coordinates on the last axis.
    scale : float or (axes,) array_like
        Similarity is ``sinc(distance / scale)`` along each axis, and so first falls to 0 here.
    """

    def __init__(
        self,
        dimensions: int,
        *,
        axes: int = 1,
        scale: ArrayLike = 1.0,
        seed: int = 0,
        algebra: str | Algebra = "hrr",
    ) -> None:
        check_count("axes", axes)
        algebra = get_algebra(algebra)
        if algebra.name not in ("hrr", "fhrr"):
            raise InvalidValueError(
                f"The {algebra.name} algebra has no fractional powers. Use hrr, fhrr or Levels."
            )
        self.scale = _scale(scale, axes)
        names = [f"axis {axis}" for axis in range(axes)]
        drawn = draw_symbols(names, dimensions, algebra, seed, unitary=True).v
        # In single precision the magnitudes are 1e-7 from 1, which a large power would show.
        self.bases = Pointer(drawn.astype(np.result_type(drawn, float)), algebra).unitary()

    def encode(self, value: ArrayLike) -> Pointer:
        axes = len(self.scale)
        points = finite("A value to encode", value)
        return self._encode(points[..., None] if axes == 1 else _points(points, axes))

    def _encode(self, points: Array) -> Pointer:
        result = self._along(0, points[..., 0])
        for axis in range(1, points.shape[-1]):
            result = result * self._along(axis, points[..., axis])
        return result

    def _along(self, axis: int, values: Array) -> Pointer:
        return self.bases[axis] ** np.asarray(values / self.scale[axis])

    def similarity_map(self, pointer: Pointer, *grids: ArrayLike) -> Array:
        """The similarity of one pointer to every point of a grid, given by one array an axis."""
        self.bases.check_matches(pointer)
        if pointer.shape or len(grids) != len(self.scale):
            raise MismatchError(f"Give one pointer and {len(self.scale)} arrays of coordinates.")
        *leading, last = (np.atleast_1d(finite("A grid", grid)) for grid in grids)
        algebra, d = pointer.algebra, pointer.dimensions
        # The other axes are unbound from the pointer, so no vector is made for each grid point.
        rest = pointer[None]
        for axis, grid in enumerate(leading):
            rest = (rest[:, None] / self._along(axis, grid)).reshape(-1)
        columns = [
            algebra.search(rest.stored, algebra.index(self._along(-1, last[piece]).stored, d), d)
            for piece in slices(len(last), d)
        ]
        return np.hstack(columns).reshape(*map(len, leading), len(last))

    def decode(self, pointer: Pointer, low: ArrayLike, high: ArrayLike) -> Array:
        """The number or position between `low` and `high` that is most like the pointer."""
        self.bases.check_matches(pointer)
        if pointer.shape:
            return np.array([self.decode(one, low, high) for one in pointer])
        axes = len(self.scale)
        low, high = _per_axis("low", low, axes), _per_axis("high", high, axes)
        _check_range(low, high)
        # Half a scale apart, some point is always well inside the peak.
        counts = np.ceil(2 * (high - low) / self.scale) + 1
        if math.prod(counts) > MAX_GRID:
            raise InvalidValueError(
                f"Decoding would search {math.prod(counts):,.0f} points; the limit is "
                f"{MAX_GRID:,}. Narrow the range or use a larger scale."
            )
        grids = list(map(np.linspace, low, high, counts.astype(int)))
        for zoom in range(1, 6):
            scores = self.similarity_map(pointer, *grids)
            peak = np.unravel_index(scores.argmax(), scores.shape)
            best = np.array([grid[i] for grid, i in zip(grids, peak, strict=True)])
            around = best + np.linspace(-2, 2, 9)[:, None] * self.scale / 4**zoom
            grids = list(np.clip(around, low, high).T)
        return best[0] if axes == 1 else best


def _check_range(low: ArrayLike, high: ArrayLike) -> None:
    if (finite("low", low) >= finite("high", high)).any():
        raise InvalidValueError(f"low must be below high, but they are {low!r} and {high!r}.")


def _per_axis(what: str, value: ArrayLike, axes: int) -> Array:
    array = finite(what, value).astype(float)
    if array.shape not in ((), (axes,)):
        raise MismatchError(f"{what} must be one number or {axes}, not of shape {array.shape}.")
    return np.broadcast_to(array, (axes,))


def _scale(value: ArrayLike, axes: int) -> Array:
    scale = _per_axis("scale", value, axes)
    if (scale <= 0).any():
        raise InvalidValueError(f"scale must be above 0, not {value!r}.")
    return scale


def _points(value: ArrayLike, axes: int) -> Array:
    points = finite("A value to encode", value)
    if points.shape[-1:] != (axes,):
        raise MismatchError(f"Expected {axes} numbers on the last axis, not shape {points.shape}.")
    return points
