"""The first-generation Loihi chip, as nengo-loihi models it: its limits and its whole numbers.

Each step, a compartment's current decays and takes the weights of the last step's spikes; its
voltage decays and takes the current and a bias; above a threshold it spikes and is set to zero.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from cogvsa.errors import CogvsaError
from cogvsa.language.space import Array

#: Seconds for which a step of the chip stands.
DT = 0.001
CORES_PER_CHIP = 128
#: What one core holds. It shares a few thresholds and sets of decays among its compartments.
CORE = {
    "compartments": 1024,
    "input axons": 4096,
    "output axons": 4096,
    "bits of synapse memory": 16384 * 64,
    "thresholds": 7,
    "sets of time constants": 31,
}
#: Decays are in 4096ths.
WHOLE = 4096
#: Past these, a current and one step's summed weights wrap round.
MOST_CURRENT, MOST_ARRIVING = 2**23, 2**21
MOST_BIAS = 4095 * 128
#: Weights and thresholds are multiples of this.
GRAIN = 64
#: A weight is a sign and 7 bits, times a power of two that its axon's weights share.
MANTISSA = 127
#: The chip's noise is uniform within plus and minus two to this power.
NOISE_EXPONENT = 15


class ChipLimitError(CogvsaError, ValueError):
    """A model breaks a limit of the Loihi chip, which the message names."""

    @classmethod
    def of(cls, part: str, what: str, needed: int, limit: str) -> "ChipLimitError":
        """The error for something that cannot be split between cores, and outgrows one."""
        return cls(
            f"The part {part!r} does not fit on Loihi: {what} needs {needed:,} {limit}, and a core "
            f"has {CORE[limit]:,}. Use fewer dimensions or symbols, or the backend 'spiking'."
        )


def grains(largest: Array) -> Array:
    """The finest spacing of weights that reaches each of `largest`."""
    return np.asarray(GRAIN * 2 ** np.ceil(np.log2(np.maximum(largest / (MANTISSA * GRAIN), 1))))


def as_bias(wanted: Array) -> Array:
    """The nearest biases of 12 bits and an exponent."""
    spacing = 2 ** np.ceil(np.log2(np.maximum(np.abs(wanted) / 4095, 1)))
    return np.asarray(np.round(wanted / spacing) * spacing, np.int32)


@dataclass(eq=False)
class Bank:
    """Compartments of one kind, in a group for each of some numbers. A group stays on one core."""

    part: str
    role: str
    #: For each compartment of a group, 1 if the group's input excites it and -1 if it inhibits.
    signs: Array
    #: Of shape (groups, compartments in a group).
    biases: Array
    threshold: int
    current_decay: int = WHOLE
    voltage_decay: int = WHOLE - 1
    #: Steps after a spike in which it cannot fire.
    refractory: int = 0
    noisy: bool = False
    #: Whether a group's compartments of one sign count alike, and so share an axon at a target.
    pooled: bool = True
    #: Which compartments a lesion has cut off from all input, shaped like `biases`.
    lost: Array | None = None
    links: list["Link"] = field(default_factory=list, repr=False)

    @property
    def groups(self) -> int:
        return len(self.biases)

    @property
    def width(self) -> int:
        return len(self.signs)

    @cached_property
    def polarities(self) -> Array:
        """The signs that it has, in the order of each group's channels."""
        return np.unique(self.signs)[::-1]

    @cached_property
    def channels(self) -> Array:
        """For each compartment, the row of a `Link`'s weights that its spikes take."""
        if not self.pooled:
            return np.arange(self.biases.size)
        within = (self.signs[:, None] == self.polarities).argmax(axis=1)
        return np.ravel(np.add.outer(np.arange(self.groups) * len(self.polarities), within))

    def listen(self, source: "Bank", weights: Array | sparse.sparray, signed: bool = True) -> None:
        """Take `source`'s spikes with the chip's nearest weights, of shape (channels, groups)."""
        rounded = sparse.csr_array(weights, dtype=float)
        spacing = grains(abs(rounded).max(axis=1).toarray().ravel())
        each = np.repeat(spacing, np.diff(rounded.indptr))
        rounded.data = np.round(rounded.data / each) * each
        rounded.eliminate_zeros()
        if rounded.nnz:
            signs = self.signs if signed else np.ones(self.width)
            self.links.append(Link(source, sparse.csc_array(rounded), spacing, signs))


@dataclass(frozen=True, eq=False)
class Link:
    """Synapses into a bank. A compartment's weight is its group's, times its own sign."""

    source: Bank
    #: Of shape (the source's channels, the target's groups).
    weights: sparse.csc_array
    #: For each channel, what its weights are multiples of.
    spacing: Array
    signs: Array

    def runs(self, start: int, stop: int) -> tuple[Array, Array, Array]:
        """The channels that reach these groups, with each one's first group and count of groups.

        An axon's weights are stored as one unbroken run, which needs no memory for addresses.
        """
        ends = self.weights.indptr[start : stop + 1]
        rows = self.weights.indices[ends[0] : ends[-1]]
        groups = np.repeat(np.arange(start, stop), np.diff(ends))
        channels, first = np.unique(rows, return_index=True)
        last = len(rows) - 1 - np.unique(rows[::-1], return_index=True)[1]
        return channels, groups[first], groups[last] - groups[first] + 1
