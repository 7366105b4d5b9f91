"""A model: named parts, and the gates and rules that move values between them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import Any, TypeVar

import numpy as np

from cogvsa.displayed import Displayed
from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.language.associations import Associations
from cogvsa.language.conditions import ALWAYS, Condition, as_condition
from cogvsa.language.decision import Decision, by_likeness, by_option
from cogvsa.language.effects import Effect, Gate, Rule
from cogvsa.language.expressions import (
    FASTEST,
    Constant,
    Expression,
    Value,
    check_shared,
    entries,
    results,
)
from cogvsa.language.mapping import Analog, Correspondence, Display
from cogvsa.language.parts import (
    Buffer,
    Channel,
    Cleanup,
    Extent,
    Input,
    Memory,
    NengoPart,
    Noise,
    Part,
    Signal,
    Store,
)
from cogvsa.language.space import Array, Space, Symbols
from cogvsa.language.terms import Term, number
from cogvsa.vectors import Algebra, Pointer, Vocabulary
from cogvsa.vectors.checks import check_count

P = TypeVar("P", bound=Part)
S = TypeVar("S", bound=Store)
T = TypeVar("T", bound=Term)
Range = tuple[float, float]

#: The name under which the neurons of the production system are counted and recorded.
RULES = "rules"
#: Priority among rules takes a weight for every pair of them.
MAX_RULES = 1000


class Model(Displayed):
    """A cognitive model, written in semantic-pointer algebra.

    Parameters
    ----------
    dimensions
        Of every pointer in the model.
    algebra
        ``"hrr"``, ``"map"``, ``"vtb"`` or ``"tvtb"``.
    seed
        Draws the symbols that the model is given by name.

    Examples
    --------
    >>> m = Model(dimensions=64)
    >>> seen = m.input("seen", ["red", "blue"])
    >>> held = m.memory("held", among=["red", "blue"])
    >>> m.when(seen.present(), held.set(seen))
    """

    def __init__(
        self, dimensions: int = 64, *, algebra: str | Algebra = "hrr", seed: int = 0
    ) -> None:
        check_count("A model's seed", seed, least=0)
        self.space = Space(dimensions, algebra, seed)
        self._parts: dict[str, Part] = {}
        self._gates: list[Gate] = []
        self._initial: list[Effect] = []
        self._nothing = Constant(self.space, np.zeros(dimensions), "the model")

    @property
    def dimensions(self) -> int:
        """How many components each pointer has."""
        return self.space.dimensions

    @property
    def parts(self) -> Mapping[str, Part]:
        """Every part by name, in the order in which they were made."""
        return MappingProxyType(self._parts)

    @property
    def inputs(self) -> dict[str, Input]:
        """The parts that the world drives, by name."""
        return {name: part for name, part in self._parts.items() if isinstance(part, Input)}

    @property
    def gates(self) -> tuple[Gate, ...]:
        """Everything given to `when`, `always` and `rule`."""
        return tuple(self._gates)

    @property
    def rules(self) -> tuple[Rule, ...]:
        """The productions, in order of priority."""
        return tuple(gate for gate in self._gates if isinstance(gate, Rule))

    @property
    def initial(self) -> tuple[Effect, ...]:
        """The writes that open every trial."""
        return tuple(self._initial)

    def vocabulary(
        self, names: Iterable[str], *, unitary: bool = False, orthogonal: bool = False
    ) -> Vocabulary:
        """New symbols with the model's dimensions, algebra and seed; see `Vocabulary`."""
        drawn = self.space.draw(names, unitary=unitary, orthogonal=orthogonal)
        return self.space.adopt("the model", drawn)

    def input(
        self,
        name: str,
        among: Symbols | None = None,
        *,
        length: float | None = None,
        load: int | None = None,
        range: Range | None = None,
    ) -> Input:
        """Something that the world presents.

        Parameters
        ----------
        among
            The symbols that it can be. Without them it can be any pointer.
        length
            Its greatest length, if that is not the length of `load` symbols added up.
        load
            The most symbols that are presented at once, as a sum; 1 by default.
        range
            Makes it a number between these two.
        """
        return self._add(Input(self.space, name, self._extent(name, among, length, load, range)))

    def signal(self, name: str, source: Value) -> Signal:
        """Give an expression a name, so that it can be recorded. The name takes no neurons."""
        value = self._own(self._nothing.coerce(source))
        return self._add(Signal(self.space, name, Extent(value.vocabulary), value))

    def channel(
        self, name: str, among: Symbols | None = None, *, range: Range | None = None
    ) -> Channel:
        """A place that effects route values to. It keeps nothing once they end."""
        return self._add(Channel(self.space, name, self._extent(name, among, range=range)))

    def memory(
        self,
        name: str,
        among: Symbols | None = None,
        *,
        decay: float | None = None,
        initial: Pointer | str | float | None = None,
        length: float | None = None,
        load: int | None = None,
        range: Range | None = None,
        saturates: bool = False,
    ) -> Memory:
        """A store for any pointer or, given a `range`, for a number.

        Parameters
        ----------
        decay
            The seconds in which the content fades to 1/e. By default it does not fade.
        initial
            What it holds at the start of a trial.
        length, load
            The greatest length, or the most pointers added up, that it must hold. By default
            this is inferred from what is written, and a memory that is added to holds 4.
        saturates
            Says that being driven past that length is part of the theory, not a fault to report.
        """
        if decay is not None:
            decay = number(f"The decay time of {name!r}", decay, 4 * FASTEST)
        extent = self._extent(name, among, length, load, range)
        return self._add_store(Memory(self.space, name, extent, decay, saturates), initial)

    def buffer(self, name: str, among: Symbols, *, initial: str | None = None) -> Buffer:
        """A store for one symbol at a time. It cleans up what is written and never drifts."""
        extent = Extent(self.space.adopt(repr(name), among))
        return self._add_store(Buffer(self.space, name, extent), initial)

    def associations(
        self,
        name: str,
        cues: Symbols | None = None,
        *,
        among: Symbols | None = None,
        decay: float | None = None,
        length: float | None = None,
        load: int | None = None,
    ) -> Associations:
        """Synapses that `learn` pairs of pointers during a trial, and `recall` them by their cues.

        Parameters
        ----------
        cues, among
            The symbols of the cues and of the targets. Without them either can be any pointer.
        decay
            The seconds in which what was learned fades to 1/e. By default it does not fade.
        length, load
            The greatest length, or the most different targets added up, that a cue of length 1
            recalls; 4 targets by default. The circuits that read a recall are scaled for it.
        """
        if decay is not None:
            decay = number(f"The decay time of {name!r}", decay, 4 * FASTEST)
        extent = self._extent(name, among, length, load)
        known = None if cues is None else self.space.adopt(f"the cues of {name!r}", cues)
        return self._add(Associations(self.space, name, extent, known, decay))

    def cleanup(
        self,
        name: str,
        source: Value | None = None,
        *,
        among: Symbols,
        threshold: float | None = None,
        to: Mapping[str, Pointer | str] | None = None,
        repeats: bool = True,
        primed: Expression | None = None,
        reset: Condition | None = None,
        when: Condition | None = None,
        noise: float = 0.0,
    ) -> Cleanup:
        """The symbol that a noisy pointer is most like, or nothing if none is like it.

        Parameters
        ----------
        source
            The pointer. Leave it out to route pointers here with effects.
        threshold
            The least dot product that counts. By default it is derived from the dimensions, the
            load on the source and the number of candidates.
        to
            What to give for each winner, in place of the winner itself.
        repeats
            If false, a symbol that has won and been let go is suppressed for the rest of the trial.
        primed
            A part that shows symbols one at a time. Only those that it has shown can win.
        reset
            A condition on which what was primed or suppressed is forgotten, as for a new list.
        when
            A condition without which nothing wins.
        noise
            The standard deviation by which each candidate's evidence wanders, on its own. Unlike
            noise in the source, it is not shared by similar symbols.
        """
        when = None if when is None else self._own(as_condition(when))
        noise = number(f"The noise of {name!r}", noise, 0)
        if reset is not None:
            if repeats and primed is None:
                raise InvalidValueError(
                    f"{name!r} has nothing to reset. Give it repeats=False, or a part as primed."
                )
            reset = self._own(as_condition(reset))
        candidates = self.space.adopt(repr(name), among)
        if source is None:
            value: Expression = Channel(self.space, name, Extent())
        else:
            value = self._own(self._nothing.coerce(source))
        primed = None if primed is None else self._own(self._nothing.coerce(primed))
        for each in [value] if primed is None else [value, primed]:
            if each.scalar:
                raise MismatchError(
                    f"The cleanup {name!r} needs a pointer, but `{each}` is a number."
                )
            if each.vocabulary is not None:
                check_shared(each.vocabulary, candidates, f"clean up `{each}` in {name!r}")
        if threshold is not None:
            threshold = number(f"The threshold of {name!r}", threshold, 0)
        outputs = candidates.vectors if to is None else entries(self.space, candidates, to)
        extent = Extent(candidates if to is None else results(self.space, to))
        choice = candidates, outputs, threshold, repeats, primed, reset, when, noise
        return self._add(Cleanup(self.space, name, extent, value, *choice))

    def decision(
        self,
        name: str,
        evidence: Value | Mapping[str, Value],
        *,
        among: Symbols | None = None,
        when: Condition = ALWAYS,
        over: float = 1.0,
        noise: float = 0.0,
    ) -> Decision:
        """A choice that takes time: the first option whose evidence adds up to a bound.

        Parameters
        ----------
        evidence, among
            A number for each option, by its name. Or a pointer, which supports each symbol of
            `among` (by default its own symbols) by their dot product.
        when
            The race starts when this turns true, and the winner is held until it turns false.
        over
            The seconds that evidence of 1 takes to reach the bound; half as much takes twice that.
        noise
            The standard deviation, in bounds, by which each accumulator wanders in a second.
        """
        if isinstance(evidence, Mapping):
            if among is not None:
                raise InvalidValueError(f"The table of {name!r} names its options. Drop `among`.")
            options = self.space.adopt(repr(name), list(evidence))
            given = by_option(name, {key: self._nothing.coerce(x) for key, x in evidence.items()})
        else:
            source = self._nothing.coerce(evidence)
            symbols = source.vocabulary if among is None else among
            if symbols is None:
                raise InvalidValueError(
                    f"The decision {name!r} has no options. Give `among` with a pointer, or a "
                    "table of numbers, such as {'yes': x, 'no': 1 - x}."
                )
            options = self.space.adopt(repr(name), symbols)
            given = by_likeness(name, source, options)
        over = number(f"The time that {name!r} takes (`over`)", over, 4 * FASTEST)
        noise = number(f"The noise of {name!r}", noise, 0)
        race = given, as_condition(when), over, noise
        return self._add(self._own(Decision(self.space, name, Extent(options), *race)))

    def display(self, name: str, count: int) -> Display:
        """An input that takes a batch of up to `count` pointers, for a `mapping` to read."""
        check_count(f"The count of {name!r}", count)
        return self._add(Display(self.space, name, Extent(), count))

    def mapping(
        self,
        name: str,
        display: Display,
        pointers: Pointer,
        base: Analog,
        target: Analog,
        *,
        when: Condition = ALWAYS,
        noise: float = 0.0,
    ) -> Correspondence:
        """A competition that pairs two structures' elements, one to one. It takes about 2 s.

        Parameters
        ----------
        display, pointers
            The base's elements, and a batch with the target's. A perfect likeness is a dot
            product of 1.
        base, target
            How the elements are linked. A pair excites the pairs that are linked to it alike.
        when
            The competition starts afresh each time this turns true.
        noise
            The standard deviation of a slow, separate fluctuation in each pair's similarity.
        """
        self.space.symbols.pointers.check_matches(pointers)
        noise = number(f"The noise of {name!r}", noise, 0)
        wiring = display, as_condition(when), base, target, pointers.v.astype(float), noise
        return self._add(self._own(Correspondence(self.space, name, Extent(), *wiring)))

    def noise(self, name: str, sd: float, *, timescale: float = 0.1, scalar: bool = False) -> Noise:
        """A random pointer whose dot product with any symbol has this `sd`, or a random number.

        It stays correlated with itself for about `timescale` seconds.
        """
        sd = number(f"The sd of {name!r}", sd, 0)
        timescale = number(f"The timescale of {name!r}", timescale, FASTEST)
        extent = Extent(range=(-3 * sd, 3 * sd) if scalar else None)
        return self._add(Noise(self.space, name, extent, sd, timescale))

    def network(
        self,
        name: str,
        build: Callable[[], Any],
        source: Value,
        *,
        among: Symbols | None = None,
        length: float | None = None,
        range: Range | None = None,
        ideal: Callable[[Array], Array] | None = None,
    ) -> NengoPart:
        """A Nengo network of your own.

        Parameters
        ----------
        build
            Makes the network, which must have an ``input`` and an ``output``.
        source
            What goes to its input.
        among, length, range
            What comes from its output, as for `input`.
        ideal
            What it computes, as a function from one array to another, for the ``ideal`` backend.
        """
        if not callable(build) or hasattr(build, "all_ensembles"):
            raise MismatchError(
                f"The network {name!r} needs a function that makes it, such as "
                "lambda: nengo_spa.State(64), since every subject gets neurons of its own."
            )
        extent = self._extent(name, among, length, range=range)
        value = self._own(self._nothing.coerce(source))
        return self._add(NengoPart(self.space, name, extent, value, build, ideal))

    def when(self, condition: Condition, *effects: Effect) -> None:
        """Let `effects` take place while `condition` holds.

        A ``set`` that reads a store which these effects write reads what was there before, so
        ``count.set(count * step)`` happens once each time the condition turns true.
        """
        gate = Gate(self._own(as_condition(condition)), self._effects(effects))
        if not effects:
            raise InvalidValueError(
                f"model.when({condition}) needs an effect, such as part.set(x)."
            )
        self._gates.append(gate)

    def always(self, *effects: Effect) -> None:
        """Let `effects` take place all the time."""
        self.when(ALWAYS, *effects)

    def rule(self, name: str, when: Condition, do: Effect | Iterable[Effect] = ()) -> None:
        """Add a production. One rule fires at a time: the earliest made of those that match."""
        _check_name("rule", name, [rule.name for rule in self.rules])
        if len(self.rules) >= MAX_RULES:
            raise InvalidValueError(f"A model has at most {MAX_RULES} rules.")
        effects = self._effects(do if isinstance(do, Iterable) else (do,))
        self._gates.append(Rule(self._own(as_condition(when)), effects, name))

    def __repr__(self) -> str:
        parts = ", ".join(self._parts)
        return f"<Model: {self.dimensions} dimensions, {len(self.rules)} rules; {parts}>"

    def _add(self, part: P) -> P:
        _check_name("part", part.name, [*self._parts, RULES])
        self._parts[part.name] = part
        return part

    def _add_store(self, store: S, initial: Value | None) -> S:
        effects = [] if initial is None else [store.set(initial)]
        self._add(store)
        self._initial += effects
        return store

    def _own(self, term: T) -> T:
        for each in term.walk():
            if isinstance(each, Expression) and each.space is not self.space:
                raise MismatchError(f"`{each}` belongs to another model.")
        return term

    def _effects(self, given: Iterable[Effect]) -> tuple[Effect, ...]:
        effects = tuple(given)
        for effect in effects:
            if not isinstance(effect, Effect):
                raise MismatchError(f"Expected an effect, such as part.set(x), not {effect!r:.60}.")
            self._own(effect.target)
        targets = [effect.target.name for effect in effects]
        for effect in effects:
            if effect.mode == "set" and targets.count(effect.target.name) > 1:
                raise InvalidValueError(
                    f"{effect.target.name!r} is set twice at once, or set and added to. Effects "
                    "take place together, not in turn, so set it once to the whole result."
                )
        return effects

    def _extent(
        self,
        name: str,
        among: Symbols | None,
        length: float | None = None,
        load: int | None = None,
        range: Range | None = None,
    ) -> Extent:
        if range is not None:
            if (among, length, load) != (None, None, None):
                raise InvalidValueError(
                    f"{name!r} has a range, so it is a number and has no symbols, length or load."
                )
            if np.shape(range) != (2,) or not range[0] < range[1]:
                raise InvalidValueError(f"The range of {name!r} is (low, high), not {range!r}.")
            low, high = (number(f"The range of {name!r}", end) for end in range)
            if not low <= 0 <= high:
                raise InvalidValueError(
                    f"The range of {name!r} must include 0, which is its value at the start and "
                    f"whenever it is empty. Subtract a baseline from it: (0, {high - low:g})."
                )
            return Extent(range=(low, high))
        if length is not None:
            length = number(f"The length of {name!r}", length, 1e-3)
        if load is not None:
            check_count(f"The load of {name!r}", load)
        return Extent(None if among is None else self.space.adopt(repr(name), among), length, load)


def _check_name(kind: str, name: object, taken: list[str]) -> None:
    if not isinstance(name, str) or not name:
        raise InvalidValueError(f"A {kind}'s name comes first and is text, not {name!r:.40}.")
    if name in taken:
        raise InvalidValueError(f"The {kind} name {name!r} is taken. Choose another.")
