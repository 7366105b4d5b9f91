"""Writes a working model or experiment for a user to change."""

import ast
import inspect
import json
import math
import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.lab.authoring.ports import Outline, outline
from cogvsa.lab.catalogue import experiments, find_experiment, find_model, models
from cogvsa.lab.experiment import Experiment
from cogvsa.tasks import Theory

#: The starter experiment's model-written materials, and its delays in seconds.
WORDS = ("anchor", "basket", "candle", "garden", "ladder", "mirror", "pencil", "violin")
DELAYS = (0.5, 1, 2, 4, 8)


def new_experiment(path: str | os.PathLike[str]) -> list[Path]:
    """Write an experiment with a task of its own, and made-up trials beside it; return both."""
    path = _checked(path)
    data = path.with_name(f"{path.stem}_made_up.csv")
    code = _render("experiment", path, data=data.name, words=WORDS, delays=DELAYS)
    _create({path: code, data: _made_up_trials()})
    return [path, data]


def new_model(
    path: str | os.PathLike[str],
    experiment: str | os.PathLike[str] | None = None,
    start_from: str | None = None,
) -> str:
    """Write a model that takes an experiment, and return that experiment's name or file.

    Parameters
    ----------
    experiment
        A built-in one's name or a Python file. By default, one that `start_from` takes.
    start_from
        A built-in model to copy. Without it the model is a minimal one, made from the task's
        ports. For a built-in task that needs more to give any results, it is the usual model.
    """
    path, known = _checked(path), models()
    if start_from is not None and start_from not in known:
        raise UnknownNameError.among("built-in model", start_from, known)
    theory = None if start_from is None else known[start_from]
    if experiment is None:
        taken = [
            n for n, each in experiments().items() if not theory or theory.takes(each.task_type)
        ]
        experiment = "serial-recall" if "serial-recall" in taken else taken[0]
    study = find_experiment(experiment)
    if theory is None:
        ports = outline(study)
        able = [each for each in known.values() if each.takes(study.task_type)]
        if ports.is_recall or not able:
            _create({path: _minimal(path, experiment, ports)})
            return str(experiment)
        theory = able[0] if study.source else find_model(None, study)
    _create({path: _copy(path, experiment, study, theory)})
    return str(experiment)


def _minimal(path: Path, experiment: object, ports: Outline) -> str:
    return _render("model", path, experiment=shlex.quote(str(experiment)), **ports._asdict())


def _copy(path: Path, experiment: object, study: Experiment[Any], theory: Theory) -> str:
    """The source file of the theory's builder, standing by itself."""
    builder = theory.builder(study.task_type)
    module = builder and inspect.getmodule(builder)
    if module is None:
        raise MismatchError(
            f"{theory.name} cannot take {study.name}. Name another model, or leave out --from."
        )
    lines = inspect.getsource(module).splitlines()
    statements = ast.parse("\n".join(lines)).body
    for each in reversed(statements):
        # The copy lists its parameters itself, so a change to these would silently do nothing.
        if isinstance(each, ast.Assign) and re.search(r"\b(Theory|Parameter)\(", ast.unparse(each)):
            del lines[each.lineno - 1 : each.end_lineno]
    if missing := [name for name in ("Parameter", "Theory") if not hasattr(module, name)]:
        last = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)][-1]
        lines.insert(last.end_lineno or 0, f"from cogvsa.tasks import {', '.join(missing)}")
    source, imports = re.subn(
        r"^from \.(\w*)",
        lambda found: f"from {module.__package__}.{found[1]}".rstrip("."),
        re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines)).rstrip(),
        flags=re.MULTILINE,
    )
    builders = [
        f"{json.dumps(getattr(kind, '__name__', kind))}: {build.__name__}"
        for kind, build in theory.builders.items()
        if getattr(module, getattr(build, "__name__", ""), None) is build
    ]
    kinds = {name: each.task_type for name, each in experiments().items()}
    refits = {
        name: values
        for name, values in theory.refits.items()
        if inspect.getmodule(theory.builder(kinds[name])) is module
    }
    own = [
        each
        for each in theory.parameters
        if each.task is None or inspect.getmodule(theory.builder(each.task)) is module
    ]
    return _render(
        "copy",
        path,
        experiment=shlex.quote(str(experiment)),
        theory=replace(theory, parameters=own, refits=refits),
        source=source,
        builders=builders,
        imported=module.__package__ if imports else "",
    )


def _made_up_trials() -> str:
    rng = np.random.default_rng(0)
    rows = ["# MADE UP to show the layout. Nobody took part.", "subject,delay,word,response"]
    for subject in range(1, 13):
        lasting = rng.uniform(4, 8)
        for delay in np.repeat(DELAYS, 10):
            word, guess = rng.choice(WORDS, 2)
            kept = rng.random() < math.exp(-((delay / lasting) ** 1.5))
            rows.append(f"{subject},{delay:g},{word},{word if kept else rng.choice(['', guess])}")
    return "\n".join([*rows, ""])


def _render(template: str, path: Path, **values: object) -> str:
    environment = jinja2.Environment(
        undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    # For text, numbers and collections of them, JSON is Python in the usual double quotes.
    environment.filters["code"] = lambda value: json.dumps(value, ensure_ascii=False)
    text = (
        files("cogvsa.lab.authoring")
        .joinpath("templates", f"{template}.py.jinja")
        .read_text("utf-8")
    )
    return environment.from_string(text).render(
        name=path.stem.replace("_", "-"), file=shlex.quote(str(path)), **values
    )


def _checked(path: str | os.PathLike[str]) -> Path:
    if Path(path).suffix != ".py" or not str(path).isprintable():
        raise InvalidValueError(f"Cannot write {str(path)!r}. Name a Python file, such as mine.py.")
    return Path(path)


def _create(contents: Mapping[Path, str]) -> None:
    for path in filter(os.path.lexists, contents):
        raise InvalidValueError(f"{path} exists already. Choose another name, or remove it.")
    for path, content in contents.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(content)
        except OSError as error:
            raise InvalidValueError(f"Cannot write {path}: {error.strerror}.") from None
