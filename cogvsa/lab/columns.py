"""How an experiment's trial rows are read: its columns, their values, and what can be derived."""

from __future__ import annotations

import inspect
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.lab.people.tables import fold

#: A function of whole columns, which it names in its arguments: ``lambda item, response: ...``.
Formula = Callable[..., Any]
Kind = Literal["number", "whole", "flag", "text", "word"]

#: What spreadsheets and statistics programs write for a missing value.
BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", ".", "\N{EN DASH}"})
_FLAGS = {
    **dict.fromkeys(("true", "t", "yes", "y", "correct"), 1.0),
    **dict.fromkeys(("false", "f", "no", "n", "incorrect", "wrong", "error"), 0.0),
}


@dataclass(frozen=True)
class Column:
    """A column of trial rows, as people's own files must give it.

    Parameters
    ----------
    name
        As in the rows that the experiment's trials return.
    kind
        A ``"number"``, a ``"whole"`` number, a ``"flag"`` (1 or 0, true or false, yes or no) or
        ``"text"``, in which letter case does not count. A ``"word"`` is text that is never a blank.
    bounds, levels
        The possible numbers; or the possible values one by one.
    blank
        Whether a cell may be blank, as for an omission.
    key
        Whether it tells the rows of one trial apart, so that a row given twice is noticed.
    derive
        Formulas that give it if a file lacks it. The first whose columns are at hand is used.
    checks
        What is wrong with a row, each with a formula that is true for such rows.
    measures
        The measures that need it, which are left out if it cannot be had. By default all do.
        With ``()`` it is read only if another column has to be derived from it.
    aliases
        Other names that files commonly have for it.
    advice
        Added to the message about a number that is not possible.
    """

    name: str
    kind: Kind = "number"
    bounds: tuple[float, float] = (-math.inf, math.inf)
    levels: Sequence[Any] | None = None
    blank: bool = False
    key: bool = False
    derive: Sequence[Formula] = ()
    checks: Mapping[str, Formula] = field(default_factory=dict)
    measures: Sequence[str] | None = None
    aliases: Sequence[str] = ()
    advice: str = ""

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise UnknownNameError.among("kind of column", self.kind, get_args(Kind))

    @property
    def numeric(self) -> bool:
        """Whether its values are numbers."""
        return self.kind not in ("text", "word")

    def parse(self, cell: str) -> Any:
        """The value of a cell; None for a blank."""
        if self.kind == "word":
            # A spreadsheet would take one of these signs in the results for a formula.
            if not cell or cell[0] in "=+-@":
                raise InvalidValueError(f"{self.name} is {cell!r}, which is not a word.")
            return cell
        if self.kind == "text" and self.levels is not None:
            # Two levels may differ only in their case or hyphens, as A-B and AB do.
            for spelt in (str, str.casefold, fold):
                alike = [level for level in self.levels if spelt(str(level)) == spelt(cell)]
                if len(alike) == 1:
                    return alike[0]
        # "None" and "null" are also words, which a list may hold.
        missing = cell.casefold() in BLANKS and not (
            self.kind == "text" and cell.casefold() in ("none", "null", "nan")
        )
        if missing and not self.blank:
            raise InvalidValueError(f"{self.name} is blank. Give it on every row.")
        if missing:
            return None
        if self.numeric:
            return self._checked(cell)
        if self.levels is not None:
            raise UnknownNameError.among(self.name, cell, map(str, self.levels))
        return cell

    def _checked(self, cell: str) -> float:
        number = _FLAGS.get(cell.casefold(), as_number(cell))
        if self.kind == "flag":
            if number not in (0, 1):
                raise InvalidValueError(f"{self.name} is {cell!r}. Give 1 or 0.")
            return number
        # The mean of true and false is a proportion, but "y" is no number.
        if math.isnan(number) or cell.casefold() in _FLAGS.keys() - {"true", "false"}:
            raise InvalidValueError(f"{self.name} is {cell!r}, which is not a number.")
        if self.levels is not None and number not in self.levels:
            levels = ", ".join(f"{level:g}" for level in self.levels)
            wanted = f"Give one of {levels}" if self.levels[1:] else f"It can only be {levels}"
            raise InvalidValueError(f"{self.name} is {number:g}. {wanted}. {self.advice}".strip())
        (low, high), whole = self.bounds, self.kind == "whole"
        if not low <= number <= high or (whole and number % 1):
            span = f" from {low:g}" * (low > -math.inf) + f" to {high:g}" * (high < math.inf)
            raise InvalidValueError(
                f"{self.name} is {number:g}. Give a {'whole ' * whole}number{span}. "
                f"{self.advice}".strip()
            )
        return number


def as_number(cell: str) -> float:
    """A number with a decimal point or comma, or a percentage; NaN for anything else."""
    digits = cell.removesuffix("%").strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    try:
        number = float(digits + "e-2" if cell.endswith("%") else digits)
    except ValueError:
        return math.nan
    return number if math.isfinite(number) and "_" not in cell else math.nan


def could_be_thousands(cell: str) -> bool:
    """Whether a comma may as well separate thousands as decimals, as in 1,250."""
    return re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) is not None


def needs(formula: Formula) -> list[str]:
    """The columns that a formula reads."""
    return list(inspect.signature(formula).parameters)


def in_milliseconds(name: str) -> str:
    """What a file calls a time of this name, if it gives that in milliseconds."""
    return f"{name.removesuffix('_s')}_ms"


def seconds(name: str, longest: float = 60, **options: Any) -> tuple[Column, Column]:
    """A time in seconds, which a file may give in milliseconds: ``rt_s`` as ``rt_ms``.

    `longest` is what catches milliseconds that are given as seconds. `options` are `Column`'s.
    """
    in_ms = in_milliseconds(name)
    options.setdefault("aliases", [name.removesuffix("_s")])

    def converted(milliseconds: Any) -> Any:
        return milliseconds / 1000

    argument = inspect.Parameter(in_ms, inspect.Parameter.POSITIONAL_ONLY)
    converted.__signature__ = inspect.Signature([argument])  # type: ignore[attr-defined]
    advice = f"It is in seconds. For milliseconds add --column {in_ms}=YOUR_COLUMN."
    return (
        Column(name, bounds=(0, longest), blank=True, derive=[converted], advice=advice, **options),
        Column(in_ms, bounds=(0, 1000 * longest), blank=True, measures=()),
    )
