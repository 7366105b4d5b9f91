"""A run as one web page that needs no network."""

import base64
from dataclasses import dataclass
from importlib.resources import files

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from cogvsa.lab.figures import plot_measure
from cogvsa.lab.result import Result, shown
from cogvsa.lab.style import png, style
from cogvsa.lab.timeline import plot_trial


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
        sections = [*result.experiment.sections(result), *_inside(result)]
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        shown=shown, png=png, base64=lambda raw: base64.b64encode(raw).decode()
    )
    template = files("cogvsa.lab").joinpath("report.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        result=result,
        experiment=result.experiment,
        record=result.to_dict(),
        labels={measure.name: measure.label for measure in result.experiment.measures},
        figure=figure,
        sections=sections,
        others={name: plot_measure(result, name) for name in list(result.measures)[1:]},
    )


def _inside(result: Result) -> list[Section]:
    example = result.example
    if example is None:
        return []
    spiking = any(trace.spikes for trace in example.traces.values())
    text = (
        f"The first subject's first trial{f' with {example.condition}' * bool(example.condition)}. "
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
