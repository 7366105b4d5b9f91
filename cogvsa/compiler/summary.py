"""What the compiler made of each part."""

from dataclasses import dataclass

from cogvsa.compiler import thresholds
from cogvsa.compiler.lowering import Lowering, lower
from cogvsa.displayed import Displayed
from cogvsa.language import Cleanup, Memory, Model
from cogvsa.language.model import RULES


@dataclass(frozen=True)
class PartSummary:
    kind: str
    #: Its own, and those of the expressions and conditions that it is the first to need.
    neurons: int
    #: The greatest length, or magnitude, that its circuits are scaled for.
    length: float
    threshold: float | None = None
    #: Whether its writes can drive it past that length.
    saturates: bool = False


@dataclass(frozen=True)
class Summary(Displayed):
    """Each part by name. It prints as a table."""

    parts: dict[str, PartSummary]

    @property
    def neurons(self) -> int:
        """The total over all parts."""
        return sum(part.neurons for part in self.parts.values())

    @property
    def saturating(self) -> list[str]:
        """The memories that can be driven past their length."""
        return [name for name, part in self.parts.items() if part.saturates]

    def __repr__(self) -> str:
        width = max(5, *map(len, self.parts))
        lines = [f"{'part':{width}}  {'kind':8}{'neurons':>9}{'length':>8}{'threshold':>11}"]
        for name, part in self.parts.items():
            threshold = "" if part.threshold is None else f"{part.threshold:.2f}"
            figures = f"{part.neurons:9,}{part.length:8.2f}{threshold:>11}"
            lines.append(
                f"{name:{width}}  {part.kind:8}{figures}{'  can saturate' * part.saturates}"
            )
        lines.append(f"{'total':{width + 10}}{self.neurons:9,}")
        return "\n".join(line.rstrip() for line in lines)


def describe(model: Model) -> Summary:
    """The neurons, range and threshold of each part, and which can saturate, without building it.

    The neurons of a network of your own are not counted, since it is not made.
    """
    return summarise(lower(model))


def summarise(lowering: Lowering) -> Summary:
    ranges = lowering.ranges
    neurons = dict.fromkeys(lowering.graph.outputs, 0)
    for population in lowering.graph.populations:
        neurons[population.part] += population.neurons
    parts = {}
    for name, part in lowering.model.parts.items():
        length = ranges.length(part)
        threshold = thresholds.cleanup(ranges, part)[0] if isinstance(part, Cleanup) else None
        saturates = isinstance(part, Memory) and any(
            write.effect.mode != "set" or ranges.typical(write.effect.source) > 1.1 * length
            for write in lowering.writes.to[name]
        )
        parts[name] = PartSummary(part.kind, neurons[name], length, threshold, saturates)
    if RULES in neurons:
        parts[RULES] = PartSummary(RULES, neurons[RULES], 1.0)
    return Summary(parts)
