"""Draws one trial: for each part, its spikes above what they stand for."""

import math
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cogvsa.lab.example import Example, Trace
from cogvsa.lab.style import FITTED, INK, MUTED, WIDTH, style

#: Inches for a raster, a part's content and a row of the rule log.
RASTER, CONTENT, RULE = 0.5, 0.8, 0.16
#: The most neurons in a raster that can still be told apart.
NEURONS = 30
#: A symbol is named if its similarity reaches this share of the part's highest; at most so many.
PROMINENT, NAMED = 0.45, 16


def plot_trial(example: Example) -> Figure:
    """Every part of the model through one trial, and the rules that fired."""
    rules = list(dict.fromkeys(rule for rule, _, _ in example.firings))
    heights = []
    for trace in example.traces.values():
        heights += [RASTER, CONTENT] if trace.spikes else [CONTENT]
    if rules:
        heights.append(RULE * (len(rules) + 1))
    with style():
        figure = Figure(figsize=(WIDTH, 1.2 * sum(heights) + 0.6), layout="constrained")
        rows = iter(
            figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights).flat
        )
        colours: dict[str, str] = {}
        for name, trace in example.traces.items():
            axes = next(rows)
            axes.set_title(name, loc="left", fontsize=10, fontweight="bold", pad=3)
            if trace.spikes:
                _raster(axes, trace)
                axes = next(rows)
            _content(axes, trace, colours)
            axes.set_xlim(0, trace.content.index[-1])
        if rules:
            _log(next(rows), rules, example.firings)
        figure.axes[-1].set_xlabel("Time (s)")
        figure.align_ylabels()
    return figure


def _raster(axes: Axes, trace: Trace) -> None:
    trains = trace.spikes[:: math.ceil(len(trace.spikes) / NEURONS)]
    neurons = np.repeat(np.arange(len(trains)), [len(train) for train in trains])
    axes.plot(np.concatenate(trains), neurons, "|", color=INK, markersize=0.9, markeredgewidth=0.25)
    axes.set_ylim(-1, len(trains))
    axes.set_yticks([])
    axes.set_ylabel("spikes", fontsize=8, color=MUTED)
    axes.tick_params(bottom=False)
    axes.spines[:].set_visible(False)


def _content(axes: Axes, trace: Trace, colours: dict[str, str]) -> None:
    """Plot a part's content. `colours` keeps each symbol's colour from one part to the next."""
    content = trace.content
    axes.set_ylabel(trace.quantity, fontsize=8, color=MUTED)
    axes.yaxis.set_major_locator(MaxNLocator(3))
    if trace.quantity != "similarity":
        axes.plot(content, color=FITTED, linewidth=1.1)
        return
    peaks = content.max()
    top = peaks.max()
    prominent = peaks[peaks > PROMINENT * top].nlargest(NAMED).index
    if len(prominent) < len(peaks):
        rest = content.drop(columns=prominent)
        axes.fill_between(content.index, rest.min(axis=1), rest.max(axis=1), color="#d5d9e2", lw=0)
    palette = list(matplotlib.colors.TABLEAU_COLORS)
    for symbol in content[prominent].idxmax().sort_values().index:
        colour = colours.setdefault(symbol, palette[len(colours) % len(palette)])
        axes.plot(content[symbol], color=colour, linewidth=1.1)
        # The middle of its time near the peak, so that a plateau is named at its centre.
        high = content.index[content[symbol] >= 0.9 * peaks[symbol]]
        place = (high[len(high) // 2], peaks[symbol] + 0.05 * top)
        axes.annotate(symbol, place, color=colour, size=7.5, ha="center", va="bottom")
    if top > 0:
        axes.set_ylim(top=1.35 * top)


def _log(axes: Axes, rules: Sequence[str], firings: Sequence[tuple[str, float, float]]) -> None:
    for row, name in enumerate(rules):
        spans = [(start, end - start) for rule, start, end in firings if rule == name]
        axes.broken_barh(spans, (row - 0.35, 0.7), color=FITTED)
    axes.set_yticks(range(len(rules)), rules)
    axes.set_ylim(len(rules) - 0.4, -0.6)
    axes.set_title("rules fired", loc="left", fontsize=10, fontweight="bold", pad=3)
