"""What is written to each part and when, with the reads that must see a store's old content."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from cogvsa.compiler.delays import can_glitch, delay
from cogvsa.errors import InvalidValueError
from cogvsa.language import Channel, Cleanup, Condition, Effect, Input, Model, Part, Rule
from cogvsa.language.associations import Associations
from cogvsa.language.conditions import ALWAYS, LONGEST_WAIT, SHORTEST_WAIT, All, Firing, Lasted, Not
from cogvsa.language.decision import Decision
from cogvsa.language.effects import Gate
from cogvsa.language.expressions import Constant
from cogvsa.language.parts import Previous, Store, Writable
from cogvsa.language.terms import Term

#: Initial values are written in the first this many seconds of a trial.
START = 0.06
#: Seconds more until the copies of their old content have them too.
_COPYING = 0.03
#: Seconds in which an input arrives in a memory.
_WRITING = 0.15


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
        #: The rules that change what they read, with the effects that each must therefore take
        #: at the start of a firing only.
        self.brief: dict[str, list[Effect]] = {}
        #: Those of them that compete afresh after each firing.
        self.stepping: set[str] = set()
        self._routes: dict[str, list[Term]] = defaultdict(list)
        for gate in model.gates:
            for effect in gate.effects:
                if isinstance(effect.target, Channel):
                    self._routes[effect.target.name] += (effect.source, gate.when)
        self._initialised = {effect.target.name for effect in model.initial}
        self.to.update({e.target.name: [Write(e, ~ALWAYS.lasted(START))] for e in model.initial})
        for gate in model.gates:
            self._collect(gate)

    def check(self, parts: Iterable[Part]) -> None:
        """Refuse a part that nothing ever fills."""
        for part in parts:
            filled = part.source if isinstance(part, Cleanup) else part
            if isinstance(part, Associations) and not self.to[part.name]:
                raise InvalidValueError(
                    f"{part.name!r} learns nothing. The effect {part}.learn(cue, target) takes "
                    "place only when it is given to model.when, model.always or model.rule."
                )
            if isinstance(filled, Writable) and not self.to[filled.name]:
                raise InvalidValueError(
                    f"Nothing is written to {filled.name!r}. An effect such as {filled}.set(x) "
                    "takes place only when it is given to model.when, model.always or model.rule."
                )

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
        """Whether it can end abruptly, as an input does, or a decision whose race is over."""
        return any(isinstance(part, Input | Decision) for part in self.reads(term).values())

    def _steady(self, gate: Gate, effect: Effect) -> Condition:
        """The condition of a gate to a store, which would keep the result of any false start."""
        opened = gate.when
        lasting, onsets = _split(opened)
        if onsets and effect.mode == "set" and self.follows_input(effect.source):
            # However short the onset, the write that it starts is given time to finish.
            stretched = (~replace(each, seconds=max(each.seconds, _WRITING)) for each in onsets)
            opened = All((*lasting, *stretched))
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
            if effect.mode in ("set", "learn")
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
            self.brief[gate.name] = []
            # An onset asks for one firing, however long it lasts.
            self.stepping |= set() if _split(gate.when)[1] else {gate.name}
        for effect in effects:
            opened = self._opening(gate, effect)
            self.to[effect.target.name].append(Write(effect, opened))
            for name in old_content(effect):
                self.freezes[name].append(opened)

    def _opening(self, gate: Gate, effect: Effect) -> Condition:
        stored = isinstance(effect.target, Store | Associations)
        if not isinstance(gate, Rule):
            return self._steady(gate, effect) if stored else gate.when
        if gate.name in self.brief:
            # The value is taken at the start, before the world can answer the rule's other effects.
            routed = stored and effect.mode == "set" and not isinstance(effect.source, Constant)
            if routed or old_content(effect):
                self.brief[gate.name].append(effect)
                return Firing(gate.name, writing=True)
            return Firing(gate.name)
        # A rule stays selected for a while after the world has ended its condition, and what the
        # world shows next must not get through.
        fired = Firing(gate.name)
        return All((fired, *_split(gate.when)[0])) if self.follows_input(effect.source) else fired


def _split(condition: Condition) -> tuple[list[Condition], list[Lasted]]:
    """The terms of a conjunction, apart from the timers that limit it to an onset."""
    lasting, onsets = [], []
    for term in condition.terms if isinstance(condition, All) else (condition,):
        if isinstance(term, Not) and isinstance(term.source, Lasted):
            onsets.append(term.source)
        else:
            lasting.append(term)
    return lasting, onsets


def old_content(effect: Effect) -> set[str]:
    """The stores whose content from before the write an effect reads."""
    return {term.store.name for term in effect.source.walk() if isinstance(term, Previous)}


def _before(term: Any, stores: set[str]) -> Any:
    if isinstance(term, Store) and term.name in stores:
        return Previous(term.space, term)
    if isinstance(term, Decision):
        # A copy that raced on the old content would have noise, and so a winner, of its own.
        return term
    if any(isinstance(each, Store) and each.name in stores for each in term.walk()):
        return term.map(lambda child: _before(child, stores))
    return term
