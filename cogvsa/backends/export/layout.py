"""Synapses and neurons as NIR nodes, in an order that Norse runs correctly.

    input -> synapses -> weights -> encoders -> neurons -> decoders -> weights -> synapses

NIR's matrices are dense, so both are cut into blocks, and only blocks that are joined get weights.

Norse runs nodes in the order of a depth-first walk along the edges. A node whose source comes later
gets that source's value of the step before, and the last node is taken as the output. So all the
synapses are reached first, and all the weights into a block before its neurons, by links that carry
zero. Every loop then takes exactly one step, and neurons that no input reaches are still run.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import nir
import numpy as np
from scipy import sparse

from cogvsa.backends.export.banks import Bank, Banks, Source, stacked
from cogvsa.backends.export.neurons import Unit, draw_unit
from cogvsa.compiler.graph import INHIBITION, Graph, Node, Population
from cogvsa.compiler.network import unit_seeds
from cogvsa.errors import InvalidValueError
from cogvsa.language.space import Array

#: The most units, and synapses, in a block. Larger ones hold more zeros; smaller ones make more
#: nodes, and a step of Norse takes time with the square of their number.
_UNITS, _SYNAPSES = 64, 512
#: Dense weights in all. Writing them takes about 12 bytes each at the peak, and reading 4.
MOST_WEIGHTS = 250_000_000


class _Stretch(NamedTuple):
    """The units of a population that lie in one block."""

    population: Population
    units: range


class Layout:
    """The `nodes` and `edges` of the file. `sources` are the parts of its input, in order."""

    def __init__(
        self,
        graph: Graph,
        sources: Sequence[Node],
        outputs: Sequence[str],
        *,
        seed: int,
        dt: float,
        leaky_integrators: bool,
    ) -> None:
        self._seed, self._dt = seed, dt
        self._variants: dict[Population, list[Unit]] = {}
        #: Each makes one node. They wait until the size of the whole is known.
        self._makers: dict[str, Callable[[], Any]] = {}
        self._weights = 0
        self.edges: list[tuple[str, str]] = []

        self._synapses = synapses = Banks(graph, outputs)
        self._banks = _starts(synapses.drives)
        self._units = _starts(graph.populations)
        taus = np.concatenate([np.full(bank.size, bank.tau) for bank in synapses.drives])
        # The first block is the output, and nothing else.
        read = sum(bank.size for bank in synapses.readouts)
        bounds = [0, *range(read, len(taus), _SYNAPSES), len(taus)]
        self._blocks = {f"synapses_{i}": slice(*ends) for i, ends in enumerate(pairwise(bounds))}
        if leaky_integrators:
            self._taus, self._gains = np.maximum(taus, dt), np.ones(len(taus))
        else:
            self._gains = 1 - np.exp(-dt / np.maximum(taus, 1e-6 * dt))

        self._add_synapses(sources, leaky_integrators)
        self._add_neurons(graph.populations)
        self._makers["output"] = lambda: nir.Output(np.array([read]))
        self.edges.append(("synapses_0", "output"))
        if self._weights > MOST_WEIGHTS:
            raise InvalidValueError(
                f"NIR holds only dense matrices, and this model's would have {self._weights:,} "
                f"weights; the limit is {MOST_WEIGHTS:,}. Export a smaller model or fewer outputs."
            )
        self.nodes = {name: make() for name, make in self._makers.items()}

    def _drive(self, starts: dict[Source, int]) -> sparse.csr_array:
        """The weights from these sources to all the synapses."""
        sums = ((self._banks[bank], drive) for bank, drive in self._synapses.drives.items())
        shape = len(self._gains), sum(source.size for source in starts)
        return sparse.csr_array(sparse.diags(self._gains) @ stacked(sums, starts, shape))

    def _add_synapses(self, sources: Sequence[Node], leaky_integrators: bool) -> None:
        given = self._drive(_starts(sources))
        constant = self._drive({self._synapses.one: 0}).toarray()[:, 0]
        # A file needs an input even if the model has none.
        given.resize(given.shape[0], max(1, given.shape[1]))
        self._makers["input"] = lambda: nir.Input(np.array([given.shape[1]]))
        last: tuple[str, int] | None = None
        for name, rows in self._blocks.items():
            size, first = rows.stop - rows.start, (name, rows.stop - rows.start)
            if leaky_integrators:
                self._leaky_integrator(name, self._taus[rows])
            else:
                self._linear(name, sparse.identity(size))
            if last is None or given[rows].nnz or constant[rows].any():
                first = f"input_to_{name}", given.shape[1]
                self._linear(first[0], given[rows], constant[rows])
                self.edges += [("input", first[0]), (first[0], name)]
            if last:
                self._link(last, first)
            last = name, size
        among = self._drive(self._banks) + sparse.diags(1 - self._gains)
        for name, columns in self._blocks.items():
            self._to_synapses(name, sparse.csr_array(among)[:, columns])

    def _add_neurons(self, populations: Sequence[Population]) -> None:
        synapses, total = self._synapses, sum(each.size for each in populations)
        # Each population's inhibition is one more row, after those of all the units.
        inhibited = [each for each in populations if synapses.inhibitions[each]]
        inhibitors = {each: total + i for i, each in enumerate(inhibited)}
        sums = [(self._units[each], synapses.inputs[each]) for each in populations]
        sums += [(row, synapses.inhibitions[each]) for each, row in inhibitors.items()]
        driving = stacked(sums, self._banks, (total + len(inhibited), len(self._gains)))
        decoded = self._drive(self._units).tocsc()
        for number, block in enumerate(_cut(populations)):
            units = range(number * _UNITS, min(total, (number + 1) * _UNITS))
            gated = [each.population for each in block if each.population in inhibitors]
            rows = [*units, *(inhibitors[each] for each in gated)]
            self._from_synapses(f"encoders_{number}", driving[rows])
            self._add_block(number, block, gated)
            self._to_synapses(f"decoders_{number}", decoded[:, units.start : units.stop])

    def _add_block(self, number: int, block: list[_Stretch], gated: list[Population]) -> None:
        members = [(each.population, i) for each in block for i in each.units]
        units = [self._unit(*member) for member in members]
        encoders = sparse.block_diag([(u.gains * u.encoders)[:, None] for u in units])
        inhibition = [
            np.outer(u.gains, [-INHIBITION * (each is population) for each in gated])
            for u, (population, _) in zip(units, members, strict=True)
        ]
        biases = [
            u.biases + u.gains * u.encoders * population.bias[i]
            for u, (population, i) in zip(units, members, strict=True)
        ]
        taus = np.concatenate([np.full(len(u.gains), u.tau, np.float32) for u in units])
        ones, zeros = np.ones_like(taus), np.zeros_like(taus)
        names = [f"{kind}_{number}" for kind in ("encoders", "neurons", "decoders")]
        weights = sparse.hstack([encoders, sparse.coo_array(np.concatenate(inhibition))])
        self._linear(names[0], weights, np.concatenate(biases))
        contents = [
            {"part": each.part, "role": each.role, "neurons": len(held) * each.tuning.neurons}
            for each, held in block
        ]
        self._makers[names[1]] = lambda: nir.LIF(
            taus, ones, zeros, ones, zeros, metadata={"populations": json.dumps(contents)}
        )
        self._linear(names[2], sparse.block_diag([u.decoders[None] for u in units]))
        self.edges += pairwise(names)

    def _unit(self, population: Population, index: int) -> Unit:
        if population not in self._variants:
            seeds = unit_seeds(population, self._seed)[: population.size]
            self._variants[population] = [draw_unit(population.tuning, s, self._dt) for s in seeds]
        variants = self._variants[population]
        return variants[index % len(variants)]

    def _from_synapses(self, target: str, weights: sparse.csr_array) -> None:
        parts = {name: weights[:, columns] for name, columns in self._blocks.items()}
        # Neurons with no input still need an edge, or they would never run.
        joined = [name for name, part in parts.items() if part.nnz] or ["synapses_0"]
        # The walk comes back from the last block of synapses to the first.
        for later, earlier in pairwise(reversed(joined)):
            self._link(
                (f"{later}_to_{target}", weights.shape[0]),
                (f"{earlier}_to_{target}", parts[earlier].shape[1]),
            )
        for name in joined:
            self._join(name, target, parts[name])

    def _to_synapses(self, source: str, weights: Any) -> None:
        weights = sparse.csr_array(weights)
        joined = [name for name, rows in self._blocks.items() if weights[rows].nnz]
        # NIR would make an output of neurons that lead nowhere.
        for name in joined or ["synapses_0"] * (source not in self._blocks):
            self._join(source, name, weights[self._blocks[name]])

    def _join(self, source: str, target: str, weights: Any) -> None:
        name = f"{source}_to_{target}"
        self._linear(name, weights)
        self.edges += [(source, name), (name, target)]

    def _link(self, source: tuple[str, int], target: tuple[str, int]) -> None:
        """Lead from one node to another, each given with its size, and add nothing to its input."""
        names = f"before_{target[0]}", f"zero_for_{target[0]}"
        self._linear(names[0], sparse.csr_array((1, source[1])))
        self._linear(names[1], sparse.csr_array((target[1], 1)))
        self.edges += pairwise((source[0], *names, target[0]))

    def _linear(self, name: str, weights: Any, bias: Array | None = None) -> None:
        def make() -> Any:
            dense = weights.astype(np.float32).toarray()
            return nir.Linear(dense) if bias is None else nir.Affine(dense, bias.astype(np.float32))

        self._makers[name] = make
        self._weights += weights.shape[0] * weights.shape[1]

    def _leaky_integrator(self, name: str, taus: Array) -> None:
        ones = np.ones(len(taus), np.float32)
        self._makers[name] = lambda: nir.LI(taus.astype(np.float32), ones, 0 * ones)


def _starts(sources: Iterable[Bank] | Iterable[Node]) -> dict[Source, int]:
    """Where each begins, if they are laid end to end."""
    listed: list[Source] = list(sources)
    return dict(zip(listed, accumulate((each.size for each in listed), initial=0), strict=False))


def _cut(populations: Sequence[Population]) -> Iterator[list[_Stretch]]:
    block: list[_Stretch] = []
    room = _UNITS
    for population in populations:
        done = 0
        while done < population.size:
            taken = min(room, population.size - done)
            block.append(_Stretch(population, range(done, done + taken)))
            done, room = done + taken, room - taken
            if not room:
                yield block
                block, room = [], _UNITS
    if block:
        yield block
