"""Holistic transformations: one binding that changes a whole structure, without taking it apart."""

from collections.abc import Iterable

from cogvsa.errors import MismatchError
from cogvsa.vectors.pointer import Pointer, bundle, stack


def mapping(source: Pointer, target: Pointer) -> Pointer:
    """The pointer `t` with ``source * t`` about `target`.

    In a commutative algebra, if the two are records with the same roles, ``filler * t`` is about
    the filler that has that role in `target`.
    """
    source.check_matches(target)
    return target.unbind_left(source)


def learn_transformation(
    sources: Pointer | Iterable[Pointer], targets: Pointer | Iterable[Pointer]
) -> Pointer:
    """The mean of the examples' mappings, at the length of a symbol.

    What the examples share, such as the roles they move between, adds up, and what is due to their
    fillers averages out. So ``source * t`` also works for fillers that no example had.
    """
    return bundle(mapping(*paired(sources, targets))).normalised()


def paired(
    sources: Pointer | Iterable[Pointer], targets: Pointer | Iterable[Pointer]
) -> tuple[Pointer, Pointer]:
    """Examples as two flat batches that go together."""
    before, after = stack(sources), stack(targets)
    before.check_matches(after)
    if before.shape != after.shape or 0 in before.shape:
        raise MismatchError(
            "Give at least one source and one target for each, not batches of shapes "
            f"{before.shape} and {after.shape}."
        )
    return before.reshape(-1), after.reshape(-1)
