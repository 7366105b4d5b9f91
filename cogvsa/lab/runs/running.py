"""Runs an experiment on a cohort of simulated subjects."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from cogvsa.backends import Firing
from cogvsa.compiler.lesions import Lesions
from cogvsa.lab.experiment import Experiment
from cogvsa.lab.result import Result
from cogvsa.lab.runs.example import Example, Trace
from cogvsa.lab.runs.plans import Plan, plan
from cogvsa.lab.runs.subjects import Progress, Session
from cogvsa.lab.runs.workers import spread
from cogvsa.lab.storage.folders import choose_folder, is_finished, write_result
from cogvsa.lab.storage.loading import load
from cogvsa.lab.storage.pieces import Pieces, UnfinishedError
from cogvsa.tasks import Parameters, Theory
from cogvsa.tasks.corpora import Source


def run(
    experiment: str | os.PathLike[str] | Experiment[Any],
    model: str | os.PathLike[str] | Theory | None = None,
    *,
    full: bool = False,
    subjects: int | None = None,
    trials: int | None = None,
    parameters: Parameters | None = None,
    lesions: Lesions | None = None,
    human: str | os.PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
    corpus: Source | None = None,
    backend: str = "spiking",
    seed: int = 0,
    example: bool = True,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | os.PathLike[str] | bool = False,
    resume: bool = False,
    progress: Progress | None = None,
) -> Result:
    """Put a model through an experiment. Everything is checked before anything is built.

    Parameters
    ----------
    experiment
        An experiment, a built-in one's name or a Python file.
    model
        A theory, a built-in model's name or a Python file; by default the experiment's usual one.
    full
        Run the whole design instead of a quick look.
    subjects, trials
        How many subjects, and how many trials each does in a condition, in place of the design's.
    parameters
        Values to use in place of the fitted ones.
    lesions
        For some parts, or for ``"all"``, the share of their neurons to silence, or a `Lesion`.
    human, columns
        A file of people's means or trials, whose conditions are simulated, and its own names for
        the experiment's columns; see `read_people`.
    corpus
        What the subjects read, in an experiment that takes a corpus; see `read_corpus`.
    backend, seed
        What simulates the subjects, and the number from which each one's seed derives.
    example
        Whether to record one trial in detail for the report, which takes one more build.
    workers
        Processes to use; by default one for each core. Results do not depend on it.
    cluster
        The address of a Dask scheduler, whose workers are used in place of local processes.
    out
        A folder that keeps each subject as it finishes, and then gets the results as from
        `save`. True stands for a new one in ``./results``. By default nothing is written.
    resume
        Go on from what `out` holds. A finished folder is loaded, and other settings are refused.
    progress
        Called with the number of builds that are done, and their total.
    """
    planned = plan(
        experiment,
        model,
        full=full,
        subjects=subjects,
        trials=trials,
        parameters=parameters,
        lesions=lesions,
        human=human,
        columns=columns,
        corpus=corpus,
        backend=backend,
        seed=seed,
    )
    return carry_out(
        planned,
        example=example,
        workers=workers,
        cluster=cluster,
        out=out,
        resume=resume,
        progress=progress,
    )


def carry_out(
    planned: Plan,
    *,
    example: bool = True,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | os.PathLike[str] | bool = False,
    resume: bool = False,
    progress: Progress | None = None,
) -> Result:
    """Simulate a plan's subjects. The arguments are those of `run`."""
    jobs: dict[str, Callable[[], Any]] = {**planned.jobs()}
    if example:
        jobs["example"] = partial(planned.cohort.example, planned.subject_seed(1))

    def simulate(kept: Pieces | None = None) -> Result:
        done = spread(jobs, workers, progress, cluster=cluster, kept=kept)
        return planned.result(done[: planned.subjects], done[-1] if example else None)

    if not out and not resume:
        return simulate()
    named = None if isinstance(out, bool) else out
    while True:
        folder = choose_folder(planned, named, resume)
        if is_finished(folder):
            return load(folder, planned.cohort.experiment)
        try:
            with Pieces(
                folder, planned.settings, resume, (Session, Example, Trace, Firing)
            ) as kept:
                result = replace(simulate(kept), folder=folder)
                write_result(result, kept)
                return result
        except UnfinishedError:
            # Another run took the folder just now. If none was named, the next one will do.
            if named is not None:
                raise
