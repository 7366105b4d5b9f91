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


def first_press(steps: Sequence[Recording]) -> Press:
    """The first key to go down in consecutive steps, of which the first shows the stimulus.

    A key that is still down from the stimulus before does not count.
    """
    down = steps[0].symbol("response", at=steps[0].t[0])
    for step in steps:
        for key, start, _ in step.responses("response"):
            if key != down or start > step.t[0] + TICK / 2:
                return Press(key, round(start - float(steps[0].t[0]) + TICK, 3))
        down = step.symbol("response")
    return Press()
