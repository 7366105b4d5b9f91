"""Packs a job for another process, together with any of the user's own code that it needs."""

import functools
import io
import pickle
import sys
import threading
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import cloudpickle

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.lab.storage.fingerprints import installed, versions

#: A job sets limits on BLAS and filters on warnings, which hold for its whole process.
_ONE_AT_A_TIME = threading.Lock()


class _Delivery:
    """Unpickles as the result of its job, so a scheduler passes on bytes and needs no cogvsa."""

    def __init__(self, job: bytes) -> None:
        self._arguments = job, versions()

    def __reduce__(self) -> tuple[Any, ...]:
        return _perform, self._arguments


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        # A cached function goes by its name, which for a user's own a worker cannot look up.
        if isinstance(thing, functools._lru_cache_wrapper) and not installed(thing.__module__):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        return super().reducer_override(thing)


def _cached(function: Callable[..., Any], options: Mapping[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def _pickled(job: Callable[[], Any]) -> bytes:
    _Pickler(buffer := io.BytesIO()).dump(job)
    return buffer.getvalue()


def pack(job: Callable[[], Any]) -> bytes:
    """Bytes whose ``pickle.loads`` does the job, and returns its pickled result."""
    registered = cloudpickle.list_registry_pickle_by_value()
    own = [
        module
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType)
        and str(vars(module).get("__file__")).endswith(".py")
        and module.__name__ == name
        and name not in registered
        and not installed(name)
    ]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return pickle.dumps(_Delivery(_pickled(job)))
    except (pickle.PicklingError, TypeError) as error:
        raise InvalidValueError(
            f"The model or experiment cannot be sent to a worker ({error}). "
            "Make that object inside the function that uses it, or give --workers 1."
        ) from error
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def _perform(job: bytes, wanted: Mapping[str, str]) -> bytes:
    for package, here in versions().items():
        # Python's own patch releases change neither bytecode nor arithmetic.
        depth = 2 if package == "python" else None
        if here.split(".")[:depth] != wanted[package].split(".")[:depth]:
            raise MismatchError(
                f"A worker has {package} {here}, but this program has {wanted[package]}, so "
                "their results could differ. Start the workers in the same environment."
            )
    with _ONE_AT_A_TIME:
        result: bytes = cloudpickle.dumps(pickle.loads(job)())
    return result
