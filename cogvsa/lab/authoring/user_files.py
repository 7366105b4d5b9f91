"""Loads a user's model or experiment, so that a mistake in it is reported with its line."""

import difflib
import re
import runpy
import sys
import traceback
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from functools import partial
from numbers import Number
from pathlib import Path
from types import CodeType
from typing import Any

from cogvsa.compiler import lower
from cogvsa.errors import CogvsaError, InvalidValueError, MismatchError, UnknownNameError
from cogvsa.lab.authoring.stray_draws import warn_of_stray_draws
from cogvsa.lab.experiment import Baseline, Design, Experiment, Factor, Measure
from cogvsa.lab.scoring import check_scores
from cogvsa.language import Model
from cogvsa.tasks import Parameters, Task, Theory

_METHODS = ("task", "findings", "cost", "figure", "sections", "caption")


class FileMistake(InvalidValueError):
    """A mistake in a user's Python file, whose message already says where."""


def load_model(path: Path) -> Theory:
    """The ``theory`` of a Python file."""
    return _theory(path.absolute(), _run(path))


def load_definitions(path: Path) -> dict[str, Any]:
    """All that a Python file defines, by name. A ``theory`` is as `load_model` gives it."""
    defined = _run(path)
    return (
        defined | {"theory": _theory(path.absolute(), defined)} if "theory" in defined else defined
    )


def load_experiment(path: Path) -> Experiment[Any]:
    """The ``experiment`` of a Python file. Paths in it are taken from the file's own folder."""
    defined = _run(path)
    experiment = defined.get("experiment")
    if not isinstance(experiment, Experiment):
        raise InvalidValueError(
            f"{path} defines no experiment. End it with `experiment = YourClass()`."
            + " For a model, use --model." * ("theory" in defined)
        )
    path = path.absolute()
    _check_members(path, experiment)
    model = experiment.model
    if isinstance(model, str) and Path(model).suffix:
        model = str(path.parent / model)
    guarded = partial(partial, _call, path)
    vars(experiment).update(
        {name: guarded(getattr(experiment, name)) for name in _METHODS},
        trial=partial(_trial, path, experiment.trial),
        measures=[_measure(path, each) for each in experiment.measures],
        factors=[replace(each, caption=guarded(each.caption)) for each in experiment.factors],
        human=experiment.human and path.parent / experiment.human,
        model=_theory(path, defined) if "theory" in defined else model,
        source=path,
    )
    return experiment


def check_compiles(theory: Theory, task: Task, parameters: Parameters, seed: int) -> None:
    """Raise, with the user's file, the mistakes that show only once a description is whole."""
    model = theory.build(task, parameters, seed)
    with blamed_on(theory.source, theory.builder(type(task))):
        lower(model)
    with blamed_on(theory.source, r"\bhighlights\b"):
        for name in theory.highlights:
            if name not in model.parts:
                raise UnknownNameError.among("part", name, model.parts)


@contextmanager
def blamed_on(path: Path | None, near: object = None) -> Iterator[None]:
    """Turns a failure into one message that names the line of the user's file, if there is one.

    Where no line of it was running, the line is that of `near`: a function, or some of its text.
    """
    if path is None:
        yield
        return
    try:
        # What it prints must not end up inside a command's JSON.
        with redirect_stdout(sys.stderr):
            yield
    except FileMistake:
        raise
    except Exception as error:
        frames = traceback.walk_tb(error.__traceback__)
        places = [(_file_of(each.f_code, each.f_globals), line) for each, line in frames]
        message = str(error)
        if isinstance(error, SyntaxError):
            places, message = [*places, (error.filename or "", error.lineno or 0)], error.msg
        if type(error) is KeyError:
            message += _nearest_key(error)
        if hasattr(near, "__code__") and hasattr(near, "__globals__"):
            code = near.__code__
            places.insert(0, (_file_of(code, near.__globals__), code.co_firstlineno))
        own = [(Path(file), line) for file, line in places if Path(file).parent == path.parent]
        file, line = own[-1] if own else (path, _line_with(path, near))
        shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
        kind = "" if isinstance(error, CogvsaError) else f"{type(error).__name__}: "
        raise FileMistake(f"{shown}{f', line {line}' if line else ''}: {kind}{message}") from error


