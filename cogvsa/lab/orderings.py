"""Findings that are known only as an order of conditions, in experiments with one factor."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cogvsa.canvas import Canvas
from cogvsa.lab.criteria import Criterion
from cogvsa.lab.reports.report import Section
from cogvsa.lab.result import Result, shown
from cogvsa.lab.style import FITTED, INK, MUTED, PREDICTED, WIDTH


class Claim(NamedTuple):
    """That people score higher in one condition than in another, or at least as high."""

    measure: str
    higher: str
    lower: str
    strict: bool = True


def judge(result: Result, claims: Sequence[Claim]) -> dict[str, pd.DataFrame]:
    """The finding ``orderings``, with a row for each claim whose conditions were simulated."""
    (factor,) = result.experiment.columns
    points = result.summary.set_index(["measure", factor])[["model", "model_se"]]
    known = dict(zip(points.index, points.to_numpy(float).tolist(), strict=True))
    rows = []
    for measure, higher, lower, strict in claims:
        if (measure, higher) in known and (measure, lower) in known:
            (high, high_se), (low, low_se) = known[measure, higher], known[measure, lower]
            rows.append(
                {
                    "measure": measure,
                    "people": f"{higher} {'>' if strict else '>='} {lower}",
                    "difference": high - low,
                    "se": math.hypot(high_se, low_se),
                    "holds": high > low if strict else high >= low,
                }
            )
    return {"orderings": pd.DataFrame(rows)} if rows else {}


#: That every claim holds, in an experiment whose findings are those of `judge`.
IN_ORDER = Criterion(
    "failed orderings", lambda result: sum(~result.findings["orderings"]["holds"]), most=0
)


def ordering_sections(result: Result) -> list[Section]:
    """What `judge` found, for the report."""
    text = "Each order that people show, with the difference between the model's two means."
    return [Section("Orderings", text, table=table) for table in result.findings.values()]


def plot_levels(result: Result, note: str) -> Figure:
    """A panel of bars for each measure, with people's means, or else the order that they show."""
    (factor,) = result.experiment.factors
    measures = [each for each in result.experiment.measures if each.name in result.measures]
    widths = [len(result.rows(each.name)) + 1.5 for each in measures]
    figure = Canvas(figsize=(WIDTH, 5))
    figure.subplots_adjust(left=0.07, right=0.98, top=0.7, bottom=0.16, wspace=0.16)
    panels = figure.subplots(1, len(measures), squeeze=False, width_ratios=widths)[0]
    for axes, measure in zip(panels, measures, strict=True):
        rows, score = result.rows(measure.name), result.measures[measure.name]
        x = np.arange(len(rows))
        role, colour = ("fitted", FITTED) if rows["fitted"].any() else ("predicted", PREDICTED)
        bars = axes.bar(
            x, rows["model"], 0.6, yerr=rows["model_se"].fillna(0), color=colour, ecolor=MUTED
        )
        axes.bar_label(bars, fmt="%.2f", padding=5, size=8.5, color=colour)
        if score.rmse is None:
            verdict = "People's are known only as an order"
        else:
            verdict = f"RMSE {shown(score.rmse)} (baseline {shown(score.baseline_rmse)})"
            errors = rows["human_se"].fillna(0)
            axes.errorbar(x + 0.3, rows["human"], errors, fmt="o", color=INK, mfc="white")
        axes.set_title(f"{measure.label}, {role}", loc="left", size=10, weight="bold", pad=20)
        axes.text(0, 1.03, verdict, transform=axes.transAxes, size=9, color=MUTED)
        axes.set_xticks(x, [factor.caption(each).replace(" ", "\n") for each in rows[factor.name]])
        axes.set_ylim(0, 1.1 * max(1, rows["model"].max()))
        axes.grid(axis="y")
    neurons = "without neurons" if result.backend == "ideal" else f"in {result.neurons:,} neurons"
    legend = f"Bars: {result.model} {neurons}, n = {result.subjects}. Circles: {result.people}."
    figure.text(0.07, 0.93, result.experiment.summary, size=14, weight="bold")
    figure.text(0.07, 0.88, f"{legend} Lines: standard errors.", size=9, color=MUTED)
    figure.text(0.07, 0.03, note, size=9, color=MUTED)
    return figure
