"""From a model's conditions and rules to circuits."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from cogvsa.compiler import thresholds
from cogvsa.compiler.circuits.choice import winner
from cogvsa.compiler.circuits.logic import any_of, lasted, step
from cogvsa.compiler.circuits.selection import Selection
from cogvsa.compiler.delays import delay, matching_synapse
from cogvsa.compiler.graph import FAST, GRADED, Flow, concatenate
from cogvsa.compiler.timing import SELECTION, timings
from cogvsa.compiler.tunings import RAMP
from cogvsa.compiler.writes import START
from cogvsa.language import Condition, Expression
from cogvsa.language import conditions as co
from cogvsa.language.expressions import Constant, Dot, Members
from cogvsa.language.model import RULES
from cogvsa.language.space import Array

if TYPE_CHECKING:
    from cogvsa.compiler.lowering import Lowering

#: A comparison of numbers goes from false to true over this share of their range.
_RESOLUTION = 0.02


class Truths:
    """Truth values that are exactly zero for false, so that they can inhibit without a leak.

    A negation therefore gets units of its own, with the signs turned round.
    """

    def __init__(self, lowering: "Lowering") -> None:
        self._lowering, self._graph, self._ranges = lowering, lowering.graph, lowering.ranges
        self._made: dict[tuple[str, object], Flow] = {}

    def of(self, condition: Condition, wanted: bool = True) -> Flow:
        if isinstance(condition, co.Not):
            return self.of(condition.source, not wanted)
        key = condition.key, wanted
        if key not in self._made:
            with self._graph.within(f"{condition.key}/{wanted}"):
                self._made[key] = self._lower(condition, wanted)
        return self._made[key]

    def chosen(self, term: Expression, symbols: Array) -> Flow:
        """For each of `symbols`, whether `term` holds it; true for one at most."""
        if choice := self._lowering.choice(term):
            return choice.among(symbols)
        key = term.key, symbols.tobytes()
        if key not in self._made:
            evidence = self._lowering.evidence(term, symbols)
            with self._graph.within(f"{term.key}/chosen"):
                if self._ranges.is_clean(term):
                    levels, match = thresholds.matching(self._ranges, term, symbols)
                    units = step(self._graph, "detector", (evidence - levels) / (match - levels))
                else:
                    level, match = thresholds.detection(self._ranges, term, symbols)
                    most = self._ranges.length(term) / self._ranges.faintest(term)
                    units = winner(self._graph, evidence / match, level / match, most, repeats=True)
            self._made[key] = units
        return self._made[key]

    @cached_property
    def selection(self) -> Selection:
        self._lowering.pending.appendleft(self._connect_rules)
        with self._graph.within(RULES, RULES):
            return Selection(self._graph, timings(self._lowering.model, self._lowering.writes))

    def _connect_rules(self) -> None:
        model = self._lowering.model
        # Until the first inputs have reached every condition, each negation looks true.
        start = max(delay(rule.when) for rule in model.rules) + SELECTION
        with self._graph.within(RULES, RULES):
            self.selection.connect(
                concatenate([self.of(rule.when) for rule in model.rules]),
                self.of(co.ALWAYS.lasted(start + START * bool(model.initial))),
            )

    def _count(self, conditions: tuple[Condition, ...], wanted: bool) -> Flow:
        return sum((self.of(each, wanted) for each in conditions), Flow(np.zeros(1)))

    def _lower(self, condition: Condition, wanted: bool) -> Flow:
        graph, lowering, ranges = self._graph, self._lowering, self._ranges
        match condition:
            case co.All(terms=(only,)) | co.Either(terms=(only,)):
                return self.of(only, wanted)
            case co.All(terms=()):
                return any_of(graph, Flow(np.ones(1)), wanted=wanted)
            case co.All(terms=(first, *rest)):
                # Counting failures keeps the noise of many terms from adding up. One success is
                # needed too, or it would be true at the start, before any failure has arrived.
                count = self.of(first) - self._count(tuple(rest), False)
                return any_of(graph, count, wanted=wanted)
            case co.Either() if all(isinstance(term, co.Firing) for term in condition.terms):
                # One rule fires at a time, so their count is already a truth value.
                return self._exactly(self._count(condition.terms, True), wanted)
            case co.Either():
                return any_of(graph, self._count(condition.terms, True), wanted=wanted)
            case co.Above():
                # The rise begins a little above zero, so that equal numbers give a clear false.
                width = _RESOLUTION * (ranges.length(condition.source) or 1.0)
                return self._above((lowering.flow(condition.source) / width - 0.8) * RAMP, wanted)
            case co.Matches():
                return self._matches(condition.left, condition.right, wanted)
            case co.Present(source=Members() as members):
                return any_of(graph, lowering.members(members).total(), wanted=wanted)
            case co.Present(source=source):
                if choice := lowering.choice(source):
                    filled = np.linalg.norm(choice.pointers, axis=1) > 1e-3
                    return self._exactly(filled[None].astype(float) @ choice.units, wanted)
                squared = lowering.flow(Dot(source.space, source, source))
                return self._above(squared / thresholds.presence(ranges, source) ** 2 - 1, wanted)
            case co.Firing():
                names = [rule.name for rule in lowering.model.rules]
                units = self.selection.writing if condition.writing else self.selection.firing
                return self._exactly(units[names.index(condition.rule)], wanted)
        assert isinstance(condition, co.Lasted)
        if not wanted:
            return self._exactly(self.of(condition), wanted)
        timed = condition.source
        return lasted(graph, self.of(timed), self.of(~timed), condition.seconds)

    def _above(self, margin: Flow, wanted: bool, synapse: float = FAST) -> Flow:
        return step(self._graph, "test", margin if wanted else -margin, synapse)

    def _exactly(self, truth: Flow, wanted: bool) -> Flow:
        return truth if wanted else any_of(self._graph, truth, wanted=False)

    def _matches(self, a: Expression, b: Expression, wanted: bool) -> Flow:
        lowering, ranges = self._lowering, self._ranges
        if lowering.choice(b) and not lowering.choice(a):
            a, b = b, a
        choice = lowering.choice(a)
        product = Dot(a.space, a, b)
        if isinstance(b, Constant):
            if (
                choice
                and (thresholds.cosines(b.value[None], choice.pointers) > thresholds.SAME).any()
            ):
                return self._exactly(choice.among(b.value[None]), wanted)
            levels, match = thresholds.matching(ranges, a, b.value[None])
            margin = (lowering.flow(product) - levels) / (match - levels)
            return self._above(margin, wanted, matching_synapse(a))
        if choice and ranges.is_clean(b) and (b.vocabulary or lowering.choice(b)):
            both = choice.units + self.chosen(b, choice.pointers)
            pairs = step(self._graph, "pairs", 2 * both - 3, GRADED)
            return self._exactly(pairs.total(), wanted)
        if any(map(ranges.fades, (a, b))) and all(map(ranges.is_clean, (a, b))):
            # Their dot product fades faster than either does, so it is set against their lengths.
            x, y = (lowering.flow(Dot(a.space, v, v)) / ranges.strength(v) ** 2 for v in (a, b))
            dot = lowering.flow(product) / (ranges.strength(a) * ranges.strength(b))
            return self._above((dot - 0.29 * (x + y) - 0.02) / 0.08, wanted)
        levels, match = thresholds.pairing(ranges, a, b)
        return self._above((lowering.flow(product) - levels) / (match - levels), wanted)
