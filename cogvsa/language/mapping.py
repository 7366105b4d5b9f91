"""Parts that pair the elements of two structures. Make them with the methods of `Model`."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.language.conditions import Condition
from cogvsa.language.expressions import Expression, Value
from cogvsa.language.parts import Input, Part
from cogvsa.language.space import Array
from cogvsa.vectors import Pointer

#: Each possible pair takes 64 neurons, and about 2 ms to build.
MAX_PAIRS = 50_000


@dataclass(frozen=True)
class Analog:
    """The form of a structure, with nothing of its meaning."""

    names: Sequence[str]
    #: An element can be paired only with one of the same kind.
    kinds: Sequence[Hashable]
    #: Each is the number of an element, one of its roles, and the number of what fills that role.
    links: Sequence[tuple[int, int, int]] = ()

    def __post_init__(self) -> None:
        count = len(self.names)
        linked = {end for outer, _, inner in self.links for end in (outer, inner)}
        if len(set(self.names)) != count or len(self.kinds) != count or linked - {*range(count)}:
            raise InvalidValueError(
                "An Analog needs a different name and a kind for each element, and links "
                f"between elements numbered 0 to {count - 1}."
            )


@dataclass(frozen=True, eq=False, repr=False)
class _Array(Part):
    """A part that is neither a pointer nor a number, and so stands in no expression."""

    @property
    def scalar(self) -> bool:
        return False

    def coerce(self, value: Value) -> Expression:
        raise MismatchError(f"The {self.kind} {self.name!r} is neither a pointer nor a number.")


@dataclass(frozen=True, eq=False, repr=False)
class Display(_Array, Input):
    """An input of several pointers side by side."""

    kind = "display"
    count: int

    @property
    def size(self) -> int:
        return self.count * self.space.dimensions

    def vector(self, value: object) -> Array:
        """The components of a batch of pointers, with zeros for the places that it leaves empty."""
        if not isinstance(value, Pointer) or len(value.shape) != 1 or len(value) > self.count:
            raise MismatchError(
                f"The display {self.name!r} takes a batch of at most {self.count} pointers, "
                f"not {value!r:.60}."
            )
        self.space.symbols.pointers.check_matches(value)
        return np.pad(value.v.ravel().astype(float), (0, self.size - value.v.size))


@dataclass(frozen=True, eq=False, repr=False)
class Correspondence(_Array):
    """A truth value for each pair of a base element and a target element of the same kind."""

    kind = "mapping"
    display: Display
    when: Condition
    base: Analog = field(compare=False)
    target: Analog = field(compare=False)
    #: The target's elements, of shape (elements, D).
    pointers: Array
    noise: float

    def __post_init__(self) -> None:
        if not isinstance(self.display, Display) or self.display.count < len(self.base.names):
            raise MismatchError(
                f"The mapping {self.name!r} needs a display with room for the "
                f"{len(self.base.names)} elements of its base."
            )
        if self.pointers.shape != (len(self.target.names), self.space.dimensions):
            raise MismatchError(
                f"The mapping {self.name!r} needs one pointer for each element of its target."
            )
        if not 0 < self.size <= MAX_PAIRS:
            raise InvalidValueError(
                f"The mapping {self.name!r} has {self.size:,} possible pairs, and can have 1 to "
                f"{MAX_PAIRS:,}. " + ("Map smaller parts." if self.size else "No kind is shared.")
            )
        super().__post_init__()

    @cached_property
    def size(self) -> int:
        offered = Counter(self.target.kinds)
        return sum(offered[kind] for kind in self.base.kinds)

    @cached_property
    def candidates(self) -> list[Array]:
        """For each base element, the target's elements that it can have, in the order of units."""
        kinds = self.target.kinds
        return [np.flatnonzero([each == kind for each in kinds]) for kind in self.base.kinds]

    @property
    def strength(self) -> Expression:
        """How well the relations match: 0 for not at all, and about 1 for a copy."""
        return Strength(self.space, self)

    def chosen(self, values: Array) -> dict[str, str]:
        """The pairs that are true in one recorded row, by name."""
        pairs = [(row, column) for row, each in enumerate(self.candidates) for column in each]
        true = [pairs[unit] for unit in np.flatnonzero(values > 0.5)]
        # Two rivals are both on only while one takes over, and then neither is an answer.
        rows, columns = (Counter(pair[side] for pair in true) for side in (0, 1))
        return {
            self.base.names[row]: self.target.names[column]
            for row, column in true
            if rows[row] == columns[column] == 1
        }


@dataclass(frozen=True, eq=False, repr=False)
class Strength(Expression):
    mapping: Correspondence

    @property
    def scalar(self) -> bool:
        return True

    def __str__(self) -> str:
        return f"{self.mapping}.strength"
