"""People's data, from condition means or from trials that are scored as a model's are."""

from __future__ import annotations

import itertools
import math
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cogvsa.displayed import Displayed
from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.lab.authoring.user_files import FileMistake, blamed_on
from cogvsa.lab.experiment import Condition, Experiment
from cogvsa.lab.people.ceilings import Ceiling, split_half
from cogvsa.lab.people.means import mean_columns, read_means
from cogvsa.lab.people.naming import chosen_rows, renamings, wanted_names
from cogvsa.lab.people.tables import Table, fold, read_table
from cogvsa.lab.people.trial_rows import SUBJECT, read_trials, trial_columns
from cogvsa.lab.scoring import subject_scores


@dataclass(frozen=True, eq=False)
class People(Displayed):
    """What people did in an experiment."""

    #: The condition columns, then ``measure, x, human, human_se``; NaN for a blank.
    figures: pd.DataFrame
    #: From trials: ``subject``, the condition columns, then ``measure, x, score``.
    scores: pd.DataFrame | None = None

    @cached_property
    def ceilings(self) -> dict[str, Ceiling]:
        """The split-half noise ceiling of each measure. Means alone give none."""
        if self.scores is None or self.scores["subject"].nunique() < 2:
            return {}
        measures = self.scores.groupby("measure")
        return {str(name): split_half(rows, self._point) for name, rows in measures}

    def resampled(self, rng: np.random.Generator) -> pd.DataFrame:
        """The figures of as many people drawn with replacement, in the rows of `figures`."""
        if self.scores is None:
            raise InvalidValueError("Means cannot be resampled. Give a file of trials.")
        person, people = pd.factorize(self.scores["subject"], sort=True)
        draws = np.bincount(rng.integers(len(people), size=len(people)), minlength=len(people))
        sample = self.scores.iloc[np.repeat(np.arange(len(person)), draws[person])]
        return self.figures[self._point].merge(_means(sample, self._point), how="left")

    @property
    def _point(self) -> list[str]:
        return list(self.figures.columns[:-2])


def read_people(
    experiment: Experiment[Any],
    path: str | os.PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
) -> People:
    """The means or trials in `path`, or the experiment's own.

    Parameters
    ----------
    path
        A text table or an .xlsx workbook. It holds means if it has a column ``mean`` and none
        for the subject, and otherwise trials. ``"data.xlsx#Main"`` names a sheet.
    columns
        The file's names for the experiment's columns, as in ``{"position": "serpos"}``.
        ``"group+id"`` joins two columns, and ``"always:7"`` gives every row one value.
        ``{"direction:forward": "fwd"}`` is the file's name for a value. ``{"only:Block": "1,2"}``
        and ``{"except:ID": "7"}`` choose rows by a column of the file, and
        ``{"only:RT": "200..3000"}`` by a range.

    Raises
    ------
    InvalidValueError
        For a missing column or an impossible value, naming the row.
    """
    if path is not None:
        if not isinstance(path, str | os.PathLike):
            raise MismatchError(
                f"People's data must be the path of a file, not a {type(path).__name__}. "
                "Save a table with .to_csv(path) first."
            )
        options = {name: str(theirs) for name, theirs in (columns or {}).items()}
        return _read(experiment, Path(path), options, blanks_kept=False)
    if columns:
        raise InvalidValueError("--column names the columns of a file. Add --human FILE.")
    if experiment.human is None:
        return People(_blank(experiment, _all_conditions(experiment)))
    with blamed_on(experiment.source, r"^\s+human\b"):
        people = _read(experiment, Path(experiment.human), {}, blanks_kept=experiment.ordinal)
    studied = experiment.conditions_of(people.figures)
    if untried := [each for each in _planned(experiment) if each not in studied]:
        figures = pd.concat([people.figures, _blank(experiment, untried)], ignore_index=True)
        return People(figures, people.scores)
    return people


