"""Runs a result folder again, from its own record."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from cogvsa.compiler import Lesion
from cogvsa.errors import CogvsaError, InvalidValueError
from cogvsa.lab.catalogue import experiments, find_experiment, models
from cogvsa.lab.experiment import Experiment
from cogvsa.lab.fitting.fits import Fit
from cogvsa.lab.fitting.fitting import fit
from cogvsa.lab.fitting.sweeping import sweep
from cogvsa.lab.fitting.sweeps import Sweep
from cogvsa.lab.result import Result
from cogvsa.lab.runs.plans import Plan, plan
from cogvsa.lab.runs.running import carry_out
from cogvsa.lab.runs.subjects import Progress
from cogvsa.lab.storage.fingerprints import versions
from cogvsa.lab.storage.folders import latest_or_new
from cogvsa.lab.storage.loading import kind_of, load, reading
from cogvsa.lab.storage.pieces import Settings, differences
from cogvsa.lab.storage.records import COPIES, OWN_FIGURES
from cogvsa.tasks import Theory
from cogvsa.tasks.corpora import Source

_CAMPAIGNS: dict[str, Callable[..., Any]] = {"fit": fit, "sweep": sweep}
#: The settings that every folder has, with or without a run.json.
_PLANNED = (
    *("experiment", "model", "backend", "seed", "subjects", "trials"),
    *("conditions", "parameters", "lesions"),
)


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
) -> Result | Fit | Sweep:
    """Do again the run, fit or sweep in a folder, and warn of anything that is not as it was.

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
    kind = kind_of(folder)
    given = {"experiment": experiment, "model": model, "corpus": corpus}
    saved = None if kind in _CAMPAIGNS else load(folder)
    with reading(folder, kind) as record:
        then, made_with = _settings(saved, record)
        choices = [
            choice | {name: each for name, each in given.items() if each}
            for choice in _choices(folder, saved, record)
        ]
        arguments = record["arguments"] if saved is None else {}
    inputs, planned = _closest(folder, then, choices)
    changes = _changes(then, planned)
    if changes and (people := choices[0].get("human")) and inputs["human"] != people:
        changes.append(f"the folder's means stand in for {os.path.normpath(str(people))}")
    if changes := changes + differences({"": made_with}, {"": versions()}):
        message = f"Since {folder} was made, {'; '.join(changes)}. The results may differ."
        warnings.warn(message, stacklevel=2)
    if out is True or (resume and not out):
        out = latest_or_new(f"{folder.resolve().name}-again", resume)
    if out and Path(out).resolve() == folder.resolve():
        raise InvalidValueError(f"A rerun of {folder} needs another folder to write in.")
    if kind == "sweep":
        arguments["lesions"] = {
            part: [Lesion(*each) for each in levels]
            for part, levels in arguments["lesions"].items()
        }
    again: Callable[..., Result | Fit | Sweep]
    if saved is None:
        again = partial(_CAMPAIGNS[kind], **inputs, **arguments)
    else:
        again = partial(carry_out, _as_fitted(planned, saved))
    return again(workers=workers, cluster=cluster, out=out, resume=resume, progress=progress)


def same_tables(first: Path, second: Path) -> bool:
    """Whether the tables that two result folders both hold are the same, byte for byte."""
    names = [path.relative_to(first) for path in first.rglob("*.csv")]
    shared = [name for name in names if COPIES not in name.parts and (second / name).exists()]
    return bool(shared) and all(
        (first / name).read_bytes() == (second / name).read_bytes() for name in shared
    )


def _settings(
    saved: Result | None, record: Mapping[str, Any]
) -> tuple[Settings, Mapping[str, str]]:
    """What a folder is known to have been made with, and the versions of the time."""
    if saved is None or record.get("settings"):
        settings = record["settings"]
        return {name: settings[name] for name in _PLANNED} | settings, record["versions"]
    document = saved.to_dict()
    document["trials"] = document["trials_per_condition"]
    return {name: document[name] for name in _PLANNED}, document["versions"]


def _choices(
    folder: Path, saved: Result | None, record: Mapping[str, Any]
) -> Iterator[dict[str, Any]]:
    """The arguments to try: the user's own files first, as those have their neighbours."""
    if saved is not None and not record.get("settings"):
        # fit.json does not say which design it was, and summary.csv reads as human figures.
        human = saved.human_file and folder / "summary.csv"
        yield from ({"full": full, "human": human} for full in (False, True))
        return
    inputs = record["inputs"]
    own = {role: each.get("name") or folder / each["path"] for role, each in inputs.items()}
    own |= {"full": record["full"], "columns": record["columns"]}
    copies = {
        role: folder / COPIES / role / each["copy"]
        for role, each in inputs.items()
        if each.get("copy")
    }
    code = {role: path for role, path in copies.items() if role != "human"}
    if "experiment" in code:
        code["own figures"] = folder / OWN_FIGURES
    yield own
    if "model" in code:
        # A changed model is no reason to lose the people's trials that lie beside the experiment.
        yield own | {"model": code["model"]}
    if "experiment" in code:
        yield own | code
    if "human" in copies:
        yield own | code | copies | {"columns": None}


def _closest(
    folder: Path, then: Settings, choices: Sequence[Mapping[str, Any]]
) -> tuple[dict[str, Any], Plan]:
    """The first inputs that give the run as it was, or else the last; and the plan of that run."""
    found: tuple[dict[str, Any], Plan] | CogvsaError
    for choice in choices:
        try:
            inputs = _inputs(folder, then, choice)
            planned = plan(
                **inputs,
                **{name: then[name] for name in ("subjects", "trials", "backend", "seed")},
                full=choice["full"],
                parameters=then["parameters"],
                lesions={part: Lesion(**each) for part, each in then["lesions"].items()},
            )
        except CogvsaError as error:
            found = error
            continue
        found = inputs, planned
        if not _changes(then, planned):
            break
    if isinstance(found, CogvsaError):
        raise found
    return found


def _inputs(folder: Path, then: Settings, choice: Mapping[str, Any]) -> dict[str, Any]:
    for role, known in (("experiment", experiments), ("model", models)):
        if role not in choice and then[role] not in known():
            raise InvalidValueError(
                f"The {role} {then[role]!r} is not built in, and {folder} has no file of it. "
                f"Give it with --{role}, or as {role}= in Python."
            )
    experiment = find_experiment(choice.get("experiment", then["experiment"]))
    if (figures := choice.get("own figures")) and experiment.source and experiment.human:
        experiment.human = figures
    others = {name: choice.get(name) for name in ("human", "columns", "corpus")}
    return {"experiment": experiment, "model": choice.get("model", then["model"]), **others}


def _as_fitted(planned: Plan, saved: Result) -> Plan:
    """With the folder's own free parameters and fitted points, which a fit may have chosen."""
    free = {name for name, each in saved.parameters.items() if each.free}
    parameters = {name: replace(p, free=name in free) for name, p in planned.parameters.items()}
    point = [*saved.experiment.columns, "measure", "x"]
    fitted = saved.summary.loc[saved.summary["fitted"], point].drop_duplicates()
    return replace(planned, parameters=parameters, fitted=fitted)


def _changes(then: Settings, planned: Plan) -> list[str]:
    """How a plan differs from what the folder is known to have been made with."""
    now = {name: each for name, each in planned.settings.items() if name in then}
    return differences({name: then[name] for name in now}, now)
