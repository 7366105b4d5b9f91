"""The command ``sweep``."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from cogvsa.cli import data, options
from cogvsa.errors import InvalidValueError

if TYPE_CHECKING:
    from cogvsa.lab import Sweep

#: The cells that are printed.
SHOWN = 30


def sweep(
    experiment: options.ExperimentName,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUES",
            help="A parameter's values: 32,64,128, or FIRST:LAST:COUNT; may be repeated.",
        ),
    ] = None,
    lesion: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PART=SHARES", help="Shares of a part's neurons to lose, or of 'all'."
        ),
    ] = None,
    retrain: options.Retrain = False,
    full: options.Full = False,
    subjects: options.Subjects = None,
    trials: options.Trials = None,
    human: data.Human = None,
    column: data.Columns = None,
    corpus: options.Corpus = None,
    model: options.ModelName = None,
    out: options.Out = None,
    backend: options.Backend = "spiking",
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Run an experiment over a grid of parameters and lesions.

    Every combination of the values is one run. --backend ideal is far quicker than spikes.
    """
    parameters, shares = _grid(settings, "--set"), _grid(lesion, "--lesion")
    if retrain and not shares:
        raise InvalidValueError("--retrain follows a lesion. Add --lesion PART=SHARES.")

    from cogvsa import lab
    from cogvsa.cli import terminal
    from cogvsa.compiler import Lesion

    with terminal.progress(f"Sweeping {experiment}") as progress:
        swept = lab.sweep(
            experiment,
            model,
            parameters=parameters,
            lesions={part: [Lesion(each, retrain) for each in shares[part]] for part in shares},
            full=full,
            subjects=subjects,
            trials=trials,
            human=human,
            columns=data.parse_columns(column),
            corpus=corpus,
            backend=backend,
            seed=seed,
            workers=workers,
            cluster=cluster,
            out=out or True,
            resume=resume,
            progress=progress,
        )
    show_sweep(swept, as_json)


def show_sweep(swept: "Sweep", as_json: bool) -> None:
    """Print a sweep's cells, and where its files are."""
    from cogvsa.cli import terminal
    from cogvsa.lab.fitting.sweep_report import cell_table

    if as_json:
        terminal.print_json(swept.to_dict())
    else:
        caption, table = cell_table(swept, swept.measures[0], SHOWN)
        print(f"{caption}\n")
        terminal.print_table(table)
        print()
    print(
        f"The report is {swept.folder}/report.html, with figure.png and sweep.csv beside it.",
        file=sys.stderr if as_json else sys.stdout,
    )


def _grid(given: list[str] | None, option: str) -> dict[str, list[float]]:
    """The values of ``NAME=A,B,C`` and ``NAME=FIRST:LAST:COUNT``, by name."""
    from cogvsa.lab.fitting.grids import MOST_CELLS

    grid: dict[str, list[float]] = {}
    for setting in given or ():
        name, _, text = (part.strip() for part in setting.partition("="))
        if name in grid:
            raise InvalidValueError(f"{option} names {name} twice. Write {name}=A,B,C once.")
        try:
            grid[name] = (
                _spaced(text, MOST_CELLS) if ":" in text else [*map(float, text.split(","))]
            )
        except ValueError:
            raise InvalidValueError(
                f"Cannot read {option} {setting!r}. Write NAME=0.1,0.2,0.5, or "
                f"NAME=FIRST:LAST:COUNT with a count from 2 to {MOST_CELLS}."
            ) from None
    return grid


def _spaced(text: str, most: int) -> list[float]:
    *ends, count = text.split(":")
    first, last = map(float, ends)
    if not 1 <= (steps := int(count) - 1) < most:
        raise ValueError(count)
    # Rounding makes 0.3 of three steps of 0.1.
    return [float(f"{first + (last - first) * n / steps:.12g}") for n in range(steps + 1)]
