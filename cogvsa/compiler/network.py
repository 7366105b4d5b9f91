"""From circuits to a plain Nengo network of LIF neurons."""

from typing import Any

import nengo
import numpy as np

from cogvsa.compiler.graph import INHIBITION, Foreign, Graph, Node, Population, Synapses, WhiteNoise
from cogvsa.compiler.hebbian import Hebbian
from cogvsa.compiler.lesions import Lesion, Lesions, checked_lesions
from cogvsa.compiler.lowering import lower
from cogvsa.errors import MismatchError
from cogvsa.language import Model
from cogvsa.language.space import Array
from cogvsa.seeds import derive_seed

#: A population's units are copies of this many different ones, so few decoders need solving.
_VARIANTS = 8


def compile(model: Model, *, seed: int = 0, lesions: Lesions | None = None) -> nengo.Network:
    """The spiking network for `model`, which any Nengo simulator can run.

    Parameters
    ----------
    seed
        Draws the neurons. Each part's depend only on this and on the part.
    lesions
        For some parts, or for ``"all"``, the share of their neurons to silence, or a `Lesion`.

    Returns
    -------
    nengo.Network
        With ``inputs`` and ``outputs``, which give the `nengo.Node` of each input and of each
        part by name, and ``ensembles_of``, which gives each part's ensembles.
    """
    return Wiring(lower(model).graph, seed, lesions).network


def unit_seeds(population: Population, seed: int) -> list[int]:
    """The seeds of the different units that `population` repeats."""
    return [derive_seed(seed, population.identity, i) for i in range(_VARIANTS)]


class Wiring:
    """A graph's `network`, and the Nengo node that takes each graph node's summed input."""

    def __init__(self, graph: Graph, seed: int, lesions: Lesions | None = None) -> None:
        self._seed, self._lesions = seed, checked_lesions(graph, lesions)
        self.entries: dict[Node, nengo.Node] = {}
        self._exits: dict[Node, Any] = {}
        self._inhibitors: dict[Node, nengo.Node] = {}
        self.network = network = nengo.Network("cogvsa model", seed=derive_seed(seed, "network"))
        network.ensembles_of = {}
        inhibited = {projection.post for projection in graph.projections if projection.inhibits}
        with network:
            self._one = nengo.Node(1.0, label="one")
            parts = {node.part: None for node in graph.nodes}
            groups = {part: nengo.Network(part) for part in parts}
            for node in graph.nodes:
                with groups[node.part]:
                    self._add(node, node in inhibited)
            for node in graph.nodes:
                if isinstance(node, Synapses):
                    with groups[node.part]:
                        self._add_synapses(node)
            for projection in graph.projections:
                targets = self._inhibitors if projection.inhibits else self.entries
                pre, post = self._exits[projection.pre], targets[projection.post]
                if projection.at:
                    (source, target), shape = projection.at, projection.weights.shape
                    pre, post = pre[source : source + shape[-1]], post[target : target + shape[0]]
                _connect(pre, post, projection.weights, projection.synapse)
        network.inputs = {name: self.entries[node] for name, node in graph.inputs.items()}
        network.outputs = {name: self.entries[node] for name, node in graph.outputs.items()}

    def _add(self, node: Node, inhibited: bool) -> None:
        if isinstance(node, WhiteNoise):
            process = nengo.processes.WhiteNoise()
            self._exits[node] = nengo.Node(process, size_out=node.size, label=node.role)
            return
        entry = nengo.Node(size_in=node.size, label=node.role)
        self.entries[node] = self._exits[node] = entry
        if node.bias.any():
            _connect(self._one, entry, node.bias[:, None])
        if isinstance(node, Population):
            with nengo.Network(node.role):
                self._add_units(node, inhibited)
        elif isinstance(node, Foreign):
            self._add_foreign(node)

    def _add_units(self, population: Population, inhibited: bool) -> None:
        tuning, entry = population.tuning, self.entries[population]
        output = self._exits[population] = nengo.Node(size_in=population.size, label="output")
        if inhibited:
            self._inhibitors[population] = nengo.Node(size_in=1, label="inhibition")
        seeds = unit_seeds(population, self._seed)
        variants = [tuning.draw(seed) for seed in seeds[: population.size]]
        points = tuning.points[:, None]
        targets = tuning.function(points)
        solver = nengo.solvers.LstsqL2(reg=tuning.regularisation)
        rng = np.random.default_rng(derive_seed(seeds[0], population.role))
        share, retrained = self._lesions.get(population.part, Lesion())
        survivors = round((1 - share) * tuning.neurons)
        if retrained and survivors:
            # The lost neurons are never made, so the decoders are solved on the others alone.
            kept = (np.sort(rng.permutation(tuning.neurons)[:survivors]) for _ in variants)
            variants = [(e[k], i[k], r[k]) for (e, i, r), k in zip(variants, kept, strict=True)]
            lost = np.zeros((population.size, survivors), bool)
        else:
            lost = rng.random((population.size, tuning.neurons)) < (1 if retrained else share)
        inhibition = np.full((lost.shape[1], 1), -INHIBITION)
        for i in range(population.size):
            encoders, intercepts, rates = variants[i % _VARIANTS]
            ensemble = nengo.Ensemble(
                len(rates),
                1,
                neuron_type=nengo.LIF(),
                encoders=encoders[:, None],
                intercepts=intercepts,
                max_rates=rates,
                eval_points=points,
                seed=seeds[i % _VARIANTS],
            )
            self.network.ensembles_of.setdefault(population.part, []).append(ensemble)
            nengo.Connection(entry[i], ensemble, synapse=None)
            nengo.Connection(
                ensemble,
                output[i],
                eval_points=points,
                function=targets,
                solver=solver,
                synapse=None,
            )
            if inhibited:
                _connect(self._inhibitors[population], ensemble.neurons, inhibition)
            if lost[i].any():
                _connect(self._one, ensemble.neurons, -1e3 * lost[i][:, None])

    def _add_synapses(self, node: Synapses) -> None:
        rule = Hebbian(node.size, [lesson.rate for lesson in node.lessons], node.decay)
        given = nengo.Node(size_in=rule.size_in, label="activities")
        for i, source in enumerate(node.inputs):
            stretch = given[i * node.size : (i + 1) * node.size]
            nengo.Connection(self._exits[source], stretch, synapse=None)
        nengo.Connection(given, self.entries[node], transform=rule, synapse=None, label=node.part)

    def _add_foreign(self, node: Foreign) -> None:
        with nengo.Network(node.role, seed=derive_seed(self._seed, node.part)) as holder:
            made = node.description.build()
        ports = getattr(made, "input", None), getattr(made, "output", None)
        sizes = getattr(ports[0], "size_in", None), getattr(ports[1], "size_out", None)
        if sizes != (node.source.size, node.size):
            raise MismatchError(
                f"The network {node.part!r} needs an `input` of size {node.source.size} and an "
                f"`output` of size {node.size}, but has {sizes[0]} and {sizes[1]}."
            )
        self.network.ensembles_of[node.part] = holder.all_ensembles
        nengo.Connection(self._exits[node.source], ports[0], synapse=None)
        nengo.Connection(ports[1], self.entries[node], synapse=None)


def _connect(pre: Any, post: Any, weights: Array, synapse: float | None = None) -> None:
    uniform = weights.ndim == 1 and np.ptp(weights) == 0
    nengo.Connection(pre, post, transform=weights[0] if uniform else weights, synapse=synapse)
