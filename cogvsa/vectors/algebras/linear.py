"""What the algebras share in which a bundle is a sum and similarity is the cosine."""

from functools import lru_cache
from typing import ClassVar

import numpy as np

from cogvsa.errors import InvalidValueError
from cogvsa.seeds import derive_seed
from cogvsa.vectors.algebras.base import Algebra, Array


def as_real(a: Array) -> Array:
    """Complex components as pairs of reals, whose dot product is that of the vectors."""
    return np.ascontiguousarray(a).view(a.real.dtype) if a.dtype.kind == "c" else a


def unit(a: Array) -> Array:
    """`a` at length 1; a zero vector stays zero."""
    parts = as_real(a)
    squares = np.einsum("...i,...i->...", parts, parts)[..., None]
    if squares.size and not 1e-30 < squares.min() <= squares.max() < 1e30:
        # Squares leave the range of the type long before the components do.
        largest = np.abs(parts).max(-1, keepdims=True)
        a = a / np.where(largest == 0, 1, largest)
        squares = np.maximum((as_real(a) ** 2).sum(-1, keepdims=True), 1)
    return np.asarray(a * squares**-0.5)


def phases(a: Array) -> Array:
    """Each component at magnitude 1; zeros become 1."""
    size = np.abs(a)
    return np.asarray(np.divide(a, size, out=np.ones_like(a), where=size > 0))


def complex_power(a: Array, exponent: Array) -> Array:
    """Componentwise powers; a negative one conjugates, as dividing would amplify noise."""
    exponent = exponent[..., None].astype(float)
    exact = a.astype(complex)
    polar = np.abs(exact) ** np.abs(exponent) * np.exp(1j * np.angle(exact) * exponent)
    return np.asarray(polar, dtype=a.dtype)


@lru_cache(maxsize=64)
def _shuffle(d: int, shift: int) -> Array:
    """The `shift`-th power of one fixed random cycle through all `d` components."""
    cycle = np.random.default_rng(derive_seed("permute", d)).permutation(d)
    source = np.empty_like(cycle)
    source[cycle] = np.roll(cycle, shift)
    return source


class LinearAlgebra(Algebra):
    """Symbols are single precision; double-precision input stays double."""

    linear = True
    #: Whether binding mixes components. A rotation of the components is then itself a binding
    #: and would not protect order, so `permute` shuffles them instead.
    mixes: ClassVar[bool] = False

    def pack(self, components: Array) -> Array:
        if components.dtype.kind == "c":
            raise InvalidValueError(f"A {self.name} vector is real. Use fhrr for complex ones.")
        return components.astype(np.float32 if components.dtype == np.float32 else np.float64)

    def add(self, a: Array, b: Array, d: int) -> Array:
        total: Array = a + b
        return total

    def total(self, stack: Array, weights: Array | None, d: int) -> Array:
        rows = as_real(stack.reshape(len(stack), -1))
        weights = np.ones(len(rows), rows.dtype) if weights is None else weights.astype(rows.dtype)
        total: Array = (weights @ rows).view(stack.dtype).reshape(stack.shape[1:])
        return total

    def permute(self, a: Array, shift: int, d: int) -> Array:
        if self.mixes:
            return a.take(_shuffle(d, shift % d), axis=-1)
        return super().permute(a, shift, d)

    def normalise(self, a: Array, d: int) -> Array:
        scaled: Array = unit(a) * self.length(d)
        return scaled

    def similarity(self, a: Array, b: Array, d: int) -> Array:
        cosine = np.einsum("...i,...i->...", as_real(unit(a)), as_real(unit(b)))
        return np.asarray(np.clip(cosine, -1, 1))

    def index(self, keys: Array, d: int) -> Array:
        return as_real(unit(keys))

    def search(self, queries: Array, index: Array, d: int) -> Array:
        return np.asarray((index @ as_real(unit(queries)).astype(index.dtype, copy=False).T).T)
