"""A run as one web page that needs no network."""

from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from cogvsa.lab.plots.figures import plot_measure
from cogvsa.lab.plots.timeline import plot_trial
from cogvsa.lab.reports.pages import render
from cogvsa.lab.result import Result
from cogvsa.lab.style import style


@dataclass(frozen=True)
class Section:
    """A part of the report: a title, then whichever of text, a figure and a table are given."""

    title: str
    text: str = ""
    figure: Figure | None = None
    table: pd.DataFrame | None = None


def report(result: Result, figure: bytes) -> str:
    """The HTML of the report, which opens with `figure`, a PNG."""
    with style():
        sections = [*_predictions(result), *result.experiment.sections(result), *_inside(result)]
    others = {name: plot_measure(result, name) for name in list(result.measures)[1:]}
    return result_page("report.html", result, figure=figure, sections=sections, others=others)


def result_page(template: str, result: Result, **values: object) -> str:
    """A page about `result`, from a template that extends page.html."""
    return render(
        template,
        result=result,
        experiment=result.experiment,
        record=result.to_dict(),
        labels={measure.name: measure.label for measure in result.experiment.measures},
        compared=predictions(result) is None,
        **values,
    )


def predictions(result: Result) -> pd.DataFrame | None:
    """The model's means, if there is nothing of people's to compare them with; otherwise None."""
    if result.experiment.ordinal or result.summary["human"].notna().any():
        return None
    means = result.summary.drop(columns=["human", "human_se", "fitted"])
    return means if means["x"].notna().any() else means.drop(columns="x")


def _predictions(result: Result) -> list[Section]:
    means = predictions(result)
    text = "The mean over subjects, and its standard error."
    return [] if means is None else [Section("What the model predicts", text, table=means)]


def _inside(result: Result) -> list[Section]:
    example = result.example
    if example is None:
        return []
    spiking = any(trace.spikes for trace in example.traces.values())
    text = (
        f"A trial of the first subject{f', with {example.condition}' * bool(example.condition)}. "
        + (
            "For each part of the model: the spikes of a sample of its neurons, if it has any, "
            "and the content decoded from all of them. "
            if spiking
            else "For each part of the model: its content. This backend has no spikes. "
        )
        + "Lines show similarity to the strongest symbols, or to bindings such as a*b, "
        "and the grey band spans the rest."
    )
    return [Section("Inside one trial", text, plot_trial(example), example.responses)]
