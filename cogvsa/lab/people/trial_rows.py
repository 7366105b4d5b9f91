"""Reads people's trials into the rows that a model's trials give, for one scorer of both."""

from __future__ import annotations

import inspect
import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace
from typing import Any

import numpy as np
import pandas as pd

from cogvsa.errors import InvalidValueError
from cogvsa.lab.columns import BLANKS, Column, Formula, as_number, could_be_thousands, needs
from cogvsa.lab.experiment import Experiment, Mean, Measure
from cogvsa.lab.people.naming import lacking, match, name_assumed, renamings, values
from cogvsa.lab.people.tables import Cells, Table, fold

SUBJECT = Column(
    "subject", "text", aliases=("participant", "subj", "subject_id", "participant_id", "subject_nr")
)
TRIAL = Column("trial", "text", aliases=("trial_number", "trial_index", "trial_no"))


def trial_columns(experiment: Experiment[Any]) -> list[Column]:
    """The columns that the experiment declares, and those that its design and measures imply."""
    columns = {"subject": SUBJECT, "trial": TRIAL}
    averaged = _averaged(experiment)
    for measure, mean in averaged:
        ranges = {mean.where: (0, 1), mean.x: (-math.inf, math.inf), mean.column: measure.bounds}
        for name, bounds in ranges.items():
            users = [each.name for each, other in averaged if name in astuple(other)]
            if name is not None:
                columns[name] = Column(name, bounds=bounds, blank=name != mean.x, measures=users)
    columns |= {factor.name: factor.column for factor in experiment.factors}
    for factor in experiment.factors:
        if factor.default is not None:
            columns[factor.name] = replace(factor.column, derive=[_always(factor.default)])
    for column in experiment.trial_columns:
        if column.name in experiment.columns:
            # The factor says what is possible. The declaration adds other ways to come by it.
            ways = {name: getattr(column, name) for name in ("derive", "checks", "aliases")}
            column = replace(columns[column.name], **ways)
        elif column.name in columns and column.measures is not None:
            implied = columns[column.name].measures or ()
            column = replace(column, measures=[*column.measures, *implied])
        columns[column.name] = column
    return list(columns.values())


def _averaged(experiment: Experiment[Any]) -> list[tuple[Measure, Mean]]:
    scorers = [(each, inspect.unwrap(each.score)) for each in experiment.measures]
    return [(each, scorer) for each, scorer in scorers if isinstance(scorer, Mean)]


def _always(level: object) -> Formula:
    return lambda: level


