"""Counts the synapses of a Nengo network as if its factored weights were multiplied out.

The neurons of an ensemble nearly always have the same partners, so paths are traced between
ensembles, and between single neurons only where a connection tells them apart.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import nengo
import numpy as np
from nengo.ensemble import Neurons
from scipy import sparse

from cogvsa.compiler.hebbian import Hebbian
from cogvsa.language.space import Array

#: A weight below this share of its matrix's largest is a zero that was rounded.
_ROUNDING = 1e-12
#: Paths are traced from this many sources at once, which bounds the memory that they take.
_AT_ONCE = 4096


class Connectivity:
    """Who reaches whom in `network`, whose ensembles and read nodes are given by part.

    Attributes
    ----------
    groups
        Each ensemble, with its part and the number of groups that its neurons fall into: 1, or
        one for each neuron.
    fan_out
        For each group in that order, the synapses that one of its neurons makes in each part.
    synapses
        Those in each part, from neurons and from inputs.
    """

    def __init__(
        self,
        network: nengo.Network,
        parts: Mapping[str, Sequence[nengo.Ensemble]],
        readouts: Mapping[str, nengo.Node],
    ) -> None:
        self._size = 0
        self._edges: list[tuple[Array, Array]] = []
        #: The vertex of each number that goes into an object, and that comes out of it.
        self._into: dict[Any, Array] = {}
        self._out_of: dict[Any, Array] = {}
        patterns = {
            each: _pattern(each)
            for each in network.all_connections
            if not isinstance(each.post_obj, nengo.connection.LearningRule)
        }
        self._senders = {each.pre_obj for each in patterns}
        self._chosen = {each.post_obj for each, ends in patterns.items() if _selects(each, ends[0])}

        self.groups: list[tuple[nengo.Ensemble, str, int]] = []
        none = np.zeros(0, int)
        sources, sizes, targets = [none], [none], [(none, 0, 0)]
        for column, (part, ensembles) in enumerate(parts.items()):
            for ensemble in ensembles:
                if isinstance(ensemble.neuron_type, nengo.Direct):
                    self._add_function(ensemble)
                    continue
                sending, receiving = self._add_ensemble(ensemble)
                self.groups.append((ensemble, part, len(sending)))
                sources.append(sending)
                sizes.append(np.full(len(sending), ensemble.n_neurons // len(sending)))
                targets.append((receiving, column, ensemble.n_neurons // len(receiving)))
        inputs = np.concatenate([none, *map(self._add_node, network.all_nodes)])
        for connection, (rows, columns) in patterns.items():
            pre = self._out_of[connection.pre_obj][connection.pre_slice]
            post = self._into[connection.post_obj][connection.post_slice]
            # All that an ensemble decodes comes from one vertex, whatever the function's size.
            self._join(pre[np.minimum(columns, len(pre) - 1)], post[rows])
        read = [(none, 0, 0)]
        for part, node in readouts.items():
            read.append((self._vertices(node.size_out), list(parts).index(part), 1))
            self._join(self._out_of[node], read[-1][0])

        self.fan_out = self._reach(np.concatenate(sources), targets + read, len(parts))
        from_inputs = self._reach(inputs, targets, len(parts)).sum(axis=0)
        self.synapses = np.concatenate(sizes) @ self.fan_out + from_inputs

    def _vertices(self, count: int) -> Array:
        self._size += count
        return np.arange(self._size - count, self._size)

    def _join(self, pre: Array, post: Array) -> None:
        first, second = np.broadcast_arrays(pre, post)
        self._edges.append((first, second))

    def _add_ensemble(self, ensemble: nengo.Ensemble) -> tuple[Array, Array]:
        """The vertices that send its spikes, and those that stand for its neurons as targets."""
        ends = []
        for places, apart in (self._out_of, self._senders), (self._into, self._chosen):
            whole = self._vertices(1)
            neurons = self._vertices(ensemble.n_neurons) if ensemble.neurons in apart else whole
            places[ensemble] = np.repeat(whole, ensemble.dimensions)
            places[ensemble.neurons] = np.broadcast_to(neurons, ensemble.n_neurons)
            if neurons is not whole:
                self._join(*((neurons, whole) if places is self._out_of else (whole, neurons)))
            ends.append(neurons)
        return ends[0], ends[1]

    def _add_node(self, node: nengo.Node) -> Array:
        """Its vertices, if it is an input. A constant is only a bias."""
        if node.output is not None and node.size_in:
            self._add_function(node)
            return np.zeros(0, int)
        vertices = self._into[node] = self._out_of[node] = self._vertices(node.size_out)
        return vertices[:0] if isinstance(node.output, np.ndarray | None) else vertices

    def _add_function(self, function: nengo.Node | nengo.Ensemble) -> None:
        """Each of its results may depend on each of its arguments."""
        vertex = self._vertices(1)
        self._into[function] = np.repeat(vertex, function.size_in)
        self._out_of[function] = np.repeat(vertex, function.size_out)

    def _reach(self, sources: Array, targets: list[tuple[Array, int, int]], parts: int) -> Array:
        """For each source, how many targets it has a path to in each part."""
        pre, post = (np.concatenate(ends) for ends in zip(*self._edges, strict=True))
        step = sparse.csr_array((np.ones(len(pre), bool), (pre, post)), (self._size, self._size))
        vertices, columns, counts = zip(*targets, strict=True)
        lengths = list(map(len, vertices))
        places = np.concatenate(vertices), np.repeat(columns, lengths)
        worth = sparse.csr_array((np.repeat(counts, lengths), places), (self._size, parts))
        reached = [np.zeros((0, parts), np.int64)]
        for first in range(0, len(sources), _AT_ONCE):
            seen = new = step[sources[first : first + _AT_ONCE]]
            while new.nnz:
                new = (new @ step) > seen
                seen = seen + new
            reached.append((seen @ worth).toarray())
        return np.concatenate(reached)


def _selects(connection: nengo.Connection, rows: Array) -> bool:
    """Whether it treats some neurons of its target differently from the others."""
    if not isinstance(neurons := connection.post_obj, Neurons):
        return False
    return bool(connection.size_mid > 1 or len(rows) < len(neurons))


def _pattern(connection: nengo.Connection) -> tuple[Array, ...]:
    """The rows and columns of its weights that are not zero, or that can learn not to be."""
    transform, size = connection.transform, connection.size_out
    if isinstance(transform, Hebbian):
        # Only the cue passes through it. Its other inputs teach.
        return np.nonzero(np.ones((size, size)))
    if connection.learning_rule_type is not None:
        return np.nonzero(np.ones((size, connection.size_mid)))
    if not connection.has_weights:
        return np.arange(size), np.arange(size)
    if not isinstance(transform, nengo.Dense | nengo.Sparse):
        return np.nonzero(_responses(transform).T)
    weights = transform.sample(np.random.RandomState(0))
    if sparse.issparse(weights):
        return tuple(weights.nonzero())
    kept = np.abs(weights) > _ROUNDING * np.abs(weights).max()
    return np.nonzero(kept) if kept.ndim == 2 else 2 * np.nonzero(np.broadcast_to(kept, size))


def _responses(transform: Any) -> Array:
    """What a transform of another kind, such as a convolution, makes of each input in turn."""
    with nengo.Network(seed=0, add_to_container=False) as network:
        pulses = nengo.Node(nengo.processes.PresentInput(np.eye(transform.size_in), 0.001))
        result = nengo.Node(size_in=transform.size_out)
        nengo.Connection(pulses, result, transform=transform, synapse=None)
        probe = nengo.Probe(result)
    with nengo.Simulator(network, progress_bar=False) as simulator:
        simulator.run_steps(transform.size_in)
    return np.asarray(simulator.data[probe])
