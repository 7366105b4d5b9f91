"""Kanerva's sparse distributed memory."""

import numpy as np

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.vectors.algebras import Algebra, Array, get_algebra
from cogvsa.vectors.algebras.base import slices
from cogvsa.vectors.checks import check_count
from cogvsa.vectors.pointer import Pointer
from cogvsa.vectors.symbols import draw_symbols


class SparseDistributedMemory:
    """Values added to the counters of the locations nearest their address, and read as a sum.

    Parameters
    ----------
    dimensions : int
    locations : int
        How many locations there are, each with a random address and D counters.
    active : int, optional
        How many of them an address reaches; by default one in a hundred.
    """

    def __init__(
        self,
        dimensions: int,
        *,
        locations: int = 5000,
        active: int | None = None,
        seed: int = 0,
        algebra: str | Algebra = "hrr",
    ) -> None:
        check_count("locations", locations)
        self._active = max(1, locations // 100) if active is None else active
        check_count("active", self._active)
        if self._active > locations:
            raise InvalidValueError(f"active is {active}, but there are {locations} locations.")
        algebra = get_algebra(algebra)
        names = [f"location {i}" for i in range(locations)]
        addresses = draw_symbols(names, dimensions, algebra, seed)
        self._index = algebra.index(addresses.stored, dimensions)
        self._blank = Pointer.identity(dimensions, algebra)
        self._counters = np.zeros((locations, dimensions), self._blank.embedded.dtype)

    def _reach(self, address: Pointer) -> list[Array]:
        """The active locations of each address."""
        self._blank.check_matches(address)
        algebra, d, queries = address.algebra, address.dimensions, address.reshape(-1).stored
        reached: list[Array] = []
        for piece in slices(len(queries), len(self._counters)):
            scores = algebra.search(queries[piece], self._index, d)
            reached.extend(np.argpartition(-scores, self._active - 1)[:, : self._active].copy())
        return reached

    def write(self, address: Pointer, value: Pointer | None = None) -> None:
        """Store a value, or a batch of them; with no value, store the address itself."""
        value = address if value is None else value
        reached = self._reach(address)
        address.check_matches(value)
        if address.shape != value.shape:
            raise MismatchError(
                f"Addresses of shape {address.shape} need as many values, not {value.shape}."
            )
        for rows, one in zip(reached, value.reshape(-1), strict=True):
            self._counters[rows] += one.normalised().embedded

    def read(self, address: Pointer, iterations: int = 1) -> Pointer:
        """What was stored near `address`. Each further iteration reads at the last result."""
        check_count("iterations", iterations)
        if not self._counters.any():
            raise InvalidValueError("Cannot read an empty memory. Write to it first.")
        for _ in range(iterations):
            totals = np.array([self._counters[rows].sum(0) for rows in self._reach(address)])
            totals = totals.reshape(*address.shape, address.dimensions)
            address = Pointer.from_embedded(totals, address.algebra).normalised()
        return address
