"""What a participant sees and does, and the protocol that a model meets to take part."""

from cogvsa.tasks.episodes import Analogy
from cogvsa.tasks.facts import FactRecognition
from cogvsa.tasks.free_recall import FreeRecall
from cogvsa.tasks.keys import first_press
from cogvsa.tasks.lists import OrderedRecall, RecallSession, SerialRecall
from cogvsa.tasks.nback import NBack
from cogvsa.tasks.theory import Parameter, Parameters, Task, Theory
from cogvsa.tasks.towers import Hanoi

__all__ = [
    "Analogy",
    "FactRecognition",
    "FreeRecall",
    "Hanoi",
    "NBack",
    "OrderedRecall",
    "Parameter",
    "Parameters",
    "RecallSession",
    "SerialRecall",
    "Task",
    "Theory",
    "first_press",
]
