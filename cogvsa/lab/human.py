"""Reads human figures: condition columns, then ``measure, x, mean, se, n``."""

import csv
import io
import math
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from cogvsa.errors import CogvsaError, InvalidValueError, UnknownNameError
from cogvsa.lab.experiment import Experiment, Factor

#: Condition means fill kilobytes, so anything larger is some other kind of file.
MAX_BYTES = 1_000_000
SEPARATORS = ",;\t|"
#: What spreadsheets and statistics programs write for a missing value.
BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "."})
#: Other names for the columns; the first two are those of a run's own summary.csv.
SYNONYMS = {"human": "mean", "human_se": "se", "sem": "se", "standard_error": "se"}


def read_human(
    experiment: Experiment[Any], path: str | os.PathLike[str] | None = None
) -> pd.DataFrame:
    """The human figures in `path`, or the experiment's own.

    Returns
    -------
    DataFrame
        The condition columns, then ``measure, x, human, human_se``; NaN for a blank.

    Raises
    ------
    InvalidValueError
        For a missing column or an impossible value, naming the line.
    """
    path = Path(experiment.human if path is None else path)
    blanks_kept = experiment.ordinal and path == experiment.human
    points: dict[tuple[object, ...], tuple[int, dict[str, Any]]] = {}
    for line, cells in _rows(path, experiment):
        try:
            point = _point(cells, experiment)
        except CogvsaError as error:
            raise InvalidValueError(f"{path}, line {line}: {error}") from None
        key = tuple(point[name] for name in (*experiment.columns, "measure", "x"))
        if experiment.norms is not None:
            key += (line,)
        if key in points:
            raise InvalidValueError(
                f"{path}, line {line}: this point is also on line {points[key][0]}. "
                "Give one mean for each condition, measure and x."
            )
        points[key] = line, point
    table = pd.DataFrame(
        [point for _, point in points.values() if blanks_kept or point["human"] is not None]
    )
    if table.empty:
        raise InvalidValueError(f"{path} has no means below its header. Add a row for each point.")
    return table.astype({"x": float, "human": float, "human_se": float})


def _rows(path: Path, experiment: Experiment[Any]) -> Iterator[tuple[int, dict[str, str]]]:
    """The cells of each row below the header, by column name, with the row's line number."""
    required = [*experiment.columns, *(["measure"] if experiment.norms is None else []), "mean"]
    synonyms = {**SYNONYMS, **(experiment.norms or {})}
    used = {*required, "x", "se"}
    text = _text(path)
    try:
        separator, start, header = _header(text, required, synonyms, path)
        for name in used:
            if header.count(name) > 1:
                raise InvalidValueError(f"{path} has two columns named {name!r}. Keep one.")
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for row in reader:
            cells = [cell.strip() for cell in row]
            if reader.line_num <= start or not any(cells) or cells[0].startswith("#"):
                continue
            if any(cells[len(header) :]):
                raise InvalidValueError(
                    f"{path}, line {reader.line_num}: {len(cells)} cells under {len(header)} "
                    f"columns. Put a value that holds {separator!r} in quotes."
                )
            if [_column(cell, synonyms) for cell in cells] != header:
                yield reader.line_num, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise InvalidValueError(f"{path} is not a table ({error}). Save it as CSV.") from None


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InvalidValueError(
                f"{path} is larger than {MAX_BYTES // 10**6} MB. Give condition means, not trials."
            )
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InvalidValueError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidValueError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None


def _header(
    text: str, required: list[str], synonyms: Mapping[str, str], path: Path
) -> tuple[str, int, list[str]]:
    """The separator, line number and names of the first row that has the required columns."""
    fewest = required
    for line, row in enumerate(text.split("\n"), start=1):
        for separator in SEPARATORS:
            cells = next(csv.reader([row], delimiter=separator, skipinitialspace=True), [])
            names = [_column(cell, synonyms) for cell in cells]
            missing = [name for name in required if name not in names]
            if not missing:
                return separator, line, names
            fewest = min(fewest, missing, key=len)
    values = "x,mean,se" if "measure" in required else "rating"
    raise InvalidValueError(
        f"{path} has no column {' or '.join(map(repr, fewest))}. Its header should read: "
        f"{','.join(required[:-1])},{values}"
    )


def _fold(text: str) -> str:
    return re.sub(r"[\s_-]+", "_", text.strip().casefold())


def _column(cell: str, synonyms: Mapping[str, str]) -> str:
    return synonyms.get(_fold(cell), _fold(cell))


def _point(cells: Mapping[str, str], experiment: Experiment[Any]) -> dict[str, Any]:
    condition = {factor.name: _level(cells, factor) for factor in experiment.factors}
    measures = {measure.name: measure for measure in experiment.measures}
    if experiment.norms is not None:
        cells = {"measure": experiment.measures[0].name, **cells}
    measure = measures[_choice(cells, "measure", list(measures))]
    x, mean, se = (_number(cells, name) for name in ("x", "mean", "se"))
    if measure.x_label is None and x is not None:
        raise InvalidValueError(f"x is {x:g}, but {measure.name!r} is not a curve. Leave x blank.")
    if measure.x_label is not None and x is None:
        raise InvalidValueError(
            f"{measure.name!r} needs the {measure.x_label.lower()} in column x."
        )
    if measure.xs is not None and x not in (xs := measure.xs(condition)):
        raise InvalidValueError(
            f"x is {x:g}, but {measure.name!r} has no such {(measure.x_label or 'x').lower()} "
            f"in this condition. Give one from {min(xs):g} to {max(xs):g}."
        )
    low, high = measure.bounds
    if mean is not None and not low <= mean <= high:
        raise InvalidValueError(
            f"mean is {mean:g}, but {measure.name!r} lies between {low:g} and {high:g}."
            + (" Give a proportion, or end a percentage with %." if high == 1 else "")
        )
    if se is not None and not 0 <= se <= high - low:
        raise InvalidValueError(
            f"se is {se:g}. Give a standard error in the units of the mean, or leave it blank."
        )
    return {**condition, "measure": measure.name, "x": x, "human": mean, "human_se": se}


def _level(cells: Mapping[str, str], factor: Factor) -> float | str:
    if factor.words:
        word = cells.get(factor.name, "")
        # A spreadsheet would take one of these signs in the results for a formula.
        if not word or word[0] in "=+-@":
            raise InvalidValueError(f"{factor.name} is {word!r}, which is not a word.")
        return word
    if factor.levels is not None and not isinstance(factor.levels, range):
        return _choice(cells, factor.name, list(factor.levels))
    level = _number(cells, factor.name)
    if level is None:
        raise InvalidValueError(f"{factor.name} is blank. Give it on every row.")
    if factor.levels is None:
        return level
    if level not in factor.levels:
        raise InvalidValueError(
            f"{factor.name} is {level:g}. "
            f"Give a whole number from {factor.levels[0]} to {factor.levels[-1]}."
        )
    return int(level)


def _choice(cells: Mapping[str, str], column: str, known: list[str]) -> str:
    cell = cells.get(column, "")
    for name in known:
        if _fold(name) == _fold(cell):
            return name
    raise UnknownNameError.among(column, cell, known)


def _number(cells: Mapping[str, str], column: str) -> float | None:
    cell = cells.get(column, "")
    if cell.casefold() in BLANKS:
        return None
    # Means of behaviour have no thousands to separate, so a comma is a decimal mark.
    digits = cell.removesuffix("%").strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    try:
        number = float(digits + "e-2" if cell.endswith("%") else digits)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InvalidValueError(f"{column} is {cell!r}, which is not a number.")
    return number
