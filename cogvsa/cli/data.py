"""The options that give people's own data."""

from pathlib import Path
from typing import Annotated

import typer

from cogvsa.errors import InvalidValueError

Human = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Your own means or trials, as CSV, TSV or xlsx; their conditions are simulated.",
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="OURS=YOURS",
        help="Your file's name for a column. A+B joins two, and always:VALUE fills one in.",
    ),
]


def parse_columns(options: list[str] | None) -> dict[str, str]:
    """The user's names for columns, by ours."""
    columns = {}
    for option in options or ():
        ours, _, theirs = (part.strip() for part in option.partition("="))
        if not ours or not theirs:
            raise InvalidValueError(
                f"Cannot read --column {option!r}. Write OURS=YOURS, such as subject=participant."
            )
        columns[ours] = theirs
    return columns
