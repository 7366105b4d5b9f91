"""Cognitive models in semantic-pointer algebra, run as spiking neurons and compared with people."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cogvsa.backends import Recording, SaturationWarning, Step, Subject, compare, simulate
    from cogvsa.compiler import Lesion, compile, describe
    from cogvsa.engine import Simulator
    from cogvsa.errors import CogvsaError
    from cogvsa.language import Model
    from cogvsa.tasks import Parameter, Theory
    from cogvsa.vectors import Pointer, Vocabulary

# Imported on first use: Nengo and Numba take a second to load, and the vectors need neither.
_HOMES = {
    "CogvsaError": "errors",
    "Pointer": "vectors",
    "Vocabulary": "vectors",
    "Model": "language",
    "Lesion": "compiler",
    "compile": "compiler",
    "describe": "compiler",
    "Simulator": "engine",
    "Parameter": "tasks",
    "Theory": "tasks",
    "Recording": "backends",
    "SaturationWarning": "backends",
    "Step": "backends",
    "Subject": "backends",
    "compare": "backends",
    "simulate": "backends",
}

__all__ = [
    "CogvsaError",
    "Lesion",
    "Model",
    "Parameter",
    "Pointer",
    "Recording",
    "SaturationWarning",
    "Simulator",
    "Step",
    "Subject",
    "Theory",
    "Vocabulary",
    "compare",
    "compile",
    "describe",
    "simulate",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cogvsa' has no attribute {name!r}")
    return getattr(import_module(f"cogvsa.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
