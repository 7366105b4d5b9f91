"""What a model needed for one trial."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Usage(NamedTuple):
    """The counts of one part, or of all. A synapse and its operations count where it ends."""

    neurons: int
    #: Pairs that a path of weights joins: two neurons, or a neuron and a number going in or out.
    synapses: int
    spikes: int
    #: Arrivals of a spike at a synapse.
    synaptic_operations: int
    #: Of Loihi; None if the model cannot be laid out for it.
    cores: int | None


@dataclass(frozen=True)
class Resources:
    """The resources of a model in one trial, by part. It prints as a table."""

    parts: dict[str, Usage]
    #: The simulated length of the trial.
    seconds: float
    #: Of Loihi; None if the model cannot be laid out for it, and then `note` says why.
    chips: int | None
    note: str = ""

    @property
    def total(self) -> Usage:
        """The sum over the parts."""
        neurons, synapses, spikes, operations, cores = (
            sum(usage[column] or 0 for usage in self.parts.values()) for column in range(5)
        )
        return Usage(neurons, synapses, spikes, operations, None if self.chips is None else cores)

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
        for name, usage in [*self.parts.items(), ("total", self.total)]:
            rows.append([name, *("-" if count is None else f"{count:,}" for count in usage)])
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = [
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
        ]
        chips = "" if self.chips is None else f" Loihi chips: {self.chips}."
        return "\n".join([*lines, f"Trial: {self.seconds:g} s.{chips} {self.note}".rstrip()])
