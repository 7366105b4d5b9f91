"""A sweep's figure and page."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from cogvsa.canvas import Canvas
from cogvsa.errors import UnknownNameError
from cogvsa.lab.fitting.sweeps import Sweep
from cogvsa.lab.reports.pages import render
from cogvsa.lab.reports.report import Section
from cogvsa.lab.style import FITTED, INK, MUTED, WIDTH, style

#: The most rows of panels, labelled levels on an axis, cells with a number, and rows on a page.
FACETS, TICKS, NUMBERED, LISTED = 6, 8, 64, 200
#: By what a panel shows, the levels that are ruled across it.
REFERENCES = {
    "model": [("human", "People", "--")],
    "rmse": [("noise_rmse", "Noise in the data", "-."), ("baseline_rmse", "Baseline", ":")],
}


def plot_sweep(swept: Sweep, measure: str | None = None) -> Figure:
    """A measure's mean and its RMSE from people over a sweep's grid; by default the headline's.

    The first axis runs along x, and the second gives lines and the rows of a heat map. Further
    axes give rows of panels. Past six rows, each axis gets its own, with a dot for every cell.
    """
    measure = measure or swept.measures[0]
    if measure not in swept.measures:
        raise UnknownNameError.among("measure", measure, swept.measures)
    about = next(each for each in swept.experiment.measures if each.name == measure)
    cells, names = swept.rows(measure), list(swept.axes)
    if about.rescaled:
        cells = cells.assign(human=math.nan)
    labels = {"model": f"{about.label}, mean", "rmse": "RMSE from people"}
    shown = [name for name in labels if name == "model" or cells[name].notna().any()]
    facets = list(itertools.product(*(swept.axes[name] for name in names[2:])))
    rows = len(facets) if len(facets) <= FACETS else len(names)
    with style():
        figure = Canvas(figsize=(WIDTH, 1.2 + 3 * rows))
        figure.set_layout_engine("constrained", h_pad=0.1, w_pad=0.12)
        panels = figure.subplots(rows, len(shown), squeeze=False, sharey="col")
        for row, place in np.ndindex(panels.shape):
            axes, column = panels.item(row, place), shown[place]
            if len(facets) > FACETS:
                _dots(axes, cells, names[row], column)
                _frame(axes, cells, names[row], column, labels[column])
                continue
            facet = dict(zip(names[2:], facets[row], strict=True))
            some = cells[(cells[list(facet)] == pd.Series(facet, dtype=float)).all(axis=1)]
            axes.set_title(", ".join(f"{name} {each:g}" for name, each in facet.items()), size=10)
            if column == "rmse" and len(names) > 1:
                _heat(axes, some, names[:2], cells[column], labels[column])
            else:
                _lines(axes, some, names[:2], column)
                _frame(axes, cells, names[0], column, labels[column])
        entries = {
            label: handle
            for axes in panels[0]
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        if entries:
            figure.legend(
                entries.values(), entries, loc="outside lower center", ncols=5, fontsize=9
            )
        figure.suptitle(_title(swept), x=0.01, ha="left", size=13, weight="bold")
    return figure


def _lines(axes: Axes, cells: pd.DataFrame, names: Sequence[str], column: str) -> None:
    lines = list(cells.groupby(names[1])) if len(names) > 1 else [(None, cells)]
    for index, (_, line) in enumerate(lines):
        line = line.sort_values(names[0])
        labelled = len(names) > 1 and index in _thinned(len(lines))
        axes.errorbar(
            line[names[0]],
            line[column],
            line["model_se"].fillna(0) if column == "model" else None,
            color=colormaps["viridis"](0.85 * index / (len(lines) - 1)) if lines[1:] else FITTED,
            marker="o",
            markersize=4,
            elinewidth=0.8,
            label=f"{names[1]} {line[names[1]].iloc[0]:g}" if labelled else None,
        )


def _dots(axes: Axes, cells: pd.DataFrame, name: str, column: str) -> None:
    axes.plot(cells[name], cells[column], ".", color=MUTED, alpha=0.4)
    axes.plot(cells.groupby(name)[column].mean(), "o-", color=FITTED, label="Mean of the cells")


def _frame(axes: Axes, cells: pd.DataFrame, x: str, column: str, label: str) -> None:
    for name, text, dashes in REFERENCES[column]:
        if cells[name].notna().any():
            axes.axhline(cells[name].mean(), color=INK, linestyle=dashes, linewidth=1, label=text)
    levels = np.unique(cells[x])
    # Levels that grow by a factor, as dimensions do, would crowd at the left.
    if len(levels) > 2 and levels[0] > 0 and np.diff(levels)[-1] > 1.9 * np.diff(levels)[0]:
        axes.set_xscale("log")
        axes.minorticks_off()
    ticks = levels[_thinned(len(levels))]
    axes.set_xticks(ticks, [f"{each:.4g}" for each in ticks])
    axes.set(xlabel=x, ylabel=label)
    axes.grid(axis="y")


def _heat(
    axes: Axes, cells: pd.DataFrame, names: Sequence[str], every: "pd.Series[float]", label: str
) -> None:
    table = cells.pivot(index=names[1], columns=names[0], values="rmse")
    values, scale = table.to_numpy(float), Normalize(every.min(), every.max())
    image = axes.imshow(values, "Blues_r", scale, aspect="auto", origin="lower")
    axes.figure.colorbar(image, label=label)
    for axis, levels in ((axes.xaxis, table.columns), (axes.yaxis, table.index)):
        places = _thinned(len(levels))
        axis.set_ticks(places, [f"{levels[each]:.4g}" for each in places])
        axis.set_label_text(str(levels.name))
    if values.size <= NUMBERED and values.shape[1] <= TICKS:
        for (y, x), value in np.ndenumerate(values):
            colour = "white" if scale(value) < 0.45 else INK
            text = "" if math.isnan(value) else f"{value:.3g}"
            axes.text(x, y, text, color=colour, size=8, ha="center", va="center")


def _thinned(count: int) -> list[int]:
    return list(range(0, count, math.ceil(count / TICKS)))


def _title(swept: Sweep) -> str:
    backend = swept.shared["backend"]
    return f"{swept.experiment.name}: {swept.shared['model']} on the {backend} backend"


def cell_table(swept: Sweep, measure: str, most: int) -> tuple[str, pd.DataFrame]:
    """A measure's cells with a caption: all of them, or else the `most` nearest to people."""
    cells = swept.rows(measure)[[*swept.axes, "model", "model_se", "r", "rmse", "neurons"]]
    if len(cells) <= most:
        return f"{measure} in each cell:", cells
    if cells["rmse"].isna().all():
        return f"{measure} in the first {most} of {len(cells)} cells:", cells[:most]
    caption = f"{measure} in the {most} of {len(cells)} cells that are nearest to people:"
    return caption, cells.nsmallest(most, "rmse")