def read_human(
    experiment: Experiment[Any],
    path: str | os.PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """The `figures` of `read_people`: condition columns, then ``measure, x, human, human_se``."""
    return read_people(experiment, path, columns).figures


def _read(
    experiment: Experiment[Any], path: Path, options: Mapping[str, str], blanks_kept: bool
) -> People:
    names = wanted_names([*mean_columns(experiment), *trial_columns(experiment)], options)
    table = chosen_rows(read_table(path, names, others=not experiment.trial_columns), options)
    if _holds_means(experiment, table, renamings(options)):
        return People(read_means(experiment, table, options, blanks_kept))
    rows, left_out = read_trials(experiment, table, options)
    measures = [each.name for each in experiment.measures if each.name not in left_out]
    try:
        scores = subject_scores(experiment, rows, measures).dropna(subset="score")
    except (FileMistake, KeyError, TypeError) as error:
        if isinstance(error, FileMistake) and not isinstance(error.__cause__, KeyError):
            raise
        raise InvalidValueError(
            f"Cannot score {path} from its columns {', '.join(map(str, rows))} ({error}). "
            "Declare what the measures read in the experiment's trial_columns."
        ) from error
    point = [*experiment.columns, "measure", "x"]
    figures = _in_declared_order(experiment, _means(scores, point))
    exist = np.array(_exist(experiment, figures), bool)
    figures, beyond = figures[exist].reset_index(drop=True), figures[~exist]
    if figures.empty:
        raise InvalidValueError(f"No trial in {path} counts towards {' or '.join(measures)}.")
    for measure, column in left_out.items():
        message = f"{path} has no column {column!r}, so {measure} is left out."
        warnings.warn(f"{message} If it has one, add --column {column}=YOURS.", stacklevel=3)
    for measure in sorted(set(measures) - set(figures["measure"])):
        warnings.warn(f"No trial in {path} counts towards {measure}.", stacklevel=3)
    for name, xs in beyond.groupby("measure")["x"]:
        listed = ", ".join(f"{x:g}" for x in xs.unique()[:10])
        message = f"{experiment.name} has no {name} at x = {listed}, so {path} is left out there."
        warnings.warn(message, stacklevel=3)
    return People(figures, scores.merge(figures[point]))


def _holds_means(experiment: Experiment[Any], table: Table, renamed: Mapping[str, str]) -> bool:
    """Whether there are means rather than trials, or in case of doubt a sign of them."""
    present = set(map(fold, [*table.header, *renamed]))
    *_, measure, _, mean, _ = mean_columns(experiment)
    has_measure, has_mean, has_subject = (
        bool(present & set(map(fold, (each.name, *each.aliases))))
        for each in (measure, mean, SUBJECT)
    )
    signs = has_measure or has_mean or experiment.norms is not None
    return (has_measure and has_mean) or (signs and not has_subject)


def _means(scores: pd.DataFrame, point: list[str]) -> pd.DataFrame:
    groups = scores.groupby(point, dropna=False)["score"]
    return groups.agg(human="mean", human_se="sem").reset_index()


def _in_declared_order(experiment: Experiment[Any], figures: pd.DataFrame) -> pd.DataFrame:
    """Named levels as their factor lists them: easy, medium, hard, and not by the alphabet."""
    named = {each.name: each.levels for each in experiment.factors if each.column.kind == "text"}

    def rank(column: pd.Series[Any]) -> pd.Series[Any]:
        levels = named.get(str(column.name))
        return column.map(list(levels).index) if levels else column

    return figures.sort_values(experiment.columns, key=rank, kind="stable")


def _exist(experiment: Experiment[Any], figures: pd.DataFrame) -> list[bool]:
    """Which points the measures have. People may have done more, such as a higher n-back load."""
    xs = {measure.name: measure.xs for measure in experiment.measures}
    points: list[Any] = figures.to_dict("records")
    return [(span := xs[each["measure"]]) is None or each["x"] in span(each) for each in points]


def _planned(experiment: Experiment[Any]) -> list[Condition]:
    """The conditions that the designs list."""
    designs = experiment.full, experiment.quick, experiment.fitting
    listed = [each for design in designs for each in design.conditions or ()]
    return experiment.conditions_of(pd.DataFrame(listed)) if listed else []


def _all_conditions(experiment: Experiment[Any]) -> list[Condition]:
    """Those that the designs list; and unless both runs' do, every combination of levels."""
    planned = _planned(experiment)
    unlisted = [factor.name for factor in experiment.factors if factor.levels is None]
    if planned and (unlisted or (experiment.quick.conditions and experiment.full.conditions)):
        return planned
    if unlisted:
        raise InvalidValueError(
            f"{experiment.name} has no human figures to take its conditions from. Give the "
            f"factor {unlisted[0]!r} levels, or list the conditions in a Design."
        )
    cells = itertools.product(*(factor.levels or () for factor in experiment.factors))
    crossed: list[Condition] = [dict(zip(experiment.columns, cell, strict=True)) for cell in cells]
    return crossed + [each for each in planned if each not in crossed]


def _blank(experiment: Experiment[Any], conditions: list[Condition]) -> pd.DataFrame:
    """Points without human figures. A curve that lists no x has one, which stands for them all."""
    blanks = {"human": math.nan, "human_se": math.nan}
    return pd.DataFrame(
        {**condition, "measure": measure.name, "x": float(x), **blanks}
        for condition in conditions
        for measure in experiment.measures
        for x in ([math.nan] if measure.xs is None else measure.xs(condition))
    )
