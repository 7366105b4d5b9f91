"""From a graph to compartments and synapses. Its plain sums become weights."""

from collections import defaultdict

import numpy as np
from scipy import sparse

from cogvsa.backends.loihi.chip import CORE, DT, GRAIN, WHOLE, Bank, ChipLimitError
from cogvsa.backends.loihi.inputs import filtered
from cogvsa.backends.loihi.interneurons import constant, white_noise
from cogvsa.backends.loihi.populations import Ensembles
from cogvsa.backends.loihi.signals import Signal, Sum
from cogvsa.compiler.graph import (
    Foreign,
    Graph,
    Node,
    Port,
    Projection,
    Synapses,
    WhiteNoise,
)
from cogvsa.compiler.lesions import Lesion, Lesions, checked_lesions
from cogvsa.compiler.ranges import radii

#: Quanta in the range of a number that the host sends, and of a pointer's component.
_FINE, _COARSE = 64, 6
#: The nodes that the host computes from what the chip sends it.
Hosted = Foreign | Synapses


def needed_by(node: Hosted) -> list[Node]:
    return [node.source] if isinstance(node, Foreign) else node.inputs


class Circuit:
    """Everything that goes on the chip, and what the host exchanges with it.

    Attributes
    ----------
    banks
        The compartments, each with the links into it.
    sent
        The signals that the host makes: inputs, and the outputs of `hosted` nodes.
    values, needs
        What the host reads: each part, and by synapse what arrives at each input of a hosted node.
    """

    def __init__(self, graph: Graph, seed: int = 0, lesions: Lesions | None = None) -> None:
        self.graph = graph
        self._arrivals: dict[Node, list[Projection]] = defaultdict(list)
        for projection in graph.projections:
            self._arrivals[projection.post].append(projection)
        self.one = constant(graph.nodes[0].part)
        self.banks = [self.one.bank]
        self.hosted = [node for node in graph.nodes if isinstance(node, Hosted)]
        senders: list[Node] = [*graph.inputs.values(), *self.hosted]
        self.sent = {node: self._sent(node) for node in senders}
        lost = checked_lesions(graph, lesions)
        self.ensembles = {
            units: Ensembles(units, seed, lost.get(units.part, Lesion()))
            for units in graph.populations
        }
        self._sums = {node: signal.whole for node, signal in self.sent.items()}
        self._sums |= {units: each.output.whole for units, each in self.ensembles.items()}

        for units, each in self.ensembles.items():
            shut = self._arriving(units, inhibits=True)
            each.connect(self._arriving(units), sum(shut.values(), Sum(1)), self.banks)
            self.banks += [each.neurons, each.output.bank]
        self.values = {name: self._value(node) for name, node in graph.outputs.items()}
        self.needs = {
            node: self._with_bias(node) for hosted in self.hosted for node in needed_by(hosted)
        }

    def _sent(self, node: Node) -> Signal:
        samples = self.graph.samples[node]()
        radius, length = radii(samples), np.linalg.norm(samples, axis=1).max()
        bank = Bank(node.part, node.role, np.array([1, -1]), np.zeros((node.size, 2)), GRAIN)
        quantum = radius / (_FINE if node.size == 1 else _COARSE)
        most = 1.5 * radius if node.size > 1 or not isinstance(node, Port) else radius
        return Signal(bank, quantum, -most, most, 1.5 * length or np.inf)

    def _with_bias(self, node: Node) -> dict[float, Sum]:
        arriving = self._arriving(node)
        if node.bias.any():
            bias = Sum(node.size, {self.one: sparse.csr_array(node.bias[:, None])})
            arriving[0.0] = arriving.get(0.0, Sum(node.size)) + bias
        return arriving

    def _value(self, node: Node) -> Sum:
        if node in self._sums:
            return self._sums[node]
        if isinstance(node, WhiteNoise):
            signal = white_noise(node.part, node.size)
            self.banks.append(signal.bank)
            total = signal.whole
        else:
            total, sampler = Sum(node.size), self.graph.samples.get(node)
            for seconds, given in self._with_bias(node).items():
                if seconds:
                    most = 1.3 * radii(sampler()) if sampler else np.inf
                    given = filtered(node.part, given, WHOLE * DT / seconds, self.banks, most)
                total += given
        self._sums[node] = total
        return total

    def _arriving(self, node: Node, inhibits: bool = False) -> dict[float, Sum]:
        """By synapse, in seconds; 0 for none."""
        size = 1 if inhibits else node.size
        pieces: dict[tuple[float, Node], list[Projection]] = defaultdict(list)
        for each in self._arrivals[node]:
            if each.inhibits == inhibits:
                pieces[each.synapse or 0.0, each.pre].append(each)
        sums: dict[float, Sum] = {}
        for (seconds, pre), projections in pieces.items():
            source = self._value(pre)
            # Refused here, since spreading so wide a sum would take weights for every pair.
            if node.role != "value" and source.fan_in > CORE["input axons"]:
                raise ChipLimitError.of(
                    node.part, f"a unit of {node.role!r}", source.fan_in, "input axons"
                )
            given = source.through(_matrix(projections, (size, pre.size)))
            sums[seconds] = sums.get(seconds, Sum(size)) + given
        return sums


def _matrix(projections: list[Projection], shape: tuple[int, int]) -> sparse.csr_array:
    rows, columns, weights = [], [], []
    for each in projections:
        source, target = each.at or (0, 0)
        where = np.nonzero(each.weights)
        rows.append(where[0] + target)
        columns.append(where[-1] + source)
        weights.append(each.weights[where].astype(float))
    places = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array((np.concatenate(weights), places), shape=shape)
