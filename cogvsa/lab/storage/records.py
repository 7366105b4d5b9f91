"""run.json, and the copies beside it: what it takes to load a folder and to run it again."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from cogvsa.lab.result import Result
from cogvsa.lab.storage.files import json_bytes, read_document
from cogvsa.lab.storage.fingerprints import versions
from cogvsa.tasks.corpora import GLOSSES, WORDNET

#: The version of run.json's layout.
FORMAT = 1
RECORD = "run.json"
#: The folder of the copies of a user's own files.
COPIES = "run-inputs"
#: The human figures of a user's own experiment.
OWN_FIGURES = f"{COPIES}/figures.csv"


def read_record(folder: Path) -> dict[str, Any] | None:
    """The content of a folder's run.json; None for the folders of cogvsa 0.1, which had none."""
    return read_document(folder / RECORD, FORMAT) if (folder / RECORD).exists() else None


def record_files(result: Result, folder: Path) -> dict[str, bytes]:
    """The copies and then run.json, by their paths in `folder`."""
    plan, experiment = result.plan, result.experiment
    files: dict[str, bytes] = {}
    inputs: dict[str, Any] = {}
    if plan is not None:
        for role, source in (
            ("model", plan.cohort.theory.source),
            ("experiment", experiment.source),
        ):
            if source is not None:
                held = plan.sources[role]
                files |= {f"{COPIES}/{role}/{name}": content for name, content in held.items()}
                inputs[role] = _input(source, folder, source.name)
        # Of people, only the means are kept: their trials may not be for passing on with results.
        if experiment.source and experiment.human:
            files[OWN_FIGURES] = plan.own.to_csv(index=False).encode()
        if (human := plan.human_file) is not None:
            name = human.with_suffix(".csv").name
            files[f"{COPIES}/human/{name}"] = plan.people.figures.to_csv(index=False).encode()
            inputs["human"] = _input(human, folder, name)
        if isinstance(plan.corpus, str | os.PathLike):
            named = plan.corpus in (WORDNET, GLOSSES)
            inputs["corpus"] = {"name": plan.corpus} if named else _input(plan.corpus, folder)
    record = {
        "format": FORMAT,
        "settings": plan and plan.settings,
        "full": plan and plan.full,
        "columns": plan and plan.columns,
        "inputs": inputs,
        "versions": versions(),
        "study": {
            name: getattr(experiment, name)
            for name in ("summary", "authors", "citation", "provenance")
        },
        "factors": {each.name: each.label for each in experiment.factors},
        "measures": {each.name: [each.label, each.x_label] for each in experiment.measures},
        "rescaled": [each.name for each in experiment.measures if each.rescaled],
        # As text, since a range may be open and JSON has no infinity.
        "parameters": [
            {name: getattr(each, name) for name in ("name", "value", "meaning", "free", "integer")}
            | {"low": str(each.low), "high": str(each.high)}
            for each in result.parameters.values()
        ],
        "fitted": "".join("01"[bool(each)] for each in result.summary["fitted"]),
        "text_columns": [name for name, column in result.trials.items() if _is_text(column)],
    }
    return files | {RECORD: json_bytes(record)}


def _input(
    path: str | os.PathLike[str], folder: Path, copy: str | None = None
) -> dict[str, str | None]:
    """The path is from the folder: it survives a move of the project, and names no home folder."""
    whole, start = Path(path).resolve(), folder.resolve()
    place = os.path.relpath(whole, start) if whole.anchor == start.anchor else whole
    return {"path": Path(place).as_posix(), "copy": copy}


def _is_text(column: "pd.Series[Any]") -> bool:
    return pd.api.types.infer_dtype(column) == "string"
