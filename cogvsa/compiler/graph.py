"""A model as populations of units and weighted projections.

Circuits are written once, on this graph. The Nengo network makes each unit an ensemble, and the
ideal backend computes each unit's function, so the two share every gain, threshold and synapse.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cogvsa.compiler.tunings import Tuning
from cogvsa.language import NengoPart, Part
from cogvsa.language.space import Array

#: Synaptic time constants in seconds: for truth values, and for graded values.
FAST, GRADED = 0.005, 0.01
#: A full inhibitory input moves every neuron this many radii away from its threshold.
INHIBITION = 4.0


@dataclass(eq=False)
class Node:
    """Some numbers: here, the plain sum of a bias and the projections that arrive."""

    part: str
    role: str
    bias: Array

    @property
    def size(self) -> int:
        return len(self.bias)

    @property
    def output(self) -> "Flow":
        return Flow(np.zeros(self.size), {self: np.ones(self.size)})


class Port(Node):
    """Numbers that come from outside the model."""


@dataclass(eq=False)
class WhiteNoise(Node):
    """Independent noise whose integral over a second has variance 1."""

    identity: str


@dataclass(eq=False)
class Foreign(Node):
    """The output of a modeller's own network, which takes `source` as its input."""

    description: NengoPart
    source: Node


class Lesson(NamedTuple):
    """A change of ``rate * outer(target, trace)`` each second."""

    trace: Node
    target: Node
    rate: float


@dataclass(eq=False)
class Synapses(Node):
    """`cue` through weights that start at zero, learn `lessons` and fade in `decay` seconds."""

    cue: Node
    lessons: list[Lesson]
    decay: float | None

    @property
    def inputs(self) -> list[Node]:
        """The cue, then each lesson's trace and target. Each is reached through a synapse."""
        return [self.cue, *(node for lesson in self.lessons for node in lesson[:2])]


@dataclass(eq=False)
class Population(Node):
    """Units of one tuning. Each takes one of the summed numbers, scaled to a radius of 1."""

    tuning: Tuning
    #: Seeds the neurons; populations with the same identity have the same tuning curves.
    identity: str
    #: The RMS input past which the population counts as saturated, if that is a fault.
    limit: float | None = None

    @property
    def neurons(self) -> int:
        return self.size * self.tuning.neurons


@dataclass(frozen=True, eq=False)
class Projection:
    pre: Node
    post: Node
    #: A matrix, or the diagonal of one.
    weights: Array
    synapse: float | None
    #: Whether it carries one number, which inhibits all of the population's neurons.
    inhibits: bool = False
    #: Where it starts in `pre` and in `post`, if it joins only a stretch of each.
    at: tuple[int, int] | None = None


@dataclass(frozen=True, eq=False)
class Flow:
    """An affine function of nodes' outputs. It takes no neurons, only weights."""

    __array_ufunc__ = None

    offset: Array
    terms: dict[Node, Array] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return len(self.offset)

    def __add__(self, other: "Flow | Array | float") -> "Flow":
        if not isinstance(other, Flow):
            return Flow(self.offset + other, self.terms)
        terms = dict(self.terms)
        for node, weights in other.terms.items():
            if node not in terms:
                terms[node] = weights
            elif terms[node].ndim == weights.ndim:
                terms[node] = terms[node] + weights
            else:
                terms[node] = _matrix(terms[node]) + _matrix(weights)
        return Flow(self.offset + other.offset, terms)

    __radd__ = __add__

    def __mul__(self, gain: Array | float) -> "Flow":
        terms = {node: (weights.T * gain).T for node, weights in self.terms.items()}
        return Flow(self.offset * gain, terms)

    __rmul__ = __mul__

    def __truediv__(self, radius: Array | float) -> "Flow":
        return self * (1 / radius)

    def __neg__(self) -> "Flow":
        return self * -1.0

    def __sub__(self, other: "Flow | Array | float") -> "Flow":
        return self + -other

    def __rsub__(self, other: Array | float) -> "Flow":
        return -self + other

    def through(self, matrix: Array) -> "Flow":
        terms = {
            node: matrix * weights if weights.ndim == 1 else matrix @ weights
            for node, weights in self.terms.items()
        }
        return Flow(matrix @ self.offset, terms)

    __rmatmul__ = through

    def __getitem__(self, row: int) -> "Flow":
        return np.eye(1, self.size, row % self.size) @ self

    def total(self) -> "Flow":
        return np.ones((1, self.size)) @ self

    def repeat(self, size: int) -> "Flow":
        """A single number, `size` times."""
        return np.ones((size, 1)) @ self


