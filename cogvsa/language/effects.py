"""Effects, which change a part, and the rules and gates that bring them about."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from cogvsa.language.conditions import Condition
from cogvsa.language.expressions import Expression

if TYPE_CHECKING:
    from cogvsa.language.parts import Part


@dataclass(frozen=True, eq=False)
class Effect:
    """A change to a part. It does nothing until it is given to `Model.when` or `Model.rule`."""

    target: "Part"
    mode: Literal["set", "add", "integrate", "learn"]
    source: Expression
    #: For ``integrate`` and ``learn``: the seconds in which one whole copy of the source is added.
    over: float = 0.0

    def __str__(self) -> str:
        return f"{self.target}.{self.mode}({self.source})"


@dataclass(frozen=True, eq=False)
class Gate:
    """Effects that take place whenever a condition holds, with no competition."""

    when: Condition
    effects: tuple[Effect, ...]


@dataclass(frozen=True, eq=False)
class Rule(Gate):
    """Effects that compete with every other rule's, in the basal ganglia."""

    name: str
