"""What is written to each part and when, with the reads that must see a store's old content."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from cogvsa.compiler.delays import can_glitch, delay
from cogvsa.errors import InvalidValueError
from cogvsa.language import Channel, Condition, Effect, Input, Model, Part, Rule
from cogvsa.language.conditions import ALWAYS, LONGEST_WAIT, SHORTEST_WAIT, Firing
from cogvsa.language.effects import Gate
from cogvsa.language.expressions import Constant
from cogvsa.language.parts import Previous, Store
from cogvsa.language.terms import Term

#: Initial values are written in the first this many seconds of a trial.
START = 0.06
#: Seconds more until the copies of their old content have them too.
_COPYING = 0.03


@dataclass(frozen=True, eq=False)
class Write:
    effect: Effect
    gate: Condition


class Writes:
    """A model's effects, by the part that they change."""

    def __init__(self, model: Model) -> None:
        self.to: dict[str, list[Write]] = defaultdict(list)
        #: For each store whose old content is read, the conditions under which it is.
        self.freezes: dict[str, list[Condition]] = defaultdict(list)
        #: The rules that change what they read, and so take one step at each firing, with the
        #: parts that each routes to at the start of that step.
        self.stepping: dict[str, list[Part]] = {}
        self._routes: dict[str, list[Term]] = defaultdict(list)
        for gate in model.gates:
            for effect in gate.effects:
                if isinstance(effect.target, Channel):
                    self._routes[effect.target.name] += (effect.source, gate.when)
        self._initialised = {effect.target.name for effect in model.initial}
        self.to.update({e.target.name: [Write(e, ~ALWAYS.lasted(START))] for e in model.initial})
        for gate in model.gates:
            self._collect(gate)

    def reads(self, term: Term) -> dict[str, Part]:
        """The parts that `term` follows from moment to moment."""
        found: dict[str, Part] = {}
        pending = [term]
        while pending:
            for each in pending.pop().walk():
                if isinstance(each, Part) and each.key not in found:
                    found[each.key] = each
                    pending += self._routes[each.name] if isinstance(each, Channel) else []
        return {part.name: part for part in found.values()}

    def follows_input(self, term: Term) -> bool:
        return any(isinstance(part, Input) for part in self.reads(term).values())

    def _steady(self, gate: Gate) -> Condition:
        """The condition of a gate to a store, which would keep the result of any false start."""
        opened = gate.when
        if can_glitch(opened):
            opened = opened.lasted(min(max(delay(opened), SHORTEST_WAIT), LONGEST_WAIT))
        terms = [gate.when, *(term for e in gate.effects for term in (e.target, e.source))]
        if any(self._initialised & self.reads(term).keys() for term in terms):
            opened &= ALWAYS.lasted(START + _COPYING)
        return opened

    def _collect(self, gate: Gate) -> None:
        stored = [effect for effect in gate.effects if isinstance(effect.target, Store)]
        replaced = {effect.target.name for effect in stored if effect.mode == "set"}
        effects = [
            replace(effect, source=_before(effect.source, replaced))
            if effect.mode == "set"
            else effect
            for effect in gate.effects
        ]
        old = {name for effect in effects for name in old_content(effect)}
        if old and gate.when is ALWAYS:
            raise InvalidValueError(
                f"{min(old)!r} is set from its own content all the time, so it has no old value. "
                "Use model.when with a condition, or integrate."
            )
        if isinstance(gate, Rule) and (old or replaced & self.reads(gate.when).keys()):
            self.stepping[gate.name] = []
        for effect in effects:
            opened = self._opening(gate, effect)
            self.to[effect.target.name].append(Write(effect, opened))
            for name in old_content(effect):
                self.freezes[name].append(opened)

    def _opening(self, gate: Gate, effect: Effect) -> Condition:
        stored = isinstance(effect.target, Store)
        if not isinstance(gate, Rule):
            return self._steady(gate) if stored else gate.when
        if gate.name in self.stepping:
            # The value is taken at the start, before the world can answer the rule's other effects.
            routed = stored and effect.mode == "set" and not isinstance(effect.source, Constant)
            if routed or old_content(effect):
                self.stepping[gate.name].append(effect.target)
                return Firing(gate.name, writing=True)
            return Firing(gate.name)
        # A rule stays selected for a while after the world has ended its condition, and what the
        # world shows next must not get through.
        fired = Firing(gate.name)
        return fired & gate.when if self.follows_input(effect.source) else fired


def old_content(effect: Effect) -> set[str]:
    """The stores whose content from before the write an effect reads."""
    return {term.store.name for term in effect.source.walk() if isinstance(term, Previous)}


def _before(term: Any, stores: set[str]) -> Any:
    if isinstance(term, Store) and term.name in stores:
        return Previous(term.space, term)
    if any(isinstance(each, Store) and each.name in stores for each in term.walk()):
        return term.map(lambda child: _before(child, stores))
    return term
