"""Vector-symbolic algebras and what is built from them; no neurons and no time."""

from cogvsa.vectors.algebras import ALGEBRAS, Algebra, BlockAlgebra, Products, get_algebra
from cogvsa.vectors.pointer import Pointer, bundle, stack
from cogvsa.vectors.vocabulary import Match, Vocabulary

__all__ = [
    "ALGEBRAS",
    "Algebra",
    "BlockAlgebra",
    "Match",
    "Pointer",
    "Products",
    "Vocabulary",
    "bundle",
    "get_algebra",
    "stack",
]
