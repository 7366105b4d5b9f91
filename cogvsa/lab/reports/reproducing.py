"""Runs every built-in experiment, each into a folder of its own, and reports on them together."""

import itertools
import os
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from cogvsa.backends import BACKENDS
from cogvsa.errors import CogvsaError, InvalidValueError, UnknownNameError
from cogvsa.lab import catalogue
from cogvsa.lab.experiment import Experiment
from cogvsa.lab.reports.reproduction import FORMAT, Entry, Reproduction
from cogvsa.lab.runs.cluster import ClusterError
from cogvsa.lab.runs.plans import Plan, plan
from cogvsa.lab.runs.running import carry_out
from cogvsa.lab.runs.subjects import Progress, at_least_one
from cogvsa.lab.storage.files import json_bytes, read_document, write_whole
from cogvsa.lab.storage.folders import choose_folder, latest_or_new
from cogvsa.lab.storage.loading import load
from cogvsa.tasks.corpora import Source

#: In the order of writing: the first marks the other two as ours to write again.
PAGES = ("results.json", "results.md", "index.html")

Chosen = Sequence[str | os.PathLike[str] | Experiment[Any]]


def reproduce(
    experiments: Chosen | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    full: bool = False,
    subjects: int | None = None,
    trials: int | None = None,
    corpus: Source | None = None,
    backend: str = "spiking",
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    resume: bool = False,
    progress: Progress | None = None,
) -> Reproduction:
    """Run experiments with their usual models, and write one page of the results.

    An experiment that cannot run is warned of and listed on the page, and the others go on.

    Parameters
    ----------
    experiments
        Names, files or experiments; by default all the built-in ones.
    out
        The folder of the page, in which each experiment gets an ordinary result folder of its
        name. By default it is a new one in ``./results``.
    resume
        Take the result folders that are finished, and go on with the rest. One that was made
        with other settings is refused before anything runs.
    corpus
        What is read, in those experiments that take a corpus.
    full, subjects, trials, backend, seed, workers, cluster, progress
        As for `run`.
    """
    chosen = _find(experiments)
    if backend not in BACKENDS:
        raise UnknownNameError.among("backend", backend, BACKENDS)
    counts = {"subjects": subjects, "trials": trials, "workers": workers}
    at_least_one(**{name: count for name, count in counts.items() if count is not None})
    folder = latest_or_new("reproduction", resume) if out is None else Path(out)
    _check_pages(folder, again=resume)

    entries: dict[str, Entry] = {}
    plans: dict[str, Plan] = {}
    settle = partial(plan, full=full, subjects=subjects, trials=trials, backend=backend, seed=seed)
    for name, experiment in chosen.items():
        reads = type(experiment).with_corpus is not Experiment.with_corpus
        try:
            plans[name] = settle(experiment, corpus=corpus if reads else None)
        except Exception as error:
            entries[name] = _failed(experiment, error)
    refusals = []
    for name, planned in plans.items():
        try:
            choose_folder(planned, folder / name, resume)
        except CogvsaError as error:
            refusals.append(str(error))
    if refusals:
        raise InvalidValueError("\n".join(refusals))

    report = progress or (lambda done, total: None)
    # Each experiment has one more build, for its report's example.
    *starts, total = itertools.accumulate((each.subjects + 1 for each in plans.values()), initial=0)
    for start, (name, planned) in zip(starts, plans.items(), strict=True):
        try:
            carry_out(
                planned,
                workers=workers,
                cluster=cluster,
                out=folder / name,
                resume=resume,
                progress=partial(_overall, report, start, total),
            )
            entries[name] = Entry(chosen[name], load(folder / name, chosen[name]))
        except ClusterError:
            raise
        except Exception as error:
            entries[name] = _failed(chosen[name], error)
    return _write(Reproduction(folder, [entries[name] for name in chosen]))


def collect(folder: str | os.PathLike[str], experiments: Chosen | None = None) -> Reproduction:
    """Write the page of `reproduce` from the result folders in `folder`, and simulate nothing.

    Each is taken as it stands, whatever its settings, which the page gives.
    """
    folder, entries = Path(folder), []
    _check_pages(folder, again=True)
    for name, experiment in _find(experiments).items():
        entry = Entry(experiment, None, "It has no result folder.")
        if (folder / name).exists():
            try:
                entry = Entry(experiment, load(folder / name, experiment))
            except CogvsaError as error:
                entry = _failed(experiment, error)
        entries.append(entry)
    if not any(entry.result for entry in entries):
        raise InvalidValueError(f"{folder} has no finished folder with an experiment's name.")
    return _write(Reproduction(folder, entries))


def _find(experiments: Chosen | None) -> dict[str, Experiment[Any]]:
    if not experiments:
        return dict(sorted(catalogue.experiments().items()))
    if isinstance(experiments, str):
        experiments = [experiments]
    return {each.name: each for each in map(catalogue.find_experiment, experiments)}


def _check_pages(folder: Path, again: bool) -> None:
    """Refuse to replace any page but one that an earlier call wrote, and that only when asked."""
    if not (held := [name for name in PAGES if os.path.lexists(folder / name)]):
        return
    with suppress(CogvsaError):
        if again and "experiments" in read_document(folder / PAGES[0], FORMAT):
            return
    raise InvalidValueError(
        f"{folder} already holds {', '.join(held)}. "
        f"Choose another folder{'' if again else ', or add --resume'}."
    )


def _overall(report: Progress, start: int, total: int, done: int, _: int) -> None:
    report(start + done, total)


def _failed(experiment: Experiment[Any], error: Exception) -> Entry:
    why = str(error) if isinstance(error, CogvsaError) else f"{type(error).__name__}: {error}"
    warnings.warn(f"{experiment.name} is left out. {why}", stacklevel=3)
    return Entry(experiment, None, why)


def _write(found: Reproduction) -> Reproduction:
    contents = json_bytes(found.to_dict()), found.markdown().encode(), found.html().encode()
    for name, content in zip(PAGES, contents, strict=True):
        write_whole(found.folder / name, content)
    return found
