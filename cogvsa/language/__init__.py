"""What a model is written in. Everything here is a description; nothing here has neurons."""

from cogvsa.language.associations import Associations
from cogvsa.language.conditions import Condition
from cogvsa.language.decision import Decision
from cogvsa.language.effects import Effect, Rule
from cogvsa.language.expressions import Expression
from cogvsa.language.mapping import Analog, Correspondence, Display
from cogvsa.language.model import Model
from cogvsa.language.parts import (
    Buffer,
    Channel,
    Cleanup,
    Input,
    Memory,
    NengoPart,
    Noise,
    Part,
    Signal,
)

__all__ = [
    "Analog",
    "Associations",
    "Buffer",
    "Channel",
    "Cleanup",
    "Condition",
    "Correspondence",
    "Decision",
    "Display",
    "Effect",
    "Expression",
    "Input",
    "Memory",
    "Model",
    "NengoPart",
    "Noise",
    "Part",
    "Rule",
    "Signal",
]
