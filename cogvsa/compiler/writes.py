"""What is written to each part and when, with the reads that must see a store's old content."""

from collections import defaultdict
from dataclasses import dataclass, replace

from cogvsa.errors import InvalidValueError
from cogvsa.language import Channel, Condition, Effect, Input, Model, Part, Rule
from cogvsa.language.conditions import ALWAYS, Firing
from cogvsa.language.effects import Gate
from cogvsa.language.parts import Previous, Store
from cogvsa.language.terms import Term

#: Initial values are written in the first this many seconds of a trial.
START = 0.06


@dataclass(frozen=True, eq=False)
class Write:
    effect: Effect
    gate: Condition
    #: The name of the part, or of the rule, that the write belongs to.
    rule: str | None = None


class Writes:
    """A model's effects, by the part that they change."""

    def __init__(self, model: Model) -> None:
        self.to: dict[str, list[Write]] = defaultdict(list)
        #: For each store whose old content is read, the conditions under which it is.
        self.freezes: dict[str, list[Condition]] = defaultdict(list)
        self._routes: dict[str, list[Term]] = defaultdict(list)
        for gate in model.gates:
            for effect in gate.effects:
                if isinstance(effect.target, Channel):
                    self._routes[effect.target.name] += (effect.source, gate.when)
        for gate in (Gate(~ALWAYS.lasted(START), model.initial), *model.gates):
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

    def _collect(self, gate: Gate) -> None:
        rule = gate.name if isinstance(gate, Rule) else None
        opened = gate.when if rule is None else Firing(rule)
        stores = [effect for effect in gate.effects if isinstance(effect.target, Store)]
        replaced = {effect.target.name for effect in stores if effect.mode == "set"}
        effects = [
            replace(effect, source=_before(effect.source, replaced))  # type: ignore[arg-type]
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
        for name in old:
            self.freezes[name].append(opened)
        # A rule stays selected for a while after its condition fails. If it cannot have ended the
        # condition itself, the world did, and what the world shows next must not get through.
        ends_itself = any(effect.target.name in self.reads(gate.when) for effect in stores)
        for effect in effects:
            guarded = rule and not (old or ends_itself) and self.follows_input(effect.source)
            self.to[effect.target.name].append(
                Write(effect, opened & gate.when if guarded else opened, rule)
            )


def old_content(effect: Effect) -> set[str]:
    """The stores whose content from before the write an effect reads."""
    return {term.store.name for term in effect.source.walk() if isinstance(term, Previous)}


def _before(term: Term, stores: set[str]) -> Term:
    if isinstance(term, Store) and term.name in stores:
        return Previous(term.space, term)
    if any(isinstance(each, Store) and each.name in stores for each in term.walk()):
        return term.map(lambda child: _before(child, stores))
    return term