def sweep_sections(swept: Sweep) -> list[Section]:
    """What the page of a sweep shows, and a notebook."""
    labels = {each.name: each.label for each in swept.experiment.measures}
    text = (
        f"Means are over all of a measure's points, with one standard error between subjects. "
        f"People: {swept.shared['human']}."
    )
    headline, *others = swept.measures
    caption, table = cell_table(swept, headline, LISTED)
    fixed = [f"{name} = {value:g}" for name, value in swept.shared["parameters"].items()]
    for part, lesion in swept.shared["lesions"].items():
        weights = "solved again" if lesion["retrained"] else "left as they were"
        share = "" if lesion["share"] is None else f" of {lesion['share']:g}"
        fixed.append(f"after the lesion{share} in {part}, the weights are {weights}")
    return [
        Section(labels[headline], "\n".join([text, *swept.notes]), plot_sweep(swept)),
        Section("The cells", caption, table=table),
        *(Section(labels[name], figure=plot_sweep(swept, name)) for name in others),
        *[Section("In every cell", "; ".join(fixed))] * bool(fixed),
    ]


def sweep_page(swept: Sweep) -> str:
    """The HTML of a sweep's report."""
    shared = swept.shared
    return render(
        "page.html",
        title=_title(swept),
        note=(
            f"Seed {shared['seed']}. Every cell has the same {shared['subjects']} subjects. "
            f"Trials in each condition: {shared['trials_per_condition']}."
        ),
        links={},
        sections=sweep_sections(swept),
    )
