"""Where models and experiments meet: a task states its ports, and a theory fills them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from cogvsa.displayed import Displayed
from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.language import Model

#: Parameter values by name.
Parameters = Mapping[str, float]
#: Port names, each with the symbols that pass through it (none for numbers or raw pointers).
Ports = Mapping[str, Sequence[str]]


class Task(ABC):
    """The world of one subject: what it shows, and where it reads the responses.

    A subclass with fixed ports can set `inputs` and `outputs` as plain class attributes.
    """

    #: What a theory's builder returns for it: a description, unless the task says otherwise.
    model_type: ClassVar[type] = Model

    @property
    @abstractmethod
    def inputs(self) -> Ports:
        """The model's inputs that the world drives."""

    @property
    @abstractmethod
    def outputs(self) -> Ports:
        """The model's parts that the world reads."""

    def check(self, model: Model) -> None:
        """Raise `MismatchError` unless `model` has every port, with all of its symbols."""
        task = type(self).__name__
        for kind, ports, parts in (
            ("an input", self.inputs, model.inputs),
            ("a part", self.outputs, model.parts),
        ):
            for name, symbols in ports.items():
                if name not in parts:
                    raise MismatchError(
                        f"{task} needs {kind} named {name!r}, but the model has only "
                        f"{', '.join(map(repr, parts)) or 'other kinds of part'}. Add it."
                    )
                known = parts[name].vocabulary
                missing = [symbol for symbol in symbols if known is None or symbol not in known]
                if missing:
                    raise MismatchError(
                        f"The vocabulary of the model's {name!r} lacks {len(missing)} of the "
                        f"symbols that {task} uses there, such as {missing[0]!r}. "
                        "Build it from the task's own symbols."
                    )


@dataclass(frozen=True)
class Parameter:
    """A named number of a theory, with the closed range in which it makes sense."""

    name: str
    value: float
    low: float
    high: float
    meaning: str
    #: Whether a fit may move it. Free parameters are counted in every report.
    free: bool = True
    #: Whether it is a count, such as a number of dimensions.
    integer: bool = False
    #: The only kind of task in which it plays a part. Other experiments neither list nor take it.
    task: type[Task] | None = None

    def __post_init__(self) -> None:
        if not self.low < self.high:
            raise InvalidValueError(
                f"Parameter {self.name!r} has the empty range {self.low:g} to {self.high:g}. "
                "Give a low end below the high end."
            )
        if not self.low <= self.value <= self.high or (self.integer and self.value % 1):
            raise InvalidValueError(
                f"Parameter {self.name!r} cannot be {self.value:g}. Give a "
                f"{'whole ' if self.integer else ''}number from {self.low:g} to {self.high:g}."
            )

    def at(self, value: float) -> "Parameter":
        """The same parameter at another value, which must be a possible one."""
        moved = replace(self, value=float(value))
        return replace(moved, value=int(value)) if self.integer else moved


