"""Draws a problem, with the model's choice."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from cogvsa.language.space import Array
from cogvsa.tasks.matrices.problems import CONFIGURATIONS, DIGITS, SANDIA, Figure, Problem, Shape

if TYPE_CHECKING:
    import matplotlib.figure
    from matplotlib.axes import Axes

_INK, _FRAME, _CHOSEN, _RIGHT = "#1f2430", "#c3c8d4", "#1f6fd0", "#188a4b"


def _regular(corners: int) -> Array:
    turns = 2 * np.pi * (np.arange(corners) + 0.5 * (corners % 2 == 0)) / corners
    return np.column_stack((np.sin(turns), -np.cos(turns)))


#: Outlines within a circle of radius 1, across and down, by a shape's type.
_RAVEN = dict(enumerate(map(_regular, (3, 4, 5, 6, 64)), start=1))
_SANDIA = [
    np.array(outline) * (0.5, 0.85)
    for outline in (
        _regular(64),
        [(-1, -1), (1, -1), (1, 1), (-1, 1)],
        [(0, -1), (1, 1), (-1, 1)],
        [(-1, -1), (1, -1), (1, -0.5), (0.3, -0.5), (0.3, 1), (-0.3, 1), (-0.3, -0.5), (-1, -0.5)],
        [(0, -1), (1, -0.3), (0, 1), (-1, -0.3)],
        [(-0.45, -1), (0.45, -1), (1, 1), (-1, 1)],
    )
]


def draw(problem: Problem[Any], choice: int | None = None) -> matplotlib.figure.Figure:
    """The matrix beside its choices. `choice` is framed, and shown in the missing cell."""
    from cogvsa.canvas import Canvas

    figure = Canvas(figsize=(10, 4.3))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.2, 8.4), ylim=(3.35, -0.45), aspect="equal")
    axes.set_axis_off()
    axes.text(0, -0.15, problem.name, size=12, weight="bold", color=_INK, parse_math=False)
    for index, panel in enumerate(problem.cells):
        _panel(axes, problem, panel, 1.08 * (index % 3), 1.08 * (index // 3))
    if choice is None:
        axes.text(2.66, 2.66, "?", size=28, color=_CHOSEN, ha="center", va="center")
    else:
        _panel(axes, problem, problem.choices[choice], 2.16, 2.16, chosen=True)
    for index, panel in enumerate(problem.choices):
        left, top = 3.8 + 1.12 * (index % 4), 0.25 + 1.5 * (index // 4)
        _panel(axes, problem, panel, left, top, chosen=index == choice)
        right = index == problem.answer
        label = str(index) + ", chosen" * (index == choice) + ", right" * right
        colour = _RIGHT if right else _CHOSEN if index == choice else _INK
        axes.text(left + 0.5, top + 1.18, label, size=10, color=colour, ha="center")
    return figure


def _panel(
    axes: Axes, problem: Problem[Any], panel: Any, left: float, top: float, chosen: bool = False
) -> None:
    corner = np.array([left, top])
    frame = corner + np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    axes.fill(*frame.T, fill=False, ec=_CHOSEN if chosen else _FRAME, lw=3 if chosen else 1)
    if problem.layout == DIGITS:
        text, size = " ".join(map(str, panel)), min(20, 70 / max(len(panel), 1))
        axes.text(left + 0.5, top + 0.5, text, size=size, color=_INK, ha="center", va="center")
        return
    for shape in panel:
        centre, outline, white = (
            _sandia(shape, problem) if problem.layout == SANDIA else _raven(shape, problem.layout)
        )
        cos, sin = np.cos(shape.angle * np.pi / 4), np.sin(shape.angle * np.pi / 4)
        points = corner + centre + outline @ np.array([(cos, sin), (-sin, cos)])
        # White shapes are outlines, so that one drawn over another hides nothing.
        axes.fill(*points.T, fill=white < 1, fc=str(white), ec=_INK, lw=1)


def _raven(shape: Shape, layout: str) -> tuple[Array, Array, float]:
    """A shape's centre, outline and whiteness."""
    component = CONFIGURATIONS[layout][shape.component]
    radius = component.width / 2 * (0.4 + 0.1 * shape.size)
    centre = np.array(component.slots[shape.slot][::-1])
    return centre, radius * _RAVEN[shape.type], 1 - shape.colour / 9


def _sandia(shape: Shape, problem: Problem[Figure]) -> tuple[Array, Array, float]:
    # Every panel has the same slots, or a change of number would look like one of size.
    most = 1 + max(each.slot for panel in problem.cells + problem.choices for each in panel)
    side = math.ceil(math.sqrt(most))
    centre = (np.array(divmod(shape.slot, side)[::-1]) + 0.5) / side
    radius = 0.48 / side * 0.66 ** (4 - shape.size)
    return centre, radius * _SANDIA[shape.type], 1 - shape.colour / 4
