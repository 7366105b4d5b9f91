"""What a model must reach for an experiment to count as reproduced."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from cogvsa.lab.result import Result


class Verdict(NamedTuple):
    """A criterion's figure as it was found, its bounds in words, and whether it is within them."""

    name: str
    found: float | None
    bounds: str
    met: bool

    def __str__(self) -> str:
        found = "not defined"
        if self.found is not None:
            found = format(self.found, ".3g" if abs(self.found) < 999 else ".0f")
        return f"{self.name} {found} (criterion: {self.bounds})"


@dataclass(frozen=True)
class Criterion:
    """A figure of a result that must lie between bounds. One that is not defined is a miss."""

    name: str
    figure: Callable[[Result], float | None]
    least: float = -math.inf
    most: float = math.inf

    @classmethod
    def rmse(cls, measure: str, most: float) -> Criterion:
        """The RMSE over all of a measure's points."""
        return cls(f"{measure} RMSE", lambda result: result.measures[measure].rmse, most=most)

    @classmethod
    def r(cls, measure: str, least: float) -> Criterion:
        """The correlation over all of a measure's points."""
        return cls(f"{measure} r", lambda result: result.measures[measure].r, least)

    @classmethod
    def within(cls, measure: str, most: float) -> Criterion:
        """The largest error at any of a measure's points."""

        def largest(result: Result) -> float:
            rows = result.rows(measure).dropna(subset="human")
            return float((rows["model"] - rows["human"]).abs().max(skipna=False))

        return cls(f"{measure} largest error", largest, most=most)

    def judge(self, result: Result) -> Verdict:
        """How `result` does."""
        bounds = [
            f"{word} {round(bound, 3) or bound:g}"
            for word, bound in (("at least", self.least), ("at most", self.most))
            if math.isfinite(bound)
        ]
        asked = " and ".join(bounds)
        try:
            found = self.figure(result)
        except LookupError:
            # A quick look may leave out the conditions of a measure or a finding.
            found = None
        if found is None or math.isnan(found):
            return Verdict(self.name, None, asked, False)
        return Verdict(self.name, float(found), asked, bool(self.least <= found <= self.most))
