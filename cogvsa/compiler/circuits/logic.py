"""Truth values: units that are silent for false and give 1 for true; gates and timers."""

import math

import numpy as np

from cogvsa.compiler.circuits.product import Operand
from cogvsa.compiler.graph import FAST, GRADED, Flow, Graph, Population
from cogvsa.compiler.ranges import limit, radii
from cogvsa.compiler.tunings import LINEAR, RAMP, STEP, lone

#: A step unit takes this many seconds, beyond its synapse, to reach its first spikes.
_LAG = 0.0014
#: The longest stage of a timer, in seconds. A break much shorter than a stage goes unnoticed.
_STAGE = 0.03


def steps(graph: Graph, role: str, size: int) -> Population:
    """Units that are true where their summed input is above zero; 1 is firmly above."""
    units = graph.population(role, size, STEP)
    units.bias += RAMP / 2
    return units


def step(graph: Graph, role: str, margin: Flow, synapse: float = FAST) -> Flow:
    """True where `margin` is above zero."""
    units = steps(graph, role, margin.size)
    graph.connect(margin, units, synapse)
    return units.output


def any_of(graph: Graph, count: Flow, *, wanted: bool = True) -> Flow:
    """Whether a count of truth values is at least 1, or with ``wanted=False`` whether it is 0."""
    margin = 2 * count - 1
    return step(graph, "any", margin) if wanted else step(graph, "none", -margin)


def gate(graph: Graph, source: Operand, shut: Flow, role: str = "gate") -> Flow:
    """`source`, through neurons that are silent while `shut` is true."""
    size, radius = source.flow.size, radii(source.samples)
    tuning = lone(LINEAR) if size == 1 else LINEAR
    units = graph.population(role, size, tuning, limit=limit(source.samples / radius))
    graph.connect(source.flow / radius, units, GRADED)
    graph.inhibit(shut, units)
    return units.output * radius


def chain(graph: Graph, running: Flow, stopped: Flow, stages: int, seconds: float) -> Flow:
    """Truth values that turn on one after another, `seconds` apart, and all off at a stop."""
    units = steps(graph, "timer", stages)
    before = np.eye(stages, k=-1) @ units.output + np.eye(stages, 1) @ running
    graph.connect(3 * before - 1.5, units, (seconds - _LAG) / math.log(2))
    graph.connect(-4 * stopped.repeat(stages), units, FAST)
    return units.output


def lasted(graph: Graph, running: Flow, stopped: Flow, seconds: float) -> Flow:
    stages = max(2, math.ceil(seconds / _STAGE))
    return chain(graph, running, stopped, stages, seconds / stages)[-1]
