"""What a notebook shows for the things that cogvsa's calls return.

A view is a list of sections. The first is open, and the others unfold at a click.
"""

from collections.abc import Iterable
from dataclasses import asdict
from functools import singledispatch
from typing import Any

import pandas as pd

from cogvsa.backends import TICK, Recording
from cogvsa.backends.resources.report import Resources, Usage
from cogvsa.compiler import Summary
from cogvsa.errors import InvalidValueError
from cogvsa.lab.experiment import Experiment
from cogvsa.lab.fitting.fit_report import fit_sections
from cogvsa.lab.fitting.fits import Fit
from cogvsa.lab.fitting.sweep_report import sweep_sections
from cogvsa.lab.fitting.sweeps import Sweep
from cogvsa.lab.people.human import People
from cogvsa.lab.plots.analogy_figure import plot_alignment
from cogvsa.lab.plots.diagram import plot_model
from cogvsa.lab.plots.figures import main_figure, plot_models
from cogvsa.lab.plots.timeline import plot_trial
from cogvsa.lab.problems.analogy import Alignment, Retrieval
from cogvsa.lab.reports.comparing import ModelComparison
from cogvsa.lab.reports.pages import render
from cogvsa.lab.reports.report import Section
from cogvsa.lab.reports.reproduction import Reproduction
from cogvsa.lab.result import Result
from cogvsa.lab.runs.example import Example, traces_of
from cogvsa.lab.scoring import Comparison
from cogvsa.language import Model, Rule
from cogvsa.tasks import Parameter, Theory
from cogvsa.tasks.episodes import Episode
from cogvsa.tasks.matrices import Problem, draw
from cogvsa.tasks.towers import Attempt, Move, fewest_moves

#: A display is a glance, which nobody asked to wait for: so many parts, rows and characters.
PARTS, ROWS, CHARACTERS = 10, 60, 240


def html(shown: object) -> str | None:
    """The view of an object, with all of its text escaped; None if it has no view."""
    sections = view(shown)
    return render("display.html", sections=sections, table=_table) if sections else None


def _table(table: pd.DataFrame) -> str:
    cells = table.astype(object).map(_cell)
    return cells.to_html(index=False, escape=True, border=0, max_rows=ROWS)


def _cell(value: object) -> str:
    if value is None or value != value:
        return ""
    if type(value) is int and value >= 10_000:
        return f"{value:,}"
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    return text if len(text) <= CHARACTERS else f"{text[:CHARACTERS]}…"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


@singledispatch
def view(shown: object) -> list[Section]:
    """The sections that show an object."""
    return []


@view.register
def _model(model: Model) -> list[Section]:
    title = (
        f"Model: {model.dimensions} dimensions ({model.space.algebra}), "
        f"{_count(len(model.parts), 'part')}, {_count(len(model.rules), 'rule')}"
    )
    try:
        sections = [Section(title, figure=plot_model(model))]
    except InvalidValueError:
        # It has no parts yet, or too many to draw.
        kinds = [(name, part.kind) for name, part in model.parts.items()]
        sections = [Section(title, table=pd.DataFrame(kinds, columns=["part", "kind"]))]
    gates = [
        (gate.name if isinstance(gate, Rule) else "", gate.when, "; ".join(map(str, gate.effects)))
        for gate in model.gates
    ]
    table = pd.DataFrame(gates, columns=["rule", "when", "do"])
    return sections + [Section("Gates and rules", table=table)] * bool(gates)


@view.register
def _summary(summary: Summary) -> list[Section]:
    rows = [{"part": name, **asdict(part)} for name, part in summary.parts.items()]
    table = pd.DataFrame(rows).rename(columns={"saturates": "can saturate"})
    return [Section(_count(summary.neurons, "neuron"), table=table)]


@view.register
def _recording(recording: Recording) -> list[Section]:
    title = f"Recording: {recording.t[0] - TICK:g} to {recording.t[-1]:g} s"
    # The last parts are those that the others lead up to.
    traces = traces_of(recording, recording.parts[-PARTS:])
    return [_trial(title, Example("", pd.DataFrame(), traces, recording.firings), recording.parts)]


@view.register
def _example(example: Example) -> list[Section]:
    title = f"One trial{f' with {example.condition}' * bool(example.condition)}"
    return [
        _trial(title, example, [*example.traces]),
        Section("Responses", table=example.responses),
    ]


def _trial(title: str, example: Example, recorded: list[str]) -> Section:
    hidden = recorded[:-PARTS]
    text = f"Not shown: {_cell(', '.join(hidden))}. Choose with lab.plot_trial." * bool(hidden)
    drawn = list(example.traces)[-PARTS:]
    return Section(title, text, plot_trial(example, parts=drawn) if drawn else None)


@view.register
def _theory(theory: Theory) -> list[Section]:
    tasks = ", ".join(str(getattr(kind, "__name__", kind)) for kind in theory.builders)
    text = f"{theory.summary}\nTasks: {tasks}"
    return [Section(f"Theory {theory.name}", text, table=_parameters(theory.parameters))]


def _parameters(parameters: Iterable[Parameter]) -> pd.DataFrame:
    columns = ["name", "value", "low", "high", "free", "meaning"]
    return pd.DataFrame(map(asdict, parameters), columns=columns)


