"""A choice that takes time: evidence for each option is added up until one reaches a bound."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from cogvsa.errors import MismatchError
from cogvsa.language.conditions import Condition
from cogvsa.language.expressions import Expression, check_shared
from cogvsa.language.parts import Part
from cogvsa.vectors import Vocabulary


@dataclass(frozen=True, eq=False, repr=False)
class Decision(Part):
    """Nothing until an option's accumulator reaches its bound, and then that option."""

    kind = "decision"
    #: One pointer, which supports each option by their dot product, or a number for each option.
    evidence: tuple[Expression, ...]
    when: Condition
    #: The seconds in which evidence of 1 reaches the bound.
    over: float
    noise: float

    @property
    def options(self) -> Vocabulary:
        """The symbols among which it chooses."""
        assert self.vocabulary is not None
        return self.vocabulary

    @property
    def discrete(self) -> bool:
        return True

    def progress(self, option: str) -> Expression:
        """How far an option has come, from 0 at the start to 1 at the bound."""
        return Accumulated(self.space, self, self.options.index(option))


@dataclass(frozen=True, eq=False, repr=False)
class Accumulated(Expression):
    decision: Decision
    option: int

    @property
    def scalar(self) -> bool:
        return True

    def __str__(self) -> str:
        return f"{self.decision}.progress({self.decision.options.names[self.option]!r})"


def by_option(name: str, evidence: Mapping[str, Expression]) -> tuple[Expression, ...]:
    """The evidence in a table, refused unless it is a number for each option."""
    for option, value in evidence.items():
        if not value.scalar:
            raise MismatchError(
                f"The evidence for {option!r} in the decision {name!r} must be a number, such as "
                f"a dot product, but `{value}` is a pointer."
            )
    return tuple(evidence.values())


def by_likeness(name: str, evidence: Expression, options: Vocabulary) -> tuple[Expression, ...]:
    """Evidence that is one pointer, refused unless it can be like the options."""
    if evidence.scalar:
        raise MismatchError(
            f"The decision {name!r} needs evidence for each option, but `{evidence}` is one "
            "number. Give a table, such as {'yes': x, 'no': 1 - x}."
        )
    if evidence.vocabulary is not None:
        check_shared(evidence.vocabulary, options, f"decide on `{evidence}` in {name!r}")
    return (evidence,)
