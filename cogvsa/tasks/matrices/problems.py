"""Matrix problems: eight cells of a 3 x 3 grid, and eight choices for the ninth."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from cogvsa.displayed import Displayed
from cogvsa.errors import InvalidValueError

#: Cells that are shown, and choices that are offered.
CELLS = CHOICES = 8
MAX_DIGITS = 10
#: Values are counted round a circle of this many steps. Places in a 2 x 2 or a 3 x 3 grid divide
#: it evenly, so that moving on by one place, from the last to the first, is adding a number.
PERIOD = 36
#: Every value that an attribute can have: digits, levels and counts, and places in a grid.
VALUES = tuple(sorted({*range(10), *range(0, PERIOD, 9), *range(0, PERIOD, 4)}))


class Shape(NamedTuple):
    """One object of a figure. Its attributes are levels, counted as in RAVEN's files."""

    component: int
    slot: int
    type: int
    size: int
    colour: int
    angle: int = 0


Digits = tuple[int, ...]
Figure = tuple[Shape, ...]
Panel = TypeVar("Panel", Digits, Figure)


class Attribute(NamedTuple):
    """One way to look at a problem: a set of values for each cell, and then for each choice."""

    name: str
    values: tuple[frozenset[int], ...]
    #: Whether it only takes together what the attributes before it took apart.
    whole: bool = False


@dataclass(frozen=True)
class Component:
    """A part of a figure, and where its objects can stand."""

    #: Its layout's name in RAVEN's files.
    name: str
    #: The centre of each slot, down and across, and their width, in a cell of width 1.
    slots: tuple[tuple[float, float], ...]
    width: float
    sizes: range = range(6)
    colours: range = range(10)


def _grid(*lines: float) -> tuple[tuple[float, float], ...]:
    return tuple((down, across) for down in lines for across in lines)


_OUTER = Component("Out_Center_Single", _grid(0.5), 1, range(3, 6), range(1))
#: RAVEN's seven configurations, by the names of its folders.
CONFIGURATIONS = {
    "center_single": (Component("Center_Single", _grid(0.5), 1),),
    "distribute_four": (Component("Distribute_Four", _grid(0.25, 0.75), 0.5),),
    "distribute_nine": (Component("Distribute_Nine", _grid(0.16, 0.5, 0.83), 0.33),),
    "left_center_single_right_center_single": (
        Component("Left_Center_Single", ((0.5, 0.25),), 0.5),
        Component("Right_Center_Single", ((0.5, 0.75),), 0.5),
    ),
    "up_center_single_down_center_single": (
        Component("Up_Center_Single", ((0.25, 0.5),), 0.5),
        Component("Down_Center_Single", ((0.75, 0.5),), 0.5),
    ),
    "in_center_single_out_center_single": (_OUTER, Component("In_Center_Single", _grid(0.5), 0.33)),
    "in_distribute_four_out_center_single": (
        _OUTER,
        Component("In_Distribute_Four", _grid(0.42, 0.58), 0.15, range(2, 6)),
    ),
}
RAVEN_TYPES = range(1, 6)
DIGITS, SANDIA = "digits", "sandia"


@dataclass(frozen=True)
class Problem(Displayed, Generic[Panel]):
    """A matrix with its last cell missing. A model is shown only its `attributes`."""

    #: ``"digits"``, ``"sandia"`` or one of RAVEN's configurations.
    layout: str
    #: Row by row.
    cells: tuple[Panel, ...]
    choices: tuple[Panel, ...]
    #: The right choice, from 0, if it is known.
    answer: int | None = None
    #: Whether the order of the digits in a right answer is free.
    unordered: bool = False
    name: str = ""

    def __post_init__(self) -> None:
        if (len(self.cells), len(self.choices)) != (CELLS, CHOICES):
            raise InvalidValueError(
                f"A problem has {CELLS} cells and {CHOICES} choices, "
                f"not {len(self.cells)} and {len(self.choices)}."
            )

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        """What can be seen in the cells and choices. Nothing here depends on a rule or answer."""
        panels: Sequence[Any] = self.cells + self.choices
        if self.layout == DIGITS:
            return _of_digits(panels)
        # What is the same everywhere cannot tell one choice from another.
        every: list[Attribute] = _of_figures(self.layout, panels)
        return tuple([one for one in every if len(set(one.values)) > 1] or every[:1])


def shuffled(
    layout: str,
    name: str,
    cells: Sequence[Panel],
    choices: Sequence[Panel],
    rng: np.random.Generator,
    unordered: bool = False,
) -> Problem[Panel]:
    """The problem whose first choice is right, with its choices put in random order."""
    order = rng.permutation(CHOICES).tolist()
    offered = tuple(choices[index] for index in order)
    return Problem(layout, tuple(cells[:CELLS]), offered, order.index(0), unordered, name)


def _of_digits(panels: Sequence[Digits]) -> tuple[Attribute, ...]:
    """Place by place if all cells are equally long, and then as sets."""
    sets = tuple(map(frozenset, panels))
    length = len(panels[0])
    if length < 2 or any(len(cell) != length for cell in panels[:CELLS]):
        return (Attribute("digits", sets),)
    places = (
        Attribute(
            f"digit {place + 1}",
            tuple(frozenset([each[place]] if len(each) == length else []) for each in panels),
        )
        for place in range(length)
    )
    return (*places, Attribute("digits", sets, whole=True))


def _of_figures(layout: str, panels: Sequence[Figure]) -> list[Attribute]:
    if layout == SANDIA:
        return [
            _attribute(name, 0, panels) for name in ("type", "colour", "angle", "size", "number")
        ]
    return [
        _attribute(name, index, panels, PERIOD // len(component.slots))
        for index, component in enumerate(CONFIGURATIONS[layout])
        for name in ("position", "number", "type", "size", "colour")
    ]


def _attribute(name: str, component: int, panels: Sequence[Figure], stride: int = 1) -> Attribute:
    def values(shapes: list[Shape]) -> frozenset[int]:
        if name == "number":
            return frozenset([len({shape.slot for shape in shapes})])
        if name == "position":
            return frozenset(shape.slot * stride for shape in shapes)
        # The smallest size is still a size, so sizes that add up are counted from 1.
        return frozenset(getattr(shape, name) + (name == "size") for shape in shapes)

    parts = ([shape for shape in panel if shape.component == component] for panel in panels)
    return Attribute(f"{name} {component + 1}", tuple(map(values, parts)))
