"""nengo-loihi's emulator, with its spikes delivered by compiled code.

The stock emulator makes a Python object for every spike on every axon, and spends nearly all of
its time on those. The compartments, their noise and overflow, and the probes here are still its
own, and a test checks that every spike is the same.
"""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from nengo_loihi.emulator import EmulatorInterface
from numba import njit

from cogvsa.language.space import Array


class Routes(NamedTuple):
    """A model's axons. The compartments come first, then the lines of each spike input."""

    #: Where each one's axons start in `axons`.
    starts: Array
    #: Rows of the first target compartment, the first of `weights`, and their count.
    axons: Array
    weights: Array


def routes_of(model: Any) -> Routes:
    """Read from the model as it would be put on a chip. Each axon's targets must be adjacent."""
    senders = [*model.blocks, *model.inputs]
    firsts = np.cumsum([0, *(each.n_neurons for each in senders)])
    runs, weights, used = {}, [np.zeros(0, np.int32)], 0
    for block, first in zip(model.blocks, firsts, strict=False):
        for synapse in block.synapses:
            counts = np.array([row.size for row in synapse.weights])
            targets = first + np.array([row[0, 0] for row in synapse.indices])
            runs[synapse] = np.column_stack((targets, used + np.cumsum(counts) - counts, counts))
            weights.append(np.hstack(synapse.weights)[0])
            used += counts.sum()
    sources, axons = [np.zeros(0, np.int64)], [np.zeros((0, 3), np.int64)]
    for sender, first in zip(senders, firsts, strict=False):
        for axon in sender.axons:
            wired = np.flatnonzero(axon.compartment_map >= 0)
            sources.append(first + wired)
            axons.append(runs[axon.target][axon.compartment_map[wired]])
    source = np.concatenate(sources)
    order = np.argsort(source, kind="stable")
    starts = np.searchsorted(source[order], np.arange(firsts[-1] + 1))
    return Routes(starts, np.concatenate(axons)[order].astype(np.uint64), np.concatenate(weights))


@njit(nogil=True)  # type: ignore[untyped-decorator]
def _deliver(spikes: Array, starts: Array, axons: Array, weights: Array, arriving: Array) -> None:
    for spike in spikes:
        for axon in range(starts[spike], starts[spike + 1]):
            target, first = axons[axon, 0], axons[axon, 1]
            for i in range(axons[axon, 2]):
                arriving[target + i] += weights[first + i]


# Numba tries the package's folder, then the user's; with neither, each process compiles.
with suppress(RuntimeError):
    _deliver.enable_caching()


class Emulator(EmulatorInterface):  # type: ignore[misc]
    """For a model with no learning synapses. An overflow raises, since all after it is wrong."""

    strict = True

    def __init__(self, model: Any, routes: Routes, seed: int) -> None:
        # It fills whole-number arrays with NaN before it sets them.
        with np.errstate(invalid="ignore"):
            super().__init__(model, seed)
        self._routes = routes

    def step(self) -> None:
        self.t += 1
        compartments = self.compartment
        compartments.advance_input()
        spikes, first = [np.flatnonzero(compartments.spiked)], len(compartments.spiked)
        for source in self.inputs:
            spikes.append(first + np.asarray(source.spike_idxs(self.t - 1), np.int64))
            first += source.n_neurons
        _deliver(np.concatenate(spikes), *self._routes, compartments.input[0])
        compartments.update(self.rng)
        self.probes.update(self.t, compartments)
