"""A fit's figure and page."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cogvsa.canvas import Canvas
from cogvsa.lab.fitting.fits import Fit
from cogvsa.lab.plots.figures import main_figure
from cogvsa.lab.reports.pages import render
from cogvsa.lab.reports.report import Section
from cogvsa.lab.style import FITTED, INK, MUTED, WIDTH, style

#: Panels in a row.
ACROSS = 3


def plot_search(found: Fit) -> Figure:
    """The course of a fit's search: the loss, and each parameter's candidates and interval."""
    history, panels = found.history, 1 + len(found.estimates)
    rows, across = math.ceil(panels / ACROSS), min(ACROSS, panels)
    generation = history["generation"]
    with style():
        figure = Canvas(figsize=(WIDTH, 0.5 + 2.4 * rows), layout="constrained")
        first = figure.add_subplot(rows, across, 1)
        first.plot(generation, history["loss"], ".", color=MUTED, alpha=0.5, ms=4)
        first.plot(history.groupby("generation")["loss"].median(), color=INK, label="Median")
        # One wild candidate would flatten the rest.
        first.set_ylim(min(0, history["loss"].min()), np.quantile(history["loss"], 0.95) or None)
        first.set_title("Loss", fontsize=10, fontweight="bold")
        for place, row in enumerate(found.estimates.to_dict("records"), start=1):
            axes = figure.add_subplot(rows, across, place + 1, sharex=first)
            axes.plot(generation, history.iloc[:, place], ".", color=MUTED, alpha=0.5, ms=4)
            axes.axhline(row["value"], color=FITTED)
            if not math.isnan(row["low"]):
                axes.axhspan(row["low"], row["high"], color=FITTED, alpha=0.15, lw=0)
            axes.set_title(f"{row['parameter']} = {row['value']:g}", fontsize=10, fontweight="bold")
        first.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        figure.supxlabel("Generation", fontsize=10)
    return figure


def agreement_table(found: Fit) -> pd.DataFrame:
    """Fitted and predicted points against people, on ideal and in the confirming run."""
    rows = [
        (
            name,
            role,
            run.backend,
            each.points,
            each.r,
            each.rmse,
            each.noise_rmse,
            each.baseline_rmse,
        )
        for name in found.result.measures
        for run in (found.result, found.confirmation)
        if run is not None and name in run.measures
        for role, each in run.measures[name].splits().items()
        if role != "all"
    ]
    columns = ["measure", "points", "backend", "n", "r", "RMSE", "noise", "baseline"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns[4:], float)).round(3)


def fit_sections(found: Fit) -> list[Section]:
    """What the page of a fit shows, and a notebook."""
    parameters = found.result.parameters
    searched = [parameters[name] for name in found.parameters]
    estimates = found.estimates.assign(
        range=[f"{each.low:g}\xa0to\xa0{each.high:g}" for each in searched],
        meaning=[each.meaning for each in searched],
    )
    held = ", ".join(
        f"{name} = {each.value:g}" for name, each in parameters.items() if not each.free
    )
    text = "\n".join([found.account, *found.notes, *[f"Not searched: {held}."] * bool(held)])
    sections = [
        Section("Fitted parameters", text, table=estimates),
        Section(
            "Agreement with people",
            "The search saw only the fitted points, and none of these subjects. Noise is the RMS "
            "of the human standard errors, and baseline the RMSE of the measure's first baseline.",
            table=agreement_table(found),
        ),
    ]
    if found.confirmation is not None:
        sections.append(Section("The confirming run", figure=main_figure(found.confirmation)))
    sections.append(Section("The full design, without neurons", figure=main_figure(found.result)))
    text = "Each dot is a candidate. The blue line is the answer, and its band the interval."
    sections.append(Section("The search", text, plot_search(found)))
    if len(searched) > 1 and len(found.refits) > 2:
        text = (
            "Correlations over the refits. Near 1 or -1, one parameter makes up for the other, and "
            "the data determine only their combination."
        )
        table = found.refits.corr().round(2).reset_index(names=" ")
        sections.append(Section("Trade-offs", text, table=table))
    return sections


def fit_page(found: Fit) -> str:
    """The HTML of a fit's report."""
    result = found.result
    runs = [run.backend for run in (found.confirmation, result) if run is not None]
    return render(
        "page.html",
        title=f"{result.experiment.name}: {result.model} fitted to {result.people}",
        note=f"Seed {result.seed}. Searched without neurons, then run with new subjects.",
        links={f"The whole report of the {name} run": f"{name}/report.html" for name in runs},
        sections=fit_sections(found),
    )
