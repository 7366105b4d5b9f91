"""How well any model could do, judged by how well half of the people predict the other half."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

SPLITS = 200


@dataclass(frozen=True)
class Ceiling:
    """The noise ceiling of one measure. None marks a figure that is not defined."""

    #: The correlation that the true means would have with the people's: the root of `reliability`.
    r: float | None
    #: The RMSE that the true means would have: half the RMS difference between the halves.
    rmse: float | None
    #: The mean correlation between the halves' means.
    split_half_r: float | None
    #: `split_half_r` for the whole sample, by the Spearman-Brown formula; at least 0.
    reliability: float | None
    people: int


def split_half(scores: pd.DataFrame, point: list[str]) -> Ceiling:
    """The ceiling from one measure's rows of ``subject``, the columns `point`, and ``score``."""
    person, people = pd.factorize(scores["subject"], sort=True)
    place = scores.groupby(point, dropna=False).ngroup().to_numpy()
    values = sparse.csr_array((scores["score"].to_numpy(), (place, person)))
    counts = sparse.csr_array((np.ones(len(scores)), (place, person)))
    # People who did the same conditions are dealt out in turn, so that a design with separate
    # groups has each group in both halves.
    rng = np.random.default_rng(0)
    _, group = np.unique(counts.T @ rng.integers(2**24, size=counts.shape[0]), return_inverse=True)
    correlations, squares = [], []
    for _ in range(SPLITS):
        half = np.zeros(len(people))
        half[np.argsort(group + rng.random(len(people)))[::2]] = 1
        halves = np.column_stack((half, 1 - half))
        sizes = counts @ halves
        both = sizes.all(axis=1)
        if not both.any():
            continue
        sizes = sizes[both]
        first, second = ((values @ halves)[both] / sizes).T
        # With equal halves the weight is a quarter.
        squares.append(np.mean((first - second) ** 2 * sizes.prod(axis=1) / sizes.sum(axis=1) ** 2))
        if len(first) > 2 and min(np.ptp(first), np.ptp(second)) > 1e-12:
            correlations.append(np.corrcoef(first, second)[0, 1])
    rmse = math.sqrt(np.mean(squares)) if squares else None
    if not correlations:
        return Ceiling(None, rmse, None, None, len(people))
    r = float(np.mean(correlations))
    reliability = 2 * r / (1 + r) if r > 0 else 0.0
    return Ceiling(math.sqrt(reliability), rmse, r, reliability, len(people))
