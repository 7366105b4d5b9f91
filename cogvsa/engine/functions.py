"""Python functions in a batch: which may serve every trial, and how to give each its own."""

import dis
import functools
import inspect
import random
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

_IMMUTABLE = (int, float, complex, str, bytes, range, slice, types.NoneType, np.generic, np.ufunc)
_REBINDING = {"STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR", "IMPORT_NAME"}
_ITEM_WRITES = {"STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR"}
_MUTATORS = frozenset(
    [
        "add",
        "append",
        "at",
        "clear",
        "copyto",
        "extend",
        "fill",
        "insert",
        "next",
        "pop",
        "popitem",
        "put",
        "remove",
        "reverse",
        "setdefault",
        "setattr",
        "sort",
        "update",
    ]
)
_RANDOM = frozenset({"random", "rvs"})
_PURE_MODULES = {"builtins", "cmath", "math", "numpy", "operator", "scipy"}


class PerTrial:
    """A node's function, made anew for each trial so that it may keep state.

    Parameters
    ----------
    make
        Takes a trial's number and returns that trial's function. It is called at every reset.
        Outside a batch, and on other simulators, the number is 0.

    Examples
    --------
    >>> world = nengo.Node(PerTrial(lambda trial: Maze().step), size_in=2, size_out=4)
    """

    def __init__(self, make: Callable[[int], Callable[..., Any]]) -> None:
        self.make = make

    @functools.cached_property
    def _first(self) -> Callable[..., Any]:
        return self.make(0)

    def __call__(self, *arguments: Any) -> Any:
        return self._first(*arguments)


def _codes(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _codes(constant)


def _names(function: types.FunctionType) -> set[str]:
    return {name for code in _codes(function.__code__) for name in code.co_names}


def _captured(function: types.FunctionType) -> list[Any]:
    """What the function can reach besides its arguments."""
    scope, empty = function.__globals__, types.CellType()
    cells = [cell for cell in function.__closure__ or () if cell != empty]
    return [
        *(cell.cell_contents for cell in cells),
        *(scope[name] for name in _names(function) if name in scope),
        *(function.__defaults__ or ()),
        *(function.__kwdefaults__ or {}).values(),
    ]


def is_stateless(value: Any, seen: frozenset[int] = frozenset()) -> bool:
    """Whether calling `value` evidently leaves no trace and draws no random numbers.

    In doubt the answer is no.
    """
    if isinstance(value, (*_IMMUTABLE, np.ndarray)) or id(value) in seen:
        return True
    seen |= {id(value)}
    if isinstance(value, tuple | list | dict):
        items = value.values() if isinstance(value, dict) else value
        return all(is_stateless(item, seen) for item in items)
    if isinstance(value, functools.partial):
        return is_stateless((value.func, value.args, value.keywords), seen)
    module = (
        value.__name__ if isinstance(value, types.ModuleType) else getattr(value, "__module__", "")
    )
    if str(module).partition(".")[0] in _PURE_MODULES:
        return "random" not in module and not isinstance(value, Iterator)
    if not isinstance(value, types.FunctionType):
        return False
    steps = [step for code in _codes(value.__code__) for step in dis.get_instructions(code)]
    outer = value.__code__.co_freevars
    if any(
        s.opname in _REBINDING or (s.opname == "STORE_DEREF" and s.argval in outer) for s in steps
    ):
        return False
    captured, names = _captured(value), _names(value)
    # `a += b` changes an array in place, and so does a keyword `out`.
    writes = not _MUTATORS.isdisjoint(names) or any(
        step.opname in _ITEM_WRITES or (step.opname == "BINARY_OP" and step.argrepr.endswith("="))
        for step in steps
    )
    writes |= any(
        isinstance(constant, tuple) and "out" in constant
        for code in _codes(value.__code__)
        for constant in code.co_consts
    )
    if writes and any(isinstance(item, np.ndarray | list | dict | tuple) for item in captured):
        return False
    return _RANDOM.isdisjoint(names) and all(is_stateless(item, seen) for item in captured)


def draws_random_numbers(function: Any, seen: frozenset[int] = frozenset()) -> bool:
    """Whether `function`, or one that it refers to, evidently uses a random generator."""
    owner = getattr(function, "__self__", function)
    if isinstance(owner, np.random.RandomState | np.random.Generator | random.Random):
        return True
    if isinstance(function, types.MethodType):
        parts = [function.__func__, *getattr(owner, "__dict__", {}).values()]
    elif isinstance(function, types.FunctionType) and id(function) not in seen:
        if not _RANDOM.isdisjoint(_names(function)):
            return True
        parts = _captured(function)
    else:
        return False
    return any(draws_random_numbers(part, seen | {id(function)}) for part in parts)


def unwrapped(function: Any) -> tuple[Any, Callable[[Any], Any]]:
    """The user's own function inside nengo-spa's `Transcode`, and how to wrap it again.

    The new wrapper parses each expression once; parsing in every step would take longer than
    simulating 100,000 neurons.
    """
    if not (inspect.isfunction(function) and function.__module__ == "nengo_spa.modules.transcode"):
        return function, lambda own: own
    parts = inspect.getclosurevars(function).nonlocals
    users, wrap = unwrapped(parts["fn"])
    if "extractor" in parts:
        return users, lambda own: _parsing_once(wrap(own), parts["extractor"])
    return users, lambda own: function.__globals__["make_sp_func"](wrap(own), parts["vocab"])


def _parsing_once(
    function: Callable[..., Any], extract: Callable[[Any], Any]
) -> Callable[..., Any]:
    parse = functools.lru_cache(maxsize=1024)(extract)

    def transcode(*arguments: Any) -> Any:
        value = function(*arguments)
        value = getattr(value, "expr", value)  # a symbol stands for its text
        return parse(value) if isinstance(value, str) else extract(value)

    return transcode
