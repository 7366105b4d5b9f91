"""Matches a file's columns with an experiment's, and turns their cells into values."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cogvsa.errors import CogvsaError, InvalidValueError, UnknownNameError
from cogvsa.lab.columns import Column
from cogvsa.lab.tables import Cells, Table, fold

#: Opens a value that holds for every row, in place of a column's name.
ALWAYS = "always:"


def wanted_names(columns: Iterable[Column], renamed: Mapping[str, str]) -> set[str]:
    """Every name under which a file might have one of `columns`."""
    theirs = {part for name in renamed.values() for part in (name, *name.split("+"))}
    return theirs | {name for column in columns for name in (column.name, *column.aliases)}


def match(table: Table, columns: Sequence[Column], renamed: Mapping[str, str]) -> dict[str, Cells]:
    """The cells of those `columns` that the file has, under the user's names or the usual ones."""
    ours = {fold(column.name): column.name for column in columns}
    found = {}
    for name, theirs in renamed.items():
        if fold(name) not in ours:
            error = UnknownNameError.among("column of this experiment", name, ours.values())
            raise UnknownNameError(f"{error} Write --column OURS=YOURS.")
        found[ours[fold(name)]] = _named(table, theirs)
    # A column that the user has named stands for that alone, so rt_ms=rt leaves no rt.
    taken = {fold(theirs) for theirs in renamed.values()}
    for column in columns:
        if column.name in found:
            continue
        aliases = [
            *{fold(each): each for each in column.aliases if fold(each) not in ours}.values()
        ]
        for names in ([column.name], aliases):
            present = {
                name: cells
                for name in names
                if fold(name) not in taken and (cells := table.find(name)) is not None
            }
            if len(present) > 1:
                first, second, *_ = present
                raise InvalidValueError(
                    f"{table.path} has both {first!r} and {second!r}. "
                    f"Say which is meant, as in --column {column.name}={first}."
                )
            if present:
                (found[column.name],) = present.values()
                break
    return found


def lacking(table: Table, name: str, ways: str = "") -> InvalidValueError:
    """The error for a column that the file does not have."""
    return InvalidValueError(
        f"{table.path} has no column {name!r}{ways}. Its header has: "
        f"{', '.join(filter(None, table.header)) or 'nothing':.300}. Name yours with --column "
        f"{name}=YOURS, or give every row one value with --column {name}={ALWAYS}VALUE."
    )


def values(
    table: Table, column: Column, cells: Cells, spellings: dict[str, str] | None = None
) -> pd.Series[Any]:
    """A column's values. `spellings` gives a word one letter case in all the columns it is in."""
    parsed = []
    for code, text in enumerate(cells.texts):
        try:
            parsed.append(column.parse(text))
        except CogvsaError as error:
            raise table.fault(int(np.argmax(cells.codes == code)), error) from None
    if column.numeric:
        numbers = np.array([math.nan if each is None else each for each in parsed])
        whole = column.kind != "number" and not np.isnan(numbers).any()
        return pd.Series(numbers.astype(int if whole else float)[cells.codes])
    if spellings is not None and column.levels is None:
        parsed = [each and spellings.setdefault(each.casefold(), each) for each in parsed]
    return pd.Series(parsed).take(cells.codes).reset_index(drop=True)


def _named(table: Table, theirs: str) -> Cells:
    """The column that the user has named: one of the file's, several joined by +, or a value."""
    if theirs.startswith(ALWAYS):
        return Cells(np.zeros(len(table.lines), np.intp), [theirs.removeprefix(ALWAYS).strip()])
    if (cells := table.find(theirs)) is not None:
        return cells
    first, plus, rest = theirs.partition("+")
    if not plus:
        raise UnknownNameError.among(f"column of {table.path}", theirs, filter(None, table.header))
    left, right = _named(table, first), _named(table, rest)
    codes, pairs = pd.factorize(left.codes * len(right.texts) + right.codes)
    parts = [(left.texts[i], right.texts[j]) for i, j in np.c_[np.divmod(pairs, len(right.texts))]]
    return Cells(codes, ["+".join(pair) if all(pair) else "" for pair in parts])
