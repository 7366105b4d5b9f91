"""Runs an experiment in every cell of a grid of parameters and lesions."""

import itertools
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from cogvsa.backends import SaturationWarning
from cogvsa.lab.experiment import Experiment
from cogvsa.lab.fitting.campaigns import Campaign, Stages, attempt, moved
from cogvsa.lab.fitting.grids import Grid, Shares, Values
from cogvsa.lab.fitting.sweep_files import FILES, TABLE, load_sweep, sweep_files
from cogvsa.lab.fitting.sweeps import SCORES, SHARED, Sweep, typed
from cogvsa.lab.result import Result
from cogvsa.lab.runs.plans import Plan, plan
from cogvsa.lab.runs.subjects import Progress, Session
from cogvsa.lab.runs.workers import spread
from cogvsa.lab.scoring import subject_scores
from cogvsa.tasks import Theory
from cogvsa.tasks.corpora import Source

#: Subjects whose responses are held together, so that memory does not grow with the grid.
AT_ONCE = 1024


def sweep(
    experiment: str | os.PathLike[str] | Experiment[Any],
    model: str | os.PathLike[str] | Theory | None = None,
    *,
    parameters: Values | None = None,
    lesions: Shares | None = None,
    full: bool = False,
    subjects: int | None = None,
    trials: int | None = None,
    human: str | os.PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
    corpus: Source | None = None,
    backend: str = "spiking",
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | os.PathLike[str] | bool = False,
    resume: bool = False,
    progress: Progress | None = None,
) -> Sweep:
    """Run an experiment at every combination of some parameters' values and some lesions.

    The arguments are those of `run`, but each of `parameters` and `lesions` may have several
    values, and is then an axis of the grid. Every cell has the same subjects, and gives what
    `run` would give.
    """
    grid = Grid.of(parameters or {}, lesions or {})
    first = next(iter(grid))
    base = plan(
        experiment,
        model,
        full=full,
        subjects=subjects,
        trials=trials,
        parameters=first.parameters,
        lesions=first.lesions,
        human=human,
        columns=columns,
        corpus=corpus,
        backend=backend,
        seed=seed,
    )
    study = base.cohort.experiment
    axes = _checked_axes(grid, base)
    retrained = {part: [each.retrained for each in lost] for part, lost in grid.lesions.items()}
    asked = {"command": "sweep", "axes": list(axes), "levels of": axes, "retraining": retrained}
    campaign = Campaign(base, asked, FILES, out, resume)
    if campaign.folder and campaign.finished:
        return load_sweep(campaign.folder, study)

    cells = [
        (dict(zip(axes, levels, strict=True)), moved(base, *cell))
        for levels, cell in zip(itertools.product(*axes.values()), grid, strict=True)
    ]
    stages = Stages(progress, len(cells) * base.subjects)
    batch, tally = max(1, AT_ONCE // base.subjects), _Tally()
    with campaign.keeping((Session,)) as kept:
        for begun in range(0, len(cells), batch):
            some = cells[begun : begun + batch]
            jobs = {
                f"cell-{index}-subject-{number}": partial(
                    attempt, base.cohort, planned.cohort, number, base.subject_seed(number)
                )
                for index, (_, planned) in enumerate(some, start=begun + 1)
                for number in range(1, base.subjects + 1)
            }
            done = iter(spread(jobs, workers, stages.next(len(jobs)), cluster=cluster, kept=kept))
            for levels, planned in some:
                tally.add(levels, planned, list(itertools.islice(done, base.subjects)))
        swept = replace(tally.sweep(axes), folder=campaign.folder)
        again = {
            "parameters": {**base.cohort.parameters, **grid.parameters},
            "lesions": grid.lesions,
            "full": full,
            **{name: base.settings[name] for name in ("subjects", "trials", "backend", "seed")},
        }
        campaign.write(tally.first, again, sweep_files(swept))
    return swept


def _checked_axes(grid: Grid, base: Plan) -> dict[str, list[float]]:
    """The grid's axes, if every level is a possible one and every name is free for a column."""
    values = {
        name: [base.parameters[name].at(each).value for each in levels]
        for name, levels in grid.parameters.items()
    }
    if grid.lesions:
        worst = {part: max(levels) for part, levels in grid.lesions.items()}
        replace(base.cohort, lesions=worst).check(base.subject_seed(1))
    taken = {*base.people.figures, "model", "model_se", "neurons", *SCORES}
    return {
        name + "_" * (name in taken): values.get(name, levels) for name, levels in grid.axes.items()
    }


class _Tally:
    """Keeps of each cell only its means."""

    #: The run of the first cell, which cannot have failed.
    first: Result

    def __init__(self) -> None:
        self._tables: list[pd.DataFrame] = []
        self._rows: list[dict[str, object]] = []
        self._failures: list[str] = []
        self._gaps: dict[str, list[str]] = {}
        self._saturated: dict[str, list[str]] = {}

    def add(
        self, levels: Mapping[str, float], planned: Plan, done: Sequence[Session | str]
    ) -> None:
        place = ", ".join(f"{name} {level:g}" for name, level in levels.items())
        sessions = [each for each in done if isinstance(each, Session)]
        if len(sessions) < len(done):
            self._failures.append(f"{place}: {next(e for e in done if isinstance(e, str))}")
            self._rows += [{**levels, "measure": name} for name in self.first.measures]
            return
        with warnings.catch_warnings(action="ignore", category=SaturationWarning):
            result = planned.result(sessions)
        if not self._tables:
            self.first = result
        for part in result.saturated:
            self._saturated.setdefault(part, []).append(place)
        summary = result.summary.drop(columns="fitted")
        self._tables.append(pd.concat([pd.DataFrame(levels, summary.index), summary], axis=1))
        scores = subject_scores(result.experiment, result.trials, result.measures)
        for name, comparison in result.measures.items():
            rows = result.rows(name)
            own = scores.merge(rows[scores.columns[1:-1]]).groupby("subject")["score"].mean()
            row = {
                **levels,
                "measure": name,
                "human": rows["human"].mean(),
                "model": rows["model"].mean(),
                "model_se": own.sem(),
                **{score: getattr(comparison, score) for score in SCORES},
                "neurons": result.neurons,
            }
            if comparison.missing:
                # Without its hardest points, a failing model would look better than its neighbours.
                row |= dict.fromkeys({"model", "model_se", *SCORES} - {"points"})
                self._gaps.setdefault(name, []).append(place)
            self._rows.append(row)

    def sweep(self, axes: Mapping[str, Sequence[float]]) -> Sweep:
        notes = [
            f"The part {part!r} was driven past its range in {len(places)} of the cells, "
            f"first at {places[0]}."
            for part, places in self._saturated.items()
        ]
        notes += [
            f"In {len(places)} of the cells, first at {places[0]}, the model gave no value for "
            f"some points of {name}. Those cells are blank; their other points are in {TABLE}."
            for name, places in self._gaps.items()
        ]
        if self._failures:
            notes.append(
                f"The model could not be run in {len(self._failures)} of the cells, which are "
                f"blank. The first is {self._failures[0]}"
            )
        for note in notes:
            warnings.warn(note, stacklevel=3)
        result = self.first
        shared = {name: getattr(result, name) for name in SHARED} | {"human": result.people}
        shared["parameters"] = {
            name: each.value
            for name, each in result.parameters.items()
            if not axes.keys() & {name, f"{name}_"}
        }
        shared["lesions"] = {
            part: each._asdict() | ({"share": None} if f"lesion_{part}" in axes else {})
            for part, each in result.lesions.items()
        }
        table = pd.concat(self._tables, ignore_index=True)
        return Sweep(result.experiment, shared, axes, table, typed(pd.DataFrame(self._rows)), notes)