def read_trials(
    experiment: Experiment[Any], table: Table, options: Mapping[str, str]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The rows, and for each measure that cannot be scored the column that it lacks.

    In the rows, ``trial`` is a number that no two trials share.
    """
    columns = trial_columns(experiment)
    if not experiment.trial_columns:
        columns += _undeclared(table, columns, options)
    given = match(table, columns, options)
    name_assumed(table, experiment.factors, given)
    rows = _Rows(table, columns, given)
    rows.require("subject")
    if not len(table.lines):
        raise InvalidValueError(f"{table.path} has no trials below its header. Add their rows.")
    # People's files often number the trials afresh in each condition.
    owners = [name for name in ("subject", *experiment.columns) if name in given]
    rows.number_trials(owners, [column.name for column in columns if column.key])

    left_out: dict[str, str] = {}
    for column in columns:
        if column.measures is None:
            rows.require(column.name)
            continue
        users = [each.name for each in experiment.measures if each.name in column.measures]
        if users and not rows.obtain(column.name):
            left_out = dict.fromkeys(users, column.name) | left_out
    if all(measure.name in left_out for measure in experiment.measures):
        rows.require(left_out[experiment.measures[0].name])
    for column in columns:
        for fault, formula in column.checks.items():
            if all(name in rows.read for name in needs(formula)):
                wrong = np.asarray(formula(*(rows.read[name] for name in needs(formula))))
                if wrong.any():
                    raise table.fault(int(wrong.argmax()), fault)
    for name in {mean.column for _, mean in _averaged(experiment)} & rows.read.keys():
        _check_ticks(table, name, rows.read[name])
    # A scorer that declared nothing may ask for `rating` where the file has Rating.
    plain = {name.lower().replace(" ", "_"): column for name, column in rows.read.items()}
    return pd.DataFrame(plain | rows.read), left_out


class _Rows:
    """The columns that a file gives, and those that have been derived from them so far."""

    def __init__(self, table: Table, columns: Sequence[Column], given: Mapping[str, Cells]) -> None:
        self._table, self._columns = table, {column.name: column for column in columns}
        self._given, self._spellings = given, dict[str, str]()
        self.read: dict[str, pd.Series[Any]] = {}

    def obtain(self, name: str, after: Sequence[str] = ()) -> bool:
        """Whether a column is at hand, after reading or deriving it if need be."""
        if name in self.read or name in after or name not in self._columns:
            return name in self.read
        column = self._columns[name]
        if name in self._given:
            if column.numeric:
                _check_commas(self._table, name, self._given[name])
            # Subjects a and A may be two people.
            spellings = None if name == "subject" else self._spellings
            self.read[name] = values(self._table, column, self._given[name], spellings)
            return True
        for formula in column.derive:
            if all(self.obtain(each, (*after, name)) for each in needs(formula)):
                derived = formula(*(self.read[each] for each in needs(formula)))
                # As text again, so that a derived value meets the same checks as a given one.
                codes, distinct = pd.factorize(
                    pd.Series(derived, range(len(self._table.lines))), use_na_sentinel=False
                )
                texts = ["" if pd.isna(each) else str(each) for each in distinct]
                self.read[name] = values(self._table, column, Cells(codes, texts))
                return True
        return False

    def number_trials(self, owners: Sequence[str], keys: Sequence[str]) -> None:
        """Give each trial its own number, and refuse a row that is there twice."""
        for name in owners:
            self.require(name)
        keyed = bool(keys) and all(self.obtain(key, ["trial"]) for key in keys)
        if self.obtain("trial"):
            labels = self.read["trial"]
        elif not keys:
            labels = pd.Series(range(len(self._table.lines)))
        elif keyed and len(keys) == 1 and self._columns[keys[0]].numeric:
            # Rows that count up, as positions do, begin a trial whenever they start again.
            counts = self.read[keys[0]]
            labels = (counts <= counts.ffill().shift()).cumsum()
        else:
            for name in (*keys, "trial"):
                self.require(name)
        self.read["trial"] = labels.groupby([*map(self.read.__getitem__, owners), labels]).ngroup()
        if keyed:
            _check_distinct(self._table, self.read, keys)

    def require(self, name: str) -> None:
        if not self.obtain(name):
            ways = [" and ".join(needs(each)) for each in self._columns[name].derive]
            nor = f" (nor {', or '.join(ways)})" if ways else ""
            needed = [each.name for each in self._columns.values() if each.measures is None]
            absent = [each for each in needed if not self._derivable(each)]
            raise lacking(self._table, name, nor, absent)

    def _derivable(self, name: str, after: Sequence[str] = ()) -> bool:
        """Whether `obtain` would find the columns that it needs. No cell is read."""
        if name in (*self._given, "trial") or name in after or name not in self._columns:
            return name in (*self._given, "trial")
        formulas = self._columns[name].derive
        return any(all(self._derivable(n, (*after, name)) for n in needs(f)) for f in formulas)


def _undeclared(
    table: Table, columns: Sequence[Column], options: Mapping[str, str]
) -> list[Column]:
    """The other columns, for scorers that have not said what they read: numbers, or else text."""
    known = {fold(column.name) for column in columns}
    renamed = renamings(options)
    taken = set(map(fold, [*renamed, *renamed.values()]))
    names = [*(each for each in table.header if each and fold(each) not in taken), *renamed]
    others = [Column(name, "text", blank=True) for name in names if fold(name) not in known]
    given = match(table, [*columns, *others], options)

    def numeric(cells: Cells) -> bool:
        filled = (text for text in cells.texts if text.casefold() not in BLANKS)
        return not any(math.isnan(as_number(text)) for text in filled)

    return [replace(each, kind="number") if numeric(given[each.name]) else each for each in others]


def _check_commas(table: Table, name: str, cells: Cells) -> None:
    """Refuse 1,250 unless the file shows that its commas are decimal marks."""
    commas = [text for text in cells.texts if "," in text]
    if commas and table.separator != ";" and all(map(could_be_thousands, commas)):
        row = int(np.argmax(cells.codes == cells.texts.index(commas[0])))
        raise table.fault(
            row,
            f"{name} is {commas[0]!r}, where the comma may mark thousands or decimals. "
            "Write it with a decimal point, and without a thousands separator.",
        )


def _check_ticks(table: Table, name: str, column: pd.Series[Any]) -> None:
    """Refuse a column of ones and blanks, whose mean would be 1 whatever people did."""
    if column.isna().any() and set(column.dropna().unique()) == {1}:
        raise table.fault(
            int(column.isna().argmax()),
            f"{name} is blank, and is 1 wherever it is not. If a blank means 0, add --column "
            f"{name}:0=NA. If it means no data, add --column except:YOUR_COLUMN=NA.",
        )


def _check_distinct(table: Table, read: Mapping[str, pd.Series[Any]], keys: Sequence[str]) -> None:
    rows = pd.DataFrame({name: read[name] for name in ("trial", *keys)}).dropna()
    twice = rows.duplicated()
    if twice.any():
        row = int(rows.index[twice][0])
        first = int(rows.index[(rows == rows.loc[row]).all(axis=1)][0])
        raise table.fault(
            row,
            f"{table.place(first)} has the same subject, trial and {' and '.join(keys)}. If the "
            "numbers start again in each group or block, join its column to them, as in "
            "--column subject=GROUP+SUBJECT or --column trial=BLOCK+TRIAL.",
        )
