"""Runs a result folder again, from its own record."""

import os
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from cogvsa.errors import CogvsaError, InvalidValueError
from cogvsa.lab.catalogue import experiments, find_experiment, models
from cogvsa.lab.experiment import Experiment
from cogvsa.lab.fingerprints import versions
from cogvsa.lab.folders import latest_or_new
from cogvsa.lab.loading import load
from cogvsa.lab.pieces import differences
from cogvsa.lab.plans import Plan, plan
from cogvsa.lab.records import COPIES, OWN_FIGURES, RECORD, read_record
from cogvsa.lab.result import Result
from cogvsa.lab.running import carry_out
from cogvsa.lab.subjects import Progress
from cogvsa.tasks import Theory
from cogvsa.tasks.corpora import Source


def rerun(
    folder: str | os.PathLike[str],
    *,
    experiment: str | os.PathLike[str] | Experiment[Any] | None = None,
    model: str | os.PathLike[str] | Theory | None = None,
    corpus: Source | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | os.PathLike[str] | bool = False,
    resume: bool = False,
    progress: Progress | None = None,
) -> Result:
    """Simulate again what a result folder holds, and warn of anything that is not as it was.

    A model or experiment file that has since changed or gone is replaced by the folder's copy.
    Either one is run as Python, so rerun only folders that you trust.

    Parameters
    ----------
    experiment, model, corpus
        Needed only for what the folder cannot hold: objects that were made in a script or
        notebook, and a corpus that has moved.
    workers, cluster, out, resume, progress
        As for `run`.
    """
    folder = Path(folder)
    saved = load(folder)
    record = read_record(folder) or {}
    given = {"experiment": experiment, "model": model, "corpus": corpus}
    then = {**(record.get("settings") or {}), "versions": saved.to_dict()["versions"]}
    planned: Plan | CogvsaError
    for choice in _choices(folder, saved, record):
        try:
            planned = _plan(saved, choice | {name: each for name, each in given.items() if each})
        except CogvsaError as error:
            planned = error
            continue
        if not _changes(then, planned, saved):
            break
    if isinstance(planned, CogvsaError):
        raise planned
    changes = _changes(then, planned, saved)
    if changes := changes + differences({"": then["versions"]}, {"": versions()}):
        message = f"Since {folder} was made, {'; '.join(changes)}. The results may differ."
        warnings.warn(message, stacklevel=2)
    if out is True or (resume and not out):
        out = latest_or_new(f"{folder.resolve().name}-again", resume)
    if out and Path(out).resolve() == folder.resolve():
        raise InvalidValueError(f"A rerun of {folder} needs another folder to write in.")
    return carry_out(
        planned, workers=workers, cluster=cluster, out=out, resume=resume, progress=progress
    )


def same_tables(first: Path, second: Path) -> bool:
    """Whether two result folders have the same trials.csv and summary.csv, byte for byte."""
    names = "trials.csv", "summary.csv"
    return all((first / name).read_bytes() == (second / name).read_bytes() for name in names)


def _choices(folder: Path, saved: Result, record: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The arguments to try: the user's own files first, as those have their neighbours."""
    if not record.get("settings"):
        # fit.json does not say which design it was, and summary.csv reads as human figures.
        human = saved.human_file and folder / "summary.csv"
        yield from ({"full": full, "human": human} for full in (False, True))
        return
    try:
        inputs = record["inputs"]
        own = {role: each.get("name") or folder / each["path"] for role, each in inputs.items()}
        own |= {"full": record["full"], "columns": record["columns"]}
        copies = {
            role: folder / COPIES / role / each["copy"]
            for role, each in inputs.items()
            if each.get("copy")
        }
    except (KeyError, TypeError, AttributeError):
        raise InvalidValueError(f"{folder / RECORD} is damaged.") from None
    code = {role: path for role, path in copies.items() if role != "human"}
    if "experiment" in code:
        code["own figures"] = folder / OWN_FIGURES
    yield own
    if code:
        yield own | code
    if "human" in copies:
        yield own | code | copies | {"columns": None}


def _plan(saved: Result, choice: Mapping[str, Any]) -> Plan:
    for role, name, known in (
        ("experiment", saved.experiment.name, experiments),
        ("model", saved.model, models),
    ):
        if role not in choice and name not in known():
            raise InvalidValueError(
                f"The {role} {name!r} is not built in, and {saved.folder} has no file of it. "
                f"Give it with --{role}, or as {role}= in Python."
            )
    experiment = find_experiment(choice.get("experiment", saved.experiment.name))
    if (figures := choice.get("own figures")) and experiment.source and experiment.human:
        experiment.human = figures
    return plan(
        experiment,
        choice.get("model", saved.model),
        full=choice["full"],
        subjects=saved.subjects,
        trials=saved.trials_per_condition,
        parameters={name: each.value for name, each in saved.parameters.items()},
        lesions=saved.lesions,
        human=choice.get("human"),
        columns=choice.get("columns"),
        corpus=choice.get("corpus"),
        backend=saved.backend,
        seed=saved.seed,
    )


def _changes(then: Mapping[str, Any], planned: Plan, saved: Result) -> list[str]:
    """How a plan differs from what the folder is known to have been made with."""
    known = {"conditions": saved.to_dict()["conditions"], **then}
    del known["versions"]
    return differences(known, {name: planned.settings.get(name) for name in known})
