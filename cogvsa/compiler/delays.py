"""How long circuits take to follow a change."""

from cogvsa.compiler.graph import FAST, GRADED
from cogvsa.language import Cleanup, Condition, Decision, Input, NengoPart
from cogvsa.language import conditions as co
from cogvsa.language import expressions as ex
from cogvsa.language.associations import Recall
from cogvsa.language.terms import Term


def delay(term: Term) -> float:
    """Seconds from a change in an input or a store until `term` has followed it."""
    # Terms share their operands, so plain recursion would visit the deep ones again and again.
    delays: dict[str, float] = {}
    for each in sorted(term.walk(), key=lambda each: each.depth):
        before = max((delays[child.key] for child in each.children), default=0.0)
        delays[each.key] = _after(before, each)
    return delays[term.key]


def _after(before: float, term: Term) -> float:
    """The delay of `term`, whose slowest operand has the delay `before`."""
    changing = sum(not isinstance(child, ex.Constant) for child in term.children)
    match term:
        case ex.Bind() | ex.Dot() | ex.Product():
            return before + 2 * GRADED * (changing == 2)
        case ex.Gated() | ex.Applied() | NengoPart() | Recall():
            return before + 2 * GRADED
        case ex.Members():
            return before + GRADED
        case ex.Filtered():
            return before + 2 * term.seconds
        case ex.Normalised():
            return before + 0.1
        case Cleanup() | Decision():
            return before + 0.05
        case co.Matches() if changing == 2:
            return before + 2 * GRADED + FAST
        case co.Matches():
            return before + matching_synapse(term.left)
        case co.Present(source=ex.Members()):
            return before + FAST
        case co.Present():
            return before + 2 * GRADED + FAST
        case co.Lasted():
            return before + 2 * FAST
        case co.Firing():
            return 4 * FAST
        case co.Not():
            return before
        case Condition():
            return before + FAST
    return before


def matching_synapse(source: ex.Expression) -> float:
    """A test of an input for one symbol is slowed to keep step with a test of its presence."""
    outside = not source.discrete and any(isinstance(term, Input) for term in source.walk())
    return 0.018 if outside else FAST


def can_glitch(condition: Condition) -> bool:
    """Whether it can seem true before all that it tests has arrived, as a negation does."""
    match condition:
        case co.Not(source=co.Lasted()) | co.Lasted():
            return False
        case co.Not():
            return True
        case co.Above(source=source):
            return _constant_part(source) > 0
    return any(can_glitch(term) for term in condition.children if isinstance(term, Condition))


def _constant_part(term: ex.Expression) -> float:
    match term:
        case ex.Constant():
            return float(term.value[0])
        case ex.Scaled():
            return term.factor * _constant_part(term.source)
        case ex.Sum():
            return sum(map(_constant_part, term.terms))
    return 0.0
