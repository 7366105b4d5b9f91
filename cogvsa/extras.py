"""Packages that only some features need."""

from importlib import import_module
from types import ModuleType

from cogvsa.errors import CogvsaError


def import_extra(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which of cogvsa's extras installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise CogvsaError(
            f"This needs {error.name}, which is not installed. "
            f'In a clone of cogvsa, run: pip install ".[{extra}]"'
        ) from None
