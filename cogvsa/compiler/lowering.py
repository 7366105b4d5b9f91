"""From a model's expressions to circuits."""

from collections import deque
from collections.abc import Callable

import numpy as np

from cogvsa.compiler import thresholds
from cogvsa.compiler.circuits import product
from cogvsa.compiler.circuits.choice import WANDERING, Choice, marks, winner
from cogvsa.compiler.circuits.logic import gate
from cogvsa.compiler.circuits.mapping import Competition, compete
from cogvsa.compiler.circuits.membership import detectors
from cogvsa.compiler.circuits.normalisation import normalise
from cogvsa.compiler.circuits.product import Operand
from cogvsa.compiler.circuits.race import Race, race
from cogvsa.compiler.graph import FAST, GRADED, Flow, Foreign, Graph, Port, WhiteNoise, concatenate
from cogvsa.compiler.learning import Learning
from cogvsa.compiler.ranges import Ranges
from cogvsa.compiler.stores import Stores
from cogvsa.compiler.truths import Truths
from cogvsa.compiler.tunings import decoding
from cogvsa.compiler.writes import Writes
from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.language import (
    Buffer,
    Cleanup,
    Expression,
    Input,
    Model,
    NengoPart,
    Noise,
    Part,
    Signal,
)
from cogvsa.language import expressions as ex
from cogvsa.language.associations import Associations, Recall
from cogvsa.language.decision import Accumulated, Decision
from cogvsa.language.mapping import Correspondence, Display, Strength
from cogvsa.language.model import RULES
from cogvsa.language.parts import Previous, Writable
from cogvsa.language.space import Array


