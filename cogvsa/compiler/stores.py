"""From a model's memories, buffers and channels, and the writes to them, to circuits."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial, reduce
from operator import or_
from typing import TYPE_CHECKING

import numpy as np

from cogvsa.compiler.circuits.choice import Choice, Latches
from cogvsa.compiler.circuits.logic import gate
from cogvsa.compiler.circuits.memory import ADDING, OVERSHOOT, Integrators
from cogvsa.compiler.delays import delay
from cogvsa.compiler.graph import FAST, GRADED, Flow, Node
from cogvsa.compiler.ranges import radii
from cogvsa.compiler.thresholds import SAME, cosines
from cogvsa.errors import MismatchError
from cogvsa.language import Buffer, Cleanup, Condition, Effect, Expression, Memory, Part
from cogvsa.language.expressions import Constant, Dot
from cogvsa.language.parts import Previous, Writable

if TYPE_CHECKING:
    from cogvsa.compiler.lowering import Lowering


def _either(conditions: Iterable[Condition]) -> Condition:
    return reduce(or_, {condition.key: condition for condition in conditions}.values())


class Stores:
    """Makes each store when it is first read, and wires its writes afterwards."""

    def __init__(self, lowering: "Lowering") -> None:
        self._lowering, self._graph, self._ranges = lowering, lowering.graph, lowering.ranges
        self._choices: dict[str, Choice] = {}

    def value(self, term: Writable | Previous) -> Flow:
        graph = self._graph
        part = term.store if isinstance(term, Previous) else term
        with graph.within(term.key, part.name):
            if not isinstance(part, Memory):
                bus = graph.relay(Flow(np.zeros(part.size)), role="channel")
                self._lowering.pending.append(partial(self._route, part, bus))
                return bus.output
            samples = self._ranges.samples(part)
            if term is part:
                cells = Integrators(
                    graph, "memory", samples, part.decay, watched=not part.saturates
                )
                self._lowering.pending.append(partial(self._write_memory, part, cells))
            else:
                cells = Integrators(graph, "copy", samples, None, watched=False)
                self._lowering.pending.append(partial(self._keep_copy, part, cells))
        return cells.value

    def choice(self, term: Expression) -> Choice:
        """The units of a buffer, or of its copy."""
        if term.key not in self._choices:
            part = term.store if isinstance(term, Previous) else term
            assert isinstance(part, Buffer)
            with self._graph.within(term.key, part.name):
                cells = Latches(
                    self._graph, "buffer" if term is part else "copy", len(part.symbols)
                )
            wire = self._write_buffer if term is part else self._keep_copy
            self._lowering.pending.append(partial(wire, part, cells))
            self._choices[term.key] = Choice(cells.held, part.symbols)
        return self._choices[term.key]

    def _truth(self, condition: Condition) -> Flow:
        return self._lowering.truths.of(condition)

    def routes(
        self, part: Part
    ) -> tuple[list[tuple[Constant, Condition]], list[tuple[Effect, Condition]]]:
        """The constants that are written, and the other effects; the same route is made once."""
        gates: dict[tuple[str, str, float], list[Condition]] = defaultdict(list)
        effects = {}
        for write in self._lowering.writes.to[part.name]:
            key = write.effect.source.key, write.effect.mode, write.effect.over
            effects[key] = write.effect
            gates[key].append(write.gate)
        constants, routes = [], []
        for key, effect in effects.items():
            opened = _either(gates[key])
            if isinstance(effect.source, Constant) and effect.mode == "set":
                constants.append((effect.source, opened))
            else:
                routes.append((effect, opened))
        return constants, routes

    def _offered(self, constants: list[tuple[Constant, Condition]], size: int) -> Flow:
        terms = (source.value[:, None] @ self._truth(opened) for source, opened in constants)
        return sum(terms, Flow(np.zeros(size)))

    def held_back(
        self, source: Expression, opened: Condition, late: float | None = None
    ) -> Expression:
        """`source`, late enough that a gate which closes as an input ends has shut by then.

        Otherwise the input's disappearance would be written too. It is already `late` seconds late:
        by default, as late as the cleanups that it shares with the gate.
        """
        if late is None:
            tested = {term.key for term in opened.walk() if isinstance(term, Cleanup)}
            late = max((delay(term) for term in source.walk() if term.key in tested), default=0.0)
        if self._lowering.writes.follows_input(source):
            seconds = max(FAST, (delay(opened) - late) / 3)
            for _ in range(4):
                source = source.filtered(seconds)
        return source

    def _route(self, part: Writable, bus: Node) -> None:
        graph = self._graph
        with graph.within(part.key, part.name):
            constants, routes = self.routes(part)
            total = self._offered(constants, part.size)
            for effect, opened in routes:
                source, shut = self._lowering.operand(effect.source), self._truth(~opened)
                with graph.within(f"{part.key}/{effect.source.key}"):
                    total += gate(graph, source, shut)
            graph.connect(total, bus, None)

    def _write_memory(self, part: Memory, cells: Integrators) -> None:
        graph, lowering = self._graph, self._lowering
        with graph.within(part.key, part.name):
            constants, routes = self.routes(part)
            if constants:
                # The filter keeps the value up while the gate closes behind it.
                values = np.array([source.value for source, _ in constants])
                offered = graph.filter(self._offered(constants, part.size), GRADED, values)
                cells.replace(offered, self._truth(~_either(when for _, when in constants)))
            for effect, opened in routes:
                source, over = effect.source, effect.over
                with graph.within(f"{part.key}/{effect.mode}/{source.key}"):
                    if effect.mode == "set":
                        cells.replace(
                            lowering.flow(self.held_back(source, opened)), self._truth(~opened)
                        )
                        continue
                    if effect.mode == "add":
                        lacking = Dot(part.space, source, source - part)
                        opened &= lacking > OVERSHOOT * self._ranges.strength(source) ** 2
                        over = ADDING
                    radius = radii(self._ranges.samples(source))
                    cells.integrate(lowering.flow(source), self._truth(~opened), over, radius)

    def _write_buffer(self, part: Buffer, cells: Latches) -> None:
        graph, symbols = self._graph, part.symbols
        with graph.within(part.key, part.name):
            constants, routes = self.routes(part)
            orders = Flow(np.zeros(len(symbols) + 1))
            for source, opened in constants:
                same = cosines(symbols, source.value[None]) > SAME
                if source.value.any() and not same.any():
                    raise MismatchError(
                        f"The buffer {part.name!r} holds one of its own symbols, so it cannot be "
                        f"set to {source}. Use a memory for any other pointer."
                    )
                row = int(same.argmax()) if same.any() else len(symbols)
                orders += np.eye(orders.size, 1, -row) @ self._truth(opened)
            cells.write(orders)
            for effect, opened in routes:
                with graph.within(f"{part.key}/{effect.source.key}"):
                    chosen = self._lowering.truths.chosen(
                        self.held_back(effect.source, opened), symbols
                    )
                    cells.copy(chosen, self._truth(~opened))

    def _keep_copy(self, part: Buffer | Memory, cells: Latches | Integrators) -> None:
        """The copy follows the store, and is frozen while a write reads it."""
        with self._graph.within(f"{part.key}/copy", part.name):
            frozen = self._truth(_either(self._lowering.writes.freezes[part.name]))
            if isinstance(cells, Latches):
                cells.copy(self.choice(part).units, frozen)
            else:
                cells.replace(self._lowering.flow(part), frozen)
