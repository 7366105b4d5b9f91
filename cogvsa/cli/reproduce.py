"""The commands ``reproduce`` and ``rerun``."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from cogvsa.cli import options
from cogvsa.cli.experiments import show_result
from cogvsa.cli.fit import show_fit
from cogvsa.cli.sweep import show_sweep
from cogvsa.errors import InvalidValueError


def reproduce(
    experiments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[EXPERIMENT]...", help="By default every built-in one."),
    ] = None,
    full: options.Full = False,
    subjects: options.Subjects = None,
    trials: options.Trials = None,
    corpus: options.Corpus = None,
    out: options.Out = None,
    backend: options.Backend = "spiking",
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    resume: options.Resume = False,
    collect: Annotated[
        bool,
        typer.Option("--collect", help="Run nothing: make the page from the folders in --out."),
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Run every experiment into one page of results, misses included."""
    if collect and out is None:
        raise InvalidValueError("--collect reads result folders. Say where with --out DIR.")

    from cogvsa import lab
    from cogvsa.cli import terminal

    if collect and out is not None:
        found = lab.collect(out, experiments)
    else:
        with terminal.progress("Simulating") as progress:
            found = lab.reproduce(
                experiments,
                out=out,
                full=full,
                subjects=subjects,
                trials=trials,
                corpus=corpus,
                backend=backend,
                seed=seed,
                workers=workers,
                cluster=cluster,
                resume=resume,
                progress=progress,
            )
    if as_json:
        terminal.print_json(found.to_dict())
    else:
        terminal.print_reproduction(found)
    print(
        f"Wrote {found.folder / 'index.html'}, with its table in results.md.",
        file=sys.stderr if as_json else sys.stdout,
    )
    if not any(entry.result for entry in found.entries):
        raise typer.Exit(1)


def rerun(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder of a run, fit or sweep.")
    ],
    experiment: Annotated[
        str | None, typer.Option(metavar="FILE.py", help="The experiment, if the folder lacks it.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="FILE.py", help="The model, if the folder lacks it.")
    ] = None,
    corpus: Annotated[
        str | None, typer.Option(metavar="PATH", help="The corpus, if it has moved.")
    ] = None,
    out: options.Out = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Run a result folder again, and say whether the tables are the same.

    A model or experiment file that the folder holds or names is run as Python.
    """
    from cogvsa import lab
    from cogvsa.cli import terminal
    from cogvsa.lab.storage.repeating import same_tables

    with terminal.progress(f"Simulating {folder} again") as progress:
        result = lab.rerun(
            folder,
            experiment=experiment,
            model=model,
            corpus=corpus,
            workers=workers,
            cluster=cluster,
            out=out or True,
            resume=resume,
            progress=progress,
        )
    if isinstance(result, lab.Fit):
        show_fit(result, as_json)
    elif isinstance(result, lab.Sweep):
        show_sweep(result, as_json)
    else:
        show_result(result, as_json)
    same = result.folder is not None and same_tables(folder, result.folder)
    print(
        f"The tables {'are identical to' if same else 'differ from'} those of {folder}.",
        file=sys.stderr if as_json else sys.stdout,
    )
    if not same:
        raise typer.Exit(1)
