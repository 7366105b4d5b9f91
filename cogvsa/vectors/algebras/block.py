"""Sparse block codes, stored as the offset of the one active unit in each block."""

from dataclasses import dataclass

import numpy as np

from cogvsa.errors import InvalidValueError
from cogvsa.vectors.algebras.base import Array
from cogvsa.vectors.algebras.discrete import DiscreteAlgebra, kernels

_BLOCK_SIZES = (2, 4, 8, 16, 32, 64, 128, 256)


@dataclass(frozen=True)
class BlockAlgebra(DiscreteAlgebra):
    """D units in blocks of `block_size`, with one active in each.

    Binding adds the offsets, a bundle keeps each block's most frequent one, and similarity is the
    share of blocks that agree.
    """

    name = "block"
    block_size: int = 16

    def __post_init__(self) -> None:
        if self.block_size not in _BLOCK_SIZES:
            raise InvalidValueError(
                f"block_size must be a power of two from 2 to 256, not {self.block_size!r}."
            )

    def __str__(self) -> str:
        return f"block (of {self.block_size})"

    @property
    def chance(self) -> float:
        return 1 / self.block_size

    def parts(self, d: int) -> int:
        return d // self.block_size

    def check_dimensions(self, d: int) -> None:
        super().check_dimensions(d)
        if d % self.block_size:
            raise InvalidValueError(
                f"The block algebra needs a multiple of {self.block_size} dimensions, not {d}. "
                f"Use {self.round_dimensions(d)}."
            )

    def round_dimensions(self, d: int) -> int:
        return d + -d % self.block_size

    def draw(self, rng: np.random.Generator, d: int, unitary: bool = False) -> Array:
        return rng.integers(self.block_size, size=d // self.block_size, dtype=np.uint8)

    def identity(self, d: int) -> Array:
        return np.zeros(d // self.block_size, np.uint8)

    def _blocks(self, components: Array) -> Array:
        count = components.shape[-1] // self.block_size
        return components.reshape(*components.shape[:-1], count, self.block_size)

    def pack(self, components: Array) -> Array:
        offsets: Array = self._blocks(components == 1).argmax(-1).astype(np.uint8)
        if not np.array_equal(self.unpack(offsets, components.shape[-1]), components):
            raise InvalidValueError(
                f"A block vector has one 1 in each block of {self.block_size}, and 0 elsewhere."
            )
        return offsets

    def unpack(self, a: Array, d: int) -> Array:
        return np.eye(self.block_size, dtype=np.uint8).take(a, axis=0).reshape(*a.shape[:-1], d)

    def embed(self, a: Array, d: int) -> Array:
        return self.unpack(a, d).astype(np.float32)

    def quantise(self, total: Array) -> Array:
        blocks = self.parts(total.shape[-1])
        votes = np.array(total, float, order="C").reshape(-1, self.block_size)
        offsets: Array = kernels().elect_offsets(votes, blocks)
        return offsets.reshape(*total.shape[:-1], blocks)

    def bind(self, a: Array, b: Array) -> Array:
        bound: Array = a + b
        bound &= self.block_size - 1
        return bound

    def inverse(self, a: Array) -> Array:
        return np.asarray(-a & (self.block_size - 1))

    def add(self, a: Array, b: Array, d: int) -> Array:
        offsets: Array = kernels().mode_of_two(a, b, np.arange(a.shape[-1]))
        return offsets

    def total(self, stack: Array, weights: Array | None, d: int) -> Array:
        weights = np.ones(len(stack)) if weights is None else np.array(weights, float)
        rows = np.ascontiguousarray(stack).reshape(len(stack), -1)
        votes: Array = kernels().count_offsets(rows, weights, self.block_size)
        return votes.reshape(*stack.shape[1:-1], d)

    def similarity(self, a: Array, b: Array, d: int) -> Array:
        return np.asarray((a == b).mean(-1))

    def search(self, queries: Array, index: Array, d: int) -> Array:
        shares: Array = kernels().share_of_equal_blocks(np.array(queries, order="C"), index)
        return shares
