import runpy
from pathlib import Path

import numpy as np
import pytest

from cogvsa.lab.fitting.search import Misfit, Search
from cogvsa.lab.fitting.surrogate import Surrogate

study = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "intervals.py")["study"]


def error_after_the_usual_budget(seed):
    rng, x = np.random.default_rng(seed), np.linspace(0, 1, 30)

    def curve(point):
        level, first, fall, last, rise = point
        evidence = first * np.exp(-8 * fall * x) + last * np.exp(-8 * rise * (1 - x)) - level
        return 1 / (1 + np.exp(-6 * evidence))

    truth, search = curve([0.4, 0.6, 0.7, 0.6, 0.5]), Search([0.7, 0.3, 0.3, 0.9, 0.8], seed)
    for _ in range(18):
        points = search.ask()
        errors = [rng.binomial(16, curve(point)) / 16 - truth for point in points]
        search.tell(points, [Misfit(each @ each, each) for each in errors])
    return np.sqrt(np.mean((curve(search.conclude()[0]) - truth) ** 2))


def test_the_search_follows_a_noisy_valley():
    # One evaluation's noise is about 0.11, and CMA-ES without proposals ends near 0.05.
    assert np.median([error_after_the_usual_budget(seed) for seed in range(7)]) < 0.028


@pytest.mark.parametrize(("given", "spread"), [("trials", 0.08), ("errors", 0), ("means", 0)])
def test_intervals_hold_the_truth_and_are_not_idly_wide(given, spread):
    held, widths, errors = np.stack([study(n, given, 30, spread, 96, 40) for n in range(12)], 1)
    assert held.mean() > 0.8
    assert np.median(widths) < 2 * 3.92 * np.sqrt(np.mean(errors**2))


def test_a_coordinate_without_effect_takes_any_value_in_refits():
    rng = np.random.default_rng(0)
    points = rng.normal(0.5, 0.05, (48, 2))
    surrogate = Surrogate(points, (points[:, :1] - 0.5) * [1, 2, 3], np.arange(48) // 12)
    best = surrogate.best(np.array([0.45, 0.5]))
    refits = np.array([surrogate.refit(best, rng.normal(0, 0.03, 3), rng) for _ in range(100)])
    # Least squares gives the first coordinate an sd of 0.03 / sqrt(1 + 4 + 9).
    assert refits[:, 0].std() == pytest.approx(0.008, rel=0.3)
    assert np.ptp(refits[:, 1]) > 0.8
