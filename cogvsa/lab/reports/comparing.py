"""Several models in one experiment, side by side."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from cogvsa.displayed import Displayed
from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.lab.catalogue import find_experiment, find_model
from cogvsa.lab.fitting.fit_files import load_fit
from cogvsa.lab.plots.figures import plot_models
from cogvsa.lab.reports.report import result_page
from cogvsa.lab.result import Result
from cogvsa.lab.runs.plans import among, plan
from cogvsa.lab.runs.running import carry_out
from cogvsa.lab.runs.subjects import Progress
from cogvsa.lab.scoring import compare
from cogvsa.lab.storage.files import json_bytes, read_document, write_whole
from cogvsa.lab.storage.folders import check_folder, choose_folder, latest_or_new, save
from cogvsa.lab.storage.loading import kind_of, load
from cogvsa.lab.style import png
from cogvsa.tasks import Parameters, Theory

#: The version of comparison.json's layout.
FORMAT = 1
RECORD = "comparison.json"


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison(Displayed):
    """The results of several models, by name, beside the same human figures."""

    results: Mapping[str, Result]
    #: Where it was written, if it was.
    folder: Path | None = None

    @classmethod
    def of(cls, results: Sequence[Result]) -> ModelComparison:
        """The comparison of finished runs, such as those that follow a fit of each model."""
        _at_least_two(results)
        first = results[0]
        for other in results[1:]:
            if other.experiment.name != first.experiment.name or not _same_people(first, other):
                raise MismatchError(
                    f"{first.model} and {other.model} were not set beside the same human figures. "
                    "Run both with one experiment, design and file."
                )
        return cls(dict(zip(_labels([each.model for each in results]), results, strict=True)))

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each measure and model: its size, and its agreement with people.

        ``predicted_rmse`` is over the points that are predictions for every model.
        """
        rows = [
            {
                "measure": measure.name,
                "model": label,
                "free_parameters": sum(each.free for each in result.parameters.values()),
                "parameters": len(result.parameters),
                "neurons": result.neurons,
                "points": score.points,
                "missing": score.missing,
                "r": score.r,
                "rmse": score.rmse,
                "predicted_rmse": self.predicted_rmse(label, measure.name),
                "noise_rmse": score.noise_rmse,
                "baseline_rmse": score.baseline_rmse,
                "ceiling_r": score.ceiling and score.ceiling.r,
            }
            for measure in self.first.experiment.measures
            for label, result in self.results.items()
            if (score := result.measures.get(measure.name)) is not None
        ]
        table = pd.DataFrame(rows)
        return table.astype(dict.fromkeys(table.loc[:, "r":], float))

    def predicted_rmse(self, model: str, measure: str) -> float | None:
        """A model's RMSE over the points that none of the models was fitted to, if any."""
        result, point = self.results[model], [*self.first.experiment.columns, "x"]
        rows = result.rows(measure).reset_index(drop=True)
        every = pd.concat(each.rows(measure) for each in self.results.values())
        seen = among(rows, every.loc[every["fitted"], point].drop_duplicates())
        score = result.measures[measure]
        if not seen.equals(rows["fitted"]):
            scored = next(each for each in result.experiment.measures if each.name == measure)
            score = compare(scored, rows.assign(fitted=seen))
        return score.predicted.rmse if score.predicted else None

    @property
    def first(self) -> Result:
        """The first model's result, which has the experiment and the people that all share."""
        return next(iter(self.results.values()))

    def to_dict(self) -> dict[str, Any]:
        """The content of comparison.json: each model's fit.json, by its name."""
        models = {label: result.to_dict() for label, result in self.results.items()}
        return {"format": FORMAT, "experiment": self.first.experiment.name, "models": models}

    def save(self, folder: str | os.PathLike[str] | None = None) -> Path:
        """Write the comparison, and each model's own results in a folder within it."""
        path = Path(folder or latest_or_new(f"{self.first.experiment.name}-comparison"))
        _check_comparison(path, list(self.results), resume=False)
        for each in (path / label for label in self.results):
            check_folder(each)
        for label, result in self.results.items():
            save(result, path / label)
        _write(self, path)
        return path

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.results)} in {self.first.experiment.name}>"


