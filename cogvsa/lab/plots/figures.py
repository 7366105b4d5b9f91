"""Draws the model beside people."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cogvsa.canvas import Canvas
from cogvsa.lab.experiment import Experiment, Factor, Measure
from cogvsa.lab.result import Result, shown
from cogvsa.lab.scoring import Comparison, on_human_scale
from cogvsa.lab.style import FITTED, INK, MUTED, PREDICTED, WIDTH, style

#: Inches: the margins, the heading, and the room above and below a row of panels.
LEFT, RIGHT, HEADING, FOOT, ABOVE, BELOW, GAP = 0.75, 0.2, 1.1, 0.3, 0.5, 0.3, 0.14
#: A panel is as wide as it has points, but no narrower than this, and a row holds this many.
NARROWEST, ROW = 3.2, 50
RIVAL_DASHES = ("--", ":", "-.")
#: For models that are compared: colours that stay apart for colour-blind readers, and shapes.
LOOKS = ((FITTED, "o"), (PREDICTED, "s"), ("#009e73", "^"), ("#cc79a7", "D"), ("#56b4e9", "v"))
#: With more named conditions than this, a comparison plots models against people.
MOST_TICKS = 40


@dataclass(frozen=True)
class _Panel:
    title: str
    rows: pd.DataFrame
    #: Names for the places along x, where those are conditions and not numbers.
    ticks: Sequence[str] = ()

    @property
    def crowded(self) -> bool:
        """Whether the names are too long to stand side by side."""
        return len(self.ticks) * max(map(len, self.ticks), default=0) > 100

    @property
    def width(self) -> float:
        return max(NARROWEST, len(self.rows) + 0.4)


def main_figure(result: Result) -> Figure:
    """The experiment's own figure, or else the standard one of its headline measure."""
    with style():
        return result.experiment.figure(result) or plot_measure(result, next(iter(result.measures)))


def plot_measure(result: Result, name: str) -> Figure:
    """Model and people on one measure, with standard errors: a panel for each curve."""
    measure = next(each for each in result.experiment.measures if each.name == name)
    panels, x_label = _panels(result, measure, result.rows(name))
    draw = partial(_draw, measure=measure, people=_people(result, measure))
    return _frame(panels, measure, x_label, draw, _title(result, measure), _verdict(result, name))


def plot_models(results: Mapping[str, Result], name: str) -> Figure:
    """Several models, by their labels, beside people on one measure."""
    first = next(iter(results.values()))
    measure = next(each for each in first.experiment.measures if each.name == name)
    point = [*first.experiment.columns, "x"]
    rows, people = first.rows(name), _people(first, measure)
    labels = []
    for index, (label, result) in enumerate(results.items()):
        own = result.rows(name)
        own = (on_human_scale(own) if measure.rescaled else own).drop_duplicates(point)
        rows = rows.merge(
            own[[*point, "model", "model_se"]], how="left", on=point, suffixes=("", f" {index}")
        )
        free, rmse = (
            sum(each.free for each in result.parameters.values()),
            result.measures[name].rmse,
        )
        labels.append(f"{label}: {free} free" + ("" if rmse is None else f", RMSE {shown(rmse)}"))
    panels, x_label = _panels(first, measure, rows)
    scatter = len(panels[0].ticks) > MOST_TICKS and bool(rows["human"].notna().any())
    if scatter:
        rows = rows.dropna(subset="human")
        panels, x_label = (
            [_Panel("", rows.assign(x=rows["human"]).sort_values("x"))],
            f"People: {people}",
        )

    def draw(axes: Axes, panel: _Panel) -> None:
        rows = panel.rows if scatter else _gapped(panel.rows)
        x, line = rows["x"], "" if panel.ticks or scatter else "-"
        if scatter:
            axes.plot(x, x, color=INK, linewidth=1)
        else:
            _draw_people(axes, panel, people)
        for index, (label, (colour, marker)) in enumerate(zip(labels, cycle(LOOKS))):
            # Side by side, where no line would show that one point hides another.
            shift = (index + 1) * min(0.4 / len(labels), 0.02 * len(x)) if panel.ticks else 0
            means, errors = rows[f"model {index}"], rows[f"model_se {index}"].fillna(0)
            look: dict[str, Any] = {"color": colour, "ms": 4, "lw": 1.8, "elinewidth": 0.8}
            axes.errorbar(x + shift, means, errors, fmt=marker + line, label=label, **look)
        axes.set_title(panel.title, fontsize=10, fontweight="bold")
        _axis(axes, panel)

    score = first.measures[name]
    scaled = " Models are put on the human scale." * (measure.rescaled and score.r is not None)
    note = f"Bars are one standard error.{scaled} {_scales(score)}"
    return _frame(panels, measure, x_label, draw, _title(first, measure), note)


