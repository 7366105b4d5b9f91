"""Draws the model beside people."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cogvsa.canvas import Canvas
from cogvsa.lab.experiment import Measure
from cogvsa.lab.result import Result, shown
from cogvsa.lab.style import FITTED, INK, MUTED, PREDICTED, WIDTH, style

#: Inches: the margins, the heading, and the room above and below a row of panels.
LEFT, RIGHT, HEADING, FOOT, ABOVE, BELOW, GAP = 0.75, 0.2, 1.1, 0.3, 0.5, 0.3, 0.14
#: A panel is as wide as it has points, but no narrower than this, and a row holds this many.
NARROWEST, ROW = 3.2, 44
RIVAL_DASHES = ("--", ":", "-.")


@dataclass(frozen=True)
class _Panel:
    title: str
    rows: pd.DataFrame
    #: Names for the places along x, where those are conditions and not numbers.
    ticks: Sequence[str] = ()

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
    panels, x_label = _panels(result, measure)
    lines = _lines(panels)
    people = measure.authors if measure.authors and not result.human_file else result.people
    tall = 1.6 if len(lines) > 1 else 2.7 if len(panels) > 1 else 2.3
    above = ABOVE if panels[0].title else 0.1
    below = BELOW + (0.9 if panels[0].ticks else 0)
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
                _draw(axes, panel, measure, people)
                axes.tick_params(axis="y", length=0, labelleft=panel is line[0])
                left += wide + GAP
        low, high = measure.bounds
        if first is not None and math.isfinite(high - low):
            first.set_ylim(low - 0.04 * (high - low), high + 0.05 * (high - low))
            first.set_yticks(np.linspace(low, high, 5))
        middle = (height - HEADING - above + FOOT + below) / 2 / height
        figure.text(0.018, middle, measure.label, rotation=90, ha="center", va="center")
        figure.text((WIDTH + LEFT - RIGHT) / 2 / WIDTH, 0.12 / height, x_label, ha="center")
        _heading(figure, result, measure, height)
    return figure


def _panels(result: Result, measure: Measure) -> tuple[list[_Panel], str]:
    experiment, rows = result.experiment, result.rows(measure.name)
    rows = rows.assign(**{b.name: b.predict(rows) for b in measure.baselines if b.drawn})
    numeric = all(pd.api.types.is_numeric_dtype(rows[name]) for name in experiment.columns)
    if numeric:
        rows = rows.sort_values(experiment.columns)
    conditions = experiment.conditions_of(rows)
    if measure.x_label is not None:
        curves = [rows[experiment.within(rows, [each])].sort_values("x") for each in conditions]
        return list(map(_Panel, map(experiment.caption, conditions), curves)), measure.x_label
    label = ", ".join(factor.label for factor in experiment.factors)
    if numeric and len(experiment.factors) == 1:
        return [_Panel("", rows.assign(x=rows[experiment.columns[0]]))], label
    ticks = [experiment.caption(each) for each in conditions]
    return [_Panel("", rows.assign(x=range(len(rows))), ticks)], label


def _lines(panels: Sequence[_Panel]) -> list[list[_Panel]]:
    """The panels in order, in rows of about equal width."""
    total = sum(panel.width for panel in panels)
    lines: list[list[_Panel]] = [[] for _ in range(math.ceil(total / ROW))]
    before = 0.0
    for panel in panels:
        lines[int((before + panel.width / 2) / total * len(lines))].append(panel)
        before += panel.width
    return [line for line in lines if line]


def _draw(axes: Axes, panel: _Panel, measure: Measure, people: str) -> None:
    rows, joined = panel.rows, "" if panel.ticks else "-"
    x, model, error = rows["x"], rows["model"], rows["model_se"].fillna(0)
    axes.errorbar(
        x,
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

    margin = 0.7 * (x.max() - x.min()) / (len(x) - 1) if len(x) > 1 else 1
    axes.set_xlim(x.min() - margin, x.max() + margin)
    if panel.ticks:
        axes.set_xticks(x, panel.ticks, rotation=35, ha="right")
    elif len(x) <= 20:
        axes.set_xticks(x, [f"{value:g}" for value in x])
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y")
    axes.spines["left"].set_visible(False)


def _heading(figure: Figure, result: Result, measure: Measure, height: float) -> None:
    score = result.measures[measure.name]
    subject = (
        f"{result.model} without neurons"
        if result.backend == "ideal"
        else f"{result.model} in {result.neurons:,} spiking neurons"
    )
    scales = [] if score.noise_rmse is None else [f"noise {shown(score.noise_rmse)}"]
    scales += [f"{name} {shown(each['rmse'])}" for name, each in score.baselines.items()][:1]
    headline = measure.name == next(iter(result.measures))
    left = LEFT / WIDTH
    title = result.experiment.summary if headline else measure.label
    figure.text(left, 1 - 0.36 / height, title, size=14, weight="bold")
    figure.text(
        left,
        1 - 0.62 / height,
        f"{subject}, n = {result.subjects}.  r = {shown(score.r)}, RMSE = {shown(score.rmse)} "
        f"over {score.points} points ({'; '.join(scales)})",
        size=9,
        color=MUTED,
    )
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    order = sorted(entries, key=lambda label: (not label.startswith("People"), label))
    figure.legend(
        handles=[entries[label] for label in order],
        loc="upper left",
        bbox_to_anchor=(left, 1 - 0.78 / height),
        ncols=4,
        fontsize=9,
        borderpad=0,
        borderaxespad=0,
    )