def concatenate(flows: list[Flow]) -> Flow:
    rows = np.cumsum([0] + [flow.size for flow in flows])
    placed = (
        np.eye(rows[-1], flow.size, -row) @ flow for flow, row in zip(flows, rows, strict=False)
    )
    return sum(placed, Flow(np.zeros(rows[-1])))


def _matrix(weights: Array) -> Array:
    return np.diag(weights) if weights.ndim == 1 else weights


class Graph:
    """Nodes and projections, in an order in which unfiltered sums can be evaluated."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.projections: list[Projection] = []
        self.inputs: dict[str, Port] = {}
        #: The value of each named part.
        self.outputs: dict[str, Node] = {}
        #: Plausible values of the nodes that no neurons bound, for a chip that must scale them.
        self.samples: dict[Node, Callable[[], Array]] = {}
        #: The part whose neurons are being made, and the term that seeds them.
        self.part, self.identity = "", ""

    @property
    def populations(self) -> list[Population]:
        return [node for node in self.nodes if isinstance(node, Population)]

    @contextmanager
    def within(self, identity: str, part: str | None = None) -> Iterator[None]:
        outer = self.part, self.identity
        self.part, self.identity = part or self.part, identity
        yield
        self.part, self.identity = outer

    def add(self, node: Node) -> Flow:
        self.nodes.append(node)
        return node.output

    def population(
        self, role: str, size: int, tuning: Tuning, *, limit: float | None = None, twin: str = ""
    ) -> Population:
        """New units; with `twin`, copies of the ones in that role."""
        identity = f"{self.identity}/{twin or role}"
        units = Population(self.part, role, np.zeros(size), tuning, identity, limit)
        self.add(units)
        return units

    def units(self, role: str, tuning: Tuning, drive: Flow, synapse: float = FAST) -> Population:
        """New units with one input."""
        units = self.population(role, drive.size, tuning)
        self.connect(drive, units, synapse)
        return units

    def connect(self, flow: Flow, post: Node, synapse: float | None) -> None:
        post.bias = post.bias + flow.offset
        for pre, weights in flow.terms.items():
            if weights.any():
                self.projections.append(Projection(pre, post, weights, synapse))

    def inhibit(self, truth: Flow, post: Population) -> None:
        """Silence `post` while `truth` is 1. It must be exactly 0 the rest of the time."""
        for pre, weights in truth.terms.items():
            self.projections.append(Projection(pre, post, weights, FAST, inhibits=True))

    def relay(self, flow: Flow, synapse: float | None = None, role: str = "sum") -> Node:
        """A node that holds `flow`, so that its weights are applied once for all who read it."""
        node = Node(self.part, role, np.zeros(flow.size))
        self.add(node)
        self.connect(flow, node, synapse)
        return node

    def filter(self, flow: Flow, synapse: float, samples: Array, role: str = "sum") -> Flow:
        """`flow` through a synapse, with a sample of the values that it takes."""
        node = self.relay(flow, synapse, role)
        self.samples[node] = lambda: samples
        return node.output

    def noise(self, part: Part, sd: float, timescale: float, size: int | None = None) -> Flow:
        """Independent numbers with this `sd`, each correlated with itself over `timescale`."""
        white = self.add(WhiteNoise(part.name, "noise", np.zeros(size or part.size), part.key))
        return self.relay(white * (sd * math.sqrt(2 * timescale)), timescale, "filter").output

    def transform(self, matrix: Array, flow: Flow) -> Flow:
        """``matrix @ flow``, in whichever way takes fewer weights."""
        if matrix.shape[0] == matrix.shape[1] and np.array_equal(matrix, np.diag(np.diag(matrix))):
            return flow * np.diag(matrix)
        folded = len(matrix) * sum(node.size for node in flow.terms)
        apart = matrix.size + sum(weights.size for weights in flow.terms.values())
        return (flow if folded <= apart else self.relay(flow).output).through(matrix)