@view.register(Experiment)
def _experiment(experiment: Experiment[Any]) -> list[Section]:
    text = f"{experiment.summary}\nCondition columns: {', '.join(experiment.columns) or 'none'}"
    measures = [(each.name, each.label, each.x_label) for each in experiment.measures]
    table = pd.DataFrame(measures, columns=["measure", "meaning", "x"])
    return [
        Section(f"Experiment {experiment.name}", text, table=table),
        Section("Sources", f"{experiment.citation}\n{experiment.provenance}".strip()),
    ]


@view.register
def _comparison(comparison: Comparison) -> list[Section]:
    return [Section("Agreement with people", table=_agreement(comparison))]


def _agreement(comparison: Comparison) -> pd.DataFrame:
    rows = [
        (role, each.points, each.r, each.rmse, each.noise_rmse, each.baseline_rmse)
        for role, each in comparison.splits().items()
    ]
    table = pd.DataFrame(rows, columns=["points", "n", "r", "RMSE", "noise", "baseline"]).round(3)
    if (ceiling := comparison.ceiling) and ceiling.r is not None:
        # The ceiling is that of all the points, which the first row has.
        table["ceiling of r"] = pd.Series([round(ceiling.r, 3)])
    return table.assign(missing=comparison.missing) if comparison.missing else table


@view.register
def _result(result: Result) -> list[Section]:
    title = f"{result.experiment.name}: {result.model} beside {result.people}"
    notes = [
        f"Backend {result.backend}, seed {result.seed}; {_count(result.subjects, 'subject')}, with "
        f"{_count(result.trials_per_condition, 'trial')} in each condition.",
        result.damage,
        f"Driven past their range: {', '.join(result.saturated)}." * bool(result.saturated),
    ]
    scores = pd.concat(
        {name: _agreement(each) for name, each in result.measures.items()}, names=["measure"]
    ).reset_index("measure")
    return [
        Section(title, " ".join(filter(None, notes)), main_figure(result), scores),
        *(
            Section(name.replace("_", " ").capitalize(), table=table)
            for name, table in result.findings.items()
        ),
        Section("Parameters", table=_parameters(result.parameters.values())),
        Section("Condition means", table=result.summary),
    ]


@view.register
def _models(comparison: ModelComparison) -> list[Section]:
    first = comparison.first
    title = f"{first.experiment.name}: {', '.join(comparison.results)} beside {first.people}"
    figure = plot_models(comparison.results, next(iter(first.measures)))
    table = comparison.table.drop(columns=["parameters", "neurons"]).round(3)
    return [Section(title, "", figure, table.rename(columns=lambda name: name.replace("_", " ")))]


@view.register
def _reproduction(reproduction: Reproduction) -> list[Section]:
    wanted = ["experiment", "measure", "points", "r", "rmse", "baseline_rmse", "outcome"]
    table = reproduction.table.reindex(columns=wanted).round(3)
    notes = [
        f"{entry.experiment.name}: {note}"
        for entry in reproduction.entries
        for note in ([entry.problem] if entry.problem else entry.misses)
    ]
    text = f"{reproduction.method}\nThe full page is {reproduction.folder / 'index.html'}."
    return [Section(reproduction.tally, "\n".join([text, *notes]), table=table)]


@view.register
def _people(people: People) -> list[Section]:
    who = "" if people.scores is None else f" of {people.scores['subject'].nunique():,} people"
    ceilings = [{"measure": name, **asdict(each)} for name, each in people.ceilings.items()]
    means = Section(f"Condition means{who}", table=people.figures)
    return [means] + [Section("Noise ceilings", table=pd.DataFrame(ceilings))] * bool(ceilings)


@view.register
def _resources(resources: Resources) -> list[Section]:
    rows = [
        (name, *usage) for name, usage in [*resources.parts.items(), ("total", resources.total)]
    ]
    table = pd.DataFrame(
        rows, columns=["part", *(f.replace("_", " ") for f in Usage._fields)]
    ).round(2)
    return [
        Section(f"Resources in a trial of {resources.seconds:g} s", resources.note, None, table)
    ]


view.register(Fit, fit_sections)
view.register(Sweep, sweep_sections)


@view.register
def _alignment(alignment: Alignment) -> list[Section]:
    inferences = pd.DataFrame(alignment.inferences, columns=["inference", "support"])
    title = f"Mapping, with a soundness of {alignment.soundness:.2f}"
    return [Section(title, "", plot_alignment(alignment), inferences if len(inferences) else None)]


@view.register
def _retrieval(retrieval: Retrieval) -> list[Section]:
    episode, latency = retrieval.reminding
    title = f"Reminded of {episode!r} after {latency:.2f} s" if episode else "Reminded of nothing"
    return [
        Section(title, table=pd.DataFrame(retrieval.analogs, columns=["episode", "similarity"]))
    ]


@view.register
def _episode(episode: Episode) -> list[Section]:
    statements = pd.DataFrame({"statement": str(episode).splitlines()})
    return [Section(f"Episode {episode.name}", table=statements)]


@view.register(Problem)
def _problem(problem: Problem[Any]) -> list[Section]:
    return [Section(f"Matrix: {problem.name or problem.layout}", figure=draw(problem))]


@view.register
def _attempt(attempt: Attempt) -> list[Section]:
    title = (
        f"{attempt.outcome.capitalize()} after {_count(len(attempt.moves), 'move')}; "
        f"the fewest possible is {fewest_moves(attempt.start, attempt.goal)}"
    )
    return [Section(title, table=pd.DataFrame(attempt.moves, columns=list(Move._fields)))]
