"""Numbers that travel as spikes, weighted sums of them, and bounds on those sums."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from cogvsa.backends.loihi.chip import GRAIN, Bank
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

    def __mul__(self, gains: Array | float) -> "Sum":
        return self.through(sparse.csr_array(sparse.diags(np.broadcast_to(gains, self.size))))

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

    def drive(self, bank: Bank, gain: float, signed: bool = True) -> None:
        """Add it to the currents of `bank` each step, times `gain`."""
        for signal, weights in self.terms.items():
            each = sparse.csr_array(weights @ sparse.diags(gain * signal.quantum))
            polarities = signal.bank.polarities
            each = _diffused(each) if len(polarities) == 1 else each
            bank.listen(signal.bank, sparse.kron(each.T, polarities[:, None]), signed)


def _diffused(weights: sparse.csr_array) -> sparse.csr_array:
    """Rounded so that each row keeps its sum, as numbers of one sign would pile up the errors."""
    weights = weights.sorted_indices()
    running = np.cumsum(weights.data)
    running -= np.repeat(np.append(0, running)[weights.indptr[:-1]], np.diff(weights.indptr))
    weights.data = GRAIN * (np.round(running / GRAIN) - np.round((running - weights.data) / GRAIN))
    return weights


def _product(first: sparse.csr_array, second: sparse.csr_array) -> sparse.csr_array:
    # A product of two full matrices is many times faster in BLAS.
    if min(each.nnz / np.prod(each.shape) for each in (first, second)) > 0.2:
        return sparse.csr_array(first.toarray() @ second.toarray())
    return sparse.csr_array(first @ second)
