"""What a fit found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from cogvsa.displayed import Displayed
from cogvsa.lab.fitting.intervals import LEVEL
from cogvsa.lab.result import Result
from cogvsa.tasks import Parameters

#: For each source of the intervals, how they were made.
METHODS = {
    "people": "a bootstrap over the people",
    "standard errors": "redrawing each mean from its standard error, independently of the others",
    "residuals": "redrawing each mean from the fit's own residuals, for want of standard errors",
}


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Displayed):
    """What a search found, how sure that is, and how it does with new subjects."""

    #: The searched parameters, to four significant digits.
    parameters: Parameters
    #: A row for each of them: ``parameter, start, value``, and the 95% interval ``low, high``.
    estimates: pd.DataFrame
    #: One row for each candidate: ``generation``, the searched parameters and ``loss``.
    history: pd.DataFrame
    #: One row for each bootstrap refit, with a column for each searched parameter.
    refits: pd.DataFrame
    #: What the intervals rest on: "people", "standard errors" or "residuals"; None without any.
    resampled: str | None
    #: Whether `minutes` ended the search early.
    timed_out: bool
    #: What a reader of the values should know, in sentences.
    notes: Sequence[str]
    #: The full design on the ideal backend at these parameters, with subjects new to the fit.
    result: Result
    #: The run in spikes, unless it was skipped.
    confirmation: Result | None
    #: Where it was written, if anywhere.
    folder: Path | None = None

    @property
    def account(self) -> str:
        """How the values and their intervals were found, in words."""
        text = f"The search took {len(self.history)} evaluations."
        if self.resampled is None:
            return text
        return (
            f"{text} Low to high holds {LEVEL:.0%} of {len(self.refits)} refits, made by "
            f"{METHODS[self.resampled]}. It includes the noise of the simulations."
        )

    def to_dict(self) -> dict[str, Any]:
        """The content of the fit's fit.json: the ideal run's, with the search and the spikes."""
        estimates = self.estimates.set_index("parameter")
        bounds = estimates[["low", "high"]].dropna().T
        search = {
            "parameters": dict(self.parameters),
            "start": estimates["start"].to_dict(),
            "evaluations": len(self.history),
            "timed_out": self.timed_out,
            "intervals": bounds.to_dict(),
            "resampled": self.resampled,
            "notes": list(self.notes),
        }
        confirmation = self.confirmation and self.confirmation.to_dict()
        return {**self.result.to_dict(), "search": search, "confirmation": confirmation}

    def __repr__(self) -> str:
        values = ", ".join(f"{name} {value:g}" for name, value in self.parameters.items())
        return f"<Fit of {self.result.model} to {self.result.experiment.name}: {values}>"
