"""The named parts of a model. Make them with the methods of `Model`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from cogvsa.errors import MismatchError
from cogvsa.language.conditions import Condition
from cogvsa.language.effects import Effect
from cogvsa.language.expressions import FASTEST, Constant, Expression, Value
from cogvsa.language.space import Array
from cogvsa.language.terms import number
from cogvsa.vectors import Vocabulary


@dataclass(frozen=True)
class Extent:
    """What the modeller declared about a part's values; the compiler infers the rest."""

    among: Vocabulary | None = None
    #: The greatest length of a pointer.
    length: float | None = None
    #: The most pointers that are summed in it at once.
    load: int | None = None
    #: The least and greatest value, which make the part a number.
    range: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Part(Expression):
    """An expression with a name, by which it is recorded, counted and lesioned."""

    kind: ClassVar[str]
    name: str
    extent: Extent = field(compare=False)

    @cached_property
    def key(self) -> str:
        # Names alone seed a part's neurons, so that changing what feeds it redraws nothing.
        stale = sorted(term.key for term in self.walk_below() if isinstance(term, Previous))
        return ":".join((type(self).__name__, self.name, *stale))

    def walk_below(self) -> list[Any]:
        """Every term that this part's definition is made of."""
        return [term for child in self.children for term in child.walk()]

    @property
    def scalar(self) -> bool:
        return self.extent.range is not None

    @property
    def vocabulary(self) -> Vocabulary | None:
        return self.extent.among

    def set(self, value: Value) -> Effect:
        """The effect that puts `value` here, in place of what was here."""
        raise MismatchError(
            f"The {self.kind} {self.name!r} cannot be written to. "
            "A memory, a buffer, a channel and a cleanup with no source can."
        )

    def clear(self) -> Effect:
        """The effect that empties this part."""
        return self.set(Constant(self.space, np.zeros(self.size), "nothing"))

    def _written(self, value: Value) -> Expression:
        source = self.like(value, "write to each other")
        self.check_overlap(source, "write to each other")
        return source

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False, repr=False)
class Input(Part):
    """What the world presents."""

    kind = "input"


@dataclass(frozen=True, eq=False, repr=False)
class Noise(Part):
    """A slowly changing random value."""

    kind = "noise"
    sd: float
    timescale: float


@dataclass(frozen=True, eq=False, repr=False)
class Signal(Part):
    """An expression that has been given a name."""

    kind = "signal"
    source: Expression

    @property
    def scalar(self) -> bool:
        return self.source.scalar

    @property
    def discrete(self) -> bool:
        return self.source.discrete


@dataclass(frozen=True, eq=False, repr=False)
class Writable(Part):
    """A part whose value comes from effects."""

    def set(self, value: Value) -> Effect:
        return Effect(self, "set", self._written(value))


@dataclass(frozen=True, eq=False, repr=False)
class Channel(Writable):
    """Carries what is routed to it while the route is open, and is otherwise empty."""

    kind = "channel"


@dataclass(frozen=True, eq=False, repr=False)
class Store(Writable):
    """A part that keeps what was written."""


@dataclass(frozen=True, eq=False, repr=False)
class Buffer(Store):
    """Holds one symbol or none, in an attractor that neither drifts nor fades."""

    kind = "buffer"

    @property
    def symbols(self) -> Array:
        """The vectors that it can hold, of shape (symbols, D)."""
        assert self.vocabulary is not None
        return self.vocabulary.vectors.astype(float)

    @property
    def discrete(self) -> bool:
        return True


@dataclass(frozen=True, eq=False, repr=False)
class Memory(Store):
    """Holds any pointer or number, in neural integrators."""

    kind = "memory"
    decay: float | None
    saturates: bool

    def add(self, value: Value) -> Effect:
        """The effect that tops the memory up until it holds `value` once, beside the rest.

        However long the effect lasts, each pointer that it is given is stored at its own length.
        """
        if self.scalar:
            raise MismatchError(
                f"The memory {self.name!r} holds a number. Write {self.name}.set({self.name} + x) "
                f"to add x once, or {self.name}.integrate(x, over=seconds)."
            )
        return Effect(self, "add", self._written(value))

    def integrate(self, value: Value, over: float = 1.0) -> Effect:
        """The effect that adds `value` steadily, one whole copy in `over` seconds."""
        seconds = number("The time of an integration", over, 4 * FASTEST)
        return Effect(self, "integrate", self._written(value), seconds)


@dataclass(frozen=True, eq=False, repr=False)
class Previous(Expression):
    """What a store held before the write that reads it began."""

    store: Store

    @property
    def scalar(self) -> bool:
        return self.store.scalar

    @property
    def discrete(self) -> bool:
        return self.store.discrete

    @property
    def vocabulary(self) -> Vocabulary | None:
        return self.store.vocabulary

    def __str__(self) -> str:
        return str(self.store)


@dataclass(frozen=True, eq=False, repr=False)
class Cleanup(Part):
    """The one candidate that its source is most like, or nothing."""

    kind = "cleanup"
    source: Expression
    candidates: Vocabulary
    #: What each candidate gives when it wins, of shape (candidates, D).
    outputs: Array
    threshold: float | None
    repeats: bool
    #: If it is given, only the symbols that this has held can win.
    primed: Expression | None
    #: While this is true, what has been primed or reported is forgotten.
    reset: Condition | None
    #: Nothing wins unless this is true.
    when: Condition | None
    #: The standard deviation of each candidate's own slow noise.
    noise: float

    @property
    def discrete(self) -> bool:
        return True

    def set(self, value: Value) -> Effect:
        if isinstance(self.source, Channel) and self.source.name == self.name:
            return self.source.set(value)
        return super().set(value)


@dataclass(frozen=True, eq=False, repr=False)
class NengoPart(Part):
    """A Nengo network of the modeller's own."""

    kind = "network"
    source: Expression
    build: Callable[[], Any]
    ideal: Callable[[Array], Array] | None
