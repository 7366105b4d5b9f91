"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from cogvsa.errors import InvalidValueError

ExperimentName = Annotated[
    str,
    typer.Argument(metavar="EXPERIMENT", help="One that 'cogvsa list' shows, or a Python file."),
]
Backend = Annotated[
    str,
    typer.Option(metavar="NAME", help="spiking (our engine), ideal (no neurons), nengo or loihi."),
]
Seed = Annotated[int, typer.Option(metavar="N", help="Every random draw derives from it.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
ModelName = Annotated[
    str | None,
    typer.Option(
        metavar="FILE.py", help="A file that defines 'theory', or a built-in model's name."
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Fix a parameter; may be repeated."),
]
CORPUS = "A text file, .gz file or folder; or wordnet, or wordnet-glosses."
Corpus = Annotated[str | None, typer.Option(metavar="PATH", help=f"What is read. {CORPUS}")]
Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Folder for the results; by default a new one in ./results."),
]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Processes to use; by default one for each core.")
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers do the simulating."),
]
Resume = Annotated[
    bool, typer.Option("--resume", help="Go on from the work that the results' folder holds.")
]
Subjects = Annotated[
    int | None, typer.Option(metavar="N", help="Simulated subjects, each its own build.")
]
Trials = Annotated[
    int | None, typer.Option(metavar="N", help="Trials for a subject in each condition.")
]
Retrain = Annotated[bool, typer.Option("--retrain", help="Solve the weights again after a lesion.")]
Full = Annotated[bool, typer.Option("--full", help="Run the whole design instead of a quick look.")]


def parse_settings(settings: list[str] | None, option: str = "--set") -> dict[str, float]:
    """The values of the ``NAME=VALUE`` options, by name. A later one replaces an earlier one."""
    values = {}
    for setting in settings or ():
        name, _, value = setting.partition("=")
        try:
            values[name.strip()] = float(value)
        except ValueError:
            raise InvalidValueError(
                f"Cannot read {option} {setting!r}. Write NAME=VALUE, with a number such as 0.5."
            ) from None
    return values