def _frame(
    panels: Sequence[_Panel],
    measure: Measure,
    x_label: str,
    draw: Callable[[Axes, _Panel], None],
    title: str,
    note: str,
) -> Figure:
    lines = _lines(panels)
    tall = 1.6 if len(lines) > 1 else 2.7 if len(panels) > 1 else 2.3
    above = ABOVE if panels[0].title else 0.1
    below = BELOW + (0.9 if panels[0].crowded else 0)
    height = HEADING + len(lines) * (above + tall + below) + FOOT
    with style():
        figure = Canvas(figsize=(WIDTH, height))
        first = None
        for number, line in enumerate(lines, start=1):
            inches = (WIDTH - LEFT - RIGHT - GAP * (len(line) - 1)) / sum(p.width for p in line)
            left, bottom = LEFT, height - HEADING - number * (above + tall + below) + below
            for panel in line:
                wide = inches * panel.width
                box = (left / WIDTH, bottom / height, wide / WIDTH, tall / height)
                axes = figure.add_axes(box, sharey=first)
                first = first or axes
                draw(axes, panel)
                axes.tick_params(axis="y", length=0, labelleft=panel is line[0])
                left += wide + GAP
        low, high = measure.bounds
        if first is not None and math.isfinite(high - low):
            first.set_ylim(low - 0.04 * (high - low), high + 0.05 * (high - low))
            first.set_yticks(np.linspace(low, high, 5))
        middle = (height - HEADING - above + FOOT + below) / 2 / height
        figure.text(0.018, middle, measure.label, rotation=90, ha="center", va="center")
        figure.text((WIDTH + LEFT - RIGHT) / 2 / WIDTH, 0.12 / height, x_label, ha="center")
        _heading(figure, title, note, height)
    return figure


def plot_curves(result: Result, curves: Mapping[str, pd.DataFrame], x_label: str) -> Figure:
    """A row of panels by title, each some rows of one measure, drawn against their column ``x``."""
    measures = {each.name: each for each in result.experiment.measures}
    height, first = HEADING + ABOVE + 2.7 + BELOW + FOOT, dict[str, Axes]()
    with style():
        figure = Canvas(figsize=(WIDTH, height))
        margins = {"left": LEFT / WIDTH, "right": 1 - RIGHT / WIDTH, "wspace": 0.22}
        top, bottom = 1 - (HEADING + ABOVE) / height, (BELOW + FOOT) / height
        grid = figure.add_gridspec(1, len(curves), top=top, bottom=bottom, **margins)
        for column, (title, rows) in enumerate(curves.items()):
            measure = measures[rows["measure"].iloc[0]]
            axes = figure.add_subplot(grid[column], sharey=first.get(measure.name))
            rows = rows.assign(**{b.name: b.predict(rows) for b in measure.baselines if b.drawn})
            _draw(axes, _Panel(title, rows.sort_values("x")), measure, result.people)
            leads = first.setdefault(measure.name, axes) is axes
            axes.tick_params(axis="y", length=0, labelleft=leads)
            axes.set_ylabel(measure.label if leads else "")
        figure.text((WIDTH + LEFT - RIGHT) / 2 / WIDTH, 0.12 / height, x_label, ha="center")
        name = next(iter(result.measures))
        _heading(figure, _title(result, measures[name]), _verdict(result, name), height)
    return figure


