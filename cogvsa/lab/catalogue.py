"""Finds experiments and models by name, so that neither needs to import the other."""

import importlib
import os
import pkgutil
from pathlib import Path
from typing import Any

from cogvsa.errors import MismatchError, UnknownNameError
from cogvsa.lab.authoring.user_files import load_experiment, load_model
from cogvsa.lab.experiment import Experiment
from cogvsa.tasks import Theory


def experiments() -> dict[str, Experiment[Any]]:
    """The built-in experiments, by name."""
    return _scan("cogvsa.experiments", "experiment")


def models() -> dict[str, Theory]:
    """The built-in models, by name."""
    return _scan("cogvsa.models", "theory")


def find_experiment(experiment: str | os.PathLike[str] | Experiment[Any]) -> Experiment[Any]:
    """The built-in experiment of this name, or the ``experiment`` that a Python file defines.

    An `Experiment` stands for itself.
    """
    if isinstance(experiment, Experiment):
        return experiment
    if not isinstance(experiment, str) or Path(experiment).suffix:
        return load_experiment(Path(experiment))
    known = experiments()
    if experiment not in known:
        raise UnknownNameError.among("experiment", experiment, [*known, *_file_for(experiment)])
    return known[experiment]


def find_model(
    model: str | os.PathLike[str] | Theory | None, experiment: Experiment[Any]
) -> Theory:
    """The theory that is to take `experiment`.

    `model` is a theory, a built-in model's name, a Python file that defines ``theory``, or
    None for the experiment's usual model.
    """
    model = model or experiment.model
    if isinstance(model, Theory):
        return model
    if model is not None and (not isinstance(model, str) or Path(model).suffix):
        return load_model(Path(model))
    known = models()
    if model is not None:
        if model not in known:
            raise UnknownNameError.among("model", model, [*known, *_file_for(model)])
        return known[model]
    able = [name for name, theory in known.items() if theory.takes(experiment.task_type)]
    if not able:
        raise MismatchError(
            f"No built-in model can take {experiment.name!r}. Give yours with --model FILE.py; "
            f"`cogvsa new model FILE.py --for {experiment.source or experiment.name}` starts one."
        )
    if len(able) > 1:
        raise MismatchError(
            f"{len(able)} built-in models can take {experiment.name!r}. "
            f"Name the model to use: {', '.join([*able, 'a Python file'])}."
        )
    return known[able[0]]


def _file_for(name: str) -> list[str]:
    """The user's own file, if all that a name lacks is its suffix."""
    return [f"{name}.py"] * os.path.isfile(f"{name}.py")


def _scan(package: str, attribute: str) -> dict[str, Any]:
    folders = pkgutil.iter_modules(importlib.import_module(package).__path__)
    modules = [importlib.import_module(f"{package}.{folder.name}") for folder in folders]
    found = [getattr(module, attribute) for module in modules if hasattr(module, attribute)]
    # A folder may also export the accounts that its own is compared against.
    found += [rival for module in modules for rival in getattr(module, "rivals", ())]
    return {each.name: each for each in found}
