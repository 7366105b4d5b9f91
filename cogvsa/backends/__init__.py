"""Ways of running one description: without neurons, on our engine, or on Nengo's."""

from cogvsa.backends.comparison import compare
from cogvsa.backends.recording import Firing, Recording, Response
from cogvsa.backends.steps import TICK, Step, Trial
from cogvsa.backends.subject import BACKENDS, SaturationWarning, Subject, simulate

__all__ = [
    "BACKENDS",
    "TICK",
    "Firing",
    "Recording",
    "Response",
    "SaturationWarning",
    "Step",
    "Subject",
    "Trial",
    "compare",
    "simulate",
]
