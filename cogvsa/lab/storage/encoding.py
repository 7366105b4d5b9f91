"""Tables, arrays and plain values as JSON that gives them back exactly, and runs no code."""

import base64
import dataclasses
import io
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd

_COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    each.__name__: each for each in (list, tuple, set, frozenset)
}


def encode(value: Any, records: Collection[type] = ()) -> Any:
    """`value` in JSON's types. `records` are the named tuples and dataclasses that it may hold.

    Raises
    ------
    TypeError
        For anything that `decode` could not give back.
    """

    def each_of(values: Any) -> list[Any]:
        return [encode(each, records) for each in values]

    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if kind in _COLLECTIONS.values():
        return [kind.__name__, each_of(value)]
    if kind is dict:
        return ["dict", each_of(value), each_of(value.values())]
    if kind in records:
        names = getattr(value, "_fields", None) or [each.name for each in dataclasses.fields(value)]
        return ["record", kind.__name__, each_of(getattr(value, name) for name in names)]
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        tag = "array" if isinstance(value, np.ndarray) else "scalar"
        return [tag, base64.b64encode(buffer.getvalue()).decode()]
    if value is pd.NA:
        return ["missing"]
    if kind is pd.DataFrame:
        return ["table", *each_of((value.index, value.columns, [c for _, c in value.items()]))]
    if kind is pd.RangeIndex:
        return ["range", value.start, value.stop, value.step]
    if kind in (pd.Index, pd.Series) and not isinstance(value.dtype, pd.CategoricalDtype):
        numeric = isinstance(value.dtype, np.dtype) and not value.dtype.hasobject
        cells = value.to_numpy() if numeric else list(value)
        return ["column", str(value.dtype), *each_of((value.name, cells))]
    raise TypeError(f"a value of type {kind.__name__} cannot be stored")


def decode(stored: Any, records: Collection[type] = ()) -> Any:
    """The value that `encode` was given. A lone Series comes back as an Index."""

    def each_of(values: list[Any]) -> list[Any]:
        return [decode(each, records) for each in values]

    match stored:
        case ["dict", keys, values]:
            return dict(zip(each_of(keys), each_of(values), strict=True))
        case ["record", name, values]:
            return {each.__name__: each for each in records}[name](*each_of(values))
        case ["array" | "scalar" as tag, text]:
            array = np.load(io.BytesIO(base64.b64decode(text)), allow_pickle=False)
            return array if tag == "array" else array[()]
        case ["missing"]:
            return pd.NA
        case ["table", *parts]:
            index, names, columns = each_of(parts)
            typed = {n: pd.Series(each, index, each.dtype) for n, each in enumerate(columns)}
            return pd.DataFrame(typed, index).set_axis(names, axis=1)
        case ["range", start, stop, step]:
            return pd.RangeIndex(start, stop, step)
        case ["column", dtype, *parts]:
            name, cells = each_of(parts)
            return pd.Index(cells, dtype=dtype, name=name, tupleize_cols=False)
        case [name, values]:
            return _COLLECTIONS[name](each_of(values))
    return stored
