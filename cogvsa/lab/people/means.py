"""Reads condition means: the condition columns, then ``measure, x, mean, se``."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from cogvsa.errors import InvalidValueError
from cogvsa.lab.columns import Column, in_milliseconds
from cogvsa.lab.experiment import Condition, Experiment, Measure
from cogvsa.lab.people.naming import lacking, match, name_assumed, values
from cogvsa.lab.people.tables import Table

#: Each mean is a point to simulate and draw, so more than these are some other kind of file.
MAX_MEANS = 100_000


def mean_columns(experiment: Experiment[Any]) -> list[Column]:
    """The columns of a file of means. ``human`` and ``human_se`` are a run's own summary.csv's."""
    others = {"human": "mean", "human_se": "se", "sem": "se", "standard_error": "se"}
    others |= experiment.norms or {}
    names = [measure.name for measure in experiment.measures]
    columns = [
        *(factor.column for factor in experiment.factors),
        Column("measure", "text", levels=[*names, *_times(experiment)]),
        *(Column(name, blank=True) for name in ("x", "mean", "se")),
    ]
    return [
        replace(
            column,
            aliases=[*column.aliases, *(name for name in others if others[name] == column.name)],
        )
        for column in columns
    ]


def _times(experiment: Experiment[Any]) -> dict[str, Column]:
    """The measures that are in `seconds`, by their names in milliseconds."""
    declared = {column.name: column for column in experiment.trial_columns}
    return {
        other: declared[each.name]
        for each in experiment.measures
        if {each.name, other := in_milliseconds(each.name)} <= declared.keys()
    }


def read_means(
    experiment: Experiment[Any], table: Table, options: Mapping[str, str], blanks_kept: bool
) -> pd.DataFrame:
    """The condition columns, then ``measure, x, human, human_se``; NaN for a blank."""
    if len(table.lines) > MAX_MEANS:
        raise InvalidValueError(f"{table.path} has more than {MAX_MEANS:,} means. Give fewer.")
    columns = mean_columns(experiment)
    # What the design holds constant is no condition, but a file may say that its own was other.
    constants = [each for each in experiment.trial_columns if len(each.levels or ()) == 1]
    given = match(table, [*columns, *constants], options)
    for each in constants:
        if each.name in given:
            values(table, each, given[each.name])
    name_assumed(table, experiment.factors, given)
    usual = {each.name: each.default for each in experiment.factors if each.default is not None}
    optional = ("x", "se", *usual, *(["measure"] if experiment.norms is not None else []))
    if absent := [each.name for each in columns if each.name not in (*given, *optional)]:
        raise lacking(table, absent[0], others=absent)
    read = {
        each.name: values(table, each, given[each.name]) for each in columns if each.name in given
    }
    rows = pd.DataFrame({"measure": experiment.measures[0].name, **usual, **read})
    rows = rows.reindex(columns=[column.name for column in columns])
    for other, column in _times(experiment).items():
        converted = rows["measure"] == other
        rows.loc[converted, ["mean", "se"]] /= 1000
        rows.loc[converted, "measure"] = column.name
        if (long := (rows["measure"] == column.name) & (rows["mean"] > column.bounds[1])).any():
            raise table.fault(
                int(long.argmax()),
                f"the mean is over {column.bounds[1]:g} s. If it is in milliseconds, call the "
                f"measure {other}, or add --column measure:{other}={column.name}.",
            )
    measures = {measure.name: measure for measure in experiment.measures}
    seen: dict[tuple[object, ...], int] = {}
    for row, (*levels, name, x, mean, se) in enumerate(rows.itertuples(index=False)):
        condition = dict(zip(experiment.columns, levels, strict=True))
        if fault := _fault(measures[name], condition, x, mean, se):
            raise table.fault(row, fault)
        first = seen.setdefault((*levels, name, str(x)), row)
        if first != row and experiment.norms is None:
            raise table.fault(
                row,
                f"this point is also on {table.place(first)}. "
                "Give one mean for each condition, measure and x.",
            )
    rows = rows if blanks_kept else rows.dropna(subset="mean", ignore_index=True)
    if rows.empty:
        raise InvalidValueError(
            f"{table.path} has no means below its header. Add a row for each point."
        )
    return rows.rename(columns={"mean": "human", "se": "human_se"})


def _fault(measure: Measure, condition: Condition, x: float, mean: float, se: float) -> str | None:
    low, high = measure.bounds
    if measure.x_label is None and pd.notna(x):
        return f"x is {x:g}, but {measure.name!r} is not a curve. Leave x blank."
    if measure.x_label is not None and pd.isna(x):
        return f"{measure.name!r} needs the {measure.x_label.lower()} in column x."
    if measure.xs is not None and x not in (xs := measure.xs(condition)):
        return (
            f"x is {x:g}, but {measure.name!r} has no such {(measure.x_label or 'x').lower()} "
            "in this condition." + (f" Give one from {min(xs):g} to {max(xs):g}." if xs else "")
        )
    if mean < low or mean > high:
        return f"mean is {mean:g}, but {measure.name!r} lies between {low:g} and {high:g}." + (
            " Give a proportion, or end a percentage with %." if high == 1 else ""
        )
    if se < 0 or se > high - low:
        return f"se is {se:g}. Give a standard error in the units of the mean, or leave it blank."
    return None
