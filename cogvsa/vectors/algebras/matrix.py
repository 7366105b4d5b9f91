"""The algebras that read a vector as a square matrix: VTB and TVTB, as nengo-spa defines them."""

import math

import numpy as np

from cogvsa.errors import InvalidValueError
from cogvsa.vectors.algebras.base import Array, Products
from cogvsa.vectors.algebras.linear import LinearAlgebra


def _square(a: Array) -> Array:
    side = math.isqrt(a.shape[-1])
    return a.reshape(*a.shape[:-1], side, side)


def _flat(matrix: Array) -> Array:
    return matrix.reshape(*matrix.shape[:-2], matrix.shape[-1] ** 2)


class TvtbAlgebra(LinearAlgebra):
    """Transposed vector-derived transformation binding: the matrix product A B."""

    name = "tvtb"
    commutative = False
    mixes = True

    def check_dimensions(self, d: int) -> None:
        super().check_dimensions(d)
        if self.round_dimensions(d) != d:
            raise InvalidValueError(
                f"The {self.name} algebra needs a square number of dimensions, not {d}. "
                f"Use {math.isqrt(d) ** 2} or {self.round_dimensions(d)}."
            )

    def round_dimensions(self, d: int) -> int:
        return (math.isqrt(d - 1) + 1) ** 2

    def draw(self, rng: np.random.Generator, d: int, unitary: bool = False) -> Array:
        noise = rng.standard_normal(d)
        symbol = self.unitary(noise) if unitary else noise / np.sqrt(noise @ noise)
        return np.asarray(symbol, dtype=np.float32)

    def identity(self, d: int) -> Array:
        return _flat(np.eye(math.isqrt(d), dtype=np.float32) * float(d**-0.25))

    def _operator(self, b: Array) -> Array:
        """The matrix by which `b` multiplies from the right."""
        return _square(b)

    def bind(self, a: Array, b: Array) -> Array:
        bound = _square(a) @ self._operator(b)
        bound *= a.shape[-1] ** 0.25
        return _flat(bound)

    def inverse(self, a: Array) -> Array:
        return _flat(_square(a).swapaxes(-1, -2))

    def unitary(self, a: Array) -> Array:
        left, _, right = np.linalg.svd(_square(a))
        return _flat(left @ right * a.shape[-1] ** -0.25)

    def products(self, d: int) -> Products:
        """One product for each term of the matrix product, D ** 1.5 in all."""
        self.check_dimensions(d)
        side = math.isqrt(d)
        row, inner, column = np.indices((side,) * 3).reshape(3, -1)
        pick = np.eye(d)
        return Products(
            pick[row * side + inner],
            pick[self._operator(np.arange(d))[inner, column]],
            pick[:, row * side + column] * d**0.25,
        )


class VtbAlgebra(TvtbAlgebra):
    """Vector-derived transformation binding: A times the transpose of B.

    Binding is neither commutative nor associative, and the inverse works from the right only.
    """

    name = "vtb"

    def _operator(self, b: Array) -> Array:
        return _square(b).swapaxes(-1, -2)

    def unbind_left(self, bound: Array, a: Array) -> Array:
        return self.bind(self.inverse(bound), self.inverse(a))

    def power(self, a: Array, exponent: Array, d: int) -> Array:
        count = self._whole(exponent)
        if count == 0:
            return np.broadcast_to(self.identity(d), a.shape)
        factor = self.inverse(a) if count < 0 else a
        # ((a * a) * a) ... is A (A')^(n - 1), and (A')^k is the transpose of the TVTB power.
        return self.bind(factor, TvtbAlgebra().power(factor, np.asarray(abs(count) - 1), d))
