"""Numbers that travel as spikes, weighted sums of them, and bounds on those sums."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from cogvsa.backends.loihi.chip import Bank
from cogvsa.language.space import Array


@dataclass(frozen=True, eq=False)
class Signal:
    """Numbers, each its `quantum` times its group's count of spikes in a step, with their signs."""

    bank: Bank
    quantum: Array
    #: The least and greatest value of each, and the greatest length of all together.
    low: Array
    high: Array
    length: float = np.inf
    #: Whether each step's value is independent of the last.
    white: bool = False

    @property
    def whole(self) -> "Sum":
        size = len(self.quantum)
        return Sum(size, {self: sparse.csr_array(sparse.identity(size))})


@dataclass(frozen=True, eq=False)
class Sum:
    """A linear function of signals, with a matrix for each."""

    size: int
    terms: dict[Signal, sparse.csr_array] = field(default_factory=dict)

    def __add__(self, other: "Sum") -> "Sum":
        terms = dict(self.terms)
        for signal, weights in other.terms.items():
            terms[signal] = terms[signal] + weights if signal in terms else weights
        return Sum(self.size, terms)

    def __mul__(self, gain: float) -> "Sum":
        return Sum(self.size, {signal: each * gain for signal, each in self.terms.items()})

    def through(self, matrix: sparse.csr_array) -> "Sum":
        terms = {signal: _product(matrix, each) for signal, each in self.terms.items()}
        return Sum(matrix.shape[0], terms)

    @property
    def fan_in(self) -> int:
        """The most axons that any one of its numbers needs."""
        counts = (
            np.diff(weights.indptr) * len(signal.bank.polarities)
            for signal, weights in self.terms.items()
        )
        return int(np.max(sum(counts, np.zeros(self.size))))

    def bounds(self, white_share: float = 1.0) -> tuple[Array, Array]:
        """The least and greatest value of each number, with white noise scaled by a filter."""
        low, high = np.zeros(self.size), np.zeros(self.size)
        for signal, weights in self.terms.items():
            up, down = weights.maximum(0), weights.minimum(0)
            most = np.inf
            if np.isfinite(signal.length):
                most = np.sqrt(weights.power(2).sum(axis=1)) * signal.length
            share = white_share if signal.white else 1.0
            low += share * np.maximum(up @ signal.low + down @ signal.high, -most)
            high += share * np.minimum(up @ signal.high + down @ signal.low, most)
        return low, high

    def reach(self) -> Array:
        """The greatest magnitude of each number."""
        low, high = self.bounds()
        return np.asarray(np.maximum(-low, high))

    def drive(self, bank: Bank, gains: Array | float, signed: bool = True) -> None:
        """Add it to the currents of `bank` each step, times a gain for each group."""
        scale = sparse.diags(np.broadcast_to(gains, self.size))
        for signal, weights in self.terms.items():
            each = sparse.diags(signal.quantum) @ weights.T @ scale
            bank.listen(signal.bank, sparse.kron(each, signal.bank.polarities[:, None]), signed)


def _product(first: sparse.csr_array, second: sparse.csr_array) -> sparse.csr_array:
    # A product of two full matrices is many times faster in BLAS.
    if min(each.nnz / np.prod(each.shape) for each in (first, second)) > 0.2:
        return sparse.csr_array(first.toarray() @ second.toarray())
    return sparse.csr_array(first @ second)
