"""What a reader of a fit's values should be told."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from cogvsa.lab.fitting.freedom import share_of
from cogvsa.lab.fitting.surrogate import Array
from cogvsa.lab.result import Result
from cogvsa.tasks import Parameter

#: Shares of a range: near enough to count as at its end, and wide enough to count as all of it.
NEAR, MOST = 0.02, 0.7
#: The fewest evaluations for each free parameter at which the intervals were seen to hold.
ENOUGH = 24


def on_values(
    free: Sequence[Parameter], estimates: pd.DataFrame, tried: pd.DataFrame
) -> Iterator[str]:
    """Of values that their range holds back, and those that the data leave open."""
    for each, row in zip(free, estimates.to_dict("records"), strict=True):
        value, low, high = (share_of(each, row[column]) for column in ("value", "low", "high"))
        if high - low > MOST:
            yield (
                f"These data hardly determine {each.name} from {tried[each.name].min():g} to "
                f"{tried[each.name].max():g}, which is as far as the search went. Its interval is "
                "most of its range, and beyond those values says only that they were not tried."
            )
        elif min(value, 1 - value) < NEAR:
            yield f"{each.name} is at an end of its range, so a better value may lie beyond it."


def on_search(best: Array, refitted: Array, evaluations: int) -> Iterator[str]:
    """Of a search that was too short."""
    if evaluations < ENOUGH * len(best):
        yield (
            f"{evaluations} evaluations are too few to trust the values or their intervals. "
            f"Give at least {ENOUGH * len(best)}."
        )
    elif len(refitted):
        # Refits are free to go where the search had not yet been.
        low, high = np.quantile(refitted, [0.05, 0.95], axis=0)
        if ((best < low - NEAR) | (best > high + NEAR)).any():
            yield "The search had not settled. Start again from these values, or search longer."


def on_spikes(ideal: Result, confirmation: Result) -> Iterator[str]:
    """Of how well the fit carries over to neurons, on each fitted measure."""
    keys = [*ideal.experiment.columns, "measure", "x"]
    both = ideal.summary.merge(confirmation.summary, on=keys, suffixes=("", "_confirmed"))
    for name, rows in both[both["fitted"]].groupby("measure", sort=False):
        gap = ((rows["model"] - rows["model_confirmed"]) ** 2).mean() ** 0.5
        luck = (rows["model_se"] ** 2 + rows["model_se_confirmed"] ** 2).mean() ** 0.5
        if np.isfinite(gap + luck):
            yield (
                f"On the fitted points of {name}, {confirmation.backend} differs from ideal by an "
                f"RMS of {gap:.2g}; sampling alone would give about {luck:.2g}."
            )
