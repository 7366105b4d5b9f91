"""How long circuits take to settle, from which the time that a rule must fire is derived."""

from cogvsa.compiler.graph import FAST, GRADED
from cogvsa.compiler.writes import Writes, old_content
from cogvsa.language import Buffer, Cleanup, Condition, Model, NengoPart, Rule
from cogvsa.language import expressions as ex
from cogvsa.language.conditions import Firing, Matches, Not, Present
from cogvsa.language.terms import Term

#: Seconds from a change of conditions until the thalamus shows it.
SELECTION = 0.02


def delay(term: Term) -> float:
    """Seconds from a change in an input or a store until `term` has followed it."""
    before = max(map(delay, term.children), default=0.0)
    changing = sum(not isinstance(child, ex.Constant) for child in term.children)
    match term:
        case ex.Bind() | ex.Dot() | ex.Product():
            return before + 2 * GRADED * (changing == 2)
        case ex.Gated() | ex.Applied() | NengoPart():
            return before + 2 * GRADED
        case ex.Filtered():
            return before + 2 * term.seconds
        case ex.Normalised():
            return before + 0.1
        case Cleanup():
            return before + 0.05
        case Matches() if changing == 2:
            return before + 2 * GRADED + FAST
        case Present():
            return before + 2 * GRADED + FAST
        case Not() | Firing():
            return before
        case Condition():
            return before + FAST
    return before


def firing_time(rule: Rule, model: Model, writes: Writes) -> float:
    """The least time for which `rule` fires: until its writes are done and have been seen.

    If the next rule were chosen sooner, it could be chosen on a half-written state.
    """
    targets = {effect.target.name for effect in rule.effects}
    settling = [
        delay(other.when) for other in model.rules if targets & writes.reads(other.when).keys()
    ]
    times = [0.02]
    for effect in rule.effects:
        if effect.mode == "add":
            writing = 0.12
        elif isinstance(effect.target, Buffer):
            writing = 0.005 if isinstance(effect.source, ex.Constant) else 0.015
        else:
            writing = 0.03
        times.append(writing + delay(effect.source) + max(settling, default=0.0) + SELECTION)
    return max(times)


def repeats(rule: Rule, writes: Writes) -> bool:
    """Whether `rule` writes a function of the old content, and so takes one step at each firing."""
    return any(
        write.rule == rule.name and old_content(write.effect)
        for effect in rule.effects
        for write in writes.to[effect.target.name]
    )
