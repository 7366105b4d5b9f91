"""How long each rule must fire."""

from cogvsa.compiler.circuits.selection import Timing
from cogvsa.compiler.delays import delay
from cogvsa.compiler.writes import Writes, old_content
from cogvsa.language import Buffer, Effect, Model, Part, Rule
from cogvsa.language.expressions import Constant
from cogvsa.language.parts import Store

#: Seconds from a change of conditions until the thalamus shows it.
SELECTION = 0.02
#: The least time for which an input is delayed on its way to a store.
_HELD_BACK = 0.045


def timings(model: Model, writes: Writes) -> list[Timing]:
    """A rule fires until its writes are done, and all that reads them has followed.

    Any sooner, and the next rule could be chosen on a half-written state, or route a stale value.
    """
    settling = dict.fromkeys(model.parts, 0.0)
    for rule in model.rules:
        for name in writes.reads(rule.when):
            settling[name] = max(settling[name], delay(rule.when) + SELECTION)
    for write in (write for each in writes.to.values() for write in each):
        source = write.effect.source
        for name in writes.reads(source):
            # A copy of the old content takes as long to catch up as the write did.
            copying = _writing(model.parts[name]) * (name in old_content(write.effect))
            settling[name] = max(settling[name], delay(source) + copying)
    result = []
    for rule in model.rules:
        stored = [effect for effect in rule.effects if isinstance(effect.target, Store)]
        routed = [effect for effect in stored if not isinstance(effect.source, Constant)]
        routed += writes.brief.get(rule.name, [])
        writing = max((_writing(e.target) + _lag(rule, e, writes) for e in routed), default=0.0)
        ends = [_done(effect, writing) + settling[effect.target.name] for effect in stored]
        result.append(
            Timing(max(writing, 0.01), max([SELECTION, *ends]), rule.name in writes.stepping)
        )
    return result


def _lag(rule: Rule, effect: Effect, writes: Writes) -> float:
    """How much longer an input takes to reach the effect's target than to fire the rule."""
    if not writes.follows_input(effect.source):
        return 0.0
    held_back = _HELD_BACK if rule.name in writes.brief else _HELD_BACK + delay(rule.when)
    return max(0.0, delay(effect.source) + held_back - delay(rule.when) - SELECTION)


def _writing(store: Part) -> float:
    return 0.02 if isinstance(store, Buffer) else 0.05


def _done(effect: Effect, writing: float) -> float:
    if effect.mode == "add":
        return 0.13
    # A constant is quick to write, but the store's copy stays frozen while others are routed.
    return max(writing, 0.005 if isinstance(effect.target, Buffer) else 0.03)
