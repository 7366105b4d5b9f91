"""The ideal backend: each unit computes its function, with no neurons.

It keeps the synapses, thresholds and saturation of the spiking network, and adds as much noise as
each unit's spikes would, so that parameters fitted here carry over.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from cogvsa.backends.ideal_kernel import NOISE_TABLE, Op, run_ticks
from cogvsa.backends.machine import GAUGE_EVERY, READOUT, Readings, Request
from cogvsa.backends.steps import TICK
from cogvsa.compiler.graph import (
    GRADED,
    INHIBITION,
    Foreign,
    Node,
    Population,
    Port,
    Projection,
    Synapses,
    WhiteNoise,
)
from cogvsa.compiler.lesions import Lesion, checked_lesions
from cogvsa.compiler.tunings import Tuning
from cogvsa.errors import MismatchError
from cogvsa.language.space import Array


class Program:
    """A graph as a list of operations on one array of state.

    The array holds the sums that each step starts afresh from their biases, then the synapses'
    states in the order of the sums that drive them, then everything else.
    """

    def __init__(self, request: Request) -> None:
        graph = request.graph
        readouts = {
            name: Node(name, "readout", np.zeros(graph.outputs[name].size))
            for name in request.watch
        }
        projections = graph.projections + [
            Projection(graph.outputs[name], node, np.ones(node.size), READOUT)
            for name, node in readouts.items()
        ]
        synapses = dict.fromkeys((p.post, p.synapse, p.inhibits) for p in projections if p.synapse)
        #: Steps in a tick. A step is no longer than any synapse, which keeps each one's mean delay.
        self.steps = max([1] + [math.ceil(TICK / tau) for _, tau, _ in synapses if tau])
        self._dt = TICK / self.steps
        self._size = 0
        self._ops: list[tuple[int, ...]] = []
        self._weights: list[Array] = [np.zeros(0)]
        self._used = 0
        self._tunings: dict[Tuning, int] = {}

        nodes = [*graph.nodes, *readouts.values()]
        summed = [n for n in nodes if not isinstance(n, Port | Foreign | Synapses | WhiteNoise)]
        drives = {key: self._place(1 if key[2] else key[0].size) for key in synapses}
        n_synapses = self._size
        self.sums = {node: self._place(node.size) for node in summed}
        self.biases = np.concatenate(
            [np.zeros(n_synapses), *(n.bias for n in summed)], dtype=np.float32
        )
        states = {key: self._place(1 if key[2] else key[0].size) for key in synapses}
        self.rates = np.repeat(
            [self._dt / (tau or 1) for _, tau, _ in synapses],
            [1 if inhibits else node.size for node, _, inhibits in synapses],
        ).astype(np.float32)
        self._zero = self._place(1)
        self.outputs = {
            node: self.sums[node] if type(node) is Node else self._place(node.size)
            for node in nodes
        }

        for (node, _, inhibits), state in states.items():
            if not inhibits:
                self._emit(Op.DIAGONAL, self.sums[node], state, node.size, np.ones(node.size))
        inhibitors = {node: state for (node, _, inhibits), state in states.items() if inhibits}
        lesions = checked_lesions(graph, request.lesions)
        for node in nodes:
            if isinstance(node, Population):
                lesion = lesions.get(node.part, Lesion())
                self._units(node, inhibitors.get(node, self._zero), lesion)
            elif isinstance(node, WhiteNoise):
                self._emit(Op.NOISE, self.outputs[node], 0, node.size, np.array([self._dt**-0.5]))
            elif isinstance(node, Synapses):
                self._synapses(node)
        order = {node: i for i, node in enumerate(nodes)}
        for p in sorted(projections, key=lambda p: (bool(p.synapse), order[p.post])):
            target = drives[p.post, p.synapse, p.inhibits] if p.synapse else self.sums[p.post]
            read, written = p.at or (0, 0)
            self._project(p.weights, self.outputs[p.pre] + read, target + written)

        self.size = self._size
        self.ops = np.array(self._ops, dtype=np.int64).reshape(-1, 8)
        self.weights = np.concatenate(self._weights, dtype=np.float32)
        tables = [
            np.stack((output, np.diff(output, append=0), noise), axis=1)
            for output, noise in (tuning.response for tuning in self._tunings)
        ]
        self.tables = np.array(tables or np.zeros((0, 2, 3)), dtype=np.float32)
        self.readouts = {name: (self.sums[node], node.size) for name, node in readouts.items()}

    def _place(self, size: int) -> int:
        self._size += size
        return self._size - size

    def _emit(self, op: int, to: int, source: int, size: int, weights: Array, *more: int) -> None:
        self._ops.append((op, to, source, size, self._used, *more, *[0] * (3 - len(more))))
        self._weights.append(weights.ravel())
        self._used += weights.size

    def _project(self, weights: Array, source: int, target: int) -> None:
        if weights.ndim == 1:
            self._emit(Op.DIAGONAL, target, source, len(weights), weights)
        elif len(weights) < min(16, weights.shape[1]):
            self._emit(Op.ROWS, target, source, len(weights), weights, weights.shape[1])
        else:
            self._emit(Op.COLUMNS, target, source, len(weights), weights.T, weights.shape[1])

    def _synapses(self, node: Synapses) -> None:
        size, sums, stored = node.size, self.sums, self._place(1 + node.size**2)
        fading = self._dt / node.decay if node.decay else 0.0
        for trace, target, rate in node.lessons:
            gains = np.array([fading, rate * self._dt])
            self._emit(Op.LEARN, sums[target], sums[trace], size, gains, stored)
        gains = np.array([fading, 0])
        self._emit(Op.FORGET, 0, 0, size, gains, stored)
        self._emit(Op.RECALL, self.outputs[node], sums[node.cue], size, gains, stored)

    def _units(self, units: Population, inhibitor: int, lesion: Lesion) -> None:
        table = self._tunings.setdefault(units.tuning, len(self._tunings))
        left = 1 - lesion.share
        # Retraining scales the survivors' weights up, and their noise with them.
        boost = 1 / left if lesion.retrained and round(left * units.tuning.neurons) else 1.0
        # A coarse step lets more noise through a synapse than continuous time does.
        noisiness = boost * math.sqrt(left * (1 - self._dt / (2 * READOUT))) / self._dt
        floored = 0 if units.tuning.two_sided else self._dt / GRADED
        gains = np.array([boost * left, noisiness, INHIBITION, floored])
        # Each unit's last phase, the size of its noise, and its output through a synapse.
        phases = self._place(3 * units.size)
        self._emit(
            Op.UNITS,
            self.outputs[units],
            self.sums[units],
            units.size,
            gains,
            table,
            inhibitor,
            phases,
        )


class Ideal:
    """Runs a `Program`."""

    batch = 256

    def __init__(self, request: Request) -> None:
        graph = request.graph
        self._foreign = [node for node in graph.nodes if isinstance(node, Foreign)]
        for node in self._foreign:
            if node.description.ideal is None:
                raise MismatchError(
                    f"The ideal backend has no neurons to run the network {node.part!r}. "
                    "Say what it computes, with model.network(..., ideal=function)."
                )
        self._program = program = Program(request)
        self._ports = {name: program.outputs[port] for name, port in graph.inputs.items()}
        self._watched = np.array([*program.readouts.values()], dtype=np.int64).reshape(-1, 2)
        gauged = [(program.sums[units], units.size) for units in request.gauged]
        self._gauged = np.array(gauged, dtype=np.int64).reshape(-1, 2)
        self.start([])

    def start(self, seeds: Sequence[int]) -> None:
        self._state = np.zeros((len(seeds), self._program.size), dtype=np.float32)
        self._random = np.array(seeds, dtype=np.uint64)

    def advance(self, ticks: int, inputs: Mapping[str, Array]) -> Readings:
        program, state = self._program, self._state
        for name, value in inputs.items():
            state[:, self._ports[name] :][:, : value.shape[1]] = value
        record = np.empty((len(state), ticks, self._watched[:, 1].sum()), dtype=np.float32)
        peaks = np.zeros(len(self._gauged))
        stride = 1 if self._foreign else ticks
        for tick in range(0, ticks, stride):
            self._call_foreign()
            run_ticks(
                program.ops,
                program.weights,
                program.tables,
                NOISE_TABLE,
                program.biases,
                program.rates,
                program.steps,
                state,
                self._random,
                self._watched,
                record,
                tick,
                tick + stride,
                self._gauged,
                GAUGE_EVERY,
                peaks,
            )
        columns = np.split(record, np.cumsum(self._watched[:, 1]), axis=2)
        return Readings(dict(zip(program.readouts, columns, strict=False)), peaks)

    def _call_foreign(self) -> None:
        for node in self._foreign:
            assert node.description.ideal is not None
            source, target = (self._program.outputs[each] for each in (node.source, node))
            for row in self._state:
                argument = row[source : source + node.source.size].astype(float)
                result = np.ravel(node.description.ideal(argument))
                if len(result) != node.size:
                    raise MismatchError(
                        f"The ideal function of {node.part!r} must return {node.size} numbers, "
                        f"not {len(result)}."
                    )
                row[target : target + node.size] = result

    def keep(self, trials: Sequence[int]) -> None:
        self._state, self._random = self._state[list(trials)], self._random[list(trials)]

    def close(self) -> None:
        self.start([])
