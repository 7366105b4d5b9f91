"""From a description to neurons: range inference, circuits, and a Nengo network."""

from cogvsa.compiler.lesions import Lesion
from cogvsa.compiler.lowering import lower
from cogvsa.compiler.network import compile
from cogvsa.compiler.summary import Summary, describe

__all__ = ["Lesion", "Summary", "compile", "describe", "lower"]
