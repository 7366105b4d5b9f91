"""The ``cogvsa`` command: thin layers over Python calls.

Commands import what they need when they run, so that ``--help`` answers at once.
"""

import logging
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

from cogvsa.cli.analogy import analogy, retrieve
from cogvsa.cli.calc import calc
from cogvsa.cli.experiments import compare, list_, run
from cogvsa.cli.export import export, resources
from cogvsa.cli.fit import fit
from cogvsa.cli.gui import gui
from cogvsa.cli.hanoi import hanoi
from cogvsa.cli.raven import raven
from cogvsa.cli.reproduce import reproduce, rerun
from cogvsa.cli.semantics import neighbours, remember
from cogvsa.cli.starters import new
from cogvsa.cli.sweep import sweep
from cogvsa.errors import CogvsaError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("list")(list_)
app.command()(run)
app.command()(fit)
app.command()(sweep)
app.command()(compare)
app.command()(reproduce)
app.command()(rerun)
app.add_typer(new, name="new")
app.command()(calc)
app.command()(hanoi)
app.command()(neighbours)
app.command()(remember)
app.command()(raven)
app.command()(analogy)
app.command()(retrieve)
app.command()(export)
app.command()(resources)
app.command()(gui)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"cogvsa {version('cogvsa')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Cognitive models in semantic-pointer algebra, run as spiking neurons beside people.

    Start with: cogvsa run serial-recall
    """


class _FirstLayout(logging.Handler):
    """Prints where the first subject goes on Loihi. The others differ only in their seeds."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)
        self.setLevel(logging.CRITICAL)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A user's mistake ends in one message and exit status 2."""
    layouts = logging.getLogger("cogvsa.loihi")
    layouts.setLevel(logging.INFO)
    layouts.handlers = [_FirstLayout()]
    try:
        with warnings.catch_warnings():
            # The line of cogvsa that raised a warning says nothing to a user of the command.
            warnings.showwarning = lambda message, *_: print(f"Warning: {message}", file=sys.stderr)
            app(arguments, prog_name="cogvsa")
    except CogvsaError as error:
        print(f"Error: {error}", *getattr(error, "__notes__", ()), file=sys.stderr)
        sys.exit(2)
