"""A connection's function at every evaluation point, in one call where that is safe."""

from collections.abc import Callable, Iterator
from typing import Any

import nengo
import numpy as np
from nengo.builder.connection import get_targets

from ..functions import is_stateless
from ..plan.graph import Array


class _Points(np.lib.mixins.NDArrayOperatorsMixin):
    """Passes for one point and holds them all, along a hidden last axis.

    It allows indexing and elementwise arithmetic only. Anything that could mix points or branch
    on one raises an error, so a function that gets through has treated each point by itself.
    """

    def __init__(self, values: Array) -> None:
        self._values = values

    def __len__(self) -> int:
        return len(self._values[..., 0])

    def __iter__(self) -> Iterator["_Points"]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: Any) -> "_Points":
        if not isinstance(index, int | slice) or self._values.ndim < 2:
            raise TypeError
        return _Points(self._values[index])

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options or ufunc.signature or ufunc.nout > 1:
            raise TypeError
        return _Points(ufunc(*map(_all_points, inputs)))

    def __bool__(self) -> bool:
        raise TypeError

    def __array__(self, *_: Any, **__: Any) -> Array:
        raise TypeError


def _all_points(value: Any) -> Array:
    return value._values if isinstance(value, _Points) else np.asarray(value)[..., None]


class Targets:
    """Computes what decoders are solved for."""

    def __init__(self) -> None:
        self._traceable: dict[Any, bool] = {}

    def of(self, connection: nengo.Connection, points: Array) -> Array:
        """The targets, of shape (points, size_mid)."""
        function = connection.function
        if function is None:
            return np.asarray(points[:, connection.pre_slice])
        if callable(function):
            traced = self._trace(function, points[:, connection.pre_slice])
            if traced is not None and traced.shape[1] == connection.size_mid:
                return traced
        return np.asarray(get_targets(connection, points, float), float).reshape(len(points), -1)

    def is_repeatable(self, function: Any) -> bool:
        """Whether the same points always give the same targets."""
        if id(function) not in self._traceable:
            self._traceable[id(function)] = is_stateless(function)
        return self._traceable[id(function)]

    def _trace(self, function: Callable[[Any], Any], points: Array) -> Array | None:
        if not self.is_repeatable(function):
            return None
        try:
            result = function(_Points(points.T))
            parts = result if isinstance(result, tuple | list) else [result]
            rows = [np.atleast_2d(_all_points(part)) for part in parts]
            traced = np.empty((len(points), sum(map(len, rows))))
            np.concatenate([np.broadcast_to(r, (len(r), len(points))) for r in rows], out=traced.T)
            # A function may have noticed the disguise, or caught one of its errors.
            agrees = all(
                np.allclose(
                    np.hstack([*np.atleast_1d(function(points[i].copy()))]), traced[i], 1e-12, 0
                )
                for i in ((0, len(points) // 2, -1) if not isinstance(function, np.ufunc) else ())
            )
        except Exception:  # whatever went wrong will happen again, point by point, if it matters
            return None
        return traced if agrees else None
