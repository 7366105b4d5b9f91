"""The parameters that a fit may move, and the unit cube in which it moves them."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.tasks import Parameter, Parameters


def choose_free(
    settings: Mapping[str, Parameter],
    held: Collection[str],
    free: Sequence[str] | None,
    start: Parameters,
) -> dict[str, Parameter]:
    """`settings`, with only the searched ones marked free, and those at their starting values."""
    for name in (*(free or ()), *start):
        if name not in settings:
            raise UnknownNameError.among("parameter", name, settings)
        if name in held:
            raise InvalidValueError(
                f"{name} is both held by --set and searched. Give its first value with --start."
            )
    if free is None:
        free = [name for name, each in settings.items() if each.free and name not in held]
    if not free:
        raise InvalidValueError(
            "The model has no free parameter left to fit in this experiment. "
            f"Name one with --free: {', '.join(settings) or 'it has none'}."
        )
    for name in start:
        if name not in free:
            raise InvalidValueError(
                f"{name} has a start, but is not free. Name it with --free, or hold it with --set."
            )
    for name in free:
        if not math.isfinite(settings[name].high - settings[name].low):
            raise InvalidValueError(f"{name} has an endless range. Give it two ends to fit it.")
    return {
        name: replace(each.at(start.get(name, each.value)), free=name in free)
        for name, each in settings.items()
    }


def share_of(parameter: Parameter, value: float) -> float:
    """How far along its range a value lies, from 0 to 1."""
    return (value - parameter.low) / (parameter.high - parameter.low)


def values_at(free: Sequence[Parameter], point: Iterable[float]) -> dict[str, float]:
    """A point of the unit cube as parameter values, short enough to be typed back exactly."""
    values = {}
    for each, share in zip(free, point, strict=False):
        width = each.high - each.low
        value = each.low + float(share) * width
        # A narrow range far from 0 needs more digits.
        digits = 4 + int(math.log10(max(1, abs(value) / width)))
        rounded = round(value) if each.integer else float(f"{value:.{digits}g}")
        values[each.name] = min(max(rounded, each.low), each.high)
    return values
