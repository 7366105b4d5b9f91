"""A fast simulator for any Nengo network, which can run many trials on one build."""

from .functions import PerTrial
from .recording import OutOfMemoryError
from .simulator import Simulator
from .state import State

__all__ = ["OutOfMemoryError", "PerTrial", "Simulator", "State"]
