"""A race of independent accumulators to a bound. The first to arrive is latched."""

from dataclasses import replace
from typing import NamedTuple

from cogvsa.compiler.circuits.choice import winner
from cogvsa.compiler.circuits.logic import step, steps
from cogvsa.compiler.circuits.memory import RECURRENT
from cogvsa.compiler.graph import FAST, GRADED, Flow, Graph
from cogvsa.compiler.tunings import INTEGRATOR, RECTIFIER, lone

#: An accumulator's range, in bounds. It has room to pass the bound before the race is called off.
REACH = 1.3
#: Decoding error acts as false evidence, so this has three times the neurons of a memory's unit.
_ACCUMULATOR = replace(lone(INTEGRATOR), name="accumulator", neurons=240)
#: The time constant with which an accumulator is pulled back to zero. Any faster would ring.
_EMPTYING = 0.014
#: The test for the bound goes from false to true over a quarter of this share of it.
_MARGIN = 0.15


class Race(NamedTuple):
    #: For each option, how far it has come, in bounds.
    progress: Flow
    #: For each option, whether it has won.
    winners: Flow


def race(graph: Graph, rates: Flow, running: Flow, stopped: Flow) -> Race:
    """Integrate `rates`, in bounds a second, from when `running` turns true until `stopped`."""
    size = rates.size
    if rates.offset.any():
        # As a bias, a constant would skip the synapse, and start a trial with a lead.
        rates = graph.relay(rates, role="rates").output
    accumulators = graph.population("accumulators", size, _ACCUMULATOR)
    level = accumulators.output
    # Evidence against an option stops at zero; between races, so does evidence for it.
    floor = graph.units("floor", RECTIFIER, -level)
    excess = graph.units("emptying", RECTIFIER, level)
    change = rates / REACH + (floor.output - excess.output) / _EMPTYING
    graph.connect(level + RECURRENT * change, accumulators, RECURRENT)

    progress = level * REACH
    arrived = step(graph, "bound", (progress - 1) / _MARGIN, GRADED)
    # Options that arrive together compete, so that a dead heat has one winner too.
    first = winner(graph, arrived, 0.25, 1.0, repeats=True)
    winners = steps(graph, "latches", size)
    held = winners.output
    anyone = graph.relay(held.total(), role="pool").output
    graph.connect(2 * first - 1, winners, GRADED)
    graph.connect(6 * held - (3 * anyone + 6 * stopped).repeat(size), winners, FAST)

    graph.inhibit(step(graph, "racing", 2 * (running - anyone) - 1, GRADED), excess)
    return Race(progress, held)
