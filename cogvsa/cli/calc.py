"""`cogvsa calc`: pointer expressions on the command line."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

import typer

from cogvsa.errors import CogvsaError

_HINT = (
    "name = expression;  * binds, ~ inverts, + bundles;  clean(x), similarity(x, y);  quit leaves"
)


def calc(
    text: Annotated[
        str | None, typer.Argument(help="Statements, separated by ; or lines. Without, a prompt.")
    ] = None,
    algebra: Annotated[str, typer.Option(help="hrr, fhrr, map, bsc, vtb, tvtb or block.")] = "hrr",
    dimensions: Annotated[int, typer.Option(help="The length of each vector.")] = 10_000,
    seed: Annotated[int, typer.Option(help="Draws other symbols.")] = 0,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one list, with an entry for each query.")
    ] = False,
) -> None:
    """Evaluate pointer expressions; a new name is a new symbol.

    For example: cogvsa calc "scene = red*square + blue*circle; clean(scene * ~square)"
    """
    from cogvsa.vectors import Calculator

    calculator = Calculator(dimensions, seed=seed, algebra=algebra)
    entries, failed = [], False
    for statements in _lines(quiet=as_json) if text is None else [text]:
        try:
            answers = calculator.run(statements)
        except CogvsaError as error:
            if text is not None:
                raise
            typer.echo(f"Error: {error}", err=True)
            failed = True
            continue
        for answer in answers:
            if as_json:
                entries.append(answer.fields)
            else:
                typer.echo(answer)
    if as_json:
        typer.echo(json.dumps(entries))
    if failed and not sys.stdin.isatty():
        raise typer.Exit(2)


def _lines(quiet: bool) -> Iterator[str]:
    """What is typed or piped in, up to its end or to `quit`."""
    prompt = ""
    if sys.stdin.isatty():
        typer.echo(_HINT, err=True)
        prompt = "" if quiet else "calc> "
        # Importing it gives `input` editing and history; Windows has those without it.
        with suppress(ImportError):
            import readline  # noqa: F401
    with suppress(EOFError):
        while (line := input(prompt)).strip() not in ("quit", "exit"):
            yield line