def _panels(result: Result, measure: Measure, rows: pd.DataFrame) -> tuple[list[_Panel], str]:
    experiment = result.experiment
    rows = rows.assign(**{b.name: b.predict(rows) for b in measure.baselines if b.drawn})
    numeric = all(pd.api.types.is_numeric_dtype(rows[name]) for name in experiment.columns)
    if numeric:
        rows = rows.sort_values(experiment.columns)
    conditions = experiment.conditions_of(rows)
    if measure.x_label is not None:
        curves = [rows[experiment.within(rows, [each])].sort_values("x") for each in conditions]
        return list(map(_Panel, map(experiment.caption, conditions), curves)), measure.x_label
    said = [each for each in experiment.factors if (rows[each.name] != each.usual).any()]
    label = ", ".join(factor.label for factor in said or experiment.factors)
    if numeric and len(experiment.factors) == 1:
        return [_Panel("", rows.assign(x=rows[experiment.columns[0]]))], label
    if along := _abscissa(experiment, rows):
        others = [each for each in experiment.factors if each is not along]
        panels = []
        for levels, curve in rows.groupby([each.name for each in others], sort=False):
            words = (f.in_words(at) for f, at in zip(others, levels, strict=True) if at != f.usual)
            points = curve.assign(x=curve[along.name]).sort_values("x")
            panels.append(_Panel(", ".join(words), points))
        return panels, along.label
    listed: list[Any] = rows.to_dict("records")
    ticks = [experiment.caption(each) for each in listed]
    return [_Panel("", rows.assign(x=range(len(rows))), ticks)], label


def _abscissa(experiment: Experiment[Any], rows: pd.DataFrame) -> Factor | None:
    """The numeric factor that gives the longest curves, if all of them have three points."""

    def shortest(factor: Factor) -> int:
        others = [name for name in experiment.columns if name != factor.name]
        return int(rows.groupby(others).size().min())

    numeric = [f for f in experiment.factors if pd.api.types.is_numeric_dtype(rows[f.name])]
    return max((each for each in numeric if shortest(each) >= 3), key=shortest, default=None)


def _lines(panels: Sequence[_Panel]) -> list[list[_Panel]]:
    """The panels in order, in rows of about equal width."""
    total = sum(panel.width for panel in panels)
    lines: list[list[_Panel]] = [[] for _ in range(math.ceil(total / ROW))]
    before = 0.0
    for panel in panels:
        lines[int((before + panel.width / 2) / total * len(lines))].append(panel)
        before += panel.width
    return [line for line in lines if line]


def _gapped(rows: pd.DataFrame) -> pd.DataFrame:
    """A curve over lags has no point at 0, so no line joins its two sides."""
    x = rows["x"]
    if not {-1, 1} <= set(x) or (x == 0).any() or (x % 1).any():
        return rows
    gap = rows[x == 1][["x", "fitted"]].assign(x=0)
    return pd.concat([rows[x < 0], gap, rows[x > 0]], ignore_index=True)


def _draw_people(axes: Axes, panel: _Panel, people: str) -> None:
    rows, joined = _gapped(panel.rows.dropna(subset="human")), "" if panel.ticks else "-"
    if rows.empty:
        return
    axes.errorbar(
        rows["x"],
        rows["human"],
        rows["human_se"].fillna(0),
        color=INK,
        linestyle=joined,
        marker="o",
        markersize=4,
        markerfacecolor="white",
        linewidth=1,
        zorder=4,
        label=f"People: {people}",
    )


