"""Quick answers to whether two of Nengo's parameter values are the same."""

from typing import Any

import numpy as np
from nengo.params import FrozenObject


class Identities:
    """Numbers values so that those certain to behave alike get the same number."""

    def __init__(self) -> None:
        self._by_id: dict[int, tuple[Any, int]] = {}  # holding the value keeps its id its own
        self._by_content: dict[Any, int] = {}

    def of(self, value: Any) -> int:
        known = self._by_id.get(id(value))
        if known is None:
            number = self._by_content.setdefault(self._content(value), len(self._by_content))
            known = self._by_id[id(value)] = (value, number)
        return known[1]

    def _content(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return value.dtype, value.shape, value.tobytes()
        if value is None or isinstance(value, int | float | str):
            return type(value), value
        if isinstance(value, slice):
            return slice, value.start, value.stop, value.step
        # A user's subclass may keep attributes that are not Nengo parameters.
        if isinstance(value, FrozenObject) and type(value).__module__.startswith("nengo."):
            return type(value), *(self.of(getattr(value, name)) for name in value._paramdict)
        return id(value)
