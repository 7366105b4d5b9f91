"""One step of a model as a graph of scalars, and the algebra that shrinks it.

Every element of every signal is a vertex. Copies, slices, gains and small transforms are rows of
one sparse matrix, so that they fold together with a few matrix products whatever their number.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from nengo.exceptions import BuildError
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

Array: TypeAlias = NDArray[Any]
Elements: TypeAlias = range | Array


class Role(IntEnum):
    """How an element gets its value."""

    FREE = 0  # from its row; may be folded away
    PINNED = 1  # from its row; someone reads it from memory
    SOURCE = 2  # written by a kernel or by Python
    STATE = 3  # decay * itself + its drive, at the end of each step; may be shared or dropped
    PINNED_STATE = 4
    DRIVE = 5  # from its row, for a state


@dataclass(eq=False)
class Unit:
    """Work that is not a row: it reads some elements and writes others."""

    reads: list[Elements] = field(default_factory=list)
    writes: list[Elements] = field(default_factory=list)
    after: list["Unit"] = field(default_factory=list)


def as_array(elements: Elements) -> Array:
    if isinstance(elements, range):
        return np.arange(elements.start, elements.stop, elements.step)
    return elements


def spread(starts: Array, sizes: Array) -> Array:
    """The ranges of these starts and sizes, one after another."""
    ends = np.cumsum(sizes)
    return np.asarray(np.arange(sizes.sum()) + np.repeat(starts - ends + sizes, sizes))


def proportional_rows(matrix: Any, labels: Array | None = None) -> tuple[Array, Array]:
    """For each row, the longest row of the same label that it is a multiple of, and the factor.

    Rows are compared by their directions after a random projection to four dimensions.
    """
    shadows = matrix @ np.random.default_rng(0).standard_normal((matrix.shape[1], 4))
    lengths = np.copysign(np.linalg.norm(shadows, axis=1), shadows[:, 0])
    directions = shadows / np.where(lengths == 0, 1, lengths)[:, None]
    labels = np.zeros(len(lengths)) if labels is None else labels
    order = np.lexsort((directions[:, 0], labels))
    differs = np.abs(np.diff(directions[order], axis=0)).max(axis=1) > 1e-12
    opens = np.concatenate([[True], differs | (np.diff(labels[order]) != 0)])
    groups, leaders = np.cumsum(opens) - 1, np.empty_like(order)
    # The longest row leads: a short one might vanish in float32 and take the others with it.
    longest_first = order[np.lexsort((order, -np.abs(lengths[order]), groups))]
    leaders[order] = longest_first[opens][groups]
    return leaders, lengths / np.where(lengths == 0, 1, lengths)[leaders]


class Graph:
    """Elements, the rows that define them, and the states that carry them to the next step."""

    def __init__(self) -> None:
        self.size = 0
        self.matrix = sparse.csr_array((0, 0))
        self.roles = np.zeros(0, np.int8)
        #: States, each one's drive and its decay.
        self.states = self.drives = np.zeros(0, np.int64)
        self.decays = np.zeros(0)
        # Additions wait in lists, because there are very many and most are tiny.
        self._roles: list[tuple[int, int, int]] = []
        self._runs: list[tuple[int, int, int, float]] = []
        self._terms: list[tuple[Array, Array, Array]] = []
        self._filters: list[tuple[int, int, int, float]] = []

    def add(self, size: int, role: Role = Role.FREE) -> range:
        """New consecutive elements. Pinned ones and sources stay consecutive in memory."""
        elements = range(self.size, self.size + size)
        self.size += size
        if role:
            self.assign(elements, role)
        return elements

    def assign(self, elements: range, role: Role) -> None:
        self._roles.append((elements.start, len(elements), role))

    def add_states(self, size: int, decay: float, role: Role = Role.STATE) -> tuple[range, range]:
        """New states, starting at zero, and their drives."""
        states, drives = self.add(size, role), self.add(size, Role.DRIVE)
        self._filters.append((states.start, drives.start, size, decay))
        return states, drives

    def link(self, targets: Elements, sources: Elements, gain: float | Array = 1.0) -> None:
        """Add `gain` times each source to the matching target."""
        if (
            isinstance(gain, float)
            and isinstance(targets, range)
            and isinstance(sources, range)
            and targets.step == sources.step == 1
        ):
            self._runs.append((targets.start, sources.start, len(targets), gain))
        else:
            gains = np.full(len(targets), gain) if isinstance(gain, float) else gain
            self._terms.append((as_array(targets), as_array(sources), gains))

    def fold(self) -> None:
        """Remove every element that can go without adding terms, and share equal synapses."""
        self.settle()
        while True:
            self._substitute((self.roles == Role.FREE) & (np.diff(self.matrix.indptr) <= 1))
            self._prune()
            uses = np.bincount(self.matrix.indices, minlength=self.size)
            self._substitute((self.roles == Role.FREE) & (uses == 1))
            if not self._share_states():
                break
        self._prune()

    def settle(self) -> None:
        """Take the waiting additions into the matrix."""
        self.roles = np.concatenate([self.roles, np.zeros(self.size - len(self.roles), np.int8)])
        starts, sizes, roles = np.array(self._roles, np.int64).reshape(-1, 3).T
        self.roles[spread(starts, sizes)] = np.repeat(roles, sizes)
        states, drives, decays = _expand(self._filters)
        self.states = np.concatenate([self.states, states])
        self.drives = np.concatenate([self.drives, drives])
        self.decays = np.concatenate([self.decays, decays])
        rows, columns, gains = map(
            np.concatenate, zip(_expand(self._runs), *self._terms, strict=True)
        )
        self.matrix.resize((self.size, self.size))
        where = (rows.astype(np.int32), columns.astype(np.int32))
        self.matrix = self.matrix + sparse.csr_array((gains, where), shape=self.matrix.shape)
        self._roles, self._runs, self._terms, self._filters = [], [], [], []

    def depths(self, units: list[Unit], row_cost: int, unit_costs: Array) -> tuple[Array, Array]:
        """The costliest path within a step that ends at each element, and at each unit."""
        self.settle()
        vertex = {unit: self.size + i for i, unit in enumerate(units)}
        read, readers = _members([unit.reads for unit in units])
        written, writers = _members([unit.writes for unit in units])
        pairs = [(vertex[first], vertex[unit]) for unit in units for first in unit.after]
        earlier, later = np.array(pairs, np.int64).reshape(-1, 2).T
        terms = self.matrix.tocoo()
        tails = np.concatenate([terms.col, read, writers + self.size, earlier])
        heads = np.concatenate([terms.row, readers + self.size, written, later])
        total = self.size + len(units)
        edges = sparse.csr_array((np.ones(len(tails), bool), (tails, heads)), shape=(total, total))
        has_row = np.isin(self.roles, (Role.FREE, Role.PINNED, Role.DRIVE))
        costs = np.concatenate([has_row * row_cost, unit_costs]).astype(np.int64)
        depth, waiting = costs.copy(), np.bincount(edges.indices, minlength=total)
        fans = np.diff(edges.indptr)
        ready = np.flatnonzero(waiting == 0)
        while len(ready):
            reached = edges.indices[spread(edges.indptr[ready], fans[ready])]
            np.maximum.at(depth, reached, np.repeat(depth[ready], fans[ready]) + costs[reached])
            np.subtract.at(waiting, reached, 1)
            ready = np.sort(reached[waiting[reached] == 0])
            ready = ready[np.diff(ready, prepend=-1) > 0]
        if waiting.any():
            raise BuildError(
                "The network has cycles without a synapse, so that a value depends on itself "
                "within one step. Give one connection in each loop a synapse (0 will do)."
            )
        return depth[: self.size], depth[self.size :]

    def _substitute(self, chosen: Array) -> None:
        """Replace each use of a chosen element by that element's row."""
        while (hit := chosen[self.matrix.indices]).any():
            self.matrix = self._only(~hit) + self._only(hit) @ self.matrix

    def _only(self, terms: Array) -> Any:
        before = np.concatenate([[0], np.cumsum(terms)]).astype(self.matrix.indptr.dtype)
        parts = (self.matrix.data[terms], self.matrix.indices[terms], before[self.matrix.indptr])
        return sparse.csr_array(parts, shape=self.matrix.shape)

    def _prune(self) -> None:
        """Drop the rows and states that nothing pinned depends on."""
        roots = np.flatnonzero(np.isin(self.roles, (Role.PINNED, Role.PINNED_STATE)))
        terms = self.matrix.tocoo()
        tails = np.concatenate([terms.row, self.states, np.full(len(roots), self.size)])
        heads = np.concatenate([terms.col, self.drives, roots])
        shape = (self.size + 1, self.size + 1)
        needs = sparse.csr_array((np.ones(len(tails)), (tails, heads)), shape=shape)
        live = np.zeros(self.size + 1, bool)
        live[breadth_first_order(needs, self.size, return_predecessors=False)] = True
        self.matrix = self._only(live[terms.row])
        self._release(~live[self.states])

    def _release(self, gone: Array) -> None:
        self.roles[self.states[gone]] = self.roles[self.drives[gone]] = Role.FREE
        self.states, self.drives = self.states[~gone], self.drives[~gone]
        self.decays = self.decays[~gone]

    def _share_states(self) -> bool:
        """Filter a value once, however many multiples of it go through equal synapses.

        Inhibition of a thousand neurons by one value thereby needs one state, not a thousand.
        """
        movable = np.flatnonzero(self.roles[self.states] == Role.STATE)
        if len(movable) < 2:
            return False
        rows = self.matrix[self.drives[movable]]
        used, columns = np.unique(rows.indices, return_inverse=True)
        rows = sparse.csr_array((rows.data, columns, rows.indptr), (len(movable), len(used) + 1))
        leaders, factors = proportional_rows(rows, self.decays[movable])
        follows = leaders != np.arange(len(movable))
        if not follows.any():
            return False
        states = self.states[movable]
        self.link(states[follows], states[leaders[follows]], factors[follows])
        gone = np.zeros(len(self.states), bool)
        gone[movable[follows]] = True
        self._release(gone)
        self.settle()
        return True


def _expand(runs: list[tuple[int, int, int, float]]) -> tuple[Array, Array, Array]:
    table = np.array(runs, float).reshape(-1, 4)
    first, second, sizes = table[:, :3].astype(np.int64).T
    return spread(first, sizes), spread(second, sizes), np.repeat(table[:, 3], sizes)


def _members(groups: list[list[Elements]]) -> tuple[Array, Array]:
    """All the elements in these groups, and the number of the group that each is in."""
    runs, elements, owners = [], [], []
    for owner, group in enumerate(groups):
        for part in group:
            if isinstance(part, range) and part.step == 1:
                runs.append((part.start, len(part), owner))
            else:
                elements.append(as_array(part))
                owners.append(np.full(len(part), owner))
    starts, sizes, numbers = np.array(runs, np.int64).reshape(-1, 3).T
    elements.append(spread(starts, sizes))
    owners.append(np.repeat(numbers, sizes))
    return np.concatenate(elements), np.concatenate(owners)
