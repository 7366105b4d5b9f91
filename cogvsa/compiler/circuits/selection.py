"""The production system: basal ganglia, thalamus, and a cortical loop that sees a firing through.

The basal ganglia are those of Gurney, Prescott & Redgrave (2001), as Stewart, Choo & Eliasmith
(2010) put them into spiking neurons, with one more channel that wins when no rule matches.
"""

import math
from collections.abc import Sequence

import numpy as np
from nengo.networks.actionselection import Weights

from cogvsa.compiler.circuits.logic import chain, step, steps
from cogvsa.compiler.graph import FAST, Flow, Graph, concatenate
from cogvsa.compiler.tunings import RECTIFIER

AMPA, GABA = 0.002, 0.008
#: The utility of doing nothing. A rule that matches has 1, and any other 0 or less.
_IDLE = 0.6
#: The output to the thalamus is 0 for the winner and at least 0.4 for the rest.
_RELEASE = 0.2
_RADIUS = 1.5
#: Seconds between the taps of the timer that ends a firing.
_TAP = 0.01


class Selection:
    """Which rule is firing, as truth values. Made first, since effects and conditions loop."""

    def __init__(self, graph: Graph, rules: int) -> None:
        self.graph = graph
        self._units = steps(graph, "firing", rules)
        self.firing = self._units.output

    def connect(
        self,
        matches: Flow,
        waiting: Flow,
        times: Sequence[float],
        repeating: Sequence[bool],
        rest: float,
    ) -> None:
        """Fire the first rule that `matches`, unless `waiting`.

        A rule fires for at least its entry in `times`, whatever its condition does meanwhile, and
        then for as long as it still wins. One that is `repeating` stops on time, and nothing fires
        for `rest` seconds, while the copies of the old contents catch up.
        """
        graph, firing, n = self.graph, self.firing, self.firing.size
        # Lateral inhibition in the striatum, from each rule to the later ones, settles ties.
        utilities = (np.eye(n) - np.tri(n, k=-1)) @ graph.relay(matches, role="matches").output
        output = _basal_ganglia(graph, concatenate([utilities, Flow(np.array([_IDLE]))]))
        selected = step(graph, "thalamus", 1 - np.eye(n, n + 1) @ output / _RELEASE, GABA)

        busy = graph.relay(firing.total(), role="busy").output
        taps = np.array([max(1, math.ceil(time / _TAP - 0.01)) for time in times])
        timer = chain(graph, busy, step(graph, "idle", 1 - 2 * busy, AMPA), taps.max(), _TAP)
        stepping = np.array(repeating, dtype=float)
        due = np.eye(taps.max())[taps - 1] @ timer

        blocked = steps(graph, "blocked", 1)
        graph.connect(2 * (busy + waiting) - 1, blocked, FAST)
        if stepping.any():
            graph.connect(3 * (stepping[None] @ firing), blocked, rest / math.log(3))

        # Selected and free to start: 1. Firing: 1, or 3 while selected. Due takes away 2, or 5.
        others = busy.repeat(n) - firing
        drive = 2 * selected + 4 * firing - 2 * blocked.output.repeat(n) - 4 * others - 1
        graph.connect(drive - due * (2 + 3 * stepping), self._units, FAST)


def _basal_ganglia(graph: Graph, utilities: Flow) -> Flow:
    w, n = Weights, utilities.size
    nuclei = (
        "striatum D1",
        "striatum D2",
        "subthalamic nucleus",
        "external pallidum",
        "internal pallidum",
    )
    d1, d2, stn, gpe, gpi = (
        graph.population(name, n, RECTIFIER.with_neurons(48)) for name in nuclei
    )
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
