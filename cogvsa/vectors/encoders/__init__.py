"""Strategies that turn objects, sequences and numbers into pointers."""

from cogvsa.vectors.encoders.base import Encoder
from cogvsa.vectors.encoders.continuous import FractionalPower, Levels, RandomProjection
from cogvsa.vectors.encoders.symbolic import Bag, KMers, NGrams, Ordered, Tokens

__all__ = [
    "Bag",
    "Encoder",
    "FractionalPower",
    "KMers",
    "Levels",
    "NGrams",
    "Ordered",
    "RandomProjection",
    "Tokens",
]
