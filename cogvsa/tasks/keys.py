"""Timed answers: the world notes which key a model's part ``response`` presses, and when."""

from collections.abc import Sequence
from typing import NamedTuple

from cogvsa.backends import TICK, Recording

YES, NO = KEYS = ("yes", "no")


class Press(NamedTuple):
    """An answer to one stimulus; both fields are None if none came in time."""

    key: str | None = None
    #: Seconds since the stimulus appeared.
    rt: float | None = None


def first_press(steps: Recording | Sequence[Recording], part: str = "response") -> Press:
    """The first key to go down in a step, or in consecutive ones, and its time from their start.

    A key that is still down from the stimulus before does not count.
    """
    steps = [steps] if isinstance(steps, Recording) else steps
    down = steps[0].symbol(part, at=steps[0].t[0])
    for step in steps:
        for key, start, _ in step.responses(part):
            if key != down or start > step.t[0] + TICK / 2:
                return Press(key, round(start - float(steps[0].t[0]) + TICK, 3))
        down = step.symbol(part)
    return Press()
