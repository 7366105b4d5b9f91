"""Counts every spike of a network while it runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import nengo
import numpy as np

from cogvsa.backends.resources.connectivity import Connectivity
from cogvsa.backends.resources.report import Usage


class Meter:
    """Adds a probe to `network`, so make it before the simulator. See `Connectivity`."""

    def __init__(
        self,
        network: nengo.Network,
        parts: Mapping[str, Sequence[nengo.Ensemble]],
        readouts: Mapping[str, nengo.Node],
    ) -> None:
        #: The simulated time so far.
        self.seconds = 0.0
        self._parts = list(parts)
        self._connectivity = Connectivity(network, parts, readouts)
        groups = self._connectivity.groups
        self._starts = np.cumsum([0, *(count for _, _, count in groups)]).tolist()
        self._spikes = np.zeros(self._starts[-1], np.int64)
        with network:
            # One spare place, as a node cannot be empty and a model can have no neurons.
            tally = nengo.Node(size_in=self._starts[-1] + 1, label="spikes")
            for (ensemble, _, count), start in zip(groups, self._starts, strict=False):
                if ensemble.neuron_type.spiking:
                    weight = 1 / getattr(ensemble.neuron_type, "amplitude", 1)
                    weights = np.full((1, ensemble.n_neurons), weight) if count == 1 else weight
                    stretch = tally[start : start + count]
                    nengo.Connection(ensemble.neurons, stretch, transform=weights, synapse=None)
            self._probe = nengo.Probe(tally)

    def take(self, simulator: Any) -> None:
        """Add the spikes that `simulator` has recorded."""
        rates = np.reshape(simulator.data[self._probe], (-1, self._probe.size_in))
        self.seconds += len(rates) * simulator.dt
        self._spikes += np.rint(rates.sum(axis=0)[:-1] * simulator.dt).astype(np.int64)

    def usage(self) -> dict[str, Usage]:
        """By part, for all the spikes so far."""
        neurons, spikes = dict.fromkeys(self._parts, 0), dict.fromkeys(self._parts, 0)
        connectivity = self._connectivity
        for (ensemble, part, count), start in zip(connectivity.groups, self._starts, strict=False):
            neurons[part] += ensemble.n_neurons
            spikes[part] += int(self._spikes[start : start + count].sum())
        operations = (self._spikes @ connectivity.fan_out).tolist()
        counts = zip(self._parts, connectivity.synapses.tolist(), operations, strict=True)
        return {
            part: Usage(neurons[part], synapses, spikes[part], done)
            for part, synapses, done in counts
        }
