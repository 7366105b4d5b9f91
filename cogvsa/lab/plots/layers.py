"""Lays a directed graph out from left to right, in the stages of Sugiyama's method."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from statistics import fmean

Edge = tuple[Hashable, Hashable]
Neighbours = Mapping[Hashable, Sequence[Hashable]]

#: Passes over the columns, each way in turn. More seldom untangle anything.
SWEEPS = 16
#: The room that a line takes as it passes through a column, where a node takes 1.
LINE = 0.22


@dataclass(frozen=True)
class Layout:
    """A column and a height for every node, and for each place where an edge passes a column."""

    places: dict[Hashable, tuple[int, float]]
    #: Each edge's stations from left to right: one of its ends, its passing places, and the other.
    routes: dict[Edge, list[Hashable]]


def lay_out(nodes: Sequence[Hashable], edges: Sequence[Edge]) -> Layout:
    """Place `nodes` so that edges lead rightwards and seldom cross.

    No edge may join a node to itself. Of a cycle, the edge that comes last leads leftwards.
    """
    forwards = _without_cycles(edges)
    joined = {end for edge in edges for end in edge}
    column = _columns([node for node in nodes if node in joined], list(forwards.values()))
    routes = {}
    for edge, (left, right) in forwards.items():
        # A node's long edges of one direction share their passing places, and so one line.
        turned = left != edge[0]
        passing = {_Passing(left, turned, k): k for k in range(column[left] + 1, column[right])}
        column.update(passing.items())
        routes[edge] = [left, *passing, right]
    before, after = defaultdict(list), defaultdict(list)
    for left, right in dict.fromkeys(step for route in routes.values() for step in pairwise(route)):
        before[right].append(left)
        after[left].append(right)
    columns: list[list[Hashable]] = [[] for _ in range(max(column.values(), default=-1) + 1)]
    for node, k in column.items():
        columns[k].append(node)
    heights = _heights(_untangled(columns, before, after), before, after)
    places = {node: (k, heights[node]) for node, k in column.items()}
    # Nodes without an edge go in rows underneath.
    across, floor = max(len(columns), 4), max(heights.values(), default=-1)
    for i, node in enumerate(node for node in nodes if node not in joined):
        places[node] = i % across, floor + 1 + i // across
    return Layout(places, routes)


@dataclass(frozen=True)
class _Passing:
    left: Hashable
    turned: bool
    column: int


def _without_cycles(edges: Sequence[Edge]) -> dict[Edge, Edge]:
    """Each edge, turned round if it would close a cycle."""
    below: dict[Hashable, set[Hashable]] = {end: {end} for edge in edges for end in edge}
    forwards = {}
    for source, target in edges:
        left, right = (target, source) if source in below[target] else (source, target)
        forwards[source, target] = left, right
        for reached in below.values():
            if left in reached:
                reached |= below[right]
    return forwards


def _columns(nodes: Sequence[Hashable], edges: Sequence[Edge]) -> dict[Hashable, int]:
    column = dict.fromkeys(nodes, 0)
    while late := [(left, right) for left, right in edges if column[right] <= column[left]]:
        for left, right in late:
            column[right] = max(column[right], column[left] + 1)
    # A node with more edges out than in shortens them by moving up to its nearest target.
    for node in sorted(nodes, key=column.__getitem__, reverse=True):
        targets = [column[right] for left, right in edges if left == node]
        if len(targets) > sum(right == node for _, right in edges):
            column[node] = min(targets) - 1
    return column


def _untangled(
    columns: list[list[Hashable]], before: Neighbours, after: Neighbours
) -> list[list[Hashable]]:
    """The order with the fewest crossings, of those found by sorting on the neighbours' places."""
    place = {node: (i + 0.5) / len(each) for each in columns for i, node in enumerate(each)}
    tried = []
    for sweep in range(SWEEPS):
        others, order = (after, columns[::-1]) if sweep % 2 else (before, columns)
        for each in order:
            each.sort(key=lambda node: fmean(place[other] for other in others[node] or [node]))
            place |= {node: (i + 0.5) / len(each) for i, node in enumerate(each)}
        gaps = ([(place[a], place[b]) for a in each for b in after[a]] for each in columns)
        crossings = sum(
            (a - c) * (b - d) < 0 for lines in gaps for (a, b), (c, d) in combinations(lines, 2)
        )
        tried.append((crossings, [each.copy() for each in columns]))
    return min(tried, key=lambda attempt: attempt[0])[1]


def _heights(
    columns: list[list[Hashable]], before: Neighbours, after: Neighbours
) -> dict[Hashable, float]:
    """Each node as level with its neighbours as its column's order and spacing allow."""
    height = {node: 0.0 for each in columns for node in each}
    for sweep in range(SWEEPS):
        for each in columns[:: -1 if sweep % 2 else 1]:
            wanted = [
                fmean(height[other] for other in [*before[node], *after[node]] or [node])
                for node in each
            ]
            rooms = [LINE if isinstance(node, _Passing) else 1 for node in each]
            height.update(zip(each, _spaced(wanted, rooms), strict=True))
    top = min(height.values(), default=0)
    return {node: y - top for node, y in height.items()}


def _spaced(wanted: Sequence[float], rooms: Sequence[float]) -> list[float]:
    """The heights nearest to `wanted` that keep their order and room, by pooling neighbours."""
    offsets = [sum(rooms[:i]) + room / 2 for i, room in enumerate(rooms)]
    pools: list[list[float]] = []
    for height, offset in zip(wanted, offsets, strict=True):
        pools.append([height - offset])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    starts = [fmean(pool) for pool in pools for _ in pool]
    return [start + offset for start, offset in zip(starts, offsets, strict=True)]
