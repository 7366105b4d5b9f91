"""Conversion to and from nengo-spa, which is imported on use."""

from typing import Any

import numpy as np

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.vectors.pointer import Pointer
from cogvsa.vectors.vocabulary import Vocabulary

_SPA_ALGEBRAS = {"hrr": "HrrAlgebra", "vtb": "VtbAlgebra", "tvtb": "TvtbAlgebra"}


def to_spa(source: Pointer | Vocabulary) -> Any:
    """A `nengo_spa.SemanticPointer`, or a strict `nengo_spa.Vocabulary`, with the same vectors.

    nengo-spa wants capitalised identifiers, so "red" becomes "Red" and "ice cream" "Ice_cream".
    """
    import nengo_spa as spa

    if source.algebra.name not in _SPA_ALGEBRAS:
        raise InvalidValueError(
            f"nengo-spa has no {source.algebra.name} algebra. Use hrr, vtb or tvtb."
        )
    algebra = getattr(spa.algebras, _SPA_ALGEBRAS[source.algebra.name])()
    if isinstance(source, Pointer):
        if source.shape:
            raise MismatchError("nengo-spa has no batches. Convert one pointer at a time.")
        return spa.SemanticPointer(source.v, algebra=algebra)
    vocabulary = spa.Vocabulary(source.dimensions, algebra=algebra)
    taken: dict[str, str] = {}
    for name, vector in zip(source, source.vectors, strict=True):
        key = spa_name(name)
        if taken.setdefault(key, name) != name:
            raise InvalidValueError(
                f"{taken[key]!r} and {name!r} would both be {key} in nengo-spa. Rename one."
            )
        vocabulary.add(key, vector)
    return vocabulary


def spa_name(name: str) -> str:
    """The key that `to_spa` gives to a name."""
    from nengo_spa.vocabulary import reserved_sp_names

    key = "".join(c if c.isascii() and c.isalnum() else "_" for c in name)
    key = key[:1].upper() + key[1:]
    return key if key[:1].isalpha() and key not in reserved_sp_names else f"S_{key}"


def pointer_from_spa(pointer: Any) -> Pointer:
    """A `nengo_spa.SemanticPointer` as a `Pointer`."""
    return Pointer(pointer.v, _algebra_name(pointer.algebra))


def vocabulary_from_spa(vocabulary: Any) -> Vocabulary:
    """A `nengo_spa.Vocabulary` as a `Vocabulary` with the same keys and vectors."""
    vectors = np.reshape(vocabulary.vectors, (-1, vocabulary.dimensions))
    return Vocabulary.from_batch(vocabulary, Pointer(vectors, _algebra_name(vocabulary.algebra)))


def _algebra_name(algebra: object) -> str:
    for name, spa_class in _SPA_ALGEBRAS.items():
        if type(algebra).__name__ == spa_class:
            return name
    raise InvalidValueError(f"cogvsa has no counterpart of nengo-spa's {type(algebra).__name__}.")
