"""The command ``new``."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

new = typer.Typer(
    no_args_is_help=True, help="Write a working model or experiment for you to change."
)
NewFile = Annotated[Path, typer.Argument(metavar="FILE.py", help="It must not exist yet.")]


@new.command()
def experiment(file: NewFile) -> None:
    """Write an experiment with a task of its own, and made-up trials beside it."""
    from cogvsa import lab

    _, data = lab.new_experiment(file)
    print(f"Wrote {file}, and {data} with MADE-UP trials. To write a model for it:\n")
    print(f"  {shlex.join(['cogvsa', 'new', 'model', 'my_model.py', '--for', str(file)])}")


@new.command()
def model(
    file: NewFile,
    experiment: Annotated[
        str | None,
        typer.Option(
            "--for", metavar="EXPERIMENT", help="A built-in experiment's name, or a Python file."
        ),
    ] = None,
    start_from: Annotated[
        str | None, typer.Option("--from", metavar="MODEL", help="A built-in model to copy.")
    ] = None,
) -> None:
    """Write a model that takes an experiment; by default, serial-recall."""
    from cogvsa import lab

    taken = lab.new_model(file, experiment, start_from)
    command = ["cogvsa", "run", taken, "--model", str(file), "--backend", "ideal"]
    print(f"Wrote {file}. To run it:\n\n  {shlex.join(command)}")
