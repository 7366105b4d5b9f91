"""What a participant has read, and the protocol that a semantic memory meets."""

from cogvsa.tasks.corpora.corpus import Corpus
from cogvsa.tasks.corpora.memory import Cues, Probe, Reading, SemanticMemory
from cogvsa.tasks.corpora.prototypes import PrototypeMemory, WordVectors
from cogvsa.tasks.corpora.sources import GLOSSES, WORDNET, Source, read_corpus
from cogvsa.tasks.corpora.words import STOP_WORDS

__all__ = [
    "GLOSSES",
    "STOP_WORDS",
    "WORDNET",
    "Corpus",
    "Cues",
    "Probe",
    "PrototypeMemory",
    "Reading",
    "SemanticMemory",
    "Source",
    "WordVectors",
    "read_corpus",
]
