"""How often the intervals of a fit hold the true parameters, on a toy whose truth is known.

    python benchmarks/intervals.py --studies 100

The toy is a serial-position curve with three parameters. People and simulated subjects give
binomial answers, and each person has a level of their own, which correlates the points.
"""

import argparse

import numpy as np
import pandas as pd

from cogvsa.lab.fitting.intervals import interval, refits, replication
from cogvsa.lab.fitting.search import POPULATION, Misfit, Search

X = np.linspace(0, 1, 12)
TRUTH, START = np.array([0.45, 0.6, 0.35]), [0.6, 0.45, 0.5]
#: By name: what the fit is given, the number of people, and the sd of their own levels.
CASES = {
    "trials of 30 people": ("trials", 30, 0.08),
    "trials of 8 people": ("trials", 8, 0.08),
    "standard errors, independent points": ("errors", 30, 0.0),
    "standard errors, correlated points": ("errors", 30, 0.08),
    "means alone, independent points": ("means", 30, 0.0),
}


def curve(point):
    level, first, last = point
    return 1 / (
        1 + np.exp(-3 * (first * np.exp(-4 * X) + last * np.exp(6 * (X - 1)) - level + 0.3))
    )


class Sample:
    """What `replication` reads of a `People`."""

    def __init__(self, scores, given):
        self._scores = scores
        self.scores = pd.DataFrame({"subject": range(len(scores))}) if given == "trials" else None
        errors = scores.std(axis=0, ddof=1) / len(scores) ** 0.5 if given != "means" else np.nan
        self.figures = pd.DataFrame(
            {"measure": "a", "human": scores.mean(axis=0), "human_se": errors}
        )

    def resampled(self, rng):
        return {"human": pd.Series(rng.choice(self._scores, len(self._scores)).mean(axis=0))}


def study(seed, given, count, spread, evaluations, bootstrap):
    """For each parameter: whether its interval holds the truth, its width, and the error."""
    rng = np.random.default_rng(seed)

    def answers(point, levels, trials):
        return rng.binomial(trials, np.clip(curve(point) + levels[:, None], 0, 1)) / trials

    people = Sample(answers(TRUTH, rng.normal(0, spread, count), 8), given)
    human, search = people.figures["human"].to_numpy(), Search(START, seed)
    for _ in range(evaluations // POPULATION):
        points, levels = search.ask(), rng.normal(0, spread, 4)
        errors = [answers(point, levels, 4).mean(axis=0) - human for point in points]
        search.tell(points, [Misfit(each @ each, each) for each in errors])
    best, surrogate = search.conclude()
    again = replication(people, people.figures, surrogate(best), len(best))
    low, high = interval(best, refits(surrogate, best, again, np.ones(len(X)), bootstrap, seed))
    return (low <= TRUTH) & (high >= TRUTH), high - low, best - TRUTH


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--evaluations", type=int, default=216)
    parser.add_argument("--bootstrap", type=int, default=100)
    options = parser.parse_args()
    for name, case in CASES.items():
        held, widths, errors = np.stack(
            [
                study(seed, *case, options.evaluations, options.bootstrap)
                for seed in range(options.studies)
            ],
            axis=1,
        )
        # The width of an interval that knew the errors' true spread.
        ideal = 3.92 * np.sqrt(np.mean(errors**2, axis=0))
        print(
            f"{name}: held {held.mean():.0%} {held.mean(axis=0).round(2)}, "
            f"width over the ideal {(np.median(widths, axis=0) / ideal).round(2)}"
        )


if __name__ == "__main__":
    main()
