"""Where a model goes on the chip, and what passes through the host."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from cogvsa.backends.loihi.chip import CORES_PER_CHIP
from cogvsa.backends.loihi.placement import Core, check_room, place
from cogvsa.backends.loihi.wiring import Circuit, needed_by
from cogvsa.backends.outputs import read_parts
from cogvsa.compiler import lower
from cogvsa.compiler.graph import Foreign, Graph
from cogvsa.compiler.lesions import Lesions
from cogvsa.language import Model

#: The most chips that a model is laid out on.
MOST_CHIPS = 32


class HostWarning(UserWarning):
    """Some of a model's own work is done by the host, since the chip cannot do it."""


class HostSignal(NamedTuple):
    """Numbers that cross between the chip and the computer that it is plugged into."""

    part: str
    #: ``"input"``, ``"readout"``, or what the host computes: ``"network"`` or ``"learning"``.
    kind: str
    #: How many numbers go each way in a step.
    to_chip: int
    from_chip: int

    @property
    def computed(self) -> bool:
        """Whether the host does some of the model's own work here."""
        return self.kind not in ("input", "readout")


@dataclass(frozen=True, eq=False, repr=False)
class Layout:
    """A model on the cores of Loihi chips. It prints as a report."""

    placed: list[Core]
    #: Every signal that passes through the host.
    host: list[HostSignal]

    @property
    def cores(self) -> int:
        """The cores that it fills, which are those that nengo-loihi allocates."""
        return len(self.placed)

    @property
    def chips(self) -> int:
        """The chips that hold those cores."""
        return math.ceil(self.cores / CORES_PER_CHIP)

    @property
    def compartments(self) -> int:
        """The model's neurons, and the interneurons that relay and filter for them."""
        return sum(core.used["compartments"] for core in self.placed)

    @property
    def synapses(self) -> int:
        """The weights that the cores store."""
        return sum(core.synapses for core in self.placed)

    @property
    def cores_by_part(self) -> dict[str, float]:
        """Each part's cores. One that is shared is divided by the parts' compartments."""
        shares: dict[str, float] = defaultdict(float)
        for core in self.placed:
            for piece in core.pieces:
                shares[piece.bank.part] += piece.size / core.used["compartments"]
        return dict(shares)

    def __repr__(self) -> str:
        lines = [
            f"Loihi: {self.compartments:,} compartments and {self.synapses:,} synapses on "
            f"{_count(self.cores, 'core')} of {_count(self.chips, 'chip')}. Through the host:"
        ]
        for part, kind, to_chip, from_chip in self.host:
            ways = [f"{from_chip:,} from the chip"] * bool(from_chip)
            ways += [f"{to_chip:,} to the chip"] * bool(to_chip)
            lines.append(f"  {kind} {part!r}: {', '.join(ways)}")
        return "\n".join(lines)


def layout(
    model: Model | Graph,
    seed: int = 0,
    *,
    watch: Iterable[str] | None = None,
    lesions: Lesions | None = None,
) -> Layout:
    """Lay `model` out as the ``loihi`` backend does, without building it or needing nengo-loihi.

    Parameters
    ----------
    watch
        The parts that the host reads; by default all but the inputs.

    Raises
    ------
    ChipLimitError
        If it cannot be made to fit, with the part and the limit that it breaks.
    """
    graph = model if isinstance(model, Graph) else lower(model).graph
    return lay_out(graph, seed, read_parts(graph, watch), lesions, MOST_CHIPS)[1]


def lay_out(
    graph: Graph, seed: int, read: Iterable[str], lesions: Lesions | None, chips: int
) -> tuple[Circuit, Layout]:
    check_room(sum(population.neurons for population in graph.populations), chips)
    circuit = Circuit(graph, seed, lesions)
    host = [HostSignal(name, "input", port.size, 0) for name, port in graph.inputs.items()]
    for node in circuit.hosted:
        kind = "network" if isinstance(node, Foreign) else "learning"
        taken = sum(each.size for each in needed_by(node))
        host.append(HostSignal(node.part, kind, node.size, taken))
    host += [HostSignal(name, "readout", 0, graph.outputs[name].size) for name in read]
    return circuit, Layout(place(circuit.banks, chips), host)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
