"""From a model's associations, and the pairings that they are taught, to circuits."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from cogvsa.compiler.circuits.logic import gate
from cogvsa.compiler.delays import delay
from cogvsa.compiler.graph import FAST, GRADED, Flow, Lesson, Node, Synapses
from cogvsa.language import Associations, Condition, Expression
from cogvsa.language.associations import Pairing, Recall

if TYPE_CHECKING:
    from cogvsa.compiler.lowering import Lowering


class Learning:
    """Each cue has presynaptic neurons. Each target has neurons that fire only while it is taught.

    So nothing is learned while a gate is shut, however long a trial lasts.
    """

    def __init__(self, lowering: "Lowering") -> None:
        self._lowering, self._graph = lowering, lowering.graph
        self._cues: dict[tuple[str, str], Flow] = {}
        self._recalled: dict[str, Node] = {}
        self._lessons: dict[str, list[Lesson]] = {}

    def recalled(self, links: Associations) -> Flow:
        """The sum of all that is being recalled from `links`, which is what a recording shows."""
        if links.name not in self._recalled:
            self._recalled[links.name] = self._graph.relay(Flow(np.zeros(links.size)))
            self._lessons[links.name] = []
            self._lowering.pending.append(partial(self._teach, links))
        return self._recalled[links.name].output

    def recall(self, term: Recall) -> Flow:
        graph, links = self._graph, term.links
        with graph.within(term.key, links.name):
            self.recalled(links)
            cue = graph.relay(self._cue(links, term.cue), FAST, "cue")
            lessons = self._lessons[links.name]
            value = graph.add(
                Synapses(links.name, "synapses", np.zeros(links.size), cue, lessons, links.decay)
            )
            graph.connect(value, self._recalled[links.name], FAST)
        return value

    def _cue(self, links: Associations, cue: Expression) -> Flow:
        key = links.name, cue.key
        if key not in self._cues:
            source = self._lowering.operand(cue)
            with self._graph.within(f"{links.key}/cue/{cue.key}", links.name):
                self._cues[key] = gate(self._graph, source, Flow(np.zeros(1)), "cue")
        return self._cues[key]

    def _held_back(self, pairing: Pairing, opened: Condition) -> Pairing:
        """`pairing` in step with its gate. Stages that both go through delay both alike."""
        tested = {term.key for term in opened.walk()}
        late = max((delay(term) for term in pairing.walk() if term.key in tested), default=0.0)
        return pairing.map(lambda term: self._lowering.stores.held_back(term, opened, late))

    def _teach(self, links: Associations) -> None:
        graph, lowering = self._graph, self._lowering
        for effect, opened in lowering.stores.routes(links)[1]:
            pairing = effect.source
            assert isinstance(pairing, Pairing)
            held = self._held_back(pairing, opened)
            with graph.within(f"{links.key}/{pairing.key}/{effect.over}", links.name):
                target = lowering.operand(held.target)
                taught = gate(graph, target, lowering.truths.of(~opened), "target")
                # The cue leaves a trace at the synapses, which lasts until the gate has shut.
                trace = self._cue(links, pairing.cue)
                late = delay(held.cue) - delay(pairing.cue)
                for _ in range(4 * bool(late)):
                    trace = graph.relay(trace, late / 8, "filter").output
                lesson = Lesson(
                    graph.relay(trace, GRADED, "trace"),
                    graph.relay(taught, GRADED, "taught"),
                    1 / (effect.over * links.space.unit**2),
                )
            self._lessons[links.name].append(lesson)
