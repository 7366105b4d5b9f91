"""The world of a matrix problem: it shows whatever the model looks at."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cogvsa.backends import Recording, Step
from cogvsa.language.space import Array
from cogvsa.tasks.matrices.problems import CELLS, CHOICES, MAX_DIGITS, VALUES, Attribute, Problem
from cogvsa.tasks.theory import Ports, Task

#: The world looks at the model, and updates what it shows, every this many seconds.
GLANCE = 0.025
#: Seconds allowed for each attribute, far more than trying every rule takes.
ALLOWANCE = 8.0
#: The inputs for the three panels of a line.
PLACES = ("first", "second", "third")
#: The panels on each line of sight: cells from 0, then choices. None is a gap.
LINES: dict[str, tuple[int | None, ...]] = {
    "row 1": (0, 1, 2),
    "row 2": (3, 4, 5),
    "row 3": (6, 7, None),
    "column 1": (0, 3, 6),
    "column 2": (1, 4, 7),
    "column 3": (2, 5, None),
    "choices 1": (8, 9, 10),
    "choices 2": (11, 12, 13),
    "choices 3": (14, 15, None),
}


@dataclass(frozen=True)
class Response:
    """What a model did with one problem."""

    #: From 0; None if it chose nothing.
    choice: int | None
    #: The values that it wrote down for the missing cell, by attribute.
    written: dict[str, frozenset[int]]
    seconds: float


class Matrices(Task):
    """A 3 x 3 matrix and its choices, seen one line and one attribute at a time.

    The model's ``gaze`` holds a line and its ``attention`` an attribute. ``first``, ``second`` and
    ``third`` then show that line's panels as ``attribute * value``; several values are summed, and
    scaled to length 1. ``looking`` says which line this is, and ``rest`` whether ``another``
    attribute follows, only the ``whole`` of those so far, or ``nothing``. The world notes the
    values in ``written``, and the trial ends when ``choice`` holds one.
    """

    attributes = tuple(f"attribute {number}" for number in range(1, MAX_DIGITS + 2))
    #: Each value's name, with its number.
    values = {f"value {value}": value for value in VALUES}  # noqa: RUF012
    choices = tuple(f"choice {index}" for index in range(CHOICES))
    lines = tuple(LINES)
    rest = ("another", "whole", "nothing")

    @property
    def inputs(self) -> Ports:
        return {**dict.fromkeys(PLACES, ()), "looking": self.lines, "rest": self.rest}

    @property
    def outputs(self) -> Ports:
        return {
            "gaze": self.lines,
            "attention": self.attributes,
            "written": tuple(self.values),
            "choice": self.choices,
        }

    def choices_on(self, line: str) -> list[str | None]:
        """The choice at each place of a line, if there is one."""
        return [
            None if panel is None or panel < CELLS else self.choices[panel - CELLS]
            for panel in LINES[line]
        ]

    def trial(self, problem: Problem[Any]) -> Generator[Step, Recording, Response]:
        """A trial on one problem, of which only the attributes reach the model."""
        return self._play(problem.attributes)

    def _play(self, attributes: Sequence[Attribute]) -> Generator[Step, Recording, Response]:
        numbers = dict(zip(self.attributes, range(len(attributes)), strict=False))
        ink = np.zeros((len(attributes), len(self.values)))
        seen = yield Step(GLANCE)
        pens: Array = seen.model.space.symbols[self.values].v / seen.model.space.unit**2
        while (choice := seen.symbol("choice")) not in self.choices:
            if seen.t[-1] > ALLOWANCE * len(attributes):
                break
            line, number = seen.symbol("gaze"), numbers.get(seen.symbol("attention") or "")
            if number is not None:
                ink[number] += pens @ seen["written"].sum(axis=0)
            shown = line in LINES and number is not None
            seen = yield self._view(attributes, number, line) if shown else Step(GLANCE)  # type: ignore[arg-type]
        written = {
            # A value counts if it was written for at least half as long as any other.
            attribute.name: frozenset(np.array(VALUES)[marks > marks.max() / 2].tolist())
            for attribute, marks in zip(attributes, ink, strict=True)
            if marks.max() > _LEGIBLE
        }
        index = self.choices.index(choice) if choice in self.choices else None
        return Response(index, written, round(float(seen.t[-1]), 3))

    def _view(self, attributes: Sequence[Attribute], number: int, line: str) -> Step:
        panels = {
            place: _pointer(self.attributes[number], attributes[number].values[panel])
            for place, panel in zip(PLACES, LINES[line], strict=True)
            if panel is not None
        }
        later = attributes[number + 1 :]
        rest = "nothing" if not later else "whole" if later[0].whole else "another"
        return Step(GLANCE, looking=line, rest=rest, **panels)


#: The samples of full strength that make a mark: 20 ms.
_LEGIBLE = 4.0


def _pointer(attribute: str, values: frozenset[int]) -> str | None:
    if not values:
        return None
    total = " + ".join(f"'value {value}'" for value in sorted(values))
    return f"{len(values) ** -0.5:.4f} * '{attribute}' * ({total})"
