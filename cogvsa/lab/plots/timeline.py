"""Draws one trial: for each part, its spikes above what they stand for."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cogvsa.backends import TICK, Recording
from cogvsa.backends.recording import NO_SPIKES
from cogvsa.canvas import Canvas
from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.lab.plots.diagram import chosen_parts
from cogvsa.lab.runs.example import HELD, Example, Trace, traces_of
from cogvsa.lab.style import FITTED, INK, MUTED, WIDTH, style
from cogvsa.language.space import Array
from cogvsa.vectors import Vocabulary

#: Inches for a raster, a part's content, a row of the rule log and the world.
RASTER, CONTENT, RULE, WORLD = 0.6, 0.85, 0.16, 1.6
#: The most neurons in a raster that can still be told apart.
NEURONS = 30
#: A symbol is named if its similarity reaches this share of the part's highest; at most so many.
PROMINENT, NAMED = 0.45, 16
#: Seconds drawn before a symbol's rise and after its fall.
EDGE = 0.03
#: The share of the trial that a character of a name covers. Names that would touch are stacked.
CHARACTER = 0.0062
#: In a trial of more seconds than this, names along the curves would run into each other.
LONG = 30
REST = "#dde1e9"
PALETTE = ("#1f6fd0", "#e8710a", "#188a4b", "#d12f3f", "#8250c4", "#0e8f9c", "#a8700f", "#cc3d9a")
#: Each symbol's colour, which it keeps from one panel to the next.
Colours = dict[str, str]
#: The spike times of each neuron.
Trains = Sequence[Array]
T = TypeVar("T")
#: With more parts than this, laying a figure out takes a minute.
MOST_PANELS = 60


def plot_trial(
    example: Recording | Example,
    world: Callable[[Axes, Colours], None] | None = None,
    *,
    parts: Iterable[str] | None = None,
) -> Figure:
    """One trial: each part's spikes above its content, and then the rules that fired.

    Parameters
    ----------
    example
        A recording, or the ``example`` of a `Result`.
    world
        Draws what happened outside the model, in a last panel on the same time axis.
    parts
        The names of those to draw; all that were recorded by default.
    """
    return _stack(_traces(example, parts), example.firings, world)


def plot_similarity(
    recording: Recording | Example,
    parts: Iterable[str] | None = None,
    *,
    among: Vocabulary | None = None,
    ax: Axes | None = None,
) -> Figure:
    """What parts hold over time: their similarity to the strongest symbols, or their value.

    Parameters
    ----------
    parts
        One name or several; all that were recorded by default.
    among
        The symbols to compare with. By default they are the part's own or, if it has none, the
        symbols that other parts held and the bindings of those.
    ax
        Axes of your own in which to draw one part.
    """
    traces = _traces(recording, parts, among)
    if ax is not None:
        return _within(ax, traces, lambda trace: _content(ax, trace, {}))
    return _stack({name: replace(trace, spikes=()) for name, trace in traces.items()}, scale=1.5)


def plot_spikes(
    recording: Recording | Example, parts: Iterable[str] | None = None, *, ax: Axes | None = None
) -> Figure:
    """A raster of each part's sampled neurons, from a run with ``spikes=True``.

    Parameters
    ----------
    parts
        One name or several, of which ``"rules"`` is one; by default all that have neurons.
    ax
        Axes of your own in which to draw one part.
    """
    recording = _checked(recording)
    if isinstance(recording, Recording):
        sampled: Mapping[str, Trains] = recording.spikes
        span = recording.t[0] - TICK, recording.t[-1]
    else:
        sampled = {name: each.spikes for name, each in recording.traces.items() if each.spikes}
        span = _span(recording.traces)
    if not sampled:
        raise MismatchError(NO_SPIKES)
    rasters = {
        name: sampled[name] for name in chosen_parts(parts, list(sampled), "part with spikes")
    }

    def draw(axes: Axes, trains: Trains) -> None:
        _raster(axes, trains, 1.6, span)
        axes.set_xlim(span)
        axes.set_ylabel(f"{len(trains)} neurons")

    if ax is not None:
        return _within(ax, rasters, lambda trains: draw(ax, trains))
    with _panels([2 * RASTER] * len(rasters)) as (figure, rows):
        for (name, trains), axes in zip(rasters.items(), rows, strict=True):
            _title(axes, name)
            draw(axes, trains)
        axes.tick_params(bottom=True)
    return figure


def plot_rules(recording: Recording | Example, *, ax: Axes | None = None) -> Figure:
    """When each rule fired, as bars on a timeline. `ax` gives axes of your own to draw in."""
    recording = _checked(recording)
    firings = recording.firings
    if isinstance(recording, Recording):
        # Rules that never fired keep their rows, since that is often what one wants to know.
        rules = [rule.name for rule in recording.model.rules]
        span = recording.t[0] - TICK, recording.t[-1]
    else:
        rules, span = _fired(firings), _span(recording.traces)
    if not rules:
        raise MismatchError("There are no rules to show. Gates, made with model.when, are none.")
    rules = rules if len(rules) <= MOST_PANELS else _fired(firings) or rules[:MOST_PANELS]

    def draw(axes: Axes) -> None:
        _log(axes, rules, firings)
        axes.set_xlim(span)

    if ax is not None:
        return _within(ax, {"rules fired": ax}, draw)
    with _panels([RULE * (len(rules) + 1)]) as (figure, rows):
        draw(next(rows))
    return figure


def _checked(recording: Recording | Example) -> Recording | Example:
    if not isinstance(recording, Recording | Example):
        raise MismatchError(
            f"Expected a Recording, not a {type(recording).__name__}. Give what simulate returns, "
            "one of the list that Subject.run returns, or a Result's example."
        )
    return recording


def _traces(
    recording: Recording | Example, parts: Iterable[str] | None, among: Vocabulary | None = None
) -> dict[str, Trace]:
    if isinstance(_checked(recording), Example) and among is not None:
        raise MismatchError("A Result's example keeps no vectors to compare. Give a Recording.")
    if isinstance(recording, Example):
        names = chosen_parts(parts, list(recording.traces), "recorded part")
        return {name: recording.traces[name] for name in names}
    names = chosen_parts(parts, recording.parts, "recorded part")
    if len(names) > MOST_PANELS:
        raise InvalidValueError(
            f"A figure shows at most {MOST_PANELS} parts, not {len(names)}. Choose with `parts`."
        )
    if among is None:
        return traces_of(recording, names)
    return {name: Trace("similarity", recording.similarity(name, among), ()) for name in names}


def _span(traces: Mapping[str, Trace]) -> tuple[float, float]:
    times = next(iter(traces.values())).content.index
    return times[0] - TICK, times[-1]


def _fired(firings: Sequence[tuple[str, float, float]]) -> list[str]:
    return list(dict.fromkeys(rule for rule, _, _ in firings))


@contextmanager
def _panels(heights: Sequence[float]) -> Iterator[tuple[Figure, Iterator[Axes]]]:
    """A figure whose panels, of these heights, share a time axis."""
    if not heights:
        raise InvalidValueError("There is nothing to draw. Name a part that was active.")
    with style():
        figure = Canvas(figsize=(WIDTH, 1.2 * sum(heights) + 0.6), layout="constrained")
        rows = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
        yield figure, iter(rows.flat)
        figure.axes[-1].set_xlabel("Time (s)")
        figure.align_ylabels()


def _within(axes: Axes, named: Mapping[str, T], draw: Callable[[T], None]) -> Figure:
    """Draw the one thing that is `named` in a user's own axes."""
    if len(named) != 1:
        raise MismatchError(f"One pair of axes holds one part, not {len(named)}. Name it.")
    ((name, drawn),) = named.items()
    with style():
        _title(axes, name)
        draw(drawn)
    return axes.figure.figure


