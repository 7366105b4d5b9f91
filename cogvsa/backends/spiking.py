"""The compiled network, on cogvsa's engine or on Nengo's own simulator."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import nengo
import numpy as np

from cogvsa.backends.machine import GAUGE_EVERY, READOUT, Readings, Request
from cogvsa.backends.steps import TICK
from cogvsa.compiler.network import Wiring
from cogvsa.engine import Simulator
from cogvsa.language.space import Array

DT = 0.001
_STEPS = round(TICK / DT)


class Rig:
    """A compiled network with a source on each input, and probes."""

    def __init__(self, request: Request) -> None:
        wiring = Wiring(request.graph, request.seed, request.lesions)
        self.network = network = wiring.network
        #: What each source gives on a simulator that calls Python.
        self.shown = {name: np.zeros(node.size_in) for name, node in network.inputs.items()}
        with network:
            self.sources = {name: self._source(name) for name in network.inputs}
            self._values = {
                name: nengo.Probe(network.outputs[name], synapse=READOUT, sample_every=TICK)
                for name in request.watch
            }
            self._gauges = [
                nengo.Probe(wiring.entries[units], sample_every=GAUGE_EVERY * TICK)
                for units in request.gauged
            ]
            self._spikes = {
                name: _raster(ensembles, request.spikes)
                for name, ensembles in network.ensembles_of.items()
                if request.spikes and name in request.watch and ensembles
            }

    def _source(self, name: str) -> nengo.Node:
        # Nengo keeps a node's function for as long as the node lives. If the function led back to
        # the node, through `self`, no network would ever be freed.
        shown = self.shown
        source = nengo.Node(lambda _: shown[name], label=name)
        nengo.Connection(source, self.network.inputs[name], synapse=None)
        return source

    def read(self, simulator: Any, trials: int) -> Readings:
        """Take the samples out of `simulator`."""

        def taken(probe: nengo.Probe) -> Array:
            return np.reshape(simulator.data[probe], (trials, -1, probe.size_in))

        readings = Readings(
            {name: taken(probe).astype(np.float32) for name, probe in self._values.items()},
            np.sqrt(
                [np.square(taken(probe)).mean(axis=2).max(initial=0) for probe in self._gauges]
            ),
            {name: taken(probe) > 0 for name, probe in self._spikes.items()},
        )
        simulator.clear_probes()
        return readings


def _raster(ensembles: Sequence[nengo.Ensemble], most: int) -> nengo.Probe:
    chosen = ensembles[:: -(-len(ensembles) // most)]
    each = most // len(chosen)
    # A unit's first neurons have its lowest thresholds, so they are the ones that say most.
    samples = [ensemble.neurons[:each] for ensemble in chosen]
    rows = np.cumsum([0, *(sample.size_out for sample in samples)]).tolist()
    raster = nengo.Node(size_in=rows[-1])
    for sample, (first, last) in zip(samples, pairwise(rows), strict=True):
        nengo.Connection(sample, raster[first:last], synapse=None)
    return nengo.Probe(raster)


class Spiking:
    """The engine."""

    batch = 64

    def __init__(self, request: Request, rig: Rig | None = None) -> None:
        self._rig = rig = rig or Rig(request)
        self._simulator = Simulator(
            rig.network,
            DT,
            progress_bar=False,
            threads=request.threads,
            inputs=rig.sources.values(),
        )

    def start(self, seeds: Sequence[int]) -> None:
        self._simulator.reset(trials=len(seeds), trial_seeds=seeds)

    def advance(self, ticks: int, inputs: Mapping[str, Array]) -> Readings:
        feed = {self._rig.sources[name]: value for name, value in inputs.items()}
        self._simulator.run_steps(ticks * _STEPS, feed=feed)
        return self._rig.read(self._simulator, self._simulator.trials or 1)

    def keep(self, trials: Sequence[int]) -> None:
        self._simulator.keep_trials(trials)

    def close(self) -> None:
        self._simulator.close()


class Reference:
    """`nengo.Simulator`, one trial at a time."""

    batch = 1

    def __init__(self, request: Request) -> None:
        self._rig = Rig(request)
        # Nengo's cache holds pickles in the user's home, and costs more than these small solves.
        model = nengo.builder.Model(DT, decoder_cache=nengo.cache.NoDecoderCache())
        self._simulator = nengo.Simulator(self._rig.network, DT, model=model, progress_bar=False)

    def start(self, seeds: Sequence[int]) -> None:
        self._simulator.reset(seed=seeds[0])

    def advance(self, ticks: int, inputs: Mapping[str, Array]) -> Readings:
        self._rig.shown.update({name: value[0] for name, value in inputs.items()})
        self._simulator.run_steps(ticks * _STEPS)
        return self._rig.read(self._simulator, 1)

    def keep(self, trials: Sequence[int]) -> None:
        """The one trial goes on."""

    def close(self) -> None:
        self._simulator.close()