class Lowering:
    """A model's `graph`, and the `ranges` that it is scaled for. Equal terms share neurons."""

    def __init__(self, model: Model) -> None:
        self.model, self.space = model, model.space
        self.graph = Graph()
        self.writes = Writes(model)
        self.ranges = Ranges(model, self.writes)
        #: Wiring that closes loops. It waits until the parts that it joins exist.
        self.pending: deque[Callable[[], None]] = deque()
        self.truths, self.stores = Truths(self), Stores(self)
        self._learning = Learning(self)
        self._basis = np.eye(self.space.dimensions)
        self._flows: dict[str, Flow] = {}
        self._winners: dict[str, Choice] = {}
        self._competitions: dict[str, Competition] = {}
        self._races: dict[str, Race] = {}
        self._members: dict[str, Flow] = {}
        for name, part in model.parts.items():
            with self.graph.within(part.key, name):
                learned = isinstance(part, Associations) and self._learning.recalled(part)
                self.graph.outputs[name] = self.graph.relay(
                    learned or self.flow(part), role="value"
                )
        if model.rules:
            with self.graph.within(RULES, RULES):
                self.graph.outputs[RULES] = self.graph.relay(
                    self.truths.selection.firing, role="value"
                )
        while self.pending:
            self.pending.popleft()()
        self.writes.check(model.parts.values())

    def flow(self, term: Expression) -> Flow:
        if term.key not in self._flows:
            with self.graph.within(term.key, term.name if isinstance(term, Part) else None):
                self._flows[term.key] = self._lower(term)
            if isinstance(term, Input | ex.Filtered | NengoPart | Recall | Strength):
                (node,) = self._flows[term.key].terms
                ranges, places = self.ranges, term.count if isinstance(term, Display) else 1
                self.graph.samples[node] = lambda: ranges.samples(term) * places**0.5
        return self._flows[term.key]

    def operand(self, term: Expression) -> Operand:
        return Operand(self.flow(term), self.ranges.samples(term))

    def choice(self, term: Expression) -> Choice | None:
        """The units of `term`, if it has one for each symbol."""
        match term:
            case Buffer() | Previous(store=Buffer()):
                return self.stores.choice(term)
            case Cleanup():
                return self._cleanup(term)
            case Decision():
                return Choice(self._race(term).winners, term.options.vectors.astype(float))
            case Signal():
                return self.choice(term.source)
            case ex.Mapped() if term.discrete and (inner := self.choice(term.source)):
                return Choice(inner.units, term.of(inner.pointers))
            case ex.Mapped() | ex.Inverse() | ex.Bind():
                linear = self._linear(term)
                if linear and (inner := self.choice(linear[1])):
                    return Choice(inner.units, inner.pointers @ linear[0].T)
        return None

    def evidence(self, source: Expression, candidates: Array) -> Flow:
        """The dot product of `source` with each candidate."""
        return self.graph.transform(candidates / self.space.unit**2, self.flow(source))

    def members(self, term: ex.Members) -> Flow:
        """A truth value for each symbol that `term` may hold."""
        if term.key not in self._members:
            with self.graph.within(term.key):
                evidence = self.evidence(term.source, term.among.vectors)
                self._members[term.key] = detectors(self.graph, evidence, term.level)
        return self._members[term.key]

    def _linear(self, term: Expression) -> tuple[Array, Expression] | None:
        """The matrix and its argument, if `term` is a linear map, which takes no neurons."""
        algebra, basis = self.space.algebra, self._basis
        match term:
            case ex.Mapped():
                return term.matrix, term.source
            case ex.Inverse():
                return algebra.inverse(basis).T, term.source
            case ex.Bind(right=ex.Constant(value=key)):
                return algebra.bind(basis, key).T, term.left
            case ex.Bind(left=ex.Constant(value=key)):
                return algebra.bind(key, basis).T, term.right
            case ex.Dot(right=ex.Constant(value=key)):
                return key[None] / self.space.unit**2, term.left
        return None

    def _lower(self, term: Expression) -> Flow:
        graph, operand, space = self.graph, self.operand, self.space
        if choice := self.choice(term):
            return choice.value
        if linear := self._linear(term):
            return graph.transform(linear[0], self.flow(linear[1]))
        match term:
            case ex.Constant():
                return Flow(term.value)
            case ex.Sum():
                return sum(map(self.flow, term.terms), Flow(np.zeros(term.size)))
            case ex.Scaled():
                return self.flow(term.source) * term.factor
            case ex.Product(source=ex.Constant(value=pointer)):
                return self.flow(term.factor).through(pointer[:, None])
            case ex.Product():
                return product.multiply(graph, operand(term.factor), operand(term.source))
            case ex.Bind():
                products = space.algebra.products(space.dimensions)
                return product.bind(graph, operand(term.left), operand(term.right), products)
            case ex.Dot() if term.left.key == term.right.key:
                return product.squared_length(graph, operand(term.left)) / space.unit**2
            case ex.Dot():
                return product.dot(graph, operand(term.left), operand(term.right)) / space.unit**2
            case ex.Normalised():
                return normalise(graph, operand(term.source), space.unit)
            case ex.Members():
                return graph.transform(term.among.vectors.T, self.members(term))
            case ex.Filtered():
                return graph.relay(self.flow(term.source), term.seconds, "filter").output
            case ex.Gated():
                return gate(graph, operand(term.source), self.truths.of(~term.condition))
            case ex.Applied():
                return self._applied(term)
            case Signal():
                return self.flow(term.source)
            case Input():
                port = graph.inputs[term.name] = Port(term.name, "input", np.zeros(term.size))
                return graph.add(port)
            case Recall():
                return self._learning.recall(term)
            case Associations():
                raise MismatchError(f"`{term}` is no pointer. Write {term}.recall(cue).")
            case Correspondence():
                return self._competition(term).committed
            case Strength():
                return self._competition(term.mapping).strength
            case Accumulated():
                return self._race(term.decision).progress[term.option]
            case Noise():
                sd = term.sd * (1 if term.scalar else space.unit)
                return graph.noise(term, sd, term.timescale)
            case NengoPart():
                source = graph.relay(self.flow(term.source), FAST, "input")
                return graph.add(Foreign(term.name, "network", np.zeros(term.size), term, source))
        assert isinstance(term, Writable | Previous)
        return self.stores.value(term)

    def _applied(self, term: ex.Applied) -> Flow:
        low, high = self.ranges.domain(term)
        middle, radius = (low + high) / 2, (high - low) / 2 or 1.0
        tuning = decoding(lambda x: term.of(np.clip(middle + radius * x, low, high)))
        drive = (self.flow(term.source) - middle) / radius
        units = self.graph.population("function", 1, tuning, limit=1.2)
        self.graph.connect(drive, units, GRADED)
        return units.output

    def _competition(self, part: Correspondence) -> Competition:
        if part.key not in self._competitions:
            (shown,) = self.flow(part.display).terms
            with self.graph.within(part.key, part.name):
                shut = self.truths.of(~part.when)
                self._competitions[part.key] = compete(self.graph, part, shown, shut)
        return self._competitions[part.key]

    def _race(self, part: Decision) -> Race:
        if part.key not in self._races:
            with self.graph.within(part.key, part.name):
                if part.evidence[0].scalar:
                    evidence = concatenate([self.flow(each) for each in part.evidence])
                else:
                    evidence = self.evidence(part.evidence[0], part.options.vectors)
                rates = evidence / part.over
                if part.noise:
                    white = WhiteNoise(part.name, "noise", np.zeros(rates.size), part.key)
                    rates += self.graph.add(white) * part.noise
                running, stopped = self.truths.of(part.when), self.truths.of(~part.when)
                self._races[part.key] = race(self.graph, rates, running, stopped)
        return self._races[part.key]

    def _cleanup(self, part: Cleanup) -> Choice:
        if part.key not in self._winners:
            threshold, match = thresholds.cleanup(self.ranges, part)
            most = self.ranges.length(part.source) * match / self.ranges.faintest(part.source)
            with self.graph.within(part.key, part.name):
                symbols = part.candidates.vectors
                evidence = self.evidence(part.source, symbols)
                if part.noise:
                    evidence += self.graph.noise(part, part.noise, WANDERING, evidence.size)
                reset = None if part.reset is None else self.truths.of(part.reset)
                bars = (
                    [] if part.when is None else [self.truths.of(~part.when).repeat(len(symbols))]
                )
                if part.primed is not None:
                    shown = self.truths.chosen(part.primed, symbols)
                    bars.append(1 - marks(self.graph, "primed", shown, reset))
                scaled = evidence / match, threshold / match, most / match
                units = winner(self.graph, *scaled, repeats=part.repeats, bars=bars, reset=reset)
            self._winners[part.key] = Choice(units, part.outputs)
        return self._winners[part.key]


def lower(model: Model) -> Lowering:
    """Infer the ranges of `model` and lay out its circuits. This makes no neurons yet."""
    if not isinstance(model, Model):
        raise MismatchError(f"Expected a cogvsa.Model, not {type(model).__name__}.")
    if not model.parts:
        raise InvalidValueError("The model has no parts. Start with model.input(...).")
    return Lowering(model)