def _title(axes: Axes, name: str) -> None:
    axes.set_title(name, loc="left", fontsize=10, fontweight="bold", pad=3, parse_math=False)


def _stack(
    traces: Mapping[str, Trace],
    firings: Sequence[tuple[str, float, float]] = (),
    world: Callable[[Axes, Colours], None] | None = None,
    scale: float = 1.0,
) -> Figure:
    rules = _fired(firings)
    heights = []
    for trace in traces.values():
        content = RULE * (len(lanes) + 1) if (lanes := _lanes(trace)) else scale * CONTENT
        heights += [RASTER, content] if trace.spikes else [content]
    if rules:
        heights.append(RULE * (len(rules) + 1))
    if world:
        heights.append(WORLD)
    with _panels(heights) as (figure, rows):
        colours: Colours = {}
        for name, trace in traces.items():
            axes = next(rows)
            _title(axes, name)
            if trace.spikes:
                _raster(
                    axes,
                    trace.spikes[:: math.ceil(len(trace.spikes) / NEURONS)],
                    0.9,
                    _span(traces),
                )
                axes = next(rows)
            _content(axes, trace, colours)
            axes.set_xlim(_span(traces))
        if rules:
            _log(next(rows), rules, firings)
        if world:
            world(next(rows), colours)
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


def _raster(axes: Axes, trains: Trains, height: float, span: tuple[float, float]) -> None:
    # The marks are thinner in a longer trial, so that a high rate is no solid bar.
    width = np.clip(0.5 / (span[1] - span[0]), 0.25, 0.7)
    neurons = np.repeat(np.arange(len(trains)), [len(train) for train in trains])
    axes.plot(
        np.concatenate(trains), neurons, "|", color=INK, markersize=height, markeredgewidth=width
    )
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
        axes.set_yticks(np.arange(len(lanes)) + 0.4, lanes, parse_math=False)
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
    # The level of each name, and the times that it covers.
    labels: list[tuple[int, float, float]] = []
    for symbol in rises.index:
        # A symbol is coloured from its rise until it has faded; its crosstalk joins the rest.
        curve, rise = content[symbol], rises[symbol]
        fading = curve.loc[curve[curve > 0.75 * peaks[symbol]].index[-1] :]
        fall = min(fading[fading < 0.15 * peaks[symbol]].index, default=curve.index[-1])
        rising = curve.loc[:rise]
        onset = max(rising[rising < 0.3 * peaks[symbol]].index, default=curve.index[0])
        span = slice(onset - EDGE, fall + EDGE)
        rest.loc[span, symbol] = np.nan
        colour = colour_of(symbol, colours)
        axes.plot(curve.loc[span], color=colour, linewidth=1.2)
        opening = content.loc[rise : min(fall, rise + 0.5)]
        time, height = float(np.mean(opening.index)), opening.max().max()
        half = CHARACTER * len(symbol) * (curve.index[-1] - curve.index[0]) / 2
        taken = {level for level, start, end in labels if start - half < time < end + half}
        below = min(set(range(len(taken) + 1)) - taken)
        labels.append((below, time - half, time + half))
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
    axes.set_yticks(range(len(rules)), rules, parse_math=False)
    axes.set_ylim(len(rules) - 0.4, -0.6)
    _title(axes, "rules fired")
