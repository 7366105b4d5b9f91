"""Nengo's signals without the checks and name formatting that dominate the cost of making one."""

from typing import Any

import numpy as np
from nengo.builder import Signal

from ..plan.graph import Array


def signal(value: Array, name: str, readonly: bool = False) -> Signal:
    """A signal that starts as `value`, which must be contiguous."""
    return _new(value.view(), name, None, 0, readonly)


def zeros(size: int, name: str) -> Signal:
    return _new(np.zeros(size).view(), name, None, 0, False)


def part(whole: Signal, span: slice) -> Signal:
    """`whole[span]`, for a float64 vector that is not a view and a slice with step 1."""
    start, stop, _ = span.indices(whole.size)
    if stop - start == whole.size:
        return whole
    return _new(whole.initial_value[span], whole.name, whole, 8 * start, whole.readonly)


def _new(value: Array, name: str, base: Signal | None, offset: int, readonly: bool) -> Any:
    value.setflags(write=False)
    made = Signal.__new__(Signal)
    made._name, made._initial_value, made._base = name, value, base
    made._offset, made._readonly = offset, readonly
    return made