def _draw(axes: Axes, panel: _Panel, measure: Measure, people: str) -> None:
    _draw_people(axes, panel, people)
    rows, joined = _gapped(panel.rows), "" if panel.ticks else "-"
    x, model, error = rows["x"], rows["model"], rows["model_se"].fillna(0)
    alike = rows["fitted"].nunique() == 1
    if not alike:
        axes.plot(x, model, color=MUTED, linestyle=joined, alpha=0.5)
    for role, colour, chosen in (
        ("fitted", FITTED, rows["fitted"]),
        ("predicted", PREDICTED, ~rows["fitted"]),
    ):
        if not chosen.any():
            continue
        line = joined if alike else ""
        label = f"Model, {role}"
        axes.plot(x[chosen], model[chosen], "o" + line, color=colour, ms=4.5, lw=2.2, label=label)
        if line and len(rows) > 1:
            axes.fill_between(x, model - error, model + error, color=colour, alpha=0.18, lw=0)
        else:
            axes.errorbar(x[chosen], model[chosen], error[chosen], fmt="none", color=colour)
        if alike and panel.title:
            axes.set_title(panel.title, fontsize=10, fontweight="bold", pad=16)
            axes.text(0.5, 1.02, role, transform=axes.transAxes, ha="center", size=8, color=colour)
    if not alike:
        axes.set_title(panel.title, fontsize=10, fontweight="bold", pad=16)
    for index, rival in enumerate(each for each in measure.baselines if each.drawn):
        dashes = RIVAL_DASHES[index % len(RIVAL_DASHES)]
        axes.plot(x, rows[rival.name], color=MUTED, linestyle=dashes, label=rival.name)
    _axis(axes, panel)


def _axis(axes: Axes, panel: _Panel) -> None:
    x = panel.rows["x"]
    margin = 0.7 * (x.max() - x.min()) / (len(x) - 1) if x.nunique() > 1 else 1
    axes.set_xlim(x.min() - margin, x.max() + margin)
    if panel.ticks:
        slant: dict[str, Any] = {"rotation": 35, "ha": "right"} if panel.crowded else {}
        axes.set_xticks(x, panel.ticks, **slant)
    elif len(x) <= 20:
        axes.set_xticks(x, [f"{value:g}" for value in x])
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y")
    axes.spines["left"].set_visible(False)


def _people(result: Result, measure: Measure) -> str:
    return measure.authors if measure.authors and not result.human_file else result.people


def _title(result: Result, measure: Measure) -> str:
    headline = measure.name == next(iter(result.measures))
    return (headline and result.experiment.summary) or measure.label


def _verdict(result: Result, name: str) -> str:
    score = result.measures[name]
    neurons = (
        "without neurons" if result.backend == "ideal" else f"in {result.neurons:,} spiking neurons"
    )
    subject = f"{result.model} {neurons}, n = {result.subjects}."
    if result.rows(name)["human"].isna().all():
        return f"{subject}  There are no human figures."
    return (
        f"{subject}  r = {shown(score.r)}, RMSE = {shown(score.rmse)} over {score.points} points "
        + _scales(score)
    )


def _scales(score: Comparison) -> str:
    """The figures against which an RMSE and a correlation are to be judged."""
    scales = {
        "noise": score.noise_rmse,
        **{name: each["rmse"] for name, each in list(score.baselines.items())[:1]},
        "ceiling r": score.ceiling.r if score.ceiling else None,
    }
    known = [f"{name} {shown(value)}" for name, value in scales.items() if value is not None]
    return f"({'; '.join(known)})" if known else ""


def _heading(figure: Figure, title: str, note: str, height: float) -> None:
    left = LEFT / WIDTH
    figure.text(left, 1 - 0.36 / height, title, size=14, weight="bold")
    figure.text(left, 1 - 0.62 / height, note, size=9, color=MUTED)
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    order = sorted(entries, key=lambda label: (not label.startswith("People"), label))
    figure.legend(
        handles=[entries[label] for label in order],
        loc="upper left",
        bbox_to_anchor=(left, 1 - 0.78 / height),
        ncols=4 if sum(map(len, order[:4])) < 110 else 3,
        fontsize=9,
        borderpad=0,
        borderaxespad=0,
    )
