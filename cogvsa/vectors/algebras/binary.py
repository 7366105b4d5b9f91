"""Binary spatter codes, packed 64 bits to a word."""

import numpy as np

from cogvsa.errors import InvalidValueError
from cogvsa.vectors.algebras.base import Array, rotate, slices
from cogvsa.vectors.algebras.discrete import DiscreteAlgebra, kernels


def _pack(bits: Array) -> Array:
    """Words whose padding bits are zero, which every operation here preserves."""
    packed = np.zeros((*bits.shape[:-1], -(-bits.shape[-1] // 64) * 8), np.uint8)
    packed[..., : -(-bits.shape[-1] // 8)] = np.packbits(bits, axis=-1, bitorder="little")
    return packed.view(np.uint64)


class BscAlgebra(DiscreteAlgebra):
    """Bits, bound by XOR and bundled by majority; similarity is the share of equal bits."""

    name = "bsc"

    @property
    def chance(self) -> float:
        return 0.5

    def draw(self, rng: np.random.Generator, d: int, unitary: bool = False) -> Array:
        words: Array = rng.bit_generator.random_raw(-(-d // 64))
        words[-1] >>= np.uint64(-d % 64)
        return words

    def identity(self, d: int) -> Array:
        return _pack(np.zeros(d, bool))

    def pack(self, components: Array) -> Array:
        if not ((components == 0) | (components == 1)).all():
            raise InvalidValueError("A bsc vector holds only 0 and 1. Use map for +1 and -1.")
        return _pack(components == 1)

    def unpack(self, a: Array, d: int) -> Array:
        octets = np.ascontiguousarray(a).view(np.uint8)
        return np.unpackbits(octets, axis=-1, count=d, bitorder="little")

    def embed(self, a: Array, d: int) -> Array:
        """0 as +1 and 1 as -1, which turns XOR into multiplication."""
        return 1 - 2 * self.unpack(a, d).astype(np.float32)

    def quantise(self, total: Array) -> Array:
        bits: Array = kernels().settle_bits(_pack(total < 0), _pack(total == 0))
        return bits

    def bind(self, a: Array, b: Array) -> Array:
        bound: Array = a ^ b
        return bound

    def inverse(self, a: Array) -> Array:
        return a

    def add(self, a: Array, b: Array, d: int) -> Array:
        bits: Array = kernels().majority_of_two(a, b)
        return bits

    def total(self, stack: Array, weights: Array | None, d: int) -> Array:
        weights = np.ones(len(stack)) if weights is None else weights
        ones = np.zeros((*stack.shape[1:-1], d))
        for rows in slices(len(stack), ones.nbytes):
            ones += np.tensordot(weights[rows], self.unpack(stack[rows], d), 1)
        total = weights.sum() - 2 * ones
        # Rounding must not decide a tie between equal weights.
        total[np.abs(total) < 1e-12 * np.abs(weights).sum()] = 0
        return np.asarray(total)

    def bundle(self, stack: Array, weights: Array | None, d: int) -> Array:
        if weights is not None:
            return super().bundle(stack, weights, d)
        bits: Array = kernels().majority(np.ascontiguousarray(stack).reshape(len(stack), -1))
        return bits.reshape(stack.shape[1:])

    def ngrams(self, tables: Array, rows: Array, d: int) -> Array:
        bits: Array = kernels().majority_of_ngrams(tables, rows)
        return bits

    def permute(self, a: Array, shift: int, d: int) -> Array:
        return _pack(rotate(self.unpack(a, d), shift))

    def similarity(self, a: Array, b: Array, d: int) -> Array:
        return np.asarray((d - kernels().distance(a, b).sum(-1)) / d)

    def search(self, queries: Array, index: Array, d: int) -> Array:
        shares: Array = kernels().share_of_equal_bits(np.array(queries, order="C"), index, d)
        return shares
