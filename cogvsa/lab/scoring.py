"""From responses to condition means, and how well those agree with people's."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from cogvsa.displayed import Displayed
from cogvsa.errors import MismatchError
from cogvsa.lab.experiment import Experiment, Measure
from cogvsa.lab.people.ceilings import Ceiling


@dataclass(frozen=True)
class Agreement:
    """How near a set of points is to people's. None marks a figure that is not defined."""

    r: float | None
    rmse: float | None
    points: int
    #: The RMS of the human standard errors: what a perfect model would score.
    noise_rmse: float | None
    baseline_rmse: float | None


@dataclass(frozen=True)
class Comparison(Agreement, Displayed):
    """The agreement on one measure: over all its points, and then split up."""

    #: Human points for which the model gave no value, and which no figure here includes.
    missing: int
    fitted: Agreement | None
    predicted: Agreement | None
    #: Each baseline's own ``r`` and ``rmse``.
    baselines: Mapping[str, Mapping[str, float | None]]
    #: How well any model could do; known only from people's trials.
    ceiling: Ceiling | None = None

    def splits(self) -> dict[str, Agreement]:
        """The rows of a table of results: fitted and predicted points, and both together."""
        parts = {"fitted": self.fitted, "predicted": self.predicted}
        present = {name: part for name, part in parts.items() if part is not None}
        return present if len(present) == 1 else {"all": self, **present}


def summarise(
    experiment: Experiment[Any], responses: pd.DataFrame, human: pd.DataFrame
) -> pd.DataFrame:
    """`human` with the model's mean over subjects, and its standard error, beside each point."""
    keys = [*experiment.columns, "measure", "x"]
    scores = subject_scores(experiment, responses, set(human["measure"]))
    groups = scores.groupby(keys, dropna=False)["score"]
    means = groups.agg(model="mean", model_se="sem").reset_index()
    curves = [measure.name for measure in experiment.measures if measure.x_label]
    # Without human figures, a curve has whichever points the model gives.
    if (unknown := human["measure"].isin(curves) & human["x"].isna()).any():
        points = human[unknown].drop(columns="x").merge(means[keys])
        human = pd.concat([human[~unknown], points], ignore_index=True)
    return human.merge(means, on=keys, how="left")


def subject_scores(
    experiment: Experiment[Any], responses: pd.DataFrame, measures: Collection[str]
) -> pd.DataFrame:
    """``subject``, the condition columns, then ``measure, x, score``: for people or a model."""
    by = ["subject", *experiment.columns]
    scores = []
    for measure in experiment.measures:
        if measure.name in measures:
            values = check_scores(measure, measure.score(responses, by), by)
            table = values.rename_axis([*by, "x"] if measure.x_label else by).reset_index(
                name="score"
            )
            scores.append(table.assign(measure=measure.name))
    table = pd.concat(scores, ignore_index=True)
    return table.reindex(columns=[*by, "measure", "x", "score"]).astype({"x": float})


def check_scores(measure: Measure, scores: object, by: list[str]) -> pd.Series[float]:
    """What a scorer returned, as numbers, if it is indexed as `Measure.score` should be."""
    levels = [*by, *["x"] * bool(measure.x_label)]
    if not isinstance(scores, pd.Series) or scores.index.nlevels != len(levels):
        raise MismatchError(
            f"The measure {measure.name!r} must be scored as a Series indexed by "
            f"{', '.join(levels)}, as rows.groupby(by)[COLUMN].mean() is. A curve needs both an "
            "x_label and an x to group by."
        )
    names = list(scores.index.names)
    if len(names) > 1 and set(by) <= set(names):
        # Grouped in another order, one factor's levels would be taken for another's.
        places = [names.index(name) for name in by]
        scores = scores.reorder_levels([*places, *set(range(len(names))) - set(places)])
    return scores.astype(float)


def compare(measure: Measure, rows: pd.DataFrame, ceiling: Ceiling | None = None) -> Comparison:
    """Compare one measure's rows of a summary that has a column ``fitted``."""
    if rows["human"].notna().any():
        rows = rows.dropna(subset="human")
    rivals = {baseline.name: baseline.predict(rows) for baseline in measure.baselines}
    scored = rows.assign(baseline=next(iter(rivals.values()), math.nan)).dropna(subset="model")
    scored = on_human_scale(scored) if measure.rescaled else scored
    fitted, predicted = scored[scored["fitted"]], scored[~scored["fitted"]]
    return Comparison(
        **asdict(_agreement(scored)),
        missing=len(rows) - len(scored),
        fitted=_agreement(fitted) if len(fitted) else None,
        predicted=_agreement(predicted) if len(predicted) else None,
        baselines={
            name: {"r": _correlation(values, rows["human"]), "rmse": _rms(values - rows["human"])}
            for name, values in rivals.items()
        },
        ceiling=ceiling,
    )


def on_human_scale(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of a summary with the model's values put through a least-squares line to people's."""
    paired = rows.dropna(subset=["model", "human"])
    model, human = paired["model"], paired["human"]
    if not (r := _correlation(model, human)):
        return rows
    # The slope stays positive, so that a model that has things backwards keeps its negative r.
    slope = abs(r) * human.std() / model.std()
    return rows.assign(
        model=human.mean() + slope * (rows["model"] - model.mean()),
        model_se=slope * rows["model_se"],
    )


def _agreement(rows: pd.DataFrame) -> Agreement:
    return Agreement(
        r=_correlation(rows["model"], rows["human"]),
        rmse=_rms(rows["model"] - rows["human"]),
        points=len(rows),
        noise_rmse=_rms(rows["human_se"]),
        baseline_rmse=_rms(rows["baseline"] - rows["human"]),
    )


def _rms(values: pd.Series[float]) -> float | None:
    return math.sqrt((values**2).mean()) if values.notna().any() else None


def _correlation(first: pd.Series[float], second: pd.Series[float]) -> float | None:
    pairs = pd.concat([first, second], axis=1).dropna().to_numpy()
    # Two points always lie on a line, and a constant has no direction.
    if len(pairs) < 3 or np.isclose(pairs.min(axis=0), pairs.max(axis=0), 1e-12, 0).any():
        return None
    return float(np.corrcoef(pairs.T)[0, 1])
