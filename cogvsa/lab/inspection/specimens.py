"""One subject's model, from whatever a user calls it by, for commands that run no experiment."""

import os
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.lab import catalogue
from cogvsa.lab.authoring.user_files import blamed_on, load_definitions
from cogvsa.lab.experiment import Condition, Experiment
from cogvsa.lab.people.human import read_human
from cogvsa.language import Model
from cogvsa.seeds import derive_seed
from cogvsa.tasks import Parameters, Task, Theory
from cogvsa.tasks.corpora import Source

#: A description, a theory, a built-in model's or experiment's name, or a Python file.
ModelLike = Model | Theory | str | os.PathLike[str]


@dataclass(frozen=True)
class Specimen:
    """A model, with what its source says about running it."""

    name: str
    #: A `Model`, or a `SemanticMemory` for a theory that reads a corpus.
    model: Any
    #: Draws its neurons.
    seed: int
    #: The parts that its task reads; None if it has no task.
    outputs: list[str] | None = None
    #: Makes a fresh trial, if it came with one.
    trial: Callable[[], Any] | None = None
    #: The experiment for which a theory was built, and the condition of `trial`.
    experiment: str | None = None
    condition: Condition | None = None


def find_specimen(
    model: ModelLike,
    experiment: str | Experiment[Any] | None = None,
    parameters: Parameters | None = None,
    seed: int = 0,
    *,
    condition: Mapping[str, object] | None = None,
    corpus: Source | None = None,
    memories: bool = False,
) -> Specimen:
    """The model that `model` stands for. A theory gives the first subject of a plain run.

    Parameters
    ----------
    model
        A file defines ``theory``, or a `Model` and perhaps its ``trial``. An experiment's name
        stands for its usual model.
    experiment
        Whose task a theory is built for; by default the first that the theory was fitted to.
    parameters
        Values to use in place of the theory's fitted ones.
    condition
        Levels of the experiment's factors, for the trial; by default that of its report's example.
    corpus
        What a semantic memory reads.
    memories
        Whether a semantic memory will do. By default only a `Model` will.
    """
    name, found, trial, task = "model", model, None, None
    if isinstance(model, os.PathLike) or (isinstance(model, str) and Path(model).suffix):
        path = Path(model)
        name, defined = path.name, load_definitions(path)
        found, trial = _defined(defined, path), _own_trial(defined.get("trial"), path)
        if isinstance(found, Theory) and experiment is None:
            task = defined.get("task")
            if isinstance(defined.get("experiment"), Experiment):
                task, experiment = None, catalogue.find_experiment(path)
    elif isinstance(model, str):
        found, experiment = _named(model, experiment)
    if not isinstance(found, Model | Theory):
        raise MismatchError(f"Expected a Model, a Theory, a name or a file, not {model!r:.60}.")
    if isinstance(found, Theory) and not isinstance(task, Task):
        study = _usual(found) if experiment is None else catalogue.find_experiment(experiment)
        if not memories and study.task_type.model_type is not Model:
            raise MismatchError(
                f"{found.name} is a semantic memory, which is not written in the model language. "
                "It has no circuits to draw, and NIR's dense matrices cannot hold its corpus. "
                "Its .vocabulary(words, dimensions) gives pointers for a Model."
            )
        return _subject(found, study.with_corpus(corpus), parameters, seed, condition)
    given = {"experiment": experiment, "condition": condition, "corpus": corpus}
    given |= {"parameters": parameters} if isinstance(found, Model) else {}
    if unused := [option for option, value in given.items() if value]:
        raise MismatchError(f"{name} is built as it stands, so it takes no {unused[0]}.")
    if isinstance(found, Model):
        return Specimen(name, found, seed, trial=trial)
    assert task is not None
    return Specimen(found.name, found.build(task, parameters, seed), seed, [*task.outputs], trial)


def _own_trial(trial: Any, path: Path) -> Callable[[], Any] | None:
    """A file's ``trial`` is a list of steps, or a function that gives or yields them."""

    def steps() -> Generator[Any, Any, Any]:
        with blamed_on(path.absolute(), r"^(def )?trial\b"):
            given = trial() if callable(trial) else trial
            return (yield from given if isinstance(given, Generator) else (s for s in given))

    return None if trial is None else steps


def _defined(defined: Mapping[str, Any], path: Path) -> Model | Theory:
    for name in "theory", "model":
        if isinstance(named := defined.get(name), Model | Theory):
            return named
    found = {name: each for name, each in defined.items() if isinstance(each, Model)}
    if len(set(map(id, found.values()))) != 1:
        raise InvalidValueError(
            f"{path} defines {'the models ' + ', '.join(found) if found else 'no model'}. "
            "End it with `model = ...` for a Model, or `theory = Theory(...)`."
        )
    return next(iter(found.values()))


def _named(
    name: str, experiment: str | Experiment[Any] | None
) -> tuple[Theory, str | Experiment[Any] | None]:
    theories, studies = catalogue.models(), catalogue.experiments()
    if name in theories:
        return theories[name], experiment
    if name not in studies:
        raise UnknownNameError.among("model", name, [*theories, *studies])
    return catalogue.find_model(None, studies[name]), experiment or name


def _usual(theory: Theory) -> Experiment[Any]:
    taken = [each for each in catalogue.experiments().values() if theory.takes(each.task_type)]
    if not taken:
        raise MismatchError(
            f"{theory.name} takes no built-in experiment, so there is no task to build it for. "
            "Give --experiment FILE.py (experiment= in Python), or put `task = ...` in its file."
        )
    return min(
        taken,
        key=lambda each: (
            each.name in theory.refits,
            # A semantic memory is of most use on a corpus of the user's choice.
            type(each).with_corpus is Experiment.with_corpus,
            each.name,
        ),
    )


def _subject(
    theory: Theory,
    experiment: Experiment[Any],
    parameters: Parameters | None,
    seed: int,
    levels: Mapping[str, object] | None,
) -> Specimen:
    settings = theory.settings(experiment.name, parameters, experiment.task_type)
    values = {name: each.value for name, each in settings.items()}
    figures = read_human(experiment)
    conditions = experiment.conditions_of(
        figures[experiment.within(figures, experiment.quick.conditions)]
    )
    condition = experiment.example if experiment.example in conditions else conditions[0]
    assert condition is not None
    if levels:
        known = [condition, *conditions, *experiment.conditions_of(figures)]
        condition = _matching(experiment, known, levels)
        conditions += [condition] * (condition not in conditions)
    subject = derive_seed(seed, "subject", 1)
    task = experiment.task(conditions, subject)
    world = derive_seed(subject, "trial", *(condition[name] for name in experiment.columns), 0)
    return Specimen(
        theory.name,
        theory.build(task, values, subject),
        subject,
        list(task.outputs),
        lambda: experiment.short_trial(
            task, condition, np.random.default_rng(derive_seed(world, "world"))
        ),
        experiment.name,
        condition,
    )


def _matching(
    experiment: Experiment[Any], conditions: list[Condition], levels: Mapping[str, object]
) -> Condition:
    """The first condition that has these levels. They are compared as text, as typed."""
    for name, level in levels.items():
        if name not in experiment.columns:
            raise UnknownNameError.among(f"factor of {experiment.name}", name, experiment.columns)
        known = [str(each[name]) for each in conditions]
        if str(level) not in known:
            raise UnknownNameError.among(name, level, known)
        conditions = [each for each in conditions if str(each[name]) == str(level)]
    return conditions[0]
