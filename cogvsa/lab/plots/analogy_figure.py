"""Draws two episodes face to face, with their correspondences."""

import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cogvsa.canvas import Canvas
from cogvsa.lab.problems.analogy import Alignment
from cogvsa.lab.style import FITTED, INK, MUTED, PREDICTED, WIDTH, style
from cogvsa.tasks.episodes import Element, Episode, Proposition

#: Inches for a row, for a level of nesting, between the two sides, and above the drawing.
ROW, LEVEL, GAP, HEADING = 0.36, 1.3, 2.3, 1.0
#: The most inferences that are listed, and characters in a label.
LISTED, LABEL = 8, 20
#: A larger drawing is squeezed into this many inches, which bounds the size of its picture.
LARGEST = 40
Places = dict[Element, tuple[float, float]]


def plot_alignment(alignment: Alignment) -> Figure:
    """Base and target with their entities innermost, joined where they correspond."""
    base, target, pairs = alignment.base, alignment.target, alignment.pairs
    rows = max(len(level) for episode in (base, target) for level in _levels(episode))
    left = _place(base, rows, -1, {})
    right = _place(target, rows, 1, {new: left[old][1] for old, new in pairs.items()})
    half = max(WIDTH / 2, *(abs(x) + LEVEL / 2 + 0.2 for x, _ in (*left.values(), *right.values())))
    lines = _inferences(alignment, int(26 * min(half, LARGEST / 2)))
    top, bottom = -HEADING, ROW * rows + 0.45 + 0.19 * len(lines)
    with style():
        figure = Canvas(figsize=(min(2 * half, LARGEST), min(bottom - top, LARGEST)))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(-half, half), ylim=(bottom, top))
        axes.set_axis_off()
        mapped = (each for each in base.relations if each in pairs)
        numbers: dict[Element, int] = {old: n for n, old in enumerate(mapped, 1)}
        _side(axes, base, left, {old: numbers.get(old) for old in pairs})
        _side(axes, target, right, {new: numbers.get(old) for old, new in pairs.items()})
        for old in base.entities:
            if old in pairs:
                axes.plot(*zip(left[old], right[pairs[old]], strict=True), color=FITTED, lw=2)
        for x, title in ((-1, f"Base: {base.name}"), (1, f"Target: {target.name}")):
            side = "left" if x > 0 else "right"
            axes.text(x * (GAP / 2 - 0.4), -0.62, title, ha=side, size=13, weight="bold")
        key = (
            "Thick lines and equal numbers correspond; grey has no counterpart. A relation's first "
            f"argument has a solid line, the others dashed. Soundness {alignment.soundness:.2f}."
        )
        axes.text(0, -0.3, key, ha="center", size=8.5, color=MUTED)
        axes.text(0.3 - half, ROW * rows + 0.2, "\n".join(lines), va="top", size=9, color=PREDICTED)
    return figure


def _levels(episode: Episode) -> list[list[Element]]:
    depth = max((each.depth for each in episode.relations), default=0)
    levels: list[list[Element]] = [list(episode.entities), *([] for _ in range(depth))]
    for relation in episode.relations:
        levels[relation.depth].append(relation)
    return levels


def _place(episode: Episode, rows: int, side: int, wanted: dict[Element, float]) -> Places:
    """Each element level with its counterpart, or else with its arguments, as far as they fit."""
    places: Places = {}

    def height(element: Element) -> float:
        if element in wanted or isinstance(element, str):
            return wanted.get(element, ROW * rows)
        return sum(places[each][1] for each in element.arguments) / len(element.arguments)

    for depth, level in enumerate(_levels(episode)):
        for row, element in enumerate(sorted(level, key=height)):
            places[element] = (
                side * (GAP / 2 + depth * LEVEL),
                ROW * rows * (row + 0.5) / len(level),
            )
    return places


def _side(axes: Axes, episode: Episode, places: Places, mapped: dict[Element, int | None]) -> None:
    for element, (x, y) in places.items():
        colour = FITTED if element in mapped else MUTED
        name = element.predicate if isinstance(element, Proposition) else element
        label = name if len(name) <= LABEL else name[: LABEL - 1] + "\N{HORIZONTAL ELLIPSIS}"
        if isinstance(element, Proposition):
            label += f" {mapped[element]}" if element in mapped else ""
            for role, argument in element.roles:
                axes.plot(
                    *zip((x, y), places[argument], strict=True),
                    "-" if role <= 1 else "--",
                    color=colour,
                    linewidth=0.7,
                    alpha=0.5,
                )
        axes.text(
            x,
            y,
            label,
            ha="center",
            va="center",
            size=8.5,
            color=INK if element in mapped else MUTED,
            weight="bold" if isinstance(element, str) else "normal",
            bbox={"boxstyle": "round,pad=0.3", "fc": "white", "ec": colour, "lw": 0.9},
        )


def _inferences(alignment: Alignment, width: int) -> Sequence[str]:
    inferences = alignment.inferences
    lines = ["Inferences:" if inferences else "No inferences."]
    for each in inferences[:LISTED]:
        lines += textwrap.wrap(str(each.proposition), width, subsequent_indent="    ", max_lines=3)
    return lines + [f"and {len(inferences) - LISTED} more"] * (len(inferences) > LISTED)
