"""What the world does in a trial: it shows things for a while, and may look at the result."""

from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from cogvsa.compiler.ranges import Ranges
from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.language import Input, Model
from cogvsa.language.mapping import Display
from cogvsa.language.space import Array
from cogvsa.language.terms import number
from cogvsa.vectors import Pointer

if TYPE_CHECKING:
    from cogvsa.backends.recording import Recording

#: Seconds between samples. Inputs change on these ticks.
TICK = 0.005
LONGEST_STEP = 3600.0
#: How far past its declared range an input may go. Random sums vary this much in length.
_TOLERANCE = 1.3


class Step:
    """Show `inputs` for `seconds`, which are rounded to 5 ms. Inputs not named are zero.

    An input is given a symbol's name, text such as ``"red * square"``, a `Pointer` or a number.
    """

    def __init__(self, seconds: float, /, **inputs: str | Pointer | float | None) -> None:
        if number("A step's duration in seconds", seconds, TICK) > LONGEST_STEP:
            raise InvalidValueError(f"A step lasts at most {LONGEST_STEP:g} s, not {seconds:g}.")
        self.ticks = round(seconds / TICK)
        self.inputs = {name: value for name, value in inputs.items() if value is not None}

    def __repr__(self) -> str:
        shown = "".join(f", {name}={value!r}" for name, value in self.inputs.items())
        return f"Step({self.ticks * TICK:g}{shown})"


#: Fixed steps, or a generator that is sent each step's recording and may return a result.
Trial = Iterable[Step] | Generator[Step, "Recording", Any]


class Senses:
    """Turns steps into vectors, and refuses what the model's circuits are not scaled for."""

    def __init__(self, model: Model, ranges: Ranges) -> None:
        self._inputs, self._ranges = model.inputs, ranges
        self._known: dict[tuple[str, str], Array] = {}

    def vectors(self, step: Step) -> dict[str, Array]:
        if not isinstance(step, Step):
            raise MismatchError(f"A trial is made of Steps, not {step!r:.60}.")
        return {name: self._vector(name, value) for name, value in step.inputs.items()}

    def _vector(self, name: str, value: str | Pointer | float) -> Array:
        if name not in self._inputs:
            raise UnknownNameError.among("input", name, self._inputs)
        if not isinstance(value, str):
            return self._checked(self._inputs[name], value)
        if (name, value) not in self._known:
            self._known[name, value] = self._checked(self._inputs[name], value)
        return self._known[name, value]

    def _checked(self, part: Input, value: str | Pointer | float) -> Array:
        if isinstance(part, Display):
            return part.vector(value)
        if part.scalar:
            given = number(f"The input {part.name!r}", value)
            low, high = self._ranges.span(part)
            if not low <= given <= high:
                raise InvalidValueError(
                    f"The input {part.name!r} has the range {low:g} to {high:g}, but is given "
                    f"{given:g}. Declare a wider range."
                )
            return np.array([given])
        if not isinstance(value, str | Pointer):
            raise MismatchError(
                f"The input {part.name!r} takes a symbol's name or a Pointer, not {value!r:.40}."
            )
        vector = part.space.vector(value, part.vocabulary)
        length, most = np.linalg.norm(vector) / part.space.unit, self._ranges.length(part)
        if length > _TOLERANCE * most:
            raise InvalidValueError(
                f"The input {part.name!r} is scaled for a length of {most:.2g}, but is given one "
                f"of {length:.2g}, which would saturate its neurons. Declare its load or length."
            )
        return vector
