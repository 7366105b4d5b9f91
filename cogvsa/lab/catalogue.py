"""Finds experiments and models by name, so that neither needs to import the other."""

import importlib
import importlib.util
import os
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.lab.experiment import Experiment
from cogvsa.language import Model
from cogvsa.tasks import Theory


def experiments() -> dict[str, Experiment[Any]]:
    """The built-in experiments, by name."""
    return _scan("cogvsa.experiments", "experiment")


def models() -> dict[str, Theory]:
    """The built-in models, by name."""
    return _scan("cogvsa.models", "theory")


def find_experiment(experiment: str | Experiment[Any]) -> Experiment[Any]:
    """The built-in experiment of this name; an `Experiment` stands for itself."""
    if isinstance(experiment, Experiment):
        return experiment
    known = experiments()
    if experiment not in known:
        raise UnknownNameError.among("experiment", experiment, known)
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
        return _load(Path(model))
    known = models()
    if model is not None:
        if model not in known:
            raise UnknownNameError.among("model", model, known)
        return known[model]
    able = [name for name, theory in known.items() if theory.takes(experiment.task_type)]
    if len(able) != 1:
        raise MismatchError(
            f"{len(able)} built-in models can take {experiment.name!r}. "
            f"Name the model to use: {', '.join([*able, 'a Python file'])}."
        )
    return known[able[0]]


def _scan(package: str, attribute: str) -> dict[str, Any]:
    folders = pkgutil.iter_modules(importlib.import_module(package).__path__)
    modules = [importlib.import_module(f"{package}.{folder.name}") for folder in folders]
    found = [getattr(module, attribute) for module in modules if hasattr(module, attribute)]
    # A folder may also export the accounts that its own is compared against.
    found += [rival for module in modules for rival in getattr(module, "rivals", ())]
    return {each.name: each for each in found}


def _load(path: Path) -> Theory:
    spec = importlib.util.spec_from_file_location("cogvsa_user_model", path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise InvalidValueError(f"There is no Python file {path}. Give the path of a .py file.")
    module = importlib.util.module_from_spec(spec)
    # Dataclasses look their module up while it runs. Unlisting it afterwards makes its
    # functions travel to worker processes by value, as those could not import it.
    sys.modules[spec.name] = module
    try:
        with _blamed_on(path):
            spec.loader.exec_module(module)
    finally:
        del sys.modules[spec.name]
    theory = getattr(module, "theory", None)
    if not isinstance(theory, Theory):
        raise InvalidValueError(f"{path} defines no model. End it with `theory = Theory(...)`.")
    builders = {kind: partial(_build, path, build) for kind, build in theory.builders.items()}
    return replace(theory, builders=builders)


def _build(path: Path, build: Callable[..., Model], *arguments: object) -> Model:
    with _blamed_on(path):
        return build(*arguments)


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    """Turns a failure of a user's own code into a message that names its line."""
    try:
        # What it prints must not end up inside a command's JSON.
        with redirect_stdout(sys.stderr):
            yield
    except Exception as error:
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error.__traceback__)
            if Path(frame.filename).resolve() == path.resolve()
        ]
        place = f"{path}, line {lines[-1]}" if lines else str(path)
        raise InvalidValueError(f"{place}: {type(error).__name__}: {error}") from error
