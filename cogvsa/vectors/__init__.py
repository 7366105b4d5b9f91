"""Vector-symbolic algebras and what is built from them; no neurons and no time."""

from cogvsa.vectors.algebras import ALGEBRAS, Algebra, BlockAlgebra, Products, get_algebra
from cogvsa.vectors.calculator import Answer, Calculator, calculate
from cogvsa.vectors.capacity import dimensions_needed, error_rate, simulate_error_rate
from cogvsa.vectors.classifier import PrototypeClassifier
from cogvsa.vectors.encoders import (
    Bag,
    Encoder,
    FractionalPower,
    KMers,
    Levels,
    NGrams,
    Ordered,
    RandomProjection,
    Tokens,
)
from cogvsa.vectors.interop import pointer_from_spa, spa_name, to_spa, vocabulary_from_spa
from cogvsa.vectors.pointer import Pointer, bundle, stack
from cogvsa.vectors.positions import positions
from cogvsa.vectors.resonator import Factors, factorise
from cogvsa.vectors.sdm import SparseDistributedMemory
from cogvsa.vectors.structures import Automaton, Graph, Record, Sequence, Set, Structure, Tree
from cogvsa.vectors.transformations import learn_transformation, mapping
from cogvsa.vectors.vocabulary import Match, Vocabulary

__all__ = [
    "ALGEBRAS",
    "Algebra",
    "Answer",
    "Automaton",
    "Bag",
    "BlockAlgebra",
    "Calculator",
    "Encoder",
    "Factors",
    "FractionalPower",
    "Graph",
    "KMers",
    "Levels",
    "Match",
    "NGrams",
    "Ordered",
    "Pointer",
    "Products",
    "PrototypeClassifier",
    "RandomProjection",
    "Record",
    "Sequence",
    "Set",
    "SparseDistributedMemory",
    "Structure",
    "Tokens",
    "Tree",
    "Vocabulary",
    "bundle",
    "calculate",
    "dimensions_needed",
    "error_rate",
    "factorise",
    "get_algebra",
    "learn_transformation",
    "mapping",
    "pointer_from_spa",
    "positions",
    "simulate_error_rate",
    "spa_name",
    "stack",
    "to_spa",
    "vocabulary_from_spa",
]
