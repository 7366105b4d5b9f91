"""An instance memory in spiking neurons: a few for each trace, whose spikes carry its echo.

    probe --weights: the trace--> trace neurons --weights: the trace again--> echo

The neurons of a trace start to fire at successive similarities, the first at the threshold, and
their output weights are solved so that their summed rates follow the power of the similarity.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import nengo
import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, sparse

from cogvsa.backends.loihi.boards import BOARDS
from cogvsa.backends.loihi.chip import CORE, CORES_PER_CHIP
from cogvsa.backends.loihi.traces import LoihiTraces
from cogvsa.backends.resources.meter import Meter
from cogvsa.backends.resources.report import Resources
from cogvsa.backends.spiking import DT
from cogvsa.backends.steps import TICK
from cogvsa.engine import Simulator
from cogvsa.engine.recording import require_memory
from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.language.space import Array
from cogvsa.seeds import derive_seed
from cogvsa.vectors.checks import check_count
from cogvsa.vectors.traces import Matrix, TraceMemory, unit_rows

SPIKING = ("spiking", "nengo", *BOARDS)
#: Seconds for which a probe is shown. The first TICK lets the vetoes start, and is not read.
SHOWN = 0.045
#: Hertz that a trace neuron reaches where the next one starts; six spikes while a probe is read.
_STEP_RATE = 150.0
#: The current into a veto neuron whose cue is quite unlike its trace; it then fires at 400 Hz.
_VETO_CURRENT = 40.0
#: Similarity that a veto takes away for each hertz, so that 100 Hz silences any trace.
_VETO_WEIGHT = 0.01
_VETO_SYNAPSE = 0.005
#: Neurons in all the trials of a batch. More would leave the processor's cache for no gain.
_BATCH_NEURONS = 1_500_000
_MOST_CUES = 4
#: Bytes that a build takes at its peak, as measured on WordNet.
_PER_NEURON, _PER_SPARSE_WEIGHT, _PER_DENSE_WEIGHT = 600, 150, 40


class Tuning(NamedTuple):
    """The neurons of one trace: ``decoders @ rates(gains * s + biases)`` is about a power of s."""

    gains: Array
    biases: Array
    decoders: Array


def tune(neurons: int, power: float, threshold: float) -> Tuning:
    """Neurons that are silent up to `threshold`, and together compute ``s ** power`` above it."""
    lif, onsets = nengo.LIF(), np.geomspace(threshold, 1, neurons + 1)
    current = lif.gain_bias(np.array([_STEP_RATE]), np.zeros(1))[0]
    gains = current / np.diff(onsets)
    biases = 1 - gains * onsets[:-1]
    points = np.geomspace(threshold, 1, 40 * neurons)[1:]
    # Relative error matters, since most active traces are only weakly so.
    relative = lif.rates(points, gains, biases) / points[:, None] ** power
    scales = relative.max(axis=0)
    return Tuning(gains, biases, optimize.nnls(relative / scales, np.ones(len(points)))[0] / scales)


class SpikingTraces:
    """`memory` in LIF neurons. A network is built for each number of cues, when first needed.

    Parameters
    ----------
    memory
        It needs a threshold above 0, and cosine as its similarity.
    neurons
        For each trace and cue.
    backend
        ``"spiking"`` (cogvsa's engine), ``"nengo"``, ``"loihi"`` or ``"loihi-chip"``.
    silenced
        The share of the trace neurons that never fire.
    metered
        Whether to count spikes for `resources`, which needs the backend ``"spiking"``.
    """

    def __init__(
        self,
        memory: TraceMemory,
        neurons: int = 6,
        backend: str = "spiking",
        seed: int = 0,
        *,
        threads: int | None = None,
        silenced: float = 0.0,
        metered: bool = False,
    ) -> None:
        self._circuits: dict[int, _Circuit | LoihiTraces] = {}
        if backend not in SPIKING:
            raise UnknownNameError.among("spiking backend", backend, SPIKING)
        if not memory.threshold:
            raise InvalidValueError(
                "A neuron has a firing threshold, and this memory has none. Give it a threshold "
                "above 0, or use the backend 'ideal'."
            )
        if not 0 <= silenced <= 1:
            raise InvalidValueError(f"The share of silenced neurons is {silenced}. Give 0 to 1.")
        check_count("The number of neurons for a trace", neurons)
        self.memory, self.backend, self.seed = memory, backend, seed
        self.per_trace, self.threads, self.silenced = neurons, threads, silenced
        self.metered = metered

    @property
    def neurons(self) -> int:
        """The neurons of the largest network so far; before any, of that for single probes."""
        built = [circuit.neurons for circuit in self._circuits.values()]
        return int(max(built, default=self.per_trace * len(self.memory)))

    def echo(self, probes: ArrayLike) -> Array:
        """As `TraceMemory.echo`, decoded from the spikes. Each probe starts from rest."""
        cues = self.memory.checked(probes)
        if (count := cues.shape[1]) not in self._circuits:
            self._circuits[count] = self._circuit(count)
        circuit = self._circuits[count]
        step = max(1, _BATCH_NEURONS // circuit.neurons)
        batches = (cues[first : first + step] for first in range(0, len(cues), step))
        return np.concatenate([circuit.run(batch)[:, 1:].mean(axis=1) for batch in batches])

    def watch(self, probe: ArrayLike, traces: Sequence[int]) -> tuple[Array, list[Array]]:
        """One probe's echo in each 5 ms, and the spike times of each neuron of these traces."""
        cues = self.memory.checked(probe)
        circuit = self._circuit(cues.shape[1], traces)
        try:
            return circuit.run(cues)[0], circuit.spike_times()
        finally:
            circuit.close()

    def _circuit(self, cues: int, watched: Sequence[int] = ()) -> "_Circuit | LoihiTraces":
        if cues > _MOST_CUES:
            raise InvalidValueError(
                f"In spikes a joint probe has at most {_MOST_CUES} cues, not {cues}. "
                "Use fewer, or the backend 'ideal'."
            )
        if self.backend not in BOARDS:
            return _Circuit(self, cues, watched)
        alive = np.column_stack([self._alive(number) for number in range(self.per_trace * cues)])
        return LoihiTraces(self.memory, cues, alive, self.backend, self.seed, SHOWN, watched)

    def _alive(self, number: int) -> Array:
        """For each trace, whether its neuron of this number is spared."""
        rng = np.random.default_rng(derive_seed(self.seed, "lesion", number))
        return rng.random(len(self.memory)) >= self.silenced

    def resources(self) -> Resources:
        """What the probes so far have needed, in a metered memory."""
        built = self._circuits.items()
        meters = {n: each.meter for n, each in built if isinstance(each, _Circuit) and each.meter}
        parts = {
            name + f" for {cues}-cue probes" * (len(meters) > 1): usage
            for cues, meter in meters.items()
            for name, usage in meter.usage().items()
            if any(usage)
        }
        seconds = round(sum(meter.seconds for meter in meters.values()), 3)
        least = -(-sum(usage.neurons for usage in parts.values()) // CORE["compartments"])
        note = (
            "A semantic memory is laid out only when it runs on Loihi. Its neurons would fill "
            f"{least:,} cores, at {CORES_PER_CHIP} to a chip."
        )
        return Resources(parts, seconds, note=note)

    def close(self) -> None:
        """Free the networks. Another probe would build the same ones again."""
        for circuit in self._circuits.values():
            circuit.close()
        self._circuits.clear()

    __del__ = close


class _Circuit:
    """The network for probes of so many cues, on its simulator."""

    def __init__(self, owner: SpikingTraces, cues: int, watched: Sequence[int] = ()) -> None:
        memory = self._memory = owner.memory
        weights = sum(
            _PER_SPARSE_WEIGHT * each.nnz
            if sparse.issparse(each)
            else _PER_DENSE_WEIGHT * each.size
            for each in (memory.items, memory.code)
            if each is not None
        )
        require_memory(
            (cues + 1) * weights + _PER_NEURON * cues * (owner.per_trace + 1) * len(memory),
            f"Building neurons for {len(memory):,} traces",
            "Use fewer traces, or the backend 'ideal'.",
        )
        self._threshold, self._seed = memory.threshold or 0.0, owner.seed
        self._shown = np.zeros((cues, memory.dimensions))
        with nengo.Network(seed=derive_seed(owner.seed, "traces")) as self.network:
            self._cues = [nengo.Node(self._source(cue)) for cue in range(cues)]
            similarities = [self._similarity(cue) for cue in self._cues]
            drive = similarities[0] if cues == 1 else self._conjunction(similarities)
            activation = nengo.Node(size_in=len(memory))
            self._rasters = []
            # The mean similarity to this power is the product of the cues' activations, exactly
            # so when the cues are equally like the trace, as the words of one sentence are.
            tuning = tune(owner.per_trace * cues, memory.power * cues, self._threshold)
            for number, (gain, bias, decoder) in enumerate(zip(*tuning, strict=True)):
                alive = owner._alive(number)
                layer = self._layer(drive, gain, np.where(alive, bias, -2 * gain), "trace", number)
                nengo.Connection(layer, activation, transform=decoder, synapse=None)
                self._rasters += [nengo.Probe(layer[list(watched)])] if len(watched) else []
            echo = _through(activation, memory.items.T)
            echo = echo if memory.code is None else _through(echo, memory.code.T)
            # Summing as it goes spares a sample of every dimension at every step.
            self._sum = nengo.Probe(
                echo, synapse=nengo.LinearFilter([1], [1, 0]), sample_every=TICK
            )
        parts = {
            part: [each for each in self.network.ensembles if each.label == label]
            for part, label in (("traces", "trace"), ("vetoes", "veto"), ("echo", "echo"))
        }
        self.meter = Meter(self.network, parts, {"echo": echo}) if owner.metered else None
        self.simulator: Any = (
            nengo.Simulator(self.network, DT, progress_bar=False)
            if owner.backend == "nengo"
            else Simulator(
                self.network, DT, progress_bar=False, threads=owner.threads, inputs=self._cues
            )
        )

    @property
    def neurons(self) -> int:
        return int(self.network.n_neurons)

    def close(self) -> None:
        self.simulator.close()

    def _source(self, cue: int) -> Callable[[float], Array]:
        shown = self._shown
        return lambda _: shown[cue]

    def _similarity(self, cue: nengo.Node) -> nengo.Node:
        """The current into each trace. The weights stay factored through the items."""
        memory = self._memory
        items = cue if memory.code is None else _through(cue, memory.code)
        return _through(items, sparse.diags(memory.inverse_lengths) @ memory.items)

    def _conjunction(self, similarities: Sequence[nengo.Node]) -> nengo.Node:
        """The mean similarity, unless a veto neuron fires: one does until its cue matches."""
        drive = nengo.Node(size_in=len(self._memory))
        biases = np.full(len(self._memory), _VETO_CURRENT)
        gain = (1 - _VETO_CURRENT) / self._threshold
        for number, similarity in enumerate(similarities):
            nengo.Connection(similarity, drive, transform=1 / len(similarities), synapse=None)
            veto = self._layer(similarity, gain, biases, "veto", number)
            nengo.Connection(veto, drive, transform=-_VETO_WEIGHT, synapse=_VETO_SYNAPSE)
        return drive

    def _layer(self, drive: nengo.Node, gain: float, biases: Array, *name: str | int) -> Any:
        """One neuron for each trace."""
        size, seed = len(biases), derive_seed(self._seed, *name)
        layer = nengo.Ensemble(
            size, 1, gain=np.ones(size), bias=biases, eval_points=[[0]], seed=seed, label=name[0]
        )
        nengo.Connection(drive, layer.neurons, transform=gain, synapse=None)
        return layer.neurons

    def run(self, probes: Array) -> Array:
        """The echo in each TICK, (probes, ticks, D)."""
        simulator, steps = self.simulator, round(SHOWN / DT)
        sums: Any
        cues = unit_rows(probes.reshape(-1, probes.shape[2])).reshape(probes.shape)
        if not isinstance(simulator, Simulator):
            sums = []
            for probe in cues:
                self._shown[:] = probe
                simulator.reset()
                simulator.run_steps(steps)
                sums.append(simulator.data[self._sum])
        else:
            simulator.reset(trials=len(cues))
            simulator.run_steps(steps, feed=dict(zip(self._cues, cues.swapaxes(0, 1), strict=True)))
            sums = simulator.data[self._sum]
            if self.meter:
                self.meter.take(simulator)
        return np.asarray(np.diff(sums, axis=1, prepend=0) / TICK)

    def spike_times(self) -> list[Array]:
        """Of the watched traces' neurons in the last run, trace by trace."""
        layers = [self.simulator.data[each].reshape(-1, each.size_in) for each in self._rasters]
        trains = np.stack(layers, axis=2).reshape(len(layers[0]), -1).T
        return [(np.flatnonzero(train) + 1) * DT for train in trains]


def _through(source: nengo.Node, weights: Matrix) -> nengo.Node:
    target = nengo.Node(size_in=weights.shape[0])
    if sparse.issparse(weights):
        weights = nengo.Sparse(weights.shape, init=sparse.csr_matrix(weights, dtype=float))
    nengo.Connection(source, target, transform=weights, synapse=None)
    return target
