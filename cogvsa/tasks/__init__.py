"""What a participant sees and does, and the protocol that a model meets to take part."""

from cogvsa.tasks.episodes import Analogy
from cogvsa.tasks.lists import SerialRecall
from cogvsa.tasks.theory import Parameter, Parameters, Task, Theory
from cogvsa.tasks.towers import Hanoi

__all__ = ["Analogy", "Hanoi", "Parameter", "Parameters", "SerialRecall", "Task", "Theory"]
