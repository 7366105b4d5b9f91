"""Fits a model's free parameters on the ideal backend, and confirms them in spikes."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from cogvsa.errors import InvalidValueError
from cogvsa.lab.experiment import Condition, Experiment
from cogvsa.lab.fitting import caveats
from cogvsa.lab.fitting.campaigns import Campaign, Stages, moved
from cogvsa.lab.fitting.fit_files import TABLES, fit_files, load_fit
from cogvsa.lab.fitting.fits import Fit
from cogvsa.lab.fitting.freedom import choose_free, values_at
from cogvsa.lab.fitting.intervals import interval, refits, replication
from cogvsa.lab.fitting.search import POPULATION
from cogvsa.lab.fitting.targets import choose_target
from cogvsa.lab.fitting.trying import Searched, Trying
from cogvsa.lab.result import Result
from cogvsa.lab.runs.plans import Plan, affordable, plan
from cogvsa.lab.runs.running import carry_out
from cogvsa.lab.runs.subjects import Progress, at_least_one
from cogvsa.lab.runs.workers import spread
from cogvsa.lab.storage.fingerprints import fingerprint
from cogvsa.tasks import Parameters, Theory
from cogvsa.tasks.corpora import Source

#: More refits than this would take minutes, and move no interval.
MOST_REFITS = 10_000


def fit(
    experiment: str | os.PathLike[str] | Experiment[Any],
    model: str | os.PathLike[str] | Theory | None = None,
    *,
    parameters: Parameters | None = None,
    free: Sequence[str] | None = None,
    start: Parameters | None = None,
    human: str | os.PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
    corpus: Source | None = None,
    hold_out: Sequence[Condition] | None = None,
    measures: Sequence[str] | None = None,
    evaluations: int = 216,
    subjects: int | None = None,
    trials: int | None = None,
    minutes: float | None = None,
    bootstrap: int = 400,
    confirm: bool = True,
    full: bool = False,
    backend: str = "spiking",
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | os.PathLike[str] | bool = False,
    resume: bool = False,
    progress: Progress | None = None,
) -> Fit:
    """Fit a model to people without neurons, give intervals, and confirm the values in spikes.

    Parameters
    ----------
    experiment, model, human, columns, corpus, seed, workers, cluster, out, resume, progress
        As for `run`. No subject that the search uses is one that `run` uses.
    parameters
        Values to hold fixed, which takes a free parameter out of the search.
    free, start
        The parameters to search, and their first values; by default the model's own.
    hold_out
        The conditions that the search may not see, such as ``[{"list_length": 3}]``; by default
        the experiment's own. Each may name only some columns, or ``x``. ``[]`` holds out none.
    measures
        The measures to fit; by default those that the experiment marks as fitted.
    evaluations
        Parameter settings to try, rounded up to generations of 12.
    subjects, trials
        The size of one evaluation, in place of the experiment's fitting design.
    minutes
        If given, no generation starts after this time. The fit is then the one that so many
        `evaluations` would give.
    bootstrap
        Refits for the intervals; 0 for none.
    confirm, full, backend
        Whether to confirm the values in a run with neurons, whether that has the full design's
        subjects and trials, and what simulates it.
    """
    if minutes is not None and not minutes > 0:
        raise InvalidValueError(f"minutes is {minutes}. Give the search some time.")
    if not isinstance(bootstrap, int) or not (bootstrap == 0 or 40 <= bootstrap <= MOST_REFITS):
        raise InvalidValueError(
            f"bootstrap is {bootstrap!r}. Give from 40 to {MOST_REFITS} refits, or 0 for none."
        )
    backend = backend if confirm else "ideal"
    whole = plan(
        experiment,
        model,
        full=True,
        parameters={**(start or {}), **(parameters or {})},
        human=human,
        columns=columns,
        corpus=corpus,
        backend=backend,
        seed=seed,
    )
    study = whole.cohort.experiment
    free, measures = ([each] if isinstance(each, str) else each for each in (free, measures))
    settings = choose_free(whole.parameters, parameters or {}, free, start or {})
    target, seen = choose_target(study, whole.people.figures, whole.own, hold_out, measures)
    whole = replace(whole, parameters=settings, fitted=seen)
    subjects = study.fitting.subjects if subjects is None else subjects
    trials = study.fitting.trials if trials is None else trials
    at_least_one(evaluations=evaluations, subjects=subjects, trials=trials)
    conditions = study.conditions_of(target.points)
    cohort = replace(whole.cohort, conditions=conditions, trials=trials, backend="ideal")
    searchable = [each for each in settings.values() if each.free]
    trying = Trying(cohort, searchable, target, subjects, seed)
    generations = math.ceil(evaluations / POPULATION)
    runs = _closing_runs(whole, full)

    unseen = hold_out and [{name: str(each[name]) for name in each} for each in hold_out]
    asked = {
        "command": "fit",
        "free": [each.name for each in searchable],
        "fitted measures": dict(target.weights),
        "fitted conditions": conditions,
        "held out": unseen,
        "the fitted points": fingerprint(target.points),
        "evaluations": generations * POPULATION,
        "subjects in an evaluation": int(subjects),
        "trials in an evaluation": int(trials),
        "minutes": None if minutes == math.inf else minutes,
        "bootstrap": bootstrap,
        "full": full,
    }
    campaign = Campaign(whole, asked, [*TABLES, *runs], out, resume)
    if campaign.folder and campaign.finished:
        return load_fit(campaign.folder, study)
    size = POPULATION * subjects
    stages = Stages(progress, generations * size + sum(each.subjects for each in runs.values()))
    # Threaded BLAS rounds differently, which would tie the search to the machine's cores.
    with campaign.keeping() as kept, threadpool_limits(1):

        def simulate(jobs: Mapping[str, Callable[[], Any]]) -> list[Any]:
            return spread(jobs, workers, stages.next(size), cluster=cluster, kept=kept)

        # Once the time has ended a search, the runs that follow belong to that very search.
        ended = kept.among(["generations"]) if kept else {}
        seconds = math.inf if ended or minutes is None else 60 * minutes
        searched = trying.search(ended.get("generations", generations), seconds, simulate)
        done = len(searched.history) // POPULATION
        if kept:
            kept.keep("generations", done)
        stages.next((generations - done) * size)
        estimates, refitted, source, notes = _estimate(trying, searched, whole, bootstrap)
        best = {
            each.name: each.at(v).value
            for each, v in zip(searchable, estimates["value"], strict=True)
        }
        results: dict[str, Result] = {
            name: carry_out(
                moved(each, best),
                example=campaign.folder is not None,
                workers=workers,
                cluster=cluster,
                out=campaign.folder / name if campaign.folder else False,
                resume=campaign.folder is not None,
                progress=stages.next(each.subjects),
            )
            for name, each in runs.items()
        }
        ideal, confirmation = results.pop("ideal"), results.get(backend)
        if done < generations:
            notes.append(f"The time ran out. --evaluations {done * POPULATION} repeats this fit.")
        if hold_out is None and study.fitting.conditions and ideal.summary["fitted"].all():
            notes.append("No condition was held out. Name some with --hold-out.")
        if confirmation:
            notes += caveats.on_spikes(ideal, confirmation)
        found = Fit(
            parameters=best,
            estimates=estimates,
            history=searched.history,
            refits=refitted,
            resampled=source,
            timed_out=done < generations,
            notes=notes,
            result=ideal,
            confirmation=confirmation,
            folder=campaign.folder,
        )
        again = {
            "parameters": {name: each.value for name, each in settings.items() if not each.free},
            "free": asked["free"],
            "start": {each.name: each.value for each in searchable},
            "hold_out": unseen,
            "measures": measures and list(measures),
            # In place of a time limit, which another machine would reach elsewhere.
            "evaluations": done * POPULATION,
            "subjects": int(subjects),
            "trials": int(trials),
            "bootstrap": bootstrap,
            "confirm": confirm,
            "full": full,
            "backend": backend,
            "seed": int(seed),
        }
        campaign.write(ideal, again, fit_files(found))
    return found


def _closing_runs(whole: Plan, full: bool) -> dict[str, Plan]:
    """By backend: the full design without neurons, and all of its conditions with them."""
    cohort, study = whole.cohort, whole.cohort.experiment
    runs = {"ideal": replace(whole, cohort=replace(cohort, backend="ideal"))}
    if not full:
        quick, conditions = study.quick, cohort.conditions
        usual = quick.conditions or study.conditions_of(whole.own)
        # At most about twice the work of a plain run, which may have only a few conditions.
        trials = min(quick.trials, 2 * affordable(study, quick, usual, conditions))
        whole = replace(whole, cohort=replace(cohort, trials=trials), subjects=quick.subjects)
    runs.setdefault(cohort.backend, whole)
    return runs


def _estimate(
    trying: Trying, searched: Searched, whole: Plan, bootstrap: int
) -> tuple[pd.DataFrame, pd.DataFrame, str | None, list[str]]:
    """The estimates, the refits, what was resampled, and notes on them."""
    free, target = trying.free, trying.target
    names, notes = [each.name for each in free], []
    best, surrogate = searched.search.conclude()
    again = replication(whole.people, target.points, surrogate(best) / target.scales, len(free))
    points, ends = np.empty((0, len(free))), [[math.nan] * len(free)] * 2
    if bootstrap and again:
        points = refits(surrogate, best, again, target.scales, bootstrap, trying.seed)
        ends = [list(values_at(free, end).values()) for end in interval(best, points)]
    elif bootstrap:
        notes.append(
            "There are no intervals: those need standard errors, or more points than parameters."
        )
    estimates = pd.DataFrame(
        {
            "parameter": names,
            "start": [each.value for each in free],
            "value": list(values_at(free, best).values()),
            "low": ends[0],
            "high": ends[1],
        }
    )
    tried = searched.history.iloc[:, 1:-1].set_axis(names, axis=1)
    notes += caveats.on_values(free, estimates, tried)
    notes += caveats.on_search(best, points, len(searched.history))
    if searched.failures:
        notes.append(
            f"The model could not be run at {len(searched.failures)} candidates, which counted as "
            f"the worst. The first: {searched.failures[0]}"
        )
    refitted = pd.DataFrame([values_at(free, point) for point in points], columns=names)
    return estimates, refitted, again.source if bootstrap and again else None, notes
