"""Draws one trial: for each part, its spikes above what they stand for."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cogvsa.canvas import Canvas
from cogvsa.lab.example import HELD, Example, Trace
from cogvsa.lab.style import FITTED, INK, MUTED, WIDTH, style

#: Inches for a raster, a part's content, a row of the rule log and the world.
RASTER, CONTENT, RULE, WORLD = 0.6, 0.85, 0.16, 1.6
#: The most neurons in a raster that can still be told apart.
NEURONS = 30
#: A symbol is named if its similarity reaches this share of the part's highest; at most so many.
PROMINENT, NAMED = 0.45, 16
#: Seconds drawn before a symbol's rise and after its fall.
EDGE = 0.03
#: Names nearer than this share of the trial are stacked.
CROWDED = 0.02
#: In a trial of more seconds than this, names along the curves would run into each other.
LONG = 30
REST = "#dde1e9"
PALETTE = ("#1f6fd0", "#e8710a", "#188a4b", "#d12f3f", "#8250c4", "#0e8f9c", "#a8700f", "#cc3d9a")
#: Each symbol's colour, which it keeps from one panel to the next.
Colours = dict[str, str]


def plot_trial(example: Example, world: Callable[[Axes, Colours], None] | None = None) -> Figure:
    """Every part of the model through one trial, and the rules that fired.

    `world` draws what happened outside the model, in a last panel on the same time axis.
    """
    rules = list(dict.fromkeys(rule for rule, _, _ in example.firings))
    heights = []
    for trace in example.traces.values():
        content = RULE * (len(lanes) + 1) if (lanes := _lanes(trace)) else CONTENT
        heights += [RASTER, content] if trace.spikes else [content]
    if rules:
        heights.append(RULE * (len(rules) + 1))
    if world:
        heights.append(WORLD)
    with style():
        figure = Canvas(figsize=(WIDTH, 1.2 * sum(heights) + 0.6), layout="constrained")
        rows = iter(
            figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights).flat
        )
        colours: Colours = {}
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
        if world:
            world(next(rows), colours)
        figure.axes[-1].set_xlabel("Time (s)")
        figure.align_ylabels()
    return figure


def colour_of(symbol: str, colours: Colours) -> str:
    """A symbol's colour; a binding takes that of its first symbol."""
    return colours.setdefault(symbol.split("*")[0].strip(), PALETTE[len(colours) % len(PALETTE)])


def _lanes(trace: Trace) -> list[str]:
    """The symbols to draw in lanes of their own: all that are held, if names would not fit."""
    if trace.quantity != "similarity":
        return []
    # Leaving is told from noise at the threshold by a fall to half of it.
    content = trace.content
    held = (content > HELD).astype(float).where((content > HELD) | (content < HELD / 2)).ffill()
    visits = (held.diff() > 0).sum()
    symbols = list(visits[visits > 0].index)
    crowded = (visits > 1).sum() * 3 >= len(symbols) or content.index[-1] > LONG
    return symbols if crowded and len(symbols) <= NAMED else []


def _raster(axes: Axes, trace: Trace) -> None:
    trains = trace.spikes[:: math.ceil(len(trace.spikes) / NEURONS)]
    neurons = np.repeat(np.arange(len(trains)), [len(train) for train in trains])
    axes.plot(np.concatenate(trains), neurons, "|", color=INK, markersize=0.9, markeredgewidth=0.25)
    axes.set_ylim(-1, len(trains))
    axes.set_yticks([])
    axes.set_ylabel("spikes", fontsize=8, color=MUTED)
    axes.tick_params(bottom=False)
    axes.spines[:].set_visible(False)


def _content(axes: Axes, trace: Trace, colours: Colours) -> None:
    content = trace.content
    if lanes := _lanes(trace):
        for row, symbol in enumerate(lanes):
            edge = row + 0.85 * content[symbol].clip(0, 1.1)
            axes.fill_between(content.index, row, edge, color=colour_of(symbol, colours), lw=0)
        axes.set_yticks(np.arange(len(lanes)) + 0.4, lanes)
        axes.set_ylim(0, len(lanes))
        return
    axes.set_ylabel(trace.quantity, fontsize=8, color=MUTED)
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if trace.quantity != "similarity":
        axes.plot(content, color=FITTED, linewidth=1.1)
        return
    peaks = content.max()
    top = max(peaks.max(), HELD)
    prominent = peaks[peaks > PROMINENT * top].nlargest(NAMED).index
    rises = (content[prominent] > 0.75 * peaks[prominent]).idxmax().sort_values()
    rest = content.copy()
    labels: list[float] = []
    for symbol in rises.index:
        # A symbol is coloured from its rise until it has faded; its crosstalk joins the rest.
        curve, rise = content[symbol], rises[symbol]
        fading = curve.loc[curve[curve > 0.75 * peaks[symbol]].index[-1] :]
        fall = min(fading[fading < 0.15 * peaks[symbol]].index, default=curve.index[-1])
        span = slice(rise - EDGE, fall + EDGE)
        rest.loc[span, symbol] = np.nan
        colour = colour_of(symbol, colours)
        axes.plot(curve.loc[span], color=colour, linewidth=1.2)
        opening = content.loc[rise : min(fall, rise + 0.5)]
        time, height = float(np.mean(opening.index)), opening.max().max()
        below = sum(abs(time - other) < CROWDED * curve.index[-1] for other in labels)
        labels.append(time)
        axes.annotate(
            symbol,
            (time, height),
            (0, 3 + 8 * below),
            textcoords="offset points",
            color=colour,
            size=7.5,
            ha="center",
        )
    axes.fill_between(rest.index, rest.min(axis=1), rest.max(axis=1), color=REST, lw=0)
    axes.axhline(0, color=REST, linewidth=0.8, zorder=0)
    axes.set_ylim(top=1.35 * top)


def _log(axes: Axes, rules: Sequence[str], firings: Sequence[tuple[str, float, float]]) -> None:
    for row, name in enumerate(rules):
        spans = [(start, end - start) for rule, start, end in firings if rule == name]
        axes.broken_barh(spans, (row - 0.35, 0.7), color=FITTED)
    axes.set_yticks(range(len(rules)), rules)
    axes.set_ylim(len(rules) - 0.4, -0.6)
    axes.set_title("rules fired", loc="left", fontsize=10, fontweight="bold", pad=3)
