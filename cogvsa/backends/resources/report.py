"""What a model needed for one trial."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from cogvsa.displayed import Displayed


class Usage(NamedTuple):
    """The counts of one part, or of all. A synapse and its operations count where it ends."""

    neurons: int
    #: Pairs that a path of weights joins: two neurons, or a neuron and a number going in or out.
    synapses: int
    spikes: int
    #: Arrivals of a spike at a synapse.
    synaptic_operations: int
    #: Of Loihi. Parts may share one. None if the model has no layout for the chip.
    cores: float | None = None


@dataclass(frozen=True)
class Resources(Displayed):
    """The resources of a model in one trial, by part. It prints as a table."""

    parts: dict[str, Usage]
    #: The simulated length of the trial.
    seconds: float
    #: Of Loihi; None if the model has no layout for the chip.
    cores: int | None = None
    chips: int | None = None
    #: What the layout takes, or why there is none.
    note: str = ""

    @property
    def total(self) -> Usage:
        """The sum over the parts."""
        rows = (usage[:4] for usage in [Usage(0, 0, 0, 0), *self.parts.values()])
        return Usage._make([*map(sum, zip(*rows, strict=True)), self.cores])

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data, for JSON."""
        return {
            "format": 1,
            "seconds": self.seconds,
            **self.total._asdict(),
            "chips": self.chips,
            "note": self.note,
            "parts": {name: usage._asdict() for name, usage in self.parts.items()},
        }

    def __repr__(self) -> str:
        rows = [["part", "neurons", "synapses", "spikes", "synaptic operations", "Loihi cores"]]
        for name, (*counts, cores) in [*self.parts.items(), ("total", self.total)]:
            shown = "-" if cores is None else f"{cores:,.2f}"
            rows.append([name, *(f"{count:,}" for count in counts), shown])
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = [
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
        ]
        return "\n".join([*lines, f"Trial: {self.seconds:g} s. {self.note}"])
