"""Draws a model: its parts, what flows between them, and what each rule touches."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from cogvsa.canvas import Canvas
from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.lab.experiment import Experiment
from cogvsa.lab.inspection.specimens import ModelLike, find_specimen
from cogvsa.lab.plots.layers import Edge, Layout, lay_out
from cogvsa.lab.style import FAINT, FITTED, INK, MUTED, PREDICTED, style
from cogvsa.language import Associations, Input, Model, Rule
from cogvsa.language.flow import links, roles
from cogvsa.language.parts import Store

#: More parts cannot be read in one picture. Further rules are left out of the grid.
MOST_PARTS, MOST_RULES = 60, 60
#: Up to this many rules get boxes of their own. With more, their arrows would hide the rest.
BOXED_RULES = 4
#: So many parts of one kind that are wired alike share a box.
ALIKE = 5
#: Inches: a box's height, its row's, the gap between columns, a cell of the grid, and the margin.
BOX, ROW, GAP, CELL, MARGIN = 0.42, 0.62, 0.5, 0.24, 0.15
#: Points for a name, and the characters at which one is cut.
NAME, LONGEST = 9, 28
WORLD, STORE, OTHER, RULE = "#e3f3e8", "#dfebfb", "#f4f5f8", "#fdebd9"
LINES: dict[str, tuple[str, Any]] = {"value": (MUTED, "solid"), "test": (PREDICTED, (0, (3, 2)))}
#: The marker, size, edge and face for each role of a part in a rule. They can lie on one another.
MARKS = {
    "writes": ("s", 12, "none", "#c4dbf7"),
    "tests": ("o", 8, PREDICTED, "none"),
    "reads": ("o", 3.5, INK, INK),
}


@dataclass(frozen=True)
class _Box:
    name: str
    kind: str
    fill: str

    @property
    def width(self) -> float:
        return max(_inches(self.name), 0.8 * _inches(self.kind)) + 0.24


def plot_model(
    model: ModelLike,
    parts: Iterable[str] | None = None,
    *,
    experiment: str | Experiment[Any] | None = None,
) -> Figure:
    """A diagram of a model's parts and of what flows between them, without building it.

    Solid arrows carry values, and dashed ones open gates. Up to four rules are drawn as boxes;
    more get a grid that shows what each one tests, reads and writes. Five or more parts that are
    wired alike share a box.

    Parameters
    ----------
    model
        A `Model`; or a theory, a built-in model's or experiment's name or a Python file.
    parts
        The names of those to draw, at most 60; all by default.
    experiment
        Whose task a theory is built for: a name, a Python file or an `Experiment`.
    """
    return _draw(find_specimen(model, experiment).model, parts)


def _draw(model: Model, parts: Iterable[str] | None) -> Figure:
    names = _merged(model, chosen_parts(parts, list(model.parts), "part"))
    if not 0 < len(names) <= MOST_PARTS:
        raise InvalidValueError(
            f"A diagram shows 1 to {MOST_PARTS} parts, not {len(names)}. Choose some with `parts`."
        )
    rules = [rule for rule in model.rules if set(names) & set().union(*roles(rule).values())]
    boxed, listed = (rules, []) if len(rules) <= BOXED_RULES else ([], rules)
    boxes, edges = _graph(model, names, boxed)
    layout = lay_out(list(boxes), [edge for edge in edges if edge[0] != edge[1]])
    with style():
        figure = Canvas()
        axes = figure.add_axes((0, 0, 1, 1))
        width, height = _draw_graph(axes, boxes, edges, layout)
        if listed:
            grid_width, height = _draw_grid(axes, listed, names, height + 0.1)
            width = max(width, grid_width)
        _draw_key(axes, set(edges.values()), bool(listed))
        width, height = max(width, 4.2 if listed else 2) + MARGIN, height + 0.4
        axes.set(xlim=(-MARGIN, width), ylim=(height, -MARGIN))
        axes.set_axis_off()
        figure.set_size_inches(width + MARGIN, height + MARGIN)
    return figure


def chosen_parts(parts: Iterable[str] | None, known: Sequence[str], kind: str) -> list[str]:
    """The names that a user gave, which may be one name, or else all that are `known`."""
    names = list(known if parts is None else [parts] if isinstance(parts, str) else parts)
    for name in names:
        if name not in known:
            raise UnknownNameError.among(kind, name, known)
    return list(dict.fromkeys(names))


def _merged(model: Model, names: Sequence[str]) -> dict[str, list[str]]:
    """The parts that get a box, each with the further ones that it stands for."""
    wiring: dict[str, set[Hashable]] = {name: {part.kind} for name, part in model.parts.items()}
    for source, target, use in links(model):
        wiring[source].add(("to", None if source == target else target, use))
        if use == "value":
            wiring[target].add(("from", None if source == target else source))
    for rule in model.rules:
        for role, touched in roles(rule).items():
            for name in touched:
                wiring[name].add((rule, role))
    groups = defaultdict(list)
    for name in names:
        groups[frozenset(wiring[name])].append(name)
    further: dict[str, list[str]] = {name: [] for name in names}
    for first, *others in groups.values():
        if 1 + len(others) >= ALIKE:
            further[first] = others
            for name in others:
                del further[name]
    return further


def _graph(
    model: Model, names: Mapping[str, list[str]], rules: Sequence[Rule]
) -> tuple[dict[Hashable, _Box], dict[Edge, str]]:
    boxes: dict[Hashable, _Box] = {}
    for name, further in names.items():
        part = model.parts[name]
        fill = (
            WORLD
            if isinstance(part, Input)
            else STORE
            if isinstance(part, Store | Associations)
            else OTHER
        )
        boxes[name] = _Box(name, part.kind + f", and {len(further)} more" * bool(further), fill)
    box_of = {each: name for name, further in names.items() for each in (name, *further)}
    found: list[tuple[Hashable, Hashable, str]] = [
        (box_of[source], box_of[target], use)
        for source, target, use in links(model)
        if source in box_of and target in box_of
    ]
    for rule in rules:
        boxes[rule] = _Box(rule.name, "rule", RULE)
        touched = roles(rule)
        found += [(rule, name, "test") for name in names if name in touched["writes"]]
        found += [(name, rule, "test") for name in names if name in touched["tests"]]
    edges: dict[Edge, str] = {}
    # Values come first, so that it is a test that leads backwards in a cycle, if any does.
    for source, target, use in sorted(found, key=lambda link: link[2] != "value"):
        edges.setdefault((source, target), use)
    return boxes, edges


def _draw_graph(
    axes: Axes, boxes: Mapping[Hashable, _Box], edges: Mapping[Edge, str], layout: Layout
) -> tuple[float, float]:
    """Draw boxes and arrows from the top left, and give their width and height."""
    widths: dict[int, float] = defaultdict(float)
    for node, box in boxes.items():
        column = layout.places[node][0]
        widths[column] = max(widths[column], box.width)
    lefts = list(accumulate((widths[k] + GAP for k in range(max(widths) + 1)), initial=0))
    spans = {
        node: (lefts[column], lefts[column + 1] - GAP, ROW * (height + 0.5))
        for node, (column, height) in layout.places.items()
    }
    for node, box in boxes.items():
        left, right, y = spans[node]
        outline = "round,pad=0,rounding_size=0.06"
        corner = left, y - BOX / 2
        axes.add_patch(FancyBboxPatch(corner, right - left, BOX, outline, fc=box.fill, ec=MUTED))
        middle = (left + right) / 2
        axes.text(middle, y - 0.01, _cut(box.name), ha="center", size=NAME, weight="bold")
        axes.text(middle, y + 0.14, box.kind, ha="center", size=7.5, color=MUTED)

    # The lines at one side of a box are spread over it, in the order of where they lead.
    sides: dict[tuple[Hashable, int], list[tuple[float, bool, str, Hashable]]] = defaultdict(list)
    ends = {}
    for edge, route in layout.routes.items():
        for side, end, beyond in ((1, route[0], route[1]), (0, route[-1], route[-2])):
            ends[edge, side] = spans[beyond][2], end == edge[1], edges[edge], beyond
            if ends[edge, side] not in sides[end, side]:
                sides[end, side].append(ends[edge, side])
    for edge, route in layout.routes.items():
        points = [(x, spans[station][2]) for station in route for x in spans[station][:2]][1:-1]
        for side, at, end in ((1, 0, route[0]), (0, -1, route[-1])):
            lines = sorted(sides[end, side], key=lambda line: line[:3])
            share = (lines.index(ends[edge, side]) + 0.5) / len(lines) - 0.5
            points[at] = points[at][0], points[at][1] + 0.85 * BOX * share
        _draw_arrow(axes, points if route[0] == edge[0] else points[::-1], edges[edge])
    for (source, target), use in edges.items():
        if source == target:
            left, right, y = spans[source]
            x, top = (left + right) / 2, y - BOX / 2
            loop = [(x - 0.1, top), (x - 0.14, top - 0.19), (x + 0.14, top - 0.19), (x + 0.1, top)]
            _draw_curve(axes, loop, use)
            axes.plot(x + 0.1, top - 0.03, "v", markersize=3.5, color=LINES[use][0])
    return lefts[-1] - GAP, max(y for _, _, y in spans.values()) + ROW / 2


def _draw_arrow(axes: Axes, points: Sequence[tuple[float, float]], use: str) -> None:
    """A line that is level at each of `points`, with a head at the last."""
    *stations, (x, y) = points
    heading = 1 if x > stations[-1][0] else -1
    x -= 0.035 * heading
    controls = [points[0]]
    for (x0, y0), (x1, y1) in pairwise([*stations, (x - 0.03 * heading, y)]):
        controls += [((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1), (x1, y1)]
    _draw_curve(axes, controls, use)
    axes.plot(x, y, ">" if heading > 0 else "<", markersize=4, color=LINES[use][0])


def _draw_curve(axes: Axes, controls: Sequence[tuple[float, float]], use: str) -> None:
    colour, dashes = LINES[use]
    path = Path(controls, [Path.MOVETO] + [Path.CURVE4] * (len(controls) - 1))
    # A value is drawn over a test where the two share a line.
    order = 0.5 + 0.1 * (use == "value")
    axes.add_patch(PathPatch(path, fill=False, ec=colour, ls=dashes, lw=1, zorder=order))


def _draw_grid(
    axes: Axes, rules: Sequence[Rule], names: Mapping[str, list[str]], top: float
) -> tuple[float, float]:
    """Draw a row for each rule and a column for each part, and give the right and bottom edges."""
    rows = {rule.name: roles(rule) for rule in rules[:MOST_RULES]}
    used = {name for row in rows.values() for touched in row.values() for name in touched}
    columns = {
        name: name + f" +{len(further)}" * bool(further)
        for name, further in names.items()
        if name in used
    }
    overhang = 0.7 * max(map(_inches, columns.values()))
    left = max(*map(_inches, rows), 1.3) + 0.1
    top += overhang + 0.15
    right, bottom = left + CELL * len(columns), top + CELL * len(rows)
    x = {name: left + CELL * (i + 0.5) for i, name in enumerate(columns)}
    y = {name: top + CELL * (i + 0.5) for i, name in enumerate(rows)}
    axes.vlines(list(x.values()), top, bottom, FAINT, lw=0.8, zorder=0)
    axes.hlines(list(y.values()), left, right, FAINT, lw=0.8, zorder=0)
    axes.text(left - 0.08, top - 0.08, "rules, by priority", ha="right", size=NAME, weight="bold")
    for name, label in columns.items():
        axes.text(x[name], top - 0.03, _cut(label), size=NAME, rotation=45, rotation_mode="anchor")
    for name in rows:
        axes.text(left - 0.08, y[name], _cut(name), size=NAME, ha="right", va="center")
    for role in MARKS:
        cells = [(part, rule) for rule in rows for part in columns if part in rows[rule][role]]
        axes.add_line(_marks([x[part] for part, _ in cells], [y[rule] for _, rule in cells], role))
    if len(rules) > len(rows):
        bottom += CELL
        axes.text(left, bottom, f"and {len(rules) - len(rows)} more", size=NAME, color=FITTED)
    return right + overhang, bottom


def _marks(x: Sequence[float], y: Sequence[float], role: str) -> Line2D:
    marker, size, edge, face = MARKS[role]
    line = Line2D(x, y, linestyle="", marker=marker, markersize=size, label=role)
    line.set(markeredgecolor=edge, markerfacecolor=face)
    return line


def _draw_key(axes: Axes, used: set[str], grid: bool) -> None:
    labels = {"value": "value", "test": "control"}
    entries = [
        Line2D([], [], color=colour, linestyle=dashes, linewidth=1, label=labels[use])
        for use, (colour, dashes) in LINES.items()
        if use in used
    ]
    entries += [_marks([], [], role) for role in MARKS if grid]
    if entries:
        axes.legend(handles=entries, loc="lower left", ncols=5, fontsize=8, columnspacing=1.2)


def _cut(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= LONGEST else f"{name[: LONGEST - 1]}…"


def _inches(name: str) -> float:
    font = FontProperties(family="DejaVu Sans", size=NAME, weight="bold")
    return float(text_to_path.get_text_width_height_descent(_cut(name), font, False)[0]) / 72
