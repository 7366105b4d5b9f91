"""Circuits in which each symbol has a unit of its own: cleanup, buffers and their comparison."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from cogvsa.compiler.circuits.logic import step, steps
from cogvsa.compiler.graph import FAST, GRADED, Flow, Graph, concatenate
from cogvsa.compiler.thresholds import SAME, cosines
from cogvsa.compiler.tunings import RAMP, RECTIFIER
from cogvsa.language.space import Array

#: Lateral inhibition above 1 leaves one survivor even of a tie; more would favour the first come.
_RIVALRY = 1.4
_COMPETITION = 0.02
#: The gain from a survivor's lead to its winner unit, and that unit's hold on itself.
_LEAD, _HOLD = 8.0, 0.3
#: The synapse that marks a winner as reported. A brief lead on the way to a decision does not.
_REPORTING = 0.06
#: The time constant of a candidate's own noise: slow, so that it lasts through one choice.
WANDERING = 0.5


class Choice(NamedTuple):
    """Truth values of which at most one is true, and the pointer that each stands for."""

    units: Flow
    pointers: Array

    @property
    def value(self) -> Flow:
        return self.units.through(self.pointers.T)

    def among(self, symbols: Array) -> Flow:
        """For each of `symbols`, whether it is the one chosen."""
        return self.units.through((cosines(symbols, self.pointers) > SAME).astype(float))


def _others(flow: Flow, graph: Graph) -> Flow:
    """For each component, the sum of the rest, in weights that grow only with their number."""
    return graph.relay(flow.total(), role="pool").output.repeat(flow.size) - flow


def winner(
    graph: Graph,
    evidence: Flow,
    threshold: float,
    most: float,
    *,
    repeats: bool,
    bars: Sequence[Flow] = (),
    reset: Flow | None = None,
) -> Flow:
    """True for the greatest evidence, if it is above `threshold`. A match gives evidence of 1.

    Each of `bars` has a truth value for each symbol, which keeps it from winning. Without
    `repeats`, each past winner is barred too, until the truth value `reset` is true.
    """
    radius = max(most - threshold, 0.5)
    rivals = graph.population("rivals", evidence.size, RECTIFIER)
    ahead = rivals.output * radius
    behind = _others(ahead, graph)
    excess = evidence - (threshold - _HOLD / _LEAD)
    graph.connect((excess - _RIVALRY * behind) / radius, rivals, _COMPETITION)
    # Only one rival can be ahead of all the others together, so there is never a second winner.
    winners = steps(graph, "winners", evidence.size)
    lead = _LEAD * (ahead - behind) + _HOLD * (winners.output - 1) - RAMP / 2
    graph.connect(lead, winners, GRADED)
    if not repeats:
        bars = [*bars, marks(graph, "reported", winners.output, reset) - winners.output]
    if bars:
        # A false truth value is silent, so a symbol that is not barred gets no noise from it.
        barred = step(graph, "barred", 2 * reduce(add, bars) - 1, GRADED)
        graph.connect(-3 * barred, rivals, _COMPETITION)
    return winners.output


def marks(graph: Graph, role: str, truths: Flow, reset: Flow | None) -> Flow:
    """Whether each of `truths` has been true for more than a moment, since `reset` last was."""
    units = steps(graph, role, truths.size)
    graph.connect(2 * truths - 1, units, _REPORTING)
    graph.connect(2 * units.output, units, GRADED)
    if reset is not None:
        graph.connect(-4 * reset.repeat(truths.size), units, GRADED)
    return units.output


class Latches:
    """Units that keep themselves on, one at a time."""

    def __init__(self, graph: Graph, role: str, size: int) -> None:
        self.graph = graph
        self._units = steps(graph, role, size)
        self.held = self._units.output
        graph.connect(2.5 * self.held - 1, self._units, FAST)

    def write(self, orders: Flow) -> None:
        """Obey truth values: one that turns on each unit, then one that turns all off."""
        own = np.eye(self.held.size, orders.size) @ orders
        everyone = self.graph.relay(orders.total(), role="pool").output.repeat(own.size)
        self.graph.connect(6 * own - 3.5 * everyone, self._units, FAST)

    def copy(self, chosen: Flow, shut: Flow) -> None:
        """Take on `chosen`, which may be none, unless `shut`."""
        orders = concatenate([chosen, 1 - chosen.total()])
        self.write(step(self.graph, "write", 2 * orders - 1 - 3 * shut.repeat(orders.size)))
