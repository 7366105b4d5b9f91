"""Runs an experiment on a cohort of simulated subjects."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from cogvsa.backends import SaturationWarning
from cogvsa.compiler.lesions import Lesions, as_lesion
from cogvsa.lab.catalogue import find_experiment, find_model
from cogvsa.lab.experiment import Condition, Design, Experiment
from cogvsa.lab.human import read_human
from cogvsa.lab.result import Result
from cogvsa.lab.scoring import summarise
from cogvsa.lab.subjects import Cohort, Progress, Session, at_least_one, spread
from cogvsa.seeds import derive_seed
from cogvsa.tasks import Parameters, Theory
from cogvsa.tasks.corpora import Source


def run(
    experiment: str | Experiment[Any],
    model: str | os.PathLike[str] | Theory | None = None,
    *,
    full: bool = False,
    subjects: int | None = None,
    trials: int | None = None,
    parameters: Parameters | None = None,
    lesions: Lesions | None = None,
    human: str | os.PathLike[str] | None = None,
    corpus: Source | None = None,
    backend: str = "spiking",
    seed: int = 0,
    example: bool = True,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Put a model through an experiment. Everything is checked before anything is built.

    Parameters
    ----------
    experiment
        An experiment, or a built-in one's name.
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
    human
        A file of figures laid out like the experiment's own. Its conditions are simulated.
    corpus
        What the subjects read, in an experiment that takes a corpus; see `read_corpus`.
    backend, seed
        What simulates the subjects, and the number from which each one's seed derives.
    example
        Whether to record one trial in detail for the report, which takes one more build.
    workers
        Processes to use; by default one for each core. Results do not depend on it.
    progress
        Called with the number of builds that are done, and their total.
    """
    experiment = find_experiment(experiment)
    theory = find_model(model, experiment)
    settings = theory.settings(experiment.name, parameters)
    design = experiment.full if full else experiment.quick
    own = read_human(experiment)
    planned = own[experiment.within(own, design.conditions)]
    figures = planned if human is None else read_human(experiment, human)
    conditions = experiment.conditions_of(figures)
    if trials is None:
        usual = experiment.conditions_of(planned)
        trials = design.trials if full else _affordable(experiment, design, usual, conditions)
    subjects = design.subjects if subjects is None else subjects
    at_least_one(subjects=subjects, trials=trials)

    values = {name: each.value for name, each in settings.items()}
    experiment = experiment.with_corpus(corpus)
    kind = experiment.cohort or Cohort
    cohort = kind(experiment, theory, values, conditions, trials, backend, lesions)
    seeds = {number: derive_seed(seed, "subject", number) for number in range(1, subjects + 1)}
    cohort.check(seeds[1])
    jobs: list[Callable[[], Any]] = [partial(cohort.simulate, *each) for each in seeds.items()]
    if example:
        jobs.append(partial(cohort.example, seeds[1]))
    done = spread(jobs, workers, progress)

    sessions: list[Session] = done[:subjects]
    saturated = Counter(part for session in sessions for part in session.saturated)
    for part, count in saturated.items():
        message = (
            f"The part {part!r} of {theory.name} was driven past its range in {count} of "
            f"{subjects} subjects. Unless that is meant, declare a greater load, length or range."
        )
        warnings.warn(message, SaturationWarning, stacklevel=2)
    responses = pd.concat([session.responses for session in sessions], ignore_index=True)
    summary = summarise(experiment, responses, figures)
    free = any(each.free for each in settings.values())
    return Result(
        experiment=experiment,
        model=theory.name,
        backend=backend,
        seed=seed,
        neurons=int(sessions[0].neurons),
        saturated=tuple(saturated),
        subjects=subjects,
        trials_per_condition=trials,
        parameters=settings,
        lesions={name: as_lesion(each) for name, each in (lesions or {}).items()},
        human_file=None if human is None else Path(human),
        trials=responses,
        summary=summary.assign(fitted=_among(summary, fitting_points(experiment, own)) & free),
        example=done[-1] if example else None,
    )


def fitting_points(experiment: Experiment[Any], human: pd.DataFrame) -> pd.DataFrame:
    """The rows of the experiment's own figures that a fit may see."""
    measures = [measure.name for measure in experiment.measures if measure.fitted]
    seen = experiment.within(human, experiment.fitting.conditions)
    return human[seen & human["measure"].isin(measures)]


def _among(summary: pd.DataFrame, points: pd.DataFrame) -> "pd.Series[bool]":
    """Which rows are among `points`. Other people's means for a fitted condition are not."""
    return summary.merge(points, how="left", indicator=True)["_merge"] == "both"


def _affordable(
    experiment: Experiment[Any],
    design: Design,
    usual: Sequence[Condition],
    wanted: Sequence[Condition],
) -> int:
    """Trials in each condition that keep a plain run quick when there are more conditions."""
    share = sum(map(experiment.cost, usual)) / sum(map(experiment.cost, wanted))
    return max(1, round(design.trials * min(1.0, share)))
