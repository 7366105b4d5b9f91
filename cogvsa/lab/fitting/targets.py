"""Which of the human figures a fit sees, and how far a model is from them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.lab.experiment import Condition, Experiment
from cogvsa.lab.fitting.search import Misfit
from cogvsa.lab.fitting.surrogate import Array
from cogvsa.lab.people.tables import fold
from cogvsa.lab.scoring import on_human_scale


@dataclass(frozen=True, eq=False)
class Target:
    """What a search aims at."""

    #: Rows of the human figures.
    points: pd.DataFrame
    #: Each measure's weight. Its points share that equally.
    weights: Mapping[str, float]
    #: The measures that are in other units than people's.
    rescaled: Collection[str] = ()

    @cached_property
    def scales(self) -> Array:
        """What turns each point's error into a residual, whose squares add up to the loss."""
        measures = self.points["measure"]
        shares = measures.map(self.weights) / measures.map(measures.value_counts())
        return (shares**0.5).to_numpy(float)

    def misfit(self, scores: Array) -> Misfit:
        """The weighted squared error of the model's true means, from a row for each subject."""
        table = pd.DataFrame(np.where(np.isfinite(scores), scores, np.nan).T, self.points.index)
        rows = self.points.assign(model=table.mean(axis=1), model_se=table.sem(axis=1))
        for name in self.rescaled:
            rows.update(on_human_scale(rows[rows["measure"] == name])[["model", "model_se"]])
        human, model, error = rows["human"], rows["model"], rows["model_se"]
        # A point with no value must cost more than a poor value, or silence would win.
        worst = 2 * human.abs().groupby(rows["measure"]).transform("max")
        residuals = self.scales * (model - human).fillna(worst).to_numpy(float)
        # Sampling adds the variance of a mean to its squared error. Left in, it would reward a
        # model for being consistent, by pushing proportions to 0 and 1.
        sampling = ((self.scales * error) ** 2).sum()
        return Misfit(float(residuals @ residuals - sampling), residuals)


def choose_target(
    experiment: Experiment[Any],
    figures: pd.DataFrame,
    own: pd.DataFrame,
    hold_out: Sequence[Condition] | None,
    measures: Sequence[str] | None,
) -> tuple[Target, pd.DataFrame]:
    """The target within `figures`, and all their rows that then are not predictions.

    By default, the conditions are held out that the experiment holds out of its `own` figures.
    """
    known = figures.dropna(subset="human")
    if known.empty:
        raise InvalidValueError(
            f"{experiment.name} has no human means to fit. Give some with --human FILE."
        )
    weights = _weights(experiment, set(known["measure"]), measures)
    aimed = known["measure"].isin(weights)
    if hold_out is None:
        usual = own[~experiment.within(own, experiment.fitting.conditions)]
        held = experiment.within(known, experiment.conditions_of(usual)) & (not usual.empty)
        # Other people's data may have none of the conditions that the experiment fits.
        held &= bool((aimed & ~held).any())
    else:
        held = pd.Series(False, known.index)
        for condition in hold_out:
            held |= _matching(experiment, known, condition)
    if not (aimed & ~held).any():
        raise InvalidValueError(f"Every point of {', '.join(weights)} is held out. Hold out fewer.")

    points = known[aimed & ~held]
    restated = [each.name for each in experiment.measures if each.fitted and not each.weight]
    seen = known["measure"].isin(restated) & experiment.within(
        known, experiment.conditions_of(points)
    )
    rescaled = [each.name for each in experiment.measures if each.rescaled and each.name in weights]
    return Target(points, weights, rescaled), known[(aimed | seen) & ~held].drop_duplicates()


def _weights(
    experiment: Experiment[Any], present: Collection[str], named: Sequence[str] | None
) -> dict[str, float]:
    known = {each.name: each for each in experiment.measures if each.name in present}
    for name in named or ():
        if name not in known:
            raise UnknownNameError.among("measure with human means", name, known)
    usual = [name for name, each in known.items() if each.fitted and each.weight]
    return {name: known[name].weight or 1.0 for name in named or usual or list(known)[:1]}


def _matching(
    experiment: Experiment[Any], figures: pd.DataFrame, condition: Condition
) -> pd.Series[bool]:
    """The rows that have all the levels which `condition` names."""
    if not isinstance(condition, Mapping) or not condition:
        raise InvalidValueError(
            f"Cannot hold out {condition!r}. Give a list of conditions, such as [{{'x': 1}}]."
        )
    rows = pd.Series(True, figures.index)
    for name, level in condition.items():
        if name not in (columns := [*experiment.columns, "x"]):
            raise UnknownNameError.among("column to hold out by", name, columns)
        levels = figures.loc[rows, name].dropna()
        spelled = figures[name].map(_spelled)
        if not (found := rows & (spelled == _spelled(level))).any():
            choices = [f"{each:g}" if isinstance(each, float) else str(each) for each in levels]
            raise UnknownNameError.among(f"{name} to hold out", level, dict.fromkeys(choices))
        rows = found
    return rows


def _spelled(level: Any) -> str:
    """One spelling for 3, 3.0 and "3", and for a name in any letter case."""
    try:
        return repr(float(level))
    except (TypeError, ValueError):
        return fold(str(level))
