"""The host's side: numbers to spikes and back, and the nodes that the chip cannot run."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import nengo
import numpy as np
from scipy import signal as filters
from scipy import sparse

from cogvsa.backends.loihi.chip import DT
from cogvsa.backends.loihi.signals import Signal, Sum
from cogvsa.backends.loihi.wiring import Circuit, needed_by
from cogvsa.compiler.graph import Foreign, Graph, Lesson, Node, Port
from cogvsa.compiler.network import Wiring
from cogvsa.language.space import Array


class Sender:
    """A signal's spikes. Each step's rounding is carried to the next, so none is lost."""

    def __init__(self, signal: Signal) -> None:
        self._quantum, self._owed = signal.quantum, np.zeros(len(signal.quantum))

    def train(self, value: Array) -> Iterator[Array]:
        """For step after step, the lines that spike, each as often as it does."""
        while True:
            self._owed += value / self._quantum
            counts = np.round(self._owed)
            self._owed -= counts
            lines = 2 * np.arange(len(counts)) + (counts < 0)
            yield np.repeat(lines, np.abs(counts).astype(int))


class Decoder:
    """Some signals' values from the spikes of their banks, given side by side."""

    def __init__(self, signals: Iterable[Signal]) -> None:
        self.signals = list(signals)
        blocks = [
            sparse.kron(sparse.diags(each.quantum), each.bank.signs[None]) for each in self.signals
        ]
        self._weights = sparse.csr_array(sparse.block_diag(blocks))
        self._ends = np.cumsum([len(each.quantum) for each in self.signals])

    def __call__(self, spiked: Array) -> dict[Signal, Array]:
        """Each of shape (size, steps), from spikes of shape (steps, compartments)."""
        return dict(zip(self.signals, np.split(self._weights @ spiked.T, self._ends), strict=False))


class Reader:
    """A sum of sums, each through its own synapse, from one stretch of steps to the next."""

    def __init__(self, size: int, sums: Mapping[float, Sum]) -> None:
        self._size, self._sums = size, sums
        self._states = {seconds: np.zeros((size, 1)) for seconds in sums}

    def __call__(self, values: Mapping[Signal, Array], steps: int) -> Array:
        """Of shape (steps, size)."""
        total = np.zeros((self._size, steps))
        for seconds, given in self._sums.items():
            terms = (weights @ values[signal] for signal, weights in given.terms.items())
            kept = np.exp(-DT / seconds) if seconds else 0.0
            smooth, self._states[seconds] = filters.lfilter(
                [1 - kept], [1, -kept], sum(terms, 0 * total), zi=self._states[seconds]
            )
            total += smooth
        return total.T


class Hosted:
    """A modeller's own networks and the learning synapses, on Nengo's simulator."""

    def __init__(self, circuit: Circuit, seed: int) -> None:
        ports = {node: Port(node.part, node.role, np.zeros(node.size)) for node in circuit.needs}
        copies: dict[Node, Node] = {}
        for node in circuit.hosted:
            cue, *taught = (ports[each] for each in needed_by(node))
            if isinstance(node, Foreign):
                copies[node] = replace(node, source=cue)
            else:
                pairs = zip(taught[::2], taught[1::2], node.lessons, strict=True)
                lessons = [Lesson(trace, target, old.rate) for trace, target, old in pairs]
                copies[node] = replace(node, cue=cue, lessons=lessons)
        graph = Graph()
        graph.nodes = [*ports.values(), *copies.values()]
        wiring = Wiring(graph, seed)
        self._given = {node: np.zeros(node.size) for node in ports}
        with wiring.network:
            for needed, port in ports.items():
                source = nengo.Node(lambda _, given=self._given[needed]: given)
                nengo.Connection(source, wiring.entries[port], synapse=None)
            self._probes = {
                node: nengo.Probe(wiring.entries[copy]) for node, copy in copies.items()
            }
        model = nengo.builder.Model(DT, decoder_cache=nengo.cache.NoDecoderCache())
        self._simulator = nengo.Simulator(wiring.network, DT, model=model, progress_bar=False)

    def start(self, seed: int) -> None:
        self._simulator.reset(seed=seed)

    def step(self, given: Mapping[Node, Array]) -> dict[Node, Array]:
        for node, value in given.items():
            self._given[node][:] = value
        self._simulator.step()
        outputs = {node: self._simulator.data[probe][-1] for node, probe in self._probes.items()}
        self._simulator.clear_probes()
        return outputs

    def close(self) -> None:
        self._simulator.close()