def _nearest_key(error: KeyError) -> str:
    """A guess at what a misspelt parameter or factor meant, from the mappings at hand."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    keys = [str(key) for each in frame.f_locals.values() if isinstance(each, dict) for key in each]
    near = difflib.get_close_matches(str(error).strip("'"), keys, n=1)
    return f". Did you mean {near[0]!r}?" if near else ""


def _file_of(code: CodeType, names: Mapping[str, Any]) -> str:
    # On its way to a worker, code loses the name of its file but keeps its lines and globals.
    sent = code.co_filename == "<dynamic-code>"
    return str(names.get("__file__", "")) if sent else code.co_filename


def _line_with(path: Path, text: object) -> int | None:
    if not isinstance(text, str) or not path.is_file():
        return None
    lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
    return next((n for n, line in enumerate(lines, 1) if re.search(text, line)), None)


def _run(path: Path) -> dict[str, Any]:
    """What a file defines. It can import the files beside it, as a script can."""
    if path.suffix != ".py" or not path.is_file():
        raise InvalidValueError(f"There is no Python file {path}. Give the path of a .py file.")
    path, before = path.absolute(), set(sys.modules)
    sys.path.append(str(path.parent))
    try:
        with blamed_on(path):
            defined = runpy.run_path(str(path), run_name="cogvsa_user_file")
        warn_of_stray_draws(path)
        return defined
    finally:
        sys.path.remove(str(path.parent))
        # Code that is in no listed module travels to worker processes by value, as it must, since
        # those could not import it. And the next file may have other neighbours of the same names.
        for name in [each for each in set(sys.modules) - before if _is_beside(each, path)]:
            del sys.modules[name]


def _is_beside(name: str, path: Path) -> bool:
    """Whether a module or package was imported from the folder of `path`."""
    own = path.parent.joinpath(*name.split("."))
    known = getattr(sys.modules[name], "__dict__", {})
    places = [known.get("__file__"), *(known.get("__path__") or ())]
    return any(place and Path(place).with_suffix("") == own for place in places)


class _UsersTheory(Theory):
    def build(self, task: Task, parameters: Parameters | None = None, seed: int = 0) -> Model:
        with blamed_on(self.source, self.builder(type(task)) or r"^theory\b"):
            return super().build(task, parameters, seed)


def _theory(path: Path, defined: Mapping[str, Any]) -> Theory:
    theory = defined.get("theory")
    if not isinstance(theory, Theory):
        raise InvalidValueError(f"{path} defines no model. End it with `theory = Theory(...)`.")
    builders = {_key(kind): build for kind, build in theory.builders.items()}
    return _UsersTheory(**{**vars(theory), "builders": builders, "source": path})


def _key(kind: type | str) -> type | str:
    """A user's task class is made anew by each file that loads it, so only its name is the same."""
    return kind if isinstance(kind, str) or kind.__module__.startswith("cogvsa.") else kind.__name__


def _check_members(path: Path, experiment: Experiment[Any]) -> None:
    def all_are(kind: type) -> Callable[[Any], bool]:
        return lambda items: isinstance(items, Sequence) and all(isinstance(i, kind) for i in items)

    def is_design(design: Any) -> bool:
        return isinstance(design, Design) and all(
            isinstance(each, Mapping) and set(each) == set(experiment.columns)
            for each in design.conditions or ()
        )

    wanted: dict[str, tuple[Callable[[Any], Any], str]] = {
        "name": (lambda name: isinstance(name, str) and name, "a name"),
        "task_type": (
            lambda kind: isinstance(kind, type) and issubclass(kind, Task),
            "a Task class",
        ),
        "factors": (all_are(Factor), "a list of Factors"),
        "measures": (lambda each: each and all_are(Measure)(each), "a list of Measures"),
        **dict.fromkeys(
            ("quick", "full", "fitting"),
            (is_design, "a Design, whose conditions each give a level for every factor"),
        ),
    }
    for name, (is_right, what) in wanted.items():
        given = hasattr(experiment, name)
        near = rf"^\s+{name}\b.*=" if given else rf"^class {type(experiment).__name__}\b"
        with blamed_on(path, near):
            if not given or not is_right(getattr(experiment, name)):
                raise InvalidValueError(f"Set the experiment's {name} to {what}.")
    for side in ("inputs", "outputs"):
        # Ports that are properties are the task's own code, and fail there.
        ports = getattr(experiment.task_type, side)
        with blamed_on(path, rf"^\s+{side}\b.*="):
            if not hasattr(ports, "__get__") and not _are_ports(ports):
                raise InvalidValueError(
                    f'Give each of the {side} a list of symbols, as in {{"cue": ["go", "7"]}}.'
                )


def _are_ports(ports: object) -> bool:
    return isinstance(ports, Mapping) and all(
        isinstance(each, Collection)
        and not isinstance(each, str)
        and not any(isinstance(symbol, Number) for symbol in each)
        for each in ports.values()
    )


def _measure(path: Path, measure: Measure) -> Measure:
    baselines: list[Baseline] = [
        replace(each, predict=partial(_call, path, each.predict)) for each in measure.baselines
    ]
    xs = measure.xs and partial(_call, path, measure.xs)
    return replace(measure, score=_Scorer(path, measure), xs=xs, baselines=baselines)


class _Scorer:
    def __init__(self, path: Path, measure: Measure) -> None:
        self._path, self._measure = path, measure
        #: By this the reader of trials sees which columns a `Mean` reads.
        self.__wrapped__ = measure.score

    def __call__(self, responses: Any, by: list[str]) -> Any:
        with blamed_on(self._path, rf"Measure\(\s*.{re.escape(self._measure.name)}\W"):
            return check_scores(self._measure, self._measure.score(responses, by), by)


def _call(path: Path, function: Callable[..., Any], *arguments: object) -> Any:
    with blamed_on(path, function):
        return function(*arguments)


def _trial(path: Path, trial: Callable[..., Any], *arguments: object) -> Generator[Any, Any, Any]:
    """The user's trial. Many take turns, so each is watched only while it is its turn."""
    with blamed_on(path, trial):
        steps = trial(*arguments)
        if not isinstance(steps, Generator):
            raise MismatchError("A trial must yield its steps, as in `yield Step(0.5, ...)`.")
    resume = partial(steps.send, None)
    while True:
        with blamed_on(path, trial):
            try:
                step = resume()
            except StopIteration as end:
                rows = end.value
                if not isinstance(rows, Sequence) or not all(isinstance(r, Mapping) for r in rows):
                    raise MismatchError(
                        f"The trial returned {rows!r:.60}. Return a list with a row for each "
                        'response, as in `return [{"correct": 1}]`.'
                    ) from None
                return rows
        try:
            resume = partial(steps.send, (yield step))
        except CogvsaError as error:
            resume = partial(steps.throw, error)
