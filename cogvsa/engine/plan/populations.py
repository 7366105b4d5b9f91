"""Lowering of neurons, together with the encoders before them and the decoders after them."""

from dataclasses import dataclass, field

import numpy as np
from nengo.builder import Operator, Signal
from nengo.builder.neurons import SimNeurons
from nengo.builder.operator import Copy, DotInc

from ..identity import Identities
from .draft import Draft
from .graph import Array, Elements, Role, Unit
from .linear import distinct_rows
from .neuron_models import NeuronModel, neuron_model


@dataclass(eq=False, kw_only=True)
class Population(Unit):
    """Neurons with a kernel: current = bias + encoders @ inputs + `current`."""

    model: NeuronModel
    states: dict[str, Signal]
    bias: Array
    encoders: Array  #: (neurons, inputs)
    decoders: Array  #: (outputs, neurons)
    inputs: list[int]
    outputs: range
    current: range | None
    #: Elements for the activity (key "") and for the states, where something reads them.
    exports: dict[str, range] = field(default_factory=dict)


@dataclass(eq=False, kw_only=True)
class HostPopulation(Unit):
    """Neurons that Nengo's own step function runs, merged with others of the same type."""

    operator: SimNeurons


class Populations:
    """Collects a model's neurons."""

    def __init__(
        self, draft: Draft, readers: dict[Signal, list[Operator]], compiled: set[Operator]
    ) -> None:
        self._draft, self._readers, self._compiled = draft, readers, compiled
        self._identities = Identities()
        self._models: dict[tuple[int, bool], NeuronModel] = {}
        self.units: list[Population | HostPopulation] = []
        #: Linear operators that became part of a population.
        self.absorbed: set[Operator] = set()

    def _is_matrix(self, op: Operator) -> bool:
        return type(op) is DotInc and op in self._compiled and self._draft.is_constant(op.A)

    def add(self, op: SimNeurons) -> None:
        draft, graph, size, states = self._draft, self._draft.graph, op.J.size, op.state
        watched = {name: signal for name, signal in states.items() if signal in self._readers}
        key = (self._identities.of(op.neurons), bool(watched))
        if key not in self._models:
            self._models[key] = neuron_model(op.neurons, draft.dt, bool(watched))
        bias, encoders, inputs, current = self._inputs(op)
        decoders, targets = [], []
        for reader in self._readers.get(op.output, ()):
            if self._is_matrix(reader) and reader.X is op.output and reader not in self.absorbed:
                target, matrix = draft.elements(reader.Y), reader.A.initial_value
                if len(matrix) > 2:
                    target, matrix = distinct_rows(draft, target, matrix)
                decoders.append(matrix)
                targets.append(target)
                self.absorbed.add(reader)
            else:
                watched[""] = op.output
        outputs = graph.add(sum(map(len, targets)), Role.SOURCE)
        first = 0
        for target in targets:
            graph.link(target, outputs[first : first + len(target)])
            first += len(target)
        exports = {name: self._source_of(signal) for name, signal in watched.items()}
        self.units.append(
            Population(
                reads=[*inputs, *([] if current is None else [current])],
                writes=[outputs, *exports.values()],
                model=self._models[key],
                states=states,
                bias=bias,
                encoders=_joined(encoders, 1, (size, 0)),
                decoders=_joined(decoders, 0, (0, size)),
                inputs=[element for part in inputs for element in part],
                outputs=outputs,
                current=current,
                exports=exports,
            )
        )

    def add_host(self, op: SimNeurons) -> None:
        current = self._draft.pinned_copy(self._draft.read(op.J))
        writes: list[Elements] = [self._source_of(signal) for signal in op.sets]
        self.units.append(HostPopulation(reads=[current], writes=writes, operator=op))

    def _source_of(self, signal: Signal) -> range:
        source = self._draft.graph.add(signal.size, Role.SOURCE)
        self._draft.graph.link(self._draft.elements(signal), source)
        return source

    def _inputs(self, op: SimNeurons) -> tuple[Array, list[Array], list[range], range | None]:
        """Split the current into bias, encoded inputs and whatever else is added to it."""
        draft, current = self._draft, op.J
        bias, encoders, inputs = None, [], []
        writers = draft.writers.get(current, ())
        rest = not writers or current in draft.stored or len(self._readers[current]) > 1
        for writer in () if rest else writers:
            if self._is_matrix(writer) and writer.Y is current and writer not in self.absorbed:
                # A matrix straight from other neurons is better run as their decoders.
                if any(type(w) is SimNeurons for w in draft.writers.get(writer.X, ())):
                    rest = True
                    continue
                encoders.append(writer.A.initial_value)
                inputs.append(draft.pinned_copy(draft.read(writer.X)))
            elif bias is None and _copies_constant(writer, current, draft):
                bias = writer.src.initial_value
            else:
                rest = True
                continue
            self.absorbed.add(writer)
        added = draft.pinned_copy(draft.read(current)) if rest else None
        return np.zeros(current.size) if bias is None else bias, encoders, inputs, added


def _copies_constant(op: Operator, target: Signal, draft: Draft) -> bool:
    whole = type(op) is Copy and op.dst is target and op.src_slice is None and op.dst_slice is None
    return whole and draft.is_constant(op.src)


def _joined(matrices: list[Array], axis: int, empty: tuple[int, int]) -> Array:
    return matrices[0] if len(matrices) == 1 else np.concatenate([np.zeros(empty), *matrices], axis)
