"""From responses to condition means, and how well those agree with people's."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from cogvsa.lab.experiment import Experiment, Measure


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
class Comparison(Agreement):
    """The agreement on one measure: over all its points, and then split up."""

    #: Human points for which the model gave no value, and which no figure here includes.
    missing: int
    fitted: Agreement | None
    predicted: Agreement | None
    #: Each baseline's own ``r`` and ``rmse``.
    baselines: Mapping[str, Mapping[str, float | None]]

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
    by = ["subject", *experiment.columns]
    scores = []
    for measure in experiment.measures:
        if (human["measure"] == measure.name).any():
            values = measure.score(responses, by).astype(float)
            table = values.rename_axis([*by, "x"] if measure.x_label else by).reset_index(
                name="score"
            )
            scores.append(table.assign(measure=measure.name))
    table = pd.concat(scores).reindex(columns=[*keys, "score"]).astype({"x": float})
    means = table.groupby(keys, dropna=False)["score"].agg(model="mean", model_se="sem")
    return human.merge(means.reset_index(), on=keys, how="left")


def compare(measure: Measure, rows: pd.DataFrame) -> Comparison:
    """Compare one measure's rows of a summary that has a column ``fitted``."""
    rivals = {baseline.name: baseline.predict(rows) for baseline in measure.baselines}
    scored = rows.assign(baseline=next(iter(rivals.values()), math.nan)).dropna(subset="model")
    if measure.rescaled and scored["human"].notna().any():
        model, human = scored["model"], scored["human"]
        # The slope stays positive, so that a model that has things backwards keeps its negative r.
        slope = abs(_correlation(model, human) or math.nan) * human.std() / model.std()
        if math.isfinite(slope):
            scored = scored.assign(model=human.mean() + slope * (model - model.mean()))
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
