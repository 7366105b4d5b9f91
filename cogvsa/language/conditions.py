"""Conditions: tests on expressions that are true or false while a model runs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.language.terms import Term, number

if TYPE_CHECKING:
    from cogvsa.language.expressions import Expression

#: A timer is a chain of neurons whose length grows with its time.
SHORTEST_WAIT, LONGEST_WAIT = 0.02, 10.0


@dataclass(frozen=True, eq=False, repr=False)
class Condition(Term):
    """``a & b`` is and, ``a | b`` is or, ``~a`` is not."""

    def __and__(self, other: Condition) -> Condition:
        return All((*_flat(self, All), *_flat(as_condition(other), All)))

    def __or__(self, other: Condition) -> Condition:
        return Either((*_flat(self, Either), *_flat(as_condition(other), Either)))

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> Condition:
        return Not(self)

    def lasted(self, seconds: float) -> Condition:
        """True once this has held for `seconds` without a break, until it stops holding."""
        if number("The time that a condition has lasted", seconds, SHORTEST_WAIT) > LONGEST_WAIT:
            raise InvalidValueError(f"A timer runs for at most {LONGEST_WAIT:g} s, not {seconds}.")
        return Lasted(self, float(seconds))

    def onset(self, seconds: float = 0.1) -> Condition:
        """True for the first `seconds` of each time that this holds."""
        return self & ~self.lasted(seconds)


def as_condition(value: object) -> Condition:
    """`value`, refused with advice unless it is a condition."""
    if isinstance(value, Condition):
        return value
    if isinstance(value, bool):
        raise MismatchError(
            f"Expected a condition, not Python's {value}. For a == b, write a.matches(b) with "
            "pointers, or (a > b - 0.5) & (a < b + 0.5) with numbers."
        )
    raise MismatchError(
        f"Expected a condition, not `{value}`. Write x.matches(...), x.present() or (x > 0.5), "
        "with brackets round each comparison."
    )


def _flat(condition: Condition, kind: type[All | Either]) -> tuple[Condition, ...]:
    return condition.terms if isinstance(condition, kind) else (condition,)


@dataclass(frozen=True, eq=False, repr=False)
class Above(Condition):
    """A number is above zero."""

    source: Expression

    def __str__(self) -> str:
        return f"({self.source} > 0)"


@dataclass(frozen=True, eq=False, repr=False)
class Matches(Condition):
    left: Expression
    right: Expression

    def __str__(self) -> str:
        return f"{self.left}.matches({self.right})"


@dataclass(frozen=True, eq=False, repr=False)
class Present(Condition):
    source: Expression

    def __str__(self) -> str:
        return f"{self.source}.present()"


@dataclass(frozen=True, eq=False, repr=False)
class Not(Condition):
    source: Condition

    def __str__(self) -> str:
        return f"~{self.source}"


@dataclass(frozen=True, eq=False, repr=False)
class All(Condition):
    terms: tuple[Condition, ...]

    def __str__(self) -> str:
        return f"({' & '.join(map(str, self.terms))})" if self.terms else "always"


@dataclass(frozen=True, eq=False, repr=False)
class Either(Condition):
    terms: tuple[Condition, ...]

    def __str__(self) -> str:
        return f"({' | '.join(map(str, self.terms))})"


@dataclass(frozen=True, eq=False, repr=False)
class Lasted(Condition):
    source: Condition
    seconds: float

    def __str__(self) -> str:
        return f"{self.source}.lasted({self.seconds:g})"


@dataclass(frozen=True, eq=False, repr=False)
class Firing(Condition):
    """The basal ganglia have selected the rule of this name."""

    rule: str
    #: True only in the first part of the firing, in which its values are written.
    writing: bool = False

    def __str__(self) -> str:
        return f"firing({self.rule!r})"


ALWAYS = All(())
