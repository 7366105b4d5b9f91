"""Checks of the numbers that users pass in."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cogvsa.errors import InvalidValueError


def check_count(what: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number from `least` up."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise InvalidValueError(f"{what} must be a whole number, at least {least}, not {value!r}.")


def check_probability(what: str, value: float) -> None:
    """Refuse anything but a number strictly between 0 and 1."""
    if not 0 < finite(what, value) < 1:
        raise InvalidValueError(f"{what} must be above 0 and below 1, not {value!r}.")


def check_not_overflowed(similarity: float) -> None:
    """Pointers start finite, so a NaN means that arithmetic on them overflowed."""
    if math.isnan(similarity):
        raise InvalidValueError("A pointer has overflowed to NaN. Normalise long products.")


def finite(what: str, values: ArrayLike, *, real: bool = True) -> NDArray[Any]:
    """`values` as an array, refused unless all are finite numbers."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InvalidValueError(f"{what} must have rows of one length.") from None
    if array.dtype.kind not in ("biuf" if real else "biufc"):
        kind = "real numbers" if real else "numbers"
        raise InvalidValueError(f"{what} must be {kind}, not {values!r:.60}.")
    if not np.isfinite(array).all():
        raise InvalidValueError(f"{what} must be finite, but there is a NaN or an infinity.")
    return array
