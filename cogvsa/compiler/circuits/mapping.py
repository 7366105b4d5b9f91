"""Analogical mapping as a competition, with two units for each possible pair of elements.

A similarity unit has the target element's pointer as its input weights, so it computes their dot
product with the base element on display. Units that share an element inhibit each other through a
pool, which leaves an ambiguous pair weak. A commitment unit turns on when its similarity unit
passes a threshold, silences its rivals, and excites the pairs that it implies. The threshold falls
with time, so the mapping starts from the clearest pairs and grows outwards along the structure.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from cogvsa.compiler.graph import FAST, Flow, Graph, Node, Projection
from cogvsa.compiler.tunings import RECTIFIER, STEP
from cogvsa.language.mapping import Analog, Correspondence
from cogvsa.language.space import Array

#: Synapses in seconds: into each kind of unit, of the falling threshold, and of the noise.
_WEIGHING, _COMMITTING, _URGENCY, _WANDERING = 0.03, 0.02, 0.6, 0.5
#: A similarity below this is no evidence.
_CHANCE = 0.08
#: The evidence that committed neighbours give, if all agree; an entity has none below it.
_FROM_BELOW, _FROM_ABOVE, _TO_ENTITY = 0.8, 0.8, 1.2
#: A relation's evidence gains this share for each level of relations over it, up to so many.
#: That is Gentner's systematicity: what explains or is explained is mapped first.
_SYSTEMATICITY, _LEVELS = 0.15, 3
#: An unrivalled pair's activity is a third of its evidence, which is up to 2.6 before that gain.
#: The threshold falls between the first two of these activities.
_FIRST, _LAST, _FULL = 0.4, 0.027, 2.6 / 3
#: The gain from activity to commitment, and the activity that a committed rival cancels.
_GAIN, _RIVALRY = 15.0, 1.4
#: Each commitment raises the threshold by this much for this long, so that a tie is broken in
#: one place and spreads, instead of in several that disagree.
_CAUTION, _RECOVERY = 0.015, 0.25


class Competition(NamedTuple):
    committed: Flow
    strength: Flow


def compete(graph: Graph, part: Correspondence, shown: Node, shut: Flow) -> Competition:
    """The circuit for `part`, whose display is `shown`. It is silent while `shut` is true."""
    similar = graph.population("similarity", part.size, RECTIFIER)
    committed = graph.population("commitment", part.size, STEP)
    grid = _Grid(graph, part)

    counts = [len(each) for each in part.candidates]
    gains = np.repeat(1 + _SYSTEMATICITY * _levels_above(part.base), counts)
    evidence = (grid.similarities(shown) + grid.support(committed) - _CHANCE) * gains
    if part.noise:
        evidence += graph.noise(part, part.noise, _WANDERING)
    silenced = (4 + 5 * part.noise) * shut.repeat(part.size)
    graph.connect(evidence - grid.pools(similar) - silenced, similar, _WEIGHING)

    urgency = graph.relay(graph.relay(1 - shut).output, _URGENCY, "urgency").output
    count = graph.relay(committed.output.total(), role="pool").output
    recent = count - graph.filter(count, _RECOVERY, np.array([[len(counts)]]), "recovery")
    threshold = graph.relay(_FIRST - (_FIRST - _LAST) * urgency + _CAUTION * recent + shut)
    rivals = grid.pools(committed) - 2 * committed.output
    margin = similar.output - threshold.output.repeat(part.size) - _RIVALRY * rivals
    graph.connect(_GAIN * margin + committed.output, committed, _COMMITTING)

    relations = [{outer for outer, _, _ in analog.links} for analog in (part.base, part.target)]
    counted = np.repeat([row in relations[0] for row in range(len(counts))], counts)
    most = _FULL * math.sqrt(len(relations[0]) * len(relations[1])) or 1.0
    strength = graph.relay(similar.output.through(counted[None] / most), FAST, "strength")
    return Competition(committed.output, strength.output)


class _Grid:
    """Wires a row of units at a time, so that the weights grow only with the number of pairs."""

    def __init__(self, graph: Graph, part: Correspondence) -> None:
        self._graph, self._part = graph, part
        sizes = [len(each) for each in part.candidates]
        starts = np.cumsum([0, *sizes]).tolist()
        #: The first unit of each base element that has any.
        self._rows = {row: starts[row] for row, size in enumerate(sizes) if size}

    def similarities(self, shown: Node) -> Flow:
        part, sums = self._part, self._sums("dot product", self._part.size)
        for row, start in self._rows.items():
            weights = part.pointers[part.candidates[row]] / part.space.unit**2
            self._join(shown, row * part.space.dimensions, sums, start, weights)
        return sums.output

    def support(self, committed: Node) -> Flow:
        """What each pair gets from the pairs of its arguments, and of the relations over it."""
        part, sums = self._part, self._sums("support", self._part.size)
        base_below, base_above = _shares(part.base)
        below, above = _shares(part.target)
        filled: dict[int, Array] = {}
        for outer, role, inner in part.target.links:
            filled.setdefault(role, np.zeros((len(below), len(below))))[outer, inner] = 1
        for outer, role, inner in part.base.links:
            if role not in filled:
                continue
            outers, inners = part.candidates[outer], part.candidates[inner]
            links = filled[role][np.ix_(outers, inners)]
            if links.any():
                up = _FROM_BELOW * base_below[outer] * below[outers, None] * links
                gain = _FROM_ABOVE if base_below[inner] else _TO_ENTITY
                down = gain * base_above[inner] * above[inners, None] * links.T
                self._join(committed, self._rows[inner], sums, self._rows[outer], up)
                self._join(committed, self._rows[outer], sums, self._rows[inner], down)
        return sums.output

    def pools(self, units: Node) -> Flow:
        """For each pair, the sum over its row plus the sum over its column."""
        part = self._part
        columns = {
            kind: len(each) for kind, each in zip(part.base.kinds, part.candidates, strict=True)
        }
        *starts, end = np.cumsum([0, *columns.values()]).tolist()
        first_column = dict(zip(columns, starts, strict=True))
        pools = self._sums("pool", end + len(part.base.names))
        sums = self._sums("inhibition", part.size)
        for row, start in self._rows.items():
            ones, column = np.ones(len(part.candidates[row])), first_column[part.base.kinds[row]]
            self._join(units, start, pools, end + row, ones[None])
            self._join(units, start, pools, column, ones)
            self._join(pools, end + row, sums, start, ones[:, None])
            self._join(pools, column, sums, start, ones)
        return sums.output

    def _sums(self, role: str, size: int) -> Node:
        return self._graph.relay(Flow(np.zeros(size)), role=role)

    def _join(self, pre: Node, source: int, post: Node, target: int, weights: Array) -> None:
        self._graph.projections.append(Projection(pre, post, weights, None, at=(source, target)))


def _levels_above(analog: Analog) -> Array:
    """For each relation, the longest chain of relations over it, up to `_LEVELS`."""
    levels = np.zeros(len(analog.names))
    relations = governing = {outer for outer, _, _ in analog.links}
    for level in range(1, _LEVELS + 1):
        governing = {inner for outer, _, inner in analog.links if outer in governing} & relations
        levels[list(governing)] = level
    return levels


def _shares(analog: Analog) -> tuple[Array, Array]:
    """For each element, one over the root of its number of arguments, and of roles that it fills.

    A link's weight is the product of its two sides' shares, so support is at most 1, like a cosine.
    """
    counts = (Counter(link[end] for link in analog.links) for end in (0, 2))
    below, above = (
        np.array([each[i] ** -0.5 if i in each else 0.0 for i in range(len(analog.names))])
        for each in counts
    )
    return below, above
