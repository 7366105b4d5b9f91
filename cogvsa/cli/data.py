"""The options that give people's own data."""

from pathlib import Path
from typing import Annotated

import typer

from cogvsa.errors import InvalidValueError

Human = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Your own means or trials, as CSV, TSV, xlsx or xlsx#SHEET; their conditions are "
        "simulated.",
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="OURS=YOURS",
        help="Your file's name for a column. A+B joins two, and always:VALUE fills one in. "
        "COLUMN:VALUE=YOURS names a value. only:COLUMN=A,B and except:COLUMN=A,B choose rows. "
        "A value may be a range, LOW..HIGH.",
    ),
]


def parse_columns(options: list[str] | None) -> dict[str, str]:
    """The user's names for columns, by ours."""
    columns: dict[str, str] = {}
    for option in options or ():
        ours, _, theirs = (part.strip() for part in option.partition("="))
        if not ours or not theirs:
            raise InvalidValueError(
                f"Cannot read --column {option!r}. Write OURS=YOURS, such as subject=participant."
            )
        # Values add up, so that a second except:ID does not bring the first one's rows back.
        columns[ours] = f"{columns[ours]},{theirs}" if ":" in ours and ours in columns else theirs
    return columns
