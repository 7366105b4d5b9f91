"""The commands ``list``, ``run`` and ``compare``."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cogvsa.cli import options
from cogvsa.cli.data import Columns, Human, parse_columns
from cogvsa.errors import InvalidValueError

if TYPE_CHECKING:
    from cogvsa.lab import Result


def list_(as_json: options.Json = False) -> None:
    """Show the experiments, and the models with their parameters."""
    from dataclasses import asdict

    from cogvsa import lab
    from cogvsa.cli import terminal

    experiments, models = lab.experiments().values(), lab.models().values()
    if not as_json:
        terminal.print_catalogue(experiments, models)
        return
    terminal.print_json(
        {
            "experiments": [
                {"name": each.name, "summary": each.summary, "citation": each.citation}
                for each in experiments
            ],
            "models": [
                {
                    "name": model.name,
                    "summary": model.summary,
                    "experiments": [
                        each.name for each in experiments if model.takes(each.task_type)
                    ],
                    "parameters": [
                        asdict(each) | {"task": each.task and each.task.__name__}
                        for each in model.parameters
                    ],
                }
                for model in models
            ],
        }
    )


def run(
    experiment: options.ExperimentName,
    full: options.Full = False,
    subjects: options.Subjects = None,
    trials: options.Trials = None,
    settings: options.Settings = None,
    lesion: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PART=SHARE", help="Lose this share of a part's neurons, or of 'all' parts'."
        ),
    ] = None,
    retrain: options.Retrain = False,
    human: Human = None,
    column: Columns = None,
    corpus: options.Corpus = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE.py",
            help="A file that defines 'theory', or a built-in model's name. Repeat it to compare.",
        ),
    ] = None,
    out: options.Out = None,
    backend: options.Backend = "spiking",
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Run an experiment, and set the model beside people."""
    parameters = options.parse_settings(settings)
    shares = options.parse_settings(lesion, "--lesion")
    if retrain and not shares:
        raise InvalidValueError("--retrain follows a lesion. Add --lesion PART=SHARE.")

    from cogvsa import lab
    from cogvsa.cli import terminal
    from cogvsa.cli.comparing import show_comparison
    from cogvsa.compiler import Lesion

    models = model or []
    call: Callable[..., Any] = lab.compare_models if len(models) > 1 else lab.run
    with terminal.progress(f"Simulating {experiment}") as progress:
        result = call(
            experiment,
            models if len(models) > 1 else next(iter(models), None),
            full=full,
            subjects=subjects,
            trials=trials,
            parameters=parameters,
            lesions={part: Lesion(share, retrain) for part, share in shares.items()},
            human=human,
            columns=parse_columns(column),
            corpus=corpus,
            backend=backend,
            seed=seed,
            workers=workers,
            cluster=cluster,
            out=out or True,
            resume=resume,
            progress=progress,
        )
    (show_comparison if len(models) > 1 else show_result)(result, as_json)


def compare(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR", help="The folders of two or more runs or fits.")
    ],
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Set finished runs or fits side by side in one report."""
    from dataclasses import replace

    from cogvsa import lab
    from cogvsa.cli.comparing import show_comparison

    comparison = lab.compare_saved(folders)
    show_comparison(replace(comparison, folder=comparison.save(out)), as_json)


def show_result(result: "Result", as_json: bool) -> None:
    """Print a run's agreement with people, and where its files are."""
    from cogvsa.cli import terminal

    if as_json:
        terminal.print_json(result.to_dict())
    else:
        terminal.print_result(result)
    # A result without a plan was loaded from a folder that was finished before.
    done = "Wrote" if result.plan else "Nothing was left to do. See"
    page = Path(result.folder or "", "report.html")
    print(
        f"{done} {page}, with figure.png and the tables beside it.",
        file=sys.stderr if as_json else sys.stdout,
    )
