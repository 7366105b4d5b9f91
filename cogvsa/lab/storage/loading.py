"""Reads a result folder back. Nothing in the folder is run."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from cogvsa.compiler import Lesion
from cogvsa.errors import CogvsaError, InvalidValueError, MismatchError
from cogvsa.lab.catalogue import experiments, find_experiment, models
from cogvsa.lab.experiment import Experiment, Factor, Measure
from cogvsa.lab.people.ceilings import Ceiling
from cogvsa.lab.result import FORMAT, Result
from cogvsa.lab.scoring import Agreement, Comparison
from cogvsa.lab.storage.files import read_document
from cogvsa.lab.storage.pieces import UNFINISHED, UnfinishedError
from cogvsa.lab.storage.records import read_record
from cogvsa.tasks import Parameter, Task

#: What to do with a folder of each kind.
_ELSEWHERE = {
    "run": "lab.load reads it.",
    "fit": "Its runs are in the folders inside it, and lab.load_fit reads all of it.",
    "sweep": "Its table is sweep.csv, and lab.load_sweep reads all of it.",
    "comparison": "Each model's run is in a folder inside it.",
}


@dataclass(frozen=True, eq=False, repr=False)
class _Saved(Result):
    """A result whose figures are those that were written, whatever the code would give today."""

    document: Mapping[str, Any] = field(default_factory=dict)
    agreement: dict[str, Comparison] = field(default_factory=dict)

    @cached_property
    def measures(self) -> dict[str, Comparison]:
        return self.agreement

    @cached_property
    def findings(self) -> Mapping[str, pd.DataFrame]:
        found = self.document.get("findings", {})
        return {name: pd.DataFrame(rows) for name, rows in found.items()}

    def to_dict(self) -> dict[str, Any]:
        return dict(self.document)


class _Outline(Experiment[Any]):
    """Stands for an experiment that is not at hand: enough to label its tables and figures."""

    task_type = Task

    def __init__(
        self, document: Mapping[str, Any], record: Mapping[str, Any], columns: Sequence[str]
    ) -> None:
        study = record.get("study", {})
        self.name = document["experiment"]
        self.summary = study.get("summary", self.name)
        self.authors = study.get("authors", document["human"])
        self.citation, self.provenance = study.get("citation", ""), study.get("provenance", "")
        self.factors = [Factor(name, record.get("factors", {}).get(name, name)) for name in columns]
        labels = record.get("measures") or {name: (name, "x") for name in document["measures"]}
        rescaled = record.get("rescaled", ())
        self.measures = [
            Measure(name, label, self._absent, x_label, baselines=(), rescaled=name in rescaled)
            for name, (label, x_label) in labels.items()
        ]

    def _absent(self, *_: object) -> NoReturn:
        raise MismatchError(f"{self.name} was loaded without its code. Give load() the experiment.")

    task = trial = _absent  # type: ignore[assignment]


def load(
    folder: str | os.PathLike[str],
    experiment: str | os.PathLike[str] | Experiment[Any] | None = None,
) -> Result:
    """The result that a folder holds, without its example trial.

    No code in the folder is run. An experiment of your own is therefore replaced by an outline,
    which has its labels; give `experiment` to get its own figures too.
    """
    folder = Path(folder)
    with reading(folder, "run") as record:
        return _read(folder, read_document(folder / "fit.json", FORMAT), record, experiment)


@contextmanager
def reading(folder: Path, kind: str) -> Iterator[dict[str, Any]]:
    """Checks that a folder holds finished work of this kind, and explains a failure to read it.

    It gives the content of run.json, which is empty for a folder that has none.
    """
    if (folder / UNFINISHED).is_dir():
        raise UnfinishedError(folder)
    if (held := kind_of(folder)) != kind:
        raise InvalidValueError(f"{folder} holds a {held}, and not a {kind}. {_ELSEWHERE[held]}")
    try:
        yield read_record(folder) or {}
    except CogvsaError:
        raise
    except OSError as error:
        raise InvalidValueError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except (ValueError, TypeError, KeyError, AttributeError, IndexError) as error:
        raise InvalidValueError(
            f"{folder} does not hold the files of a {kind} as cogvsa wrote them "
            f"({type(error).__name__}: {error})."
        ) from None


def kind_of(folder: Path) -> str:
    """What a folder holds: a "run", a "fit", a "sweep" or a "comparison"."""
    if not folder.is_dir():
        raise InvalidValueError(f"There is no folder {folder}. Give one that holds results.")
    if (folder / "comparison.json").exists():
        return "comparison"
    settings = (read_record(folder) or {}).get("settings")
    command = settings.get("command") if isinstance(settings, dict) else None
    return command if command in ("fit", "sweep") else "run"


def experiment_of(
    folder: Path,
    document: Mapping[str, Any],
    record: Mapping[str, Any],
    factors: Sequence[str],
    given: str | os.PathLike[str] | Experiment[Any] | None,
) -> Experiment[Any]:
    """The experiment that made a folder: the one given, a built-in one, or else an outline."""
    name = document["experiment"]
    if not given:
        built_in = None if "experiment" in record.get("inputs", ()) else experiments().get(name)
        return built_in or _Outline(document, record, factors)
    experiment = find_experiment(given)
    if experiment.name != name:
        raise MismatchError(f"{folder} holds {name}, not {experiment.name}.")
    return experiment


def _read(
    folder: Path,
    document: Mapping[str, Any],
    record: Mapping[str, Any],
    given: str | os.PathLike[str] | Experiment[Any] | None,
) -> Result:
    first = document["conditions"][0]
    text = [name for name, level in first.items() if isinstance(level, str)]
    summary = read_csv(folder / "summary.csv", [*text, "measure"])
    summary = summary.astype(dict.fromkeys(("x", "human", "human_se", "model", "model_se"), float))
    experiment = experiment_of(folder, document, record, list(first), given)
    if record:
        fitted = [flag == "1" for flag in record["fitted"]]
        parameters = [
            Parameter(**each | {end: float(each[end]) for end in ("low", "high")})
            for each in record["parameters"]
        ]
    else:
        fitted, parameters = _fitted(summary, document, experiment), _parameters(document)
    measures = {name: _comparison(each) for name, each in document["measures"].items()}
    return _Saved(
        experiment=experiment,
        model=document["model"],
        backend=document["backend"],
        seed=document["seed"],
        neurons=document["neurons"],
        saturated=tuple(document["saturated"]),
        subjects=document["subjects"],
        trials_per_condition=document["trials_per_condition"],
        parameters={each.name: each for each in parameters},
        lesions={name: Lesion(**each) for name, each in document["lesions"].items()},
        human_file=None if document["human"] == experiment.authors else Path(document["human"]),
        trials=read_csv(folder / "trials.csv", record["text_columns"] if record else text),
        summary=summary.assign(fitted=fitted),
        example=None,
        ceilings={name: each.ceiling for name, each in measures.items() if each.ceiling},
        folder=folder,
        document=document,
        agreement=measures,
    )


def read_csv(path: Path, text: Sequence[str]) -> pd.DataFrame:
    """A table that cogvsa wrote, of which the columns `text` are text."""
    # A word such as "null" or "007" must stay a word.
    return pd.read_csv(
        path,
        dtype=dict.fromkeys(text, str),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )


def _comparison(figures: Mapping[str, Any]) -> Comparison:
    parts = {role: figures[role] and Agreement(**figures[role]) for role in ("fitted", "predicted")}
    ceiling = figures.get("ceiling")
    return Comparison(**{**figures, **parts, "ceiling": ceiling and Ceiling(**ceiling)})


def _fitted(
    summary: pd.DataFrame, document: Mapping[str, Any], experiment: Experiment[Any]
) -> list[bool]:
    """Without run.json, the fitted points are known from the experiment's fitting conditions."""
    measures = [name for name, each in document["measures"].items() if each["fitted"]]
    conditions = None if isinstance(experiment, _Outline) else experiment.fitting.conditions
    return list(summary["measure"].isin(measures) & experiment.within(summary, conditions))


def _parameters(document: Mapping[str, Any]) -> list[Parameter]:
    """Without run.json, ranges and meanings are known only from a built-in model."""
    theory = models().get(document["model"])
    known = {each.name: each for each in theory.parameters} if theory else {}
    parameters = []
    for name, value in document["parameters"].items():
        usual = known.get(name)
        if usual is None or not usual.low <= value <= usual.high:
            usual = Parameter(name, value, -float("inf"), float("inf"), "")
        parameters.append(replace(usual, value=value, free=name in document["free_parameters"]))
    return parameters
