"""What every backend provides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from cogvsa.compiler.graph import Graph, Population
from cogvsa.compiler.lesions import Lesions
from cogvsa.language.space import Array

#: Values are read through a synapse of this many seconds, to average over spikes.
READOUT = 0.01
#: Saturation is checked every this many ticks.
GAUGE_EVERY = 5


@dataclass(frozen=True)
class Request:
    """What to build and what to record."""

    graph: Graph
    seed: int
    watch: Sequence[str]
    #: The most neurons of each part whose spikes are recorded.
    spikes: int = 0
    threads: int | None = None
    lesions: Lesions | None = None

    @property
    def gauged(self) -> list[Population]:
        """The populations whose saturation would be a fault."""
        return [units for units in self.graph.populations if units.limit is not None]


@dataclass(frozen=True)
class Readings:
    """A stretch of a batch of trials."""

    #: By part, of shape (trials, ticks, size).
    values: Mapping[str, Array]
    #: For each gauged population, the greatest RMS input in radii.
    peaks: Array
    #: By part, whether each sampled neuron spiked, of shape (trials, milliseconds, neurons).
    spikes: Mapping[str, Array] = field(default_factory=dict)


class Machine(Protocol):
    """One build, on which trials run in batches."""

    #: The most trials at once.
    batch: int

    def start(self, seeds: Sequence[int]) -> None:
        """Begin one trial for each seed, from rest."""

    def advance(self, ticks: int, inputs: Mapping[str, Array]) -> Readings:
        """Run on, with every input held at its value, of shape (trials, size)."""

    def keep(self, trials: Sequence[int]) -> None:
        """Go on with these trials only."""

    def close(self) -> None: ...
