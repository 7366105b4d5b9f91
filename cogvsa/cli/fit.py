"""The command ``fit``."""

import shlex
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from cogvsa.cli import data, options
from cogvsa.errors import InvalidValueError

if TYPE_CHECKING:
    from cogvsa.lab import Fit


def fit(
    experiment: options.ExperimentName,
    settings: options.Settings = None,
    free: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help="Search these parameters in place of the usual."),
    ] = None,
    start: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Where a parameter's search starts."),
    ] = None,
    human: data.Human = None,
    column: data.Columns = None,
    hold_out: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=LEVEL,...",
            help="Keep these conditions from the search, or 'none'; may be repeated.",
        ),
    ] = None,
    measure: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help="Fit these measures in place of the usual."),
    ] = None,
    corpus: options.Corpus = None,
    model: options.ModelName = None,
    evaluations: Annotated[
        int, typer.Option(metavar="N", help="Parameter settings to try, in twelves.")
    ] = 216,
    subjects: Annotated[
        int | None, typer.Option(metavar="N", help="Subjects in one evaluation.")
    ] = None,
    trials: Annotated[
        int | None, typer.Option(metavar="N", help="Their trials in each condition.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(metavar="M", help="End the search early; by default never.")
    ] = None,
    bootstrap: Annotated[
        int, typer.Option(metavar="N", help="Refits for the intervals; 0 for none.")
    ] = 400,
    confirm: Annotated[
        bool, typer.Option("--confirm/--no-confirm", help="Run the fitted model in spikes.")
    ] = True,
    full: Annotated[
        bool, typer.Option("--full", help="Confirm with the full design's subjects and trials.")
    ] = False,
    backend: Annotated[
        str, typer.Option(metavar="NAME", help="What simulates the confirming run.")
    ] = "spiking",
    out: options.Out = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Fit a model's free parameters, with intervals, and confirm them in spikes.

    The search runs without neurons, and does not see the held-out conditions. New subjects then
    run every condition, without neurons and with them.
    """
    held, first = options.parse_settings(settings), options.parse_settings(start, "--start")
    columns, unseen = data.parse_columns(column), _conditions(hold_out)

    from cogvsa import lab
    from cogvsa.cli import terminal

    with terminal.progress(f"Fitting {experiment}") as progress:
        found = lab.fit(
            experiment,
            model,
            parameters=held,
            free=_names(free),
            start=first,
            human=human,
            columns=columns,
            corpus=corpus,
            hold_out=unseen,
            measures=_names(measure),
            evaluations=evaluations,
            subjects=subjects,
            trials=trials,
            minutes=minutes,
            bootstrap=bootstrap,
            confirm=confirm,
            full=full,
            backend=backend,
            seed=seed,
            workers=workers,
            cluster=cluster,
            out=out or True,
            resume=resume,
            progress=progress,
        )
    show_fit(found, as_json)
    if as_json:
        return
    values = (held | {**found.parameters}).items()
    settings = [word for name, value in values for word in ("--set", f"{name}={value:.12g}")]
    if human or hold_out or measure:
        # A run knows only the experiment's own fit, so it would call these points predictions.
        advice, words = "Add --full to confirm on the full design. For other data, give", settings
    else:
        given = (("--model", model), ("--corpus", corpus), ("--seed", seed))
        advice = "To run the full design at these parameters"
        named = [str(word) for pair in given if pair[1] for word in pair]
        words = ["cogvsa", "run", experiment, "--full", *named, *settings]
    print(f"{advice}:\n\n  {shlex.join(words)}")


def show_fit(found: "Fit", as_json: bool) -> None:
    """Print a fit's agreement with people, its values, and where its files are."""
    from cogvsa.cli import terminal
    from cogvsa.lab.fitting.fit_report import agreement_table

    written = f"The report is {found.folder}/report.html, with the tables and the runs beside it."
    if as_json:
        terminal.print_json(found.to_dict())
        print(written, file=sys.stderr)
        return
    result = found.result
    print(f"{result.experiment.name}: {result.model} fitted to {result.people}\n")
    terminal.print_table(agreement_table(found))
    print("\nNoise is the RMS of the human standard errors.\n")
    terminal.print_table(found.estimates)
    print("", found.account, *found.notes, "", written, sep="\n")


def _names(options: list[str] | None) -> list[str] | None:
    return [name.strip() for option in options for name in option.split(",")] if options else None


def _conditions(options: list[str] | None) -> list[dict[str, str]] | None:
    """The conditions that ``--hold-out`` names, as in ``size=3,5`` or ``size=3+speed=fast``."""
    if not options:
        return None
    if options == ["none"]:
        return []
    conditions: list[dict[str, str]] = []
    for option in options:
        crossed: list[dict[str, str]] = [{}]
        for term in option.split("+"):
            name, _, levels = (part.strip() for part in term.partition("="))
            if not name or not levels:
                raise InvalidValueError(
                    f"Cannot read --hold-out {option!r}. Write COLUMN=LEVEL,LEVEL or just none."
                )
            crossed = [each | {name: one.strip()} for each in crossed for one in levels.split(",")]
        conditions += crossed
    return conditions
