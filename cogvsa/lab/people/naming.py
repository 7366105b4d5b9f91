"""Matches a file's columns with an experiment's, and turns their cells into values."""

from __future__ import annotations

import math
import shlex
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cogvsa.errors import CogvsaError, InvalidValueError, UnknownNameError
from cogvsa.lab.columns import BLANKS, Column, as_number
from cogvsa.lab.experiment import Factor
from cogvsa.lab.people.tables import Cells, Table, fold

#: Opens a value that holds for every row, in place of a column's name.
ALWAYS = "always:"
#: Open the name of a file's column by whose values its rows are kept, or left out.
ONLY, EXCEPT = "only:", "except:"


def renamings(options: Mapping[str, str]) -> dict[str, str]:
    """Those of a user's options that name a column, and not a value or some rows."""
    return {ours: theirs for ours, theirs in options.items() if ":" not in ours}


def wanted_names(columns: Iterable[Column], options: Mapping[str, str]) -> set[str]:
    """Every name under which a file might have one of `columns`, and those that choose its rows."""
    named = [*renamings(options).values(), *(name for name, _, _ in _choices(options))]
    theirs = {part for name in named for part in (name, *name.split("+"))}
    return theirs | {name for column in columns for name in (column.name, *column.aliases)}


def chosen_rows(table: Table, options: Mapping[str, str]) -> Table:
    """The rows that are left by the user's ``only:COLUMN`` and ``except:COLUMN``."""
    if not table.lines.size:
        return table
    kept = np.ones(len(table.lines), bool)
    for name, listed, wanted in _choices(options):
        cells = _named(table, name)
        kept &= np.isin(cells.codes, _codes(table, name, cells, listed), invert=not wanted)
    if not kept.any():
        raise InvalidValueError(f"{ONLY} and {EXCEPT} leave no row of {table.path}. Keep more.")
    return table if kept.all() else table.keeping(kept)


def match(table: Table, columns: Sequence[Column], options: Mapping[str, str]) -> dict[str, Cells]:
    """The cells of those `columns` that the file has, under the user's names or the usual ones.

    An option ``"COLUMN:VALUE"`` gives the user's name for a value, which the cells then hold.
    """
    ours = {fold(column.name): column.name for column in columns}

    def our(name: str) -> str:
        if fold(name) not in ours:
            error = UnknownNameError.among("column of this experiment", name, ours.values())
            raise UnknownNameError(f"{error} Write --column OURS=YOURS.")
        return ours[fold(name)]

    renamed = renamings(options)
    found = {our(name): _named(table, theirs) for name, theirs in renamed.items()}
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
    meanings: dict[str, dict[int, str]] = {}
    for option, listed in options.items():
        if option not in renamed and not option.startswith((ONLY, EXCEPT)):
            name, _, value = (part.strip() for part in option.partition(":"))
            if (name := our(name)) not in found:
                raise lacking(table, name)
            for code in _codes(table, name, found[name], listed):
                if (other := meanings.setdefault(name, {}).setdefault(code, value)) != value:
                    raise InvalidValueError(
                        f"The {name} {found[name].texts[code]!r} cannot stand for both "
                        f"{other!r} and {value!r}. Give it one meaning."
                    )
    # All at once, so that two values can change places.
    for name, meant in meanings.items():
        codes, texts = found[name]
        found[name] = Cells(codes, [meant.get(code, text) for code, text in enumerate(texts)])
    return found


def name_assumed(table: Table, factors: Iterable[Factor], given: Collection[str]) -> None:
    """Warn of the conditions that a file does not give, and which could be other than usual."""
    assumed = [
        f"{each.name}={each.usual}"
        for each in factors
        if each.usual is not None and each.name not in given
    ]
    if assumed:
        warnings.warn(
            f"Every row of {table.path} is taken to have {', '.join(assumed)}, as it has no such "
            "column. If the file has conditions that differ in that, add --column OURS=YOURS.",
            stacklevel=2,
        )


def lacking(
    table: Table, name: str, ways: str = "", others: Iterable[str] = ()
) -> InvalidValueError:
    """The error for a column that the file does not have, and for any `others`."""
    also = "".join(f", and no {each!r}" for each in others if each != name)
    return InvalidValueError(
        f"{table.path} has no column {name!r}{ways}{also}. Its header has: "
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
            row = int(np.argmax(cells.codes == code))
            raise table.fault(row, f"{error} {_way_out(column, text)}".strip()) from None
    if column.numeric:
        numbers = np.array([math.nan if each is None else each for each in parsed])
        whole = column.kind != "number" and not np.isnan(numbers).any()
        return pd.Series(numbers.astype(int if whole else float)[cells.codes])
    if spellings is not None and column.levels is None:
        parsed = [each and spellings.setdefault(each.casefold(), each) for each in parsed]
    return pd.Series(parsed).take(cells.codes).reset_index(drop=True)


def _way_out(column: Column, text: str) -> str:
    """The option with which a cell that was refused could be read, if there is one."""
    if not text or not text.isprintable():
        return ""
    named, blanked = (shlex.quote(f"{column.name}:{value}={text}") for value in ("OURS", "NA"))
    if column.kind == "text" and column.levels is not None:
        return (
            f"If it is your name for one, add --column {named}. If your column means something "
            f"else, add --column {column.name}={ALWAYS}VALUE."
        )
    if column.kind == "flag" or len(column.levels or ()) > 1:
        return f"If it is your name for one, add --column {named}."
    return f"If it marks a missing value, add --column {blanked}." if column.blank else ""


def _choices(options: Mapping[str, str]) -> list[tuple[str, str, bool]]:
    """A file's column, some of its values, and whether the rows that have them are the wanted."""
    return [
        (option.partition(":")[2].strip(), listed, option.startswith(ONLY))
        for option, listed in options.items()
        if option.startswith((ONLY, EXCEPT))
    ]


def _codes(table: Table, name: str, cells: Cells, listed: str) -> list[int]:
    """Which of a column's texts the user means: by values or ranges, between commas."""
    numbers = np.array([as_number(text) for text in cells.texts])

    def like(value: str) -> list[int]:
        names = BLANKS if value == "NA" and value not in cells.texts else {value.casefold()}
        number = as_number(value)
        return [
            code
            for code, text in enumerate(cells.texts)
            if text.casefold() in names or numbers[code] == number
        ]

    codes: list[int] = []
    # 1,5 is one value only where the file has it so.
    for value in [listed] if listed in cells.texts else map(str.strip, listed.split(",")):
        if span := _span(value):
            if np.isnan(numbers).all():
                raise InvalidValueError(f"{value} is a range, but {name!r} holds no numbers.")
            # A cut-off that no row passes is no mistake.
            alike = np.flatnonzero((span[0] <= numbers) & (numbers <= span[1])).tolist()
        elif not (alike := like(value)):
            error = UnknownNameError.among(name, value, filter(None, cells.texts))
            raise UnknownNameError(f"No row of {table.path} has a value that you named. {error}")
        codes += alike
    return codes


def _span(value: str) -> tuple[float, float] | None:
    """The ends of ``LOW..HIGH``, of which one may be left open; None for any other text."""
    first, dots, last = (part.strip() for part in value.partition(".."))
    low, high = as_number(first) if first else -math.inf, as_number(last) if last else math.inf
    return (low, high) if dots and (first or last) and low <= high else None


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
