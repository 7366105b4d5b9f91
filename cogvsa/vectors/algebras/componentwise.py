"""The algebras that bind by multiplying components: MAP and Fourier HRR."""

import math

import numpy as np

from cogvsa.vectors.algebras.base import Array, Products
from cogvsa.vectors.algebras.linear import LinearAlgebra, complex_power, phases


class ComponentwiseAlgebra(LinearAlgebra):
    """Every component of a symbol has magnitude 1, so every symbol is unitary."""

    def length(self, d: int) -> float:
        return math.sqrt(d)

    def bind(self, a: Array, b: Array) -> Array:
        bound: Array = a * b
        return bound

    def unitary(self, a: Array) -> Array:
        return phases(a)


class MapAlgebra(ComponentwiseAlgebra):
    """Multiply-add-permute: components are +1 or -1, and a symbol is its own inverse."""

    name = "map"

    def draw(self, rng: np.random.Generator, d: int, unitary: bool = False) -> Array:
        return np.asarray(np.copysign(1, rng.random(d, dtype=np.float32) - 0.5), np.float32)

    def identity(self, d: int) -> Array:
        return np.ones(d, np.float32)

    def inverse(self, a: Array) -> Array:
        return a

    def products(self, d: int) -> Products:
        self.check_dimensions(d)
        return Products(np.eye(d), np.eye(d), np.eye(d))


class FhrrAlgebra(ComponentwiseAlgebra):
    """Fourier HRR: components are complex phasors, and binding adds their angles."""

    name = "fhrr"

    def spread(self, d: int) -> float:
        return 1 / math.sqrt(2 * d)

    def draw(self, rng: np.random.Generator, d: int, unitary: bool = False) -> Array:
        angle = rng.random(d, dtype=np.float32) * np.float32(2 * np.pi)
        symbol = np.empty(d, np.complex64)
        symbol.real, symbol.imag = np.cos(angle), np.sin(angle)
        return symbol

    def identity(self, d: int) -> Array:
        return np.ones(d, np.complex64)

    def pack(self, components: Array) -> Array:
        return components.astype(np.result_type(components, np.complex64))

    def inverse(self, a: Array) -> Array:
        return a.conj()

    def power(self, a: Array, exponent: Array, d: int) -> Array:
        return complex_power(a, exponent)