@dataclass(frozen=True)
class Theory(Displayed):
    """A cognitive model as a description: it never runs a trial or sees data.

    Parameters
    ----------
    name, summary
        What `cogvsa list` shows.
    parameters
        Every number that a user may set, at its fitted value.
    builders
        For each kind of task that the theory can take, a function
        ``build(task, parameters, seed)`` that returns one subject's `Model`. A kind is a class,
        or its name, so that a model need not import the file of a user's own experiment.
    refits
        By experiment name, the few values that were fitted again for its materials and
        people. In that experiment only these are free; an empty mapping makes it a prediction.
    unlimited
        Values that lift the fitted human limits, for solving a user's own problem.
    highlights
        The parts that a report shows, with the task's outputs. By default it shows them all.
    """

    name: str
    summary: str
    parameters: Sequence[Parameter]
    builders: Mapping[type[Task] | str, Callable[[Any, Parameters, int], Any]]
    refits: Mapping[str, Parameters] = field(default_factory=dict)
    unlimited: Parameters = field(default_factory=dict)
    highlights: Sequence[str] = ()
    #: The user's Python file that it was loaded from, if any.
    source: Path | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.builders, Mapping) or not all(
            isinstance(kind, type | str) and callable(build)
            for kind, build in self.builders.items()
        ):
            raise MismatchError(f"Give {self.name!r} builders such as {{SerialRecall: build}}.")
        names = [parameter.name for parameter in self.parameters]
        for name in names:
            if names.count(name) > 1:
                raise InvalidValueError(f"Model {self.name!r} has two parameters named {name!r}.")
        for experiment in self.refits:
            self.settings(experiment)

    def __repr__(self) -> str:
        return f"<Theory {self.name}: {self.summary}>"

    def settings(
        self,
        experiment: str | None = None,
        changes: Parameters | None = None,
        task: type[Task] | None = None,
    ) -> dict[str, Parameter]:
        """The parameters as they stand in `experiment` and its `task`, after a user's `changes`."""
        settings = {}
        for each in self.parameters:
            if task is None or each.task is None or issubclass(task, each.task):
                settings[each.name] = each
            elif each.name in (changes or {}):
                raise InvalidValueError(
                    f"{each.name!r} plays no part in {experiment or task.__name__}: "
                    f"{self.name} uses it only in the task {each.task.__name__}."
                )
        refit = self.refits.get(experiment) if experiment else None
        if refit is not None:
            settings = {name: replace(old, free=name in refit) for name, old in settings.items()}
        for name, value in {**(refit or {}), **(changes or {})}.items():
            if name not in settings:
                raise UnknownNameError.among(f"{self.name} parameter", name, settings)
            settings[name] = settings[name].at(value)
        return settings

    def takes(self, kind: type[Task]) -> bool:
        """Whether the theory has a builder for this kind of task."""
        return self.builder(kind) is not None

    def builder(self, kind: type[Task]) -> Callable[[Any, Parameters, int], Any] | None:
        """The function that builds a model for this kind of task, or for its nearest base."""
        keys: list[Any] = [key for base in kind.__mro__ for key in (base, base.__name__)]
        return next((self.builders[key] for key in keys if key in self.builders), None)

    def variant(
        self,
        name: str,
        summary: str | None = None,
        *,
        fixed: Parameters | None = None,
        parameters: Sequence[Parameter] = (),
        extend: Callable[[Any, Any, Parameters], object] | None = None,
    ) -> "Theory":
        """A changed copy of the theory, under another name.

        Parameters
        ----------
        fixed
            Values at which parameters are held, so that they no longer count as free.
        parameters
            New parameters, or ones that replace those of the same names.
        extend
            ``extend(model, task, parameters)`` adds to each subject's model once it is built.
        """
        added = {each.name: each for each in parameters}
        held = {key: self.settings(changes=fixed)[key] for key in fixed or {}}
        changed = {key: replace(each, free=False) for key, each in held.items()} | added
        moved = {key: each.value for key, each in added.items() if each.free}
        return replace(
            self,
            name=name,
            summary=summary or f"A variant of {self.name}",
            parameters=[*(self.settings() | changed).values()],
            builders={
                kind: build if extend is None else partial(_extended, build, extend)
                for kind, build in self.builders.items()
            },
            refits={
                experiment: {key: value for key, value in refit.items() if key not in changed}
                | moved
                for experiment, refit in self.refits.items()
            },
            unlimited={key: value for key, value in self.unlimited.items() if key not in changed},
        )

    def build(self, task: Task, parameters: Parameters | None = None, seed: int = 0) -> Model:
        """One subject's model, checked against `task`; parameters not given keep their values."""
        kind, builder = type(task), self.builder(type(task))
        if builder is None:
            raise MismatchError(
                f"Model {self.name!r} cannot take the task {kind.__name__}. "
                f'Add a function for it to the theory\'s builders: {{"{kind.__name__}": build}}.'
            )
        values = {name: each.value for name, each in self.settings(changes=parameters).items()}
        model: Model = builder(task, values, seed)
        if not isinstance(model, task.model_type):
            raise MismatchError(
                f"The {kind.__name__} builder of {self.name!r} returned {type(model).__name__}. "
                f"It must return a {task.model_type.__name__}."
            )
        task.check(model)
        return model


def _extended(
    build: Callable[..., Any],
    extend: Callable[..., object],
    task: Task,
    values: Parameters,
    seed: int,
) -> Any:
    model = build(task, values, seed)
    extend(model, task, values)
    return model
