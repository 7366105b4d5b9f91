"""The production system: basal ganglia, thalamus, and a cortical loop that sees a firing through.

The basal ganglia are those of Gurney, Prescott & Redgrave (2001), as Stewart, Choo & Eliasmith
(2010) put them into spiking neurons, with one more channel that wins when no rule matches.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from nengo.networks.actionselection import Weights

from cogvsa.compiler.circuits.logic import chain, step, steps
from cogvsa.compiler.graph import FAST, GRADED, Flow, Graph, concatenate
from cogvsa.compiler.tunings import RECTIFIER

AMPA, GABA = 0.002, 0.008
#: The utility of doing nothing. A rule that matches has 1, and any other 0 or less.
_IDLE = 0.6
#: The output to the thalamus is 0 for the winner and at least 0.4 for the rest.
_RELEASE = 0.2
_RADIUS = 1.5
_NUCLEUS = replace(RECTIFIER, neurons=48)
#: Seconds between the taps of the timer that ends a firing.
_TAP = 0.01


class Timing(NamedTuple):
    """How one rule fires; times are in seconds from its start."""

    writing: float
    #: It fires for this long, whatever its condition does meanwhile.
    firing: float
    #: Whether it then stops, and competes afresh. If not, it goes on for as long as it wins.
    stepping: bool


class Selection:
    """Which rule is firing, and which is writing. Made first, as effects and conditions loop."""

    def __init__(self, graph: Graph, timings: Sequence[Timing]) -> None:
        self.graph = graph
        self._writes, self._fires, self._stepping = np.array(timings).T
        roles = ("hold", "sustain", "writing")
        self._hold, self._sustain, self._writing = (steps(graph, r, len(timings)) for r in roles)
        self.writing = self._writing.output
        self.firing = self._hold.output * self._stepping + self._sustain.output * (
            1 - self._stepping
        )

    def connect(self, matches: Flow, ready: Flow) -> None:
        """Fire the first rule that `matches`, once `ready`."""
        graph, hold, n = self.graph, self._hold.output, matches.size
        # Lateral inhibition in the striatum, from each rule to the later ones, settles ties.
        utilities = (np.eye(n) - np.tri(n, k=-1)) @ graph.relay(matches, role="matches").output
        output = _basal_ganglia(graph, concatenate([utilities, Flow(np.array([_IDLE]))]))
        inhibition = graph.relay(np.eye(n, n + 1) @ output / _RELEASE, role="output").output
        # Without `ready`, the thalamus would be free until the basal ganglia's first spikes.
        selected = step(graph, "thalamus", 2 * ready.repeat(n) - 1 - inhibition, GABA)

        written, fired = (np.ceil(t / _TAP - 0.01).astype(int) for t in (self._writes, self._fires))
        holding = graph.relay(hold.total(), role="pool").output
        timer = chain(graph, holding, step(graph, "idle", 1 - 2 * holding), fired.max(), _TAP)
        taps = np.eye(timer.size)
        # No rule starts until the timer is clear, or it would inherit some of the last one's time.
        # Nor may one that has just lost start again on the thalamus's last spikes.
        blocked = steps(graph, "blocked", 1)
        graph.connect(3 * (holding + timer[0]) - 1, blocked, FAST)
        graph.connect(4 * (self._sustain.output * (1 - self._stepping)).total(), blocked, GRADED)

        # Each weight outdoes those before it by a wide margin, so spike noise decides nothing.
        start = 2 * selected - 2 * blocked.output.repeat(n) - 1
        rivals, due = holding.repeat(n) - hold, taps[fired - 1] @ timer
        graph.connect(start + 7 * hold - 9 * rivals - 14 * due, self._hold, FAST)
        graph.connect(3 * hold - 5 * (taps[written - 1] @ timer) - 1, self._writing, FAST)
        graph.connect(14 * hold + 3 * self._sustain.output - 1, self._sustain, FAST)
        graph.connect(-1.7 * inhibition, self._sustain, GABA)


def _basal_ganglia(graph: Graph, utilities: Flow) -> Flow:
    w, n = Weights, utilities.size
    nuclei = (
        "striatum D1",
        "striatum D2",
        "subthalamic nucleus",
        "external pallidum",
        "internal pallidum",
    )
    d1, d2, stn, gpe, gpi = (graph.population(name, n, _NUCLEUS) for name in nuclei)
    cortex = graph.relay(utilities / _RADIUS, role="utilities").output
    graph.connect(cortex * (w.ws * (1 + w.lg)) - w.e / _RADIUS, d1, AMPA)
    graph.connect(cortex * (w.ws * (1 - w.le)) - w.e / _RADIUS, d2, AMPA)
    graph.connect(cortex * w.wt - w.ep / _RADIUS, stn, AMPA)
    diffuse = graph.relay(stn.output.total() * w.wp, role="pool").output.repeat(n)
    graph.connect(diffuse - w.ee / _RADIUS, gpe, AMPA)
    graph.connect(diffuse - w.eg / _RADIUS, gpi, AMPA)
    graph.connect(d1.output * -w.wm, gpi, GABA)
    graph.connect(d2.output * -w.wm, gpe, GABA)
    graph.connect(gpe.output * -w.we, gpi, GABA)
    graph.connect(gpe.output * -w.wg, stn, GABA)
    return gpi.output * _RADIUS
