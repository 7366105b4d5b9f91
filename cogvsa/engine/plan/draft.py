"""A plan in the making: the graph, where Nengo's signals lie in it, and the work found so far."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from nengo.builder import Model, Operator, Signal

from ...errors import InvalidValueError
from ..kernels.tables import BAND, ONE, STEP, TIME, WIDTH, Code
from .graph import Array, Elements, Graph, Role, Unit


class At(NamedTuple):
    """An operand that is an element; it becomes that element's address."""

    element: int


@dataclass(eq=False)
class Instruction(Unit):
    """A call of a kernel. One that reads and writes nothing opens the step."""

    code: Code = Code.CLOCK
    operands: tuple[int | At, ...] = ()
    cost: float = 1.0  #: rough nanoseconds, to balance threads


@dataclass(eq=False)
class HostCall(Unit):
    """An operator that runs in Python."""

    operator: Any = None
    stream: int = 0  #: tells this operator's random numbers from those of the others
    turn: int | None = None  #: its place among the processes that Nengo seeds in a known order
    plain_only: bool = False  #: a kernel does this work in a batch


@dataclass
class Pool:
    """An array that grows by parts, each starting on a multiple of `alignment`."""

    dtype: type
    alignment: int = 1
    size: int = 0
    _parts: list[tuple[int, Array]] = field(default_factory=list)
    _known: dict[bytes, int] = field(default_factory=dict)

    def add(self, part: Any) -> int:
        flat: Array = np.ascontiguousarray(part, self.dtype).ravel()
        self._parts.append((self.size, flat))
        self.size += padded(flat.size, self.alignment)
        return self._parts[-1][0]

    def share(self, part: Any) -> int:
        """Add `part` unless an equal one is there already; shared weights stay in the cache."""
        flat: Array = np.ascontiguousarray(part, self.dtype).ravel()
        digest = hashlib.sha256(flat.data).digest()
        if digest not in self._known:
            self._known[digest] = self.add(flat)
        return self._known[digest]

    def join(self) -> Array:
        """The whole array. Parts are released as they are copied."""
        whole = aligned_zeros((self.size,), self.dtype)
        while self._parts:
            start, part = self._parts.pop()
            whole[start : start + part.size] = part
        return whole


def padded(size: int, multiple: int = WIDTH) -> int:
    return -(-size // multiple) * multiple


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Array:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 128, np.uint8)
    start = -raw.ctypes.data % 128
    return np.ndarray(shape, dtype, raw.data, start)


def view_elements(base: range, signal: Signal) -> Elements:
    """The elements of `signal`, given those of its base."""
    if not signal.is_view:
        return base
    value = signal.initial_value
    start = base.start + signal.offset // value.itemsize
    if value.flags.c_contiguous:
        return range(start, start + value.size)
    strides = np.array(value.strides) // value.itemsize
    return np.asarray(start + strides @ np.indices(value.shape).reshape(value.ndim, -1))


class Draft:
    """What the stages of lowering share."""

    def __init__(self, model: Model) -> None:
        self.dt = float(model.dt)
        self.graph = Graph()
        self.graph.add(WIDTH, Role.SOURCE)
        self.weights, self.cells = Pool(np.float32, WIDTH), Pool(np.float32, WIDTH)
        self.coefficients, self.indices = Pool(np.float64, BAND), Pool(np.int32)
        self.scratch_size = WIDTH
        self.instructions: list[Instruction] = []
        self.host_calls: list[HostCall] = []
        #: The operators that write each base signal. One that has none is a constant.
        self.writers: dict[Signal, list[Operator]] = {}
        #: Base signals that lie in memory as they do in Nengo, initial values included.
        self.stored = {model.step: range(STEP, STEP + 1), model.time: range(TIME, TIME + 1)}
        #: Base signals that a Python operator updates, each with its copy from before the update.
        self.snapshots: dict[Signal, range | None] = {}
        #: For each piece of a neuron state: its first neuron, its cells and their unit.
        self.cell_views: dict[Signal, list[tuple[int, range, float]]] = {}
        #: Signals that became part of a larger stored one.
        self.parts: dict[Signal, range] = {}
        #: Stored signals that keep their own type, such as integers, because only Python uses them.
        self.native: set[Signal] = set()
        #: Stored matrices that kernels change as the step opens, before anything reads them.
        self.learned: set[Signal] = set()
        self.shares_weights = False
        self.bases: dict[Signal, range] = dict(self.stored)

    def is_constant(self, signal: Signal) -> bool:
        base = signal.base
        return base not in self.writers and base not in self.stored

    def store(self, base: Signal) -> range:
        if base not in self.stored:
            size = max(base.size, base.nbytes // 8)
            self.bases[base] = self.stored[base] = self.graph.add(size, Role.SOURCE)
        return self.stored[base]

    def elements(self, signal: Signal) -> Elements:
        base = signal.base
        known = self.bases.get(base)
        if known is None:
            known = self.bases[base] = self.graph.add(base.size)
            if base not in self.writers:
                self.add_constant(known, finite(base))
        return known if base is signal else view_elements(known, signal)

    def read(self, signal: Signal) -> Elements:
        """The elements that hold `signal` as readers see it, before any update."""
        base = signal.base
        if base not in self.snapshots:
            return self.elements(signal)
        snapshot = self.snapshots[base]
        if snapshot is None:
            snapshot = self.snapshots[base] = self.pinned_copy(self.stored[base])
        return view_elements(snapshot, signal)

    def pinned_copy(self, sources: Elements) -> range:
        """Consecutive memory that holds these elements, for a kernel to read."""
        copy = self.graph.add(len(sources), Role.PINNED)
        self.graph.link(copy, sources)
        return copy

    def add_constant(self, targets: Elements, values: float | Array) -> None:
        self.graph.link(targets, np.full(len(targets), ONE), values)

    def need_scratch(self, size: int) -> None:
        self.scratch_size = max(self.scratch_size, padded(size, 2 * WIDTH))


def finite(signal: Signal) -> Array:
    """The values of a constant signal, flat."""
    values = np.asarray(signal.initial_value, float).ravel()
    if not np.isfinite(values).all():
        raise InvalidValueError(
            f"{signal.name} holds a non-finite value ({values[~np.isfinite(values)][0]}). "
            "Outputs and transforms must be finite."
        )
    return values
