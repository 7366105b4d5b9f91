"""Binary spatter codes, packed 64 bits to a word."""

import math

import numpy as np

from cogvsa.errors import InvalidValueError
from cogvsa.vectors.algebras.base import Algebra, Array

#: 2**64 over the golden ratio: an odd multiplier that spreads each bit over the higher ones.
_MIX = np.array(0x9E3779B97F4A7C15, np.uint64)


def _pack(bits: Array) -> Array:
    packed = np.zeros((*bits.shape[:-1], -(-bits.shape[-1] // 64) * 8), np.uint8)
    packed[..., : -(-bits.shape[-1] // 8)] = np.packbits(bits, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def _break_ties(won: Array, tied: Array) -> Array:
    """The bits that won, and a random-looking half of those that tied.

    The coins are a hash of where the ties fall. That makes a bundle repeatable and free of the
    order of its terms, while one fixed tie-breaking vector would make all bundles alike.
    """
    coins: Array = (tied * _MIX).byteswap()
    coins *= _MIX
    coins &= tied
    coins |= won
    return coins


def _count_ones(words: Array) -> Array:
    return np.asarray(np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1).sum(-1))


class BscAlgebra(Algebra):
    """Bits, bound by XOR and bundled by majority; similarity is the share of equal bits."""

    name = "bsc"

    @property
    def chance(self) -> float:
        return 0.5

    def spread(self, d: int) -> float:
        return 0.5 / math.sqrt(d)

    def length(self, d: int) -> float:
        return math.sqrt(d)

    def draw(self, rng: np.random.Generator, d: int, unitary: bool = False) -> Array:
        words: Array = rng.bit_generator.random_raw(-(-d // 64))
        # The bits that pad the last word are always zero.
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
        return _break_ties(_pack(total < 0), _pack(total == 0))

    def bind(self, a: Array, b: Array) -> Array:
        bound: Array = a ^ b
        return bound

    def inverse(self, a: Array) -> Array:
        return a

    def add(self, a: Array, b: Array, d: int) -> Array:
        return _break_ties(a & b, a ^ b)

    def total(self, stack: Array, weights: Array | None, d: int) -> Array:
        weights = np.ones(len(stack)) if weights is None else weights
        return np.tensordot(weights, self.embed(stack, d), 1)

    def permute(self, a: Array, shift: int, d: int) -> Array:
        return _pack(np.roll(self.unpack(a, d), shift, axis=-1))

    def similarity(self, a: Array, b: Array, d: int) -> Array:
        return np.asarray(1 - _count_ones(a ^ b) / d)

    def search(self, queries: Array, index: Array, d: int) -> Array:
        return np.array([self.similarity(query, index, d) for query in queries])