def compare_models(
    experiment: Any,
    models: Sequence[str | os.PathLike[str] | Theory],
    *,
    parameters: Parameters | None = None,
    example: bool = True,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | os.PathLike[str] | bool = False,
    resume: bool = False,
    progress: Progress | None = None,
    **design: Any,
) -> ModelComparison:
    """Put each model through the same trials. All are checked before any is built.

    Every other argument is as for `run`.

    Parameters
    ----------
    models
        Theories, built-in models' names or Python files.
    parameters
        A name sets the parameter in every model that has it, and ``"MODEL.NAME"`` in one.
    """
    _at_least_two(models)
    study = find_experiment(experiment)
    found = [find_model(each, study) for each in models]
    theories = dict(zip(_labels([each.name for each in found]), found, strict=True))
    values = _shared_out(parameters or {}, theories)
    plans = {
        label: plan(study, theory, parameters=values[label], **design)
        for label, theory in theories.items()
    }
    folder = None
    if out or resume:
        folder = (
            latest_or_new(f"{study.name}-comparison", resume)
            if isinstance(out, bool)
            else Path(out)
        )
        _check_comparison(folder, list(plans), resume)
        for label, planned in plans.items():
            choose_folder(planned, folder / label, resume)

    results: dict[str, Result] = {}

    def report(done: int, total: int) -> None:
        if progress:
            progress(len(results) * total + done, len(plans) * total)

    for label, planned in plans.items():
        results[label] = carry_out(
            planned,
            example=example,
            workers=workers,
            cluster=cluster,
            out=folder / label if folder else False,
            resume=resume,
            progress=report,
        )
    comparison = ModelComparison(results)
    if folder:
        _write(comparison, folder)
    return replace(comparison, folder=folder)


def compare_saved(folders: Sequence[str | os.PathLike[str]]) -> ModelComparison:
    """The comparison of the runs or fits that some folders hold. Nothing is simulated.

    A fit is represented by its confirming run, or by its run on ``ideal`` if one of the fits has
    no other or one of the runs was on ``ideal``.
    """
    _at_least_two(folders)
    held = [load_fit(each) if kind_of(Path(each)) == "fit" else load(each) for each in folders]
    last = [each if isinstance(each, Result) else each.confirmation or each.result for each in held]
    if any(each.backend == "ideal" for each in last):
        last = [each if isinstance(each, Result) else each.result for each in held]
    return ModelComparison.of(last)


def _at_least_two(models: Sequence[object]) -> None:
    if isinstance(models, str) or len(models) < 2:
        raise InvalidValueError("A comparison needs a list of two models or more.")


def _same_people(first: Result, second: Result) -> bool:
    point = [*first.experiment.columns, "measure", "x"]
    tables = [each.summary.dropna(subset="human")[[*point, "human"]] for each in (first, second)]
    both = tables[0].merge(tables[1].drop_duplicates(point), how="outer", on=point)
    # A result that was loaded has its means to ten digits.
    return bool(((both["human_x"] - both["human_y"]).abs() <= 1e-8 * both["human_x"].abs()).all())


def _labels(names: Sequence[str]) -> list[str]:
    """Distinct names that can serve as folders, also where letter case does not count."""
    labels: list[str] = []
    for name in names:
        plain = re.sub(r"[^\w-]+", "-", name).strip("-") or "model"
        numbered = itertools.chain([plain], (f"{plain}-{n}" for n in itertools.count(2)))
        labels.append(next(each for each in numbered if each.lower() not in map(str.lower, labels)))
    return labels


def _shared_out(parameters: Parameters, theories: Mapping[str, Theory]) -> dict[str, Parameters]:
    """Each model's values. One that is set for a single model wins over one set for all."""
    owned = {label: list(theory.settings()) for label, theory in theories.items()}
    known = [key for label in owned for name in owned[label] for key in (name, f"{label}.{name}")]
    for key in parameters:
        if key not in known:
            raise UnknownNameError.among("parameter", key, known)
        others = [label for label in owned if key in owned[label]]
        free = [label for label in others if theories[label].settings()[key].free]
        # A variant that holds a parameter would quietly become the model that it is set against.
        held = [each for each in others if each not in free and f"{each}.{key}" not in parameters]
        if free and held:
            raise InvalidValueError(
                f"{key} is free in {free[0]} and held in {held[0]}. Say whose to set, as in "
                f"--set {free[0]}.{key}={parameters[key]:g}."
            )
    return {
        label: {
            name: parameters[key]
            for name in names
            for key in (name, f"{label}.{name}")
            if key in parameters
        }
        for label, names in owned.items()
    }


def _check_comparison(folder: Path, labels: list[str], resume: bool) -> None:
    if not (folder / RECORD).exists():
        check_folder(folder)
        if os.path.lexists(folder / "comparison.csv"):
            raise InvalidValueError(
                f"{folder} already holds comparison.csv. Choose another folder."
            )
    elif not resume or list(read_document(folder / RECORD, FORMAT).get("models", ())) != labels:
        raise InvalidValueError(
            f"{folder} already holds a comparison{' of other models' * resume}. "
            "Choose another folder, or remove it."
        )


def _write(comparison: ModelComparison, folder: Path) -> None:
    figures = {name: plot_models(comparison.results, name) for name in comparison.first.measures}
    write_whole(folder / RECORD, json_bytes(comparison.to_dict()))
    table = comparison.table.to_csv(index=False, float_format="%.10g")
    write_whole(folder / "comparison.csv", table.encode())
    write_whole(folder / "figure.png", png(next(iter(figures.values()))))
    page = result_page("comparison.html", comparison.first, comparison=comparison, figures=figures)
    write_whole(folder / "report.html", page.encode())
