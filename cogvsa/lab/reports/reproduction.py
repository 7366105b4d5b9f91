"""The results of several experiments together, with their misses."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from cogvsa.displayed import Displayed
from cogvsa.lab.criteria import Verdict
from cogvsa.lab.experiment import Experiment
from cogvsa.lab.reports.pages import render
from cogvsa.lab.result import Result, shown

#: The version of results.json's layout.
FORMAT = 1
UNPUBLISHED = "none published"
_OUTCOMES = (
    ("met", "meet their criteria"),
    ("missed", "miss one"),
    ("no criterion", "have none"),
    ("not run", "were not run"),
)
_FIGURES = ("points", "r", "rmse", "noise_rmse", "baseline_rmse")


@dataclass(frozen=True, eq=False)
class Entry:
    """One experiment's result, or else why it has none."""

    experiment: Experiment[Any]
    result: Result | None
    problem: str | None = None

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """How the result does on each of the experiment's criteria, which are for its own data."""
        if self.result is None or self.result.human_file:
            return []
        return [each.judge(self.result) for each in self.experiment.criteria]

    @property
    def outcome(self) -> str:
        """``met``, ``missed``, ``no criterion`` or ``not run``."""
        if self.result is None:
            return "not run"
        if not self.verdicts:
            return "no criterion"
        return "met" if all(each.met for each in self.verdicts) else "missed"

    @cached_property
    def misses(self) -> list[str]:
        """Each criterion that is not met, and each measure on which a baseline does as well."""
        if self.result is None:
            return []
        misses = [f"{each}." for each in self.verdicts if not each.met]
        for name, score in self.result.measures.items():
            rivals = {key: each["rmse"] for key, each in score.baselines.items()}
            best = min(
                ((rmse, key) for key, rmse in rivals.items() if rmse is not None), default=()
            )
            if best and score.rmse is not None and score.rmse >= best[0]:
                misses.append(
                    f"On {name}, RMSE {shown(score.rmse)} is no better than the baseline's "
                    f"{shown(best[0])} ({best[1]})."
                )
            if score.missing:
                misses.append(f"On {name}, the model gave no value for {score.missing} points.")
        if self.result.saturated:
            misses.append(f"Driven past their range: {', '.join(self.result.saturated)}.")
        return misses

    @property
    def design(self) -> str:
        """``full``, ``quick`` or ``other``, by the subjects and trials that were run."""
        ran = self.result and (self.result.subjects, self.result.trials_per_condition)
        for name in ("full", "quick"):
            design = getattr(self.experiment, name)
            if ran == (design.subjects, design.trials):
                return name
        return "other"

    def row(self) -> dict[str, Any]:
        """Its row of `Reproduction.table`."""
        experiment, result = self.experiment, self.result
        row = {"experiment": experiment.name, "people": experiment.authors}
        figures: dict[str, Any] = {}
        if result is not None:
            measure, score = next(iter(result.measures.items()))
            figures = {
                "people": result.people,
                "model": result.model,
                "backend": result.backend,
                "neurons": result.neurons,
                "subjects": result.subjects,
                "free_parameters": sum(each.free for each in result.parameters.values()),
                "measure": measure,
                **{name: getattr(score, name) for name in _FIGURES},
            }
        return row | figures | {"published": experiment.published, "outcome": self.outcome}


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction(Displayed):
    """What `reproduce` found. Its page is ``index.html`` in `folder`."""

    folder: Path
    entries: Sequence[Entry]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each experiment, with the figures of its headline measure."""
        return pd.DataFrame(entry.row() for entry in self.entries)

    @property
    def tally(self) -> str:
        """The outcomes, counted in a sentence."""
        outcomes = [entry.outcome for entry in self.entries]
        counts = (f"{words}: {outcomes.count(key)}" for key, words in _OUTCOMES if key in outcomes)
        return f"Experiments that {'; that '.join(counts)}."

    @property
    def method(self) -> str:
        """How the results were made, as far as they have that in common."""
        ran = [(entry, entry.result) for entry in self.entries if entry.result]
        if not ran:
            return ""
        backends = _distinct(result.backend for _, result in ran)
        seeds = _distinct(str(result.seed) for _, result in ran)
        small = [entry.experiment.name for entry, _ in ran if entry.design != "full"]
        which = "" if len(small) == len(ran) else f" for {', '.join(small)}"
        return f"Backend {backends}, seed {seeds}. " + (
            f"The criteria are meant for the full designs, which were not run{which}."
            if small
            else "Every design was run in full."
        )

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        experiments = [
            {
                **entry.row(),
                "criteria": [each._asdict() for each in entry.verdicts],
                "misses": entry.misses,
                "problem": entry.problem,
            }
            for entry in self.entries
        ]
        return {"format": FORMAT, "experiments": experiments}

    def markdown(self) -> str:
        """The content of results.md: the figures, the criteria and then the misses."""
        figures, criteria, misses = [], [], []
        for entry in self.entries:
            row, name = entry.row(), entry.experiment.name
            if entry.result is None:
                figures.append([name, row["people"], *[""] * 9, entry.outcome])
            else:
                counts = (
                    f"{row['model']}{', lesioned' * bool(entry.result.lesions)}",
                    f"{row['neurons']:,}",
                    row["free_parameters"],
                    row["measure"],
                    row["points"],
                )
                scores = (shown(row[each]) for each in _FIGURES[1:])
                figures.append([name, row["people"], *counts, *scores, entry.outcome])
            verdicts = "; ".join(map(str, entry.verdicts))
            criteria.append([name, verdicts, entry.experiment.published or UNPUBLISHED])
            notes = [f"Not run. {entry.problem}"] if entry.problem else entry.misses
            misses += [f"- {_plain(name)}: {_plain(' '.join(notes))}"] * bool(notes)
        heads = "Neurons", "Free parameters", "Measure", "Points", "r", "RMSE", "Noise", "Baseline"
        parts = [
            _plain(f"{self.tally} {self.method}"),
            _markdown(["Experiment", "People", "Model", *heads, "Criteria"], figures),
            _markdown(["Experiment", "Criteria", "Published model"], criteria),
            *(["Misses:", "\n".join(misses)] if misses else []),
        ]
        return "\n\n".join(parts) + "\n"

    def html(self) -> str:
        """The content of index.html, which needs no network."""
        values = {"found": self, "unpublished": UNPUBLISHED, "figure_of": _figure}
        return render("reproduction.html", title="Models beside people", **values)

    def __repr__(self) -> str:
        return f"<Reproduction in {self.folder}. {self.tally}>"


def _distinct(names: Iterable[str]) -> str:
    return " and ".join(dict.fromkeys(names))


def _figure(result: Result) -> bytes | None:
    """The folder's figure.png, if it has one."""
    path = Path(result.folder or "", "figure.png")
    return path.read_bytes() if path.is_file() else None


def _plain(text: object) -> str:
    """Text that Markdown shows as it is, on one line."""
    return re.sub(r"([\\`*\[\]<>|]|(?<!\w)_)", r"\\\1", " ".join(str(text).split()))


def _markdown(heads: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(_plain, row))} |" for row in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])
