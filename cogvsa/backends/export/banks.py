"""A model's graph as banks of synapses between its neurons, with the plain sums folded away.

Filtering commutes with weights, so each signal is filtered where it is narrowest. A pool of
inhibition then stays one number, and never becomes a weight for every pair of its units.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from cogvsa.backends.machine import READOUT
from cogvsa.compiler.graph import Graph, Node, Projection


class Bank(NamedTuple):
    """Synapses that filter the output of one node. A `tau` of 0 passes it on."""

    node: Node
    tau: float
    #: Whether it is one of the file's outputs.
    readout: bool = False

    @property
    def size(self) -> int:
        return self.node.size


#: Synapses, or what feeds them: a population, an input or the constant 1.
Source = Bank | Node
#: A weighted sum of sources.
Sum = dict[Source, sparse.csr_array]


class Banks:
    """What drives each bank of synapses, and how the banks drive each population.

    Attributes
    ----------
    one
        The source that is always 1.
    readouts
        A bank for each of `outputs`.
    drives
        For every bank, the sum that it filters.
    inputs, inhibitions
        For each population, sums of banks. The first leaves out the population's own bias.
    """

    def __init__(self, graph: Graph, outputs: Sequence[str]) -> None:
        self.one = Node("", "one", np.ones(1))
        self._arriving: dict[Node, list[Projection]] = defaultdict(list)
        for projection in graph.projections:
            self._arriving[projection.post].append(projection)
        self._values: dict[Node, Sum] = {}
        self._filtered: dict[Bank, Sum] = {}
        self.readouts = [Bank(graph.outputs[name], READOUT, readout=True) for name in outputs]
        # A bank's drive is found after the bank is made, since synapses close loops.
        self._waiting = deque(self.readouts)
        self.inputs = {units: self._into(units, inhibits=False) for units in graph.populations}
        self.inhibitions = {units: self._into(units, inhibits=True) for units in graph.populations}
        self.drives: dict[Bank, Sum] = {}
        while self._waiting:
            bank = self._waiting.popleft()
            self.drives[bank] = self._value(bank.node)

    def _into(self, units: Node, *, inhibits: bool) -> Sum:
        arriving = (each for each in self._arriving[units] if each.inhibits == inhibits)
        return _total((_matrix(p), self._through(p.pre, p.synapse or 0.0)) for p in arriving)

    def _is_sum(self, node: Node) -> bool:
        return type(node) is Node and node is not self.one

    def _value(self, node: Node) -> Sum:
        if not self._is_sum(node):
            return {node: _identity(node.size)}
        if node not in self._values:
            terms = [
                (_matrix(p), self._through(p.pre, p.synapse) if p.synapse else self._value(p.pre))
                for p in self._arriving[node]
            ]
            self._values[node] = _total([*terms, (_bias(node), self._value(self.one))])
        return self._values[node]

    def _through(self, node: Node, tau: float) -> Sum:
        """The output of `node` after a synapse, as a sum of banks."""
        bank = Bank(node, tau)
        if bank not in self._filtered:
            arriving = self._arriving[node]
            upstream = sum(pre.size for pre in {p.pre for p in arriving})
            if (
                self._is_sum(node)
                and upstream <= node.size
                and not any(p.synapse for p in arriving)
            ):
                terms = [(_matrix(p), self._through(p.pre, tau)) for p in arriving]
                if node.bias.any():
                    terms.append((_bias(node), self._through(self.one, tau)))
                self._filtered[bank] = _total(terms)
            else:
                self._filtered[bank] = {bank: _identity(node.size)}
                self._waiting.append(bank)
        return self._filtered[bank]


def stacked(
    sums: Iterable[tuple[int, Sum]], starts: Mapping[Source, int], shape: tuple[int, int]
) -> sparse.csr_array:
    """One matrix from sums, each with its first row. It takes the sources that have a column."""
    rows, columns, weights = [np.zeros(0, int)], [np.zeros(0, int)], [np.zeros(0)]
    for row, terms in sums:
        for source in terms.keys() & starts.keys():
            entries = terms[source].tocoo()
            rows.append(entries.row + row)
            columns.append(entries.col + starts[source])
            weights.append(entries.data)
    places = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array((np.concatenate(weights), places), shape)


def _identity(size: int) -> sparse.csr_array:
    return sparse.csr_array(sparse.identity(size))


def _bias(node: Node) -> sparse.csr_array:
    return sparse.csr_array(node.bias[:, None])


def _matrix(projection: Projection) -> sparse.csr_array:
    weights, (column, row) = projection.weights, projection.at or (0, 0)
    entries = sparse.coo_array(sparse.diags(weights) if weights.ndim == 1 else weights)
    shape = 1 if projection.inhibits else projection.post.size, projection.pre.size
    return sparse.csr_array((entries.data, (entries.row + row, entries.col + column)), shape)


def _total(terms: Iterable[tuple[sparse.csr_array, Sum]]) -> Sum:
    total: Sum = {}
    for matrix, each in terms:
        for source, weights in each.items():
            product = matrix @ weights
            if product.nnz:
                total[source] = total[source] + product if source in total else product
    return total
