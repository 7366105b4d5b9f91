"""What a minimal model must declare to take an experiment, as its task and trials show."""

import inspect
import json
import keyword
import re
from collections import defaultdict
from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from cogvsa.errors import CogvsaError
from cogvsa.lab.experiment import Experiment
from cogvsa.lab.people.human import read_human
from cogvsa.tasks import Task
from cogvsa.vectors import Pointer

#: Names that the starter's own code uses.
_TAKEN = frozenset({"m", "p", "task", "seed", "symbols", "noise", "trace", "Model"})
#: How many conditions, and how many steps of a trial in each, are looked at.
_CONDITIONS, _STEPS = 100, 300


class InputPort(NamedTuple):
    name: str
    variable: str
    #: What follows the name in its ``m.input``.
    declaration: str

    @property
    def numeric(self) -> bool:
        return self.declaration.startswith(", range=")


class OutputPort(NamedTuple):
    name: str
    symbols: bool
    #: The variable of an input that carries the same kind of thing; empty if there is none.
    source: str


class Outline(NamedTuple):
    task: str
    about: str
    inputs: list[InputPort]
    outputs: list[OutputPort]
    dimensions: int

    @property
    def is_recall(self) -> bool:
        """Whether repeating a symbol that was shown is a possible answer to all that is asked."""
        return len(self.outputs) == 1 and self.outputs[0].symbols and bool(self.outputs[0].source)


class _Silence:
    """The recording of a model that does nothing, which lets most trials go on."""

    t = np.zeros(1)

    def __getitem__(self, name: str) -> Any:
        return np.zeros((1, 1))

    def symbol(self, name: str, at: float | None = None) -> None:
        return None

    def value(self, name: str, at: float | None = None) -> float:
        return 0.0


def outline(experiment: Experiment[Any]) -> Outline:
    """The task's ports. A port does not state its range or load, so some trials are watched."""
    conditions = experiment.conditions_of(read_human(experiment))
    about = inspect.cleandoc(experiment.task_type.__doc__ or "").partition("\n\nParameters\n")[0]
    if experiment.cohort is not None:
        return Outline(experiment.task_type.__name__, about, [], [], 0)
    task: Task = experiment.task(conditions, 0)
    shown: dict[str, list[Any]] = defaultdict(list)
    for condition in conditions[:_CONDITIONS]:
        trial: Any = experiment.trial(task, condition, np.random.default_rng(0))
        # A trial may well need more than silence. Its own mistakes are reported when it is run.
        with suppress(StopIteration, AttributeError, TypeError, ValueError, CogvsaError):
            for answer in (None, *[_Silence()] * _STEPS):
                for name, value in trial.send(answer).inputs.items():
                    shown[name].append(value)
    inputs = [
        InputPort(name, _variable(name), _declaration(name, bool(len(symbols)), shown[name]))
        for name, symbols in task.inputs.items()
    ]
    outputs = []
    for name, symbols in task.outputs.items():
        alike = [
            port.variable
            for port in inputs
            if (set(symbols) & set(task.inputs[port.name]) if len(symbols) else port.numeric)
        ]
        outputs.append(OutputPort(name, bool(len(symbols)), alike[0] if alike else ""))
    sizes = [
        len(each.v) for values in shown.values() for each in values if isinstance(each, Pointer)
    ]
    return Outline(experiment.task_type.__name__, about, inputs, outputs, max(sizes, default=64))


def _variable(port: str) -> str:
    name = re.sub(r"\W", "_", port)
    return (
        name
        if name.isidentifier() and not keyword.iskeyword(name) and name not in _TAKEN
        else f"in_{name}"
    )


def _declaration(name: str, symbolic: bool, shown: list[Any]) -> str:
    if not symbolic and all(isinstance(each, Real) for each in shown):
        return f", range=({min(0, *shown, 0):g}, {max(1, *shown, 1):g})"
    load = max((each.count("+") + 1 for each in shown if isinstance(each, str)), default=1)
    return f", task.inputs[{json.dumps(name)}]" * symbolic + f", load={load}" * (load > 1)
