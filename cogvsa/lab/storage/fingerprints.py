"""Digests that tell whether a model or an experiment is still the one that made a folder."""

import dataclasses
import dis
import functools
import hashlib
import platform
import re
import sys
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from importlib.metadata import packages_distributions, version
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

#: The packages whose versions can change a result.
PACKAGES = ("cogvsa", "nengo", "nengo-spa", "numba", "numpy", "scipy")
#: The parts of cogvsa that hold theories and designs, and not the means of running them.
_STUDIES = ("cogvsa.models.", "cogvsa.experiments.")


def versions() -> dict[str, str]:
    """The versions of Python and of `PACKAGES`."""
    return {"python": platform.python_version(), **dict(_versions())}


@functools.cache
def _versions() -> tuple[tuple[str, str], ...]:
    return tuple((package, version(package)) for package in PACKAGES)


@functools.cache
def installed(module: str) -> bool:
    """Whether a module is part of Python or of an installed package, and so not a user's own."""
    top = module.partition(".")[0]
    if top == "__main__":
        return False
    if top == "cogvsa" or top in sys.stdlib_module_names:
        return True
    place = PurePath(getattr(sys.modules.get(top), "__file__", None) or "")
    # Listing the distributions is slow, and is needed only to find an editable one.
    return not {"site-packages", "dist-packages"}.isdisjoint(place.parts) or top in _distributed()


@functools.cache
def _distributed() -> frozenset[str]:
    return frozenset(packages_distributions())


def fingerprint(*things: object) -> str:
    """A digest of values, and of the code of theories and designs that they lead to.

    A function counts by its instructions and the globals that it reads, so comments, layout and
    whatever else is in its file do not. Code from libraries counts by name alone.
    """
    digest = hashlib.blake2b(digest_size=12)
    pending = list(things)
    seen: dict[int, tuple[int, object]] = {}
    while pending:
        thing = pending.pop()
        if isinstance(thing, FunctionType | type | dict | list) or hasattr(thing, "__dict__"):
            if id(thing) in seen:
                digest.update(b"again %d" % seen[id(thing)][0])
                continue
            # Holding the thing keeps its id from being used again.
            seen[id(thing)] = len(seen), thing
        label, parts = _open(thing)
        digest.update(b"%d %d " % (len(label), len(parts)) + label)
        pending += parts
    return digest.hexdigest()


def used_by(owner: object, *methods: str) -> dict[str, Any]:
    """These members of an object, with those of its other members that they mention in turn."""
    members: dict[str, Any] = {}
    pending = list(methods)
    while pending:
        name = pending.pop()
        if name in members or name.startswith("__"):
            continue
        found = [vars(each)[name] for each in (owner, *type(owner).__mro__) if name in vars(each)]
        functions = [each for each in map(_function, found) if each is not None]
        if found:
            # A method may call the one that it overrides.
            members[name] = functions or found[0]
            pending += [n for each in functions if _followed(each) for n in _names(each.__code__)]
    return dict(sorted(members.items()))


def _open(thing: Any) -> tuple[bytes, Sequence[object]]:
    """What a thing is, and the things that it is made of."""
    if thing is None or isinstance(thing, int | float | complex | str | bytes | range | np.generic):
        return repr(thing).encode(), ()
    if isinstance(thing, PurePath):
        # A folder may be moved, or run again from its own copy of a file.
        return thing.name.encode(), ()
    if isinstance(thing, pd.DataFrame | pd.Series):
        return thing.to_csv(lineterminator="\n").encode(), ()
    if isinstance(thing, np.ndarray):
        parts = (
            thing.tolist() if thing.dtype.hasobject else hashlib.sha256(thing.tobytes()).digest()
        )
        return f"{thing.dtype} {thing.shape}".encode(), [parts]
    if isinstance(thing, Mapping):
        return b"mapping", [*thing, *thing.values()]
    if isinstance(thing, Set):
        return b"set", sorted(map(fingerprint, thing))
    if isinstance(thing, list | tuple):
        return b"sequence", thing
    if isinstance(thing, functools.partial):
        return b"partial", [thing.func, thing.args, thing.keywords]
    if isinstance(thing, MethodType):
        return b"method", [thing.__func__, thing.__self__]
    if isinstance(thing, CodeType):
        steps = [each for each in dis.get_instructions(thing) if each.opname != "NOP"]
        # Python 3.11 leaves out the names of a call's keywords from `argval`.
        operands = [
            thing.co_consts[each.arg or 0] if each.opcode in dis.hasconst else each.argval
            for each in steps
        ]
        return " ".join(each.opname for each in steps).encode(), operands
    if isinstance(thing, ModuleType):
        return thing.__name__.rpartition(".")[2].encode(), ()
    if isinstance(thing, type):
        members = {name: each for name, each in vars(thing).items() if _is_behaviour(name, each)}
        return thing.__name__.encode(), [thing.__bases__, members] if _followed(thing) else ()
    if (function := _function(thing)) is not None:
        return function.__name__.encode(), _reach(function) if _followed(function) else ()
    if dataclasses.is_dataclass(thing):
        fields = [getattr(thing, each.name, None) for each in dataclasses.fields(thing)]
        return b"dataclass", [type(thing), *fields]
    if _followed(type(thing)):
        return b"object", [type(thing), getattr(thing, "__dict__", None)]
    # An address in memory is not the same in the next process.
    return re.sub("0x[0-9a-fA-F]+", "", repr(thing)).encode(), ()


def _function(thing: Any) -> FunctionType | None:
    """The plain function in a function, property, static method or cached function."""
    if isinstance(thing, property):
        thing = thing.fget
    elif isinstance(thing, functools.cached_property):
        thing = thing.func
    elif callable(thing) or isinstance(thing, classmethod):
        thing = getattr(thing, "__wrapped__", thing)
    return thing if isinstance(thing, FunctionType) else None


def _followed(thing: FunctionType | type | ModuleType) -> bool:
    module = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__ or ""
    return module.startswith(_STUDIES) or not installed(module)


def _is_behaviour(name: str, member: object) -> bool:
    """False for what Python itself notes in a class, such as its docstring and line number."""
    return isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))


def _reach(function: FunctionType) -> list[object]:
    names = [name for name in _names(function.__code__) if not name.startswith("__")]
    read = {name: function.__globals__[name] for name in names if name in function.__globals__}
    modules = [each for each in read.values() if isinstance(each, ModuleType) and _followed(each)]
    return [
        function.__code__,
        function.__defaults__,
        function.__kwdefaults__,
        [*_enclosed(function)],
        read,
        [vars(module)[name] for module in modules for name in names if name in vars(module)],
    ]


def _enclosed(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        # A variable that was never given a value has an empty cell.
        with suppress(ValueError):
            yield cell.cell_contents


def _names(code: CodeType) -> Iterator[str]:
    """The globals and attributes that some code mentions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
