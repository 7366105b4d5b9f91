"""A resonator network, which finds the factors of a bound pointer without trying every product."""

import math
import operator
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.vectors.algebras import Array
from cogvsa.vectors.checks import check_count
from cogvsa.vectors.pointer import Pointer, bundle
from cogvsa.vectors.symbols import generator
from cogvsa.vectors.vocabulary import Vocabulary

#: The chance that any of the possible products passes for the answer to an unrelated pointer.
_FALSE_ALARMS = 1e-4
#: A search that finds nothing in this many iterations is probably in a cycle, and starts afresh.
_PATIENCE = 25


class Factors(NamedTuple):
    """What `factorise` found."""

    names: tuple[str, ...]  #: The best guess, one name from each vocabulary.
    similarity: float  #: Of their product to the pointer.
    converged: bool  #: Whether the guess is stable and far more similar than chance.
    iterations: int


def factorise(
    pointer: Pointer, vocabularies: Sequence[Vocabulary], *, iterations: int = 200, seed: int = 0
) -> Factors:
    """The names a, b, c, ..., one from each vocabulary, with ``pointer`` about ``a * b * c``.

    Each factor's estimate starts as the bundle of all its candidates. In turn, the other
    estimates are unbound from the pointer, and the candidates are bundled again, weighted by their
    similarity to what is left.
    """
    check_count("iterations", iterations)
    if isinstance(vocabularies, Vocabulary) or len(vocabularies) < 2:
        raise InvalidValueError("Give a list of two or more vocabularies, one for each factor.")
    for vocabulary in vocabularies:
        vocabulary.pointers.check_matches(pointer)
    if pointer.shape:
        raise MismatchError(f"Factorise one pointer at a time, not a batch of {pointer.shape}.")
    algebra, rng = pointer.algebra, generator(seed, "resonator")
    products = math.prod(max(len(vocabulary), 1) for vocabulary in vocabularies)
    threshold = algebra.noise_ceiling(pointer.dimensions, _FALSE_ALARMS / products)
    estimates = [bundle(vocabulary.pointers).normalised() for vocabulary in vocabularies]
    best, previous = Factors((), -math.inf, False, iterations), None
    for iteration in range(1, iterations + 1):
        guess = []
        for i, vocabulary in enumerate(vocabularies):
            rest = reduce(Pointer.unbind, estimates[:i:-1], pointer)
            if i:
                rest = rest.unbind_left(reduce(operator.mul, estimates[:i]))
            scores = algebra.above_chance(vocabulary.similarities(rest))
            guess.append(vocabulary.names[scores.argmax()])
            estimates[i] = _estimate(vocabulary, scores)
        symbols = (vocabulary[name] for vocabulary, name in zip(vocabularies, guess, strict=True))
        similarity = pointer.similarity(reduce(operator.mul, symbols))
        if similarity >= threshold and guess == previous:
            return Factors(tuple(guess), similarity, True, iteration)
        if similarity > best.similarity:
            best = Factors(tuple(guess), similarity, False, iterations)
        if iteration % _PATIENCE == 0 and similarity < threshold:
            estimates = [_estimate(each, rng.standard_normal(len(each))) for each in vocabularies]
        previous = guess
    return best


def _estimate(vocabulary: Vocabulary, scores: Array) -> Pointer:
    # Negative weights would let two factors both settle on their opposites.
    weights = np.maximum(scores, 0) if scores.max() > 0 else None
    return bundle(vocabulary.pointers, weights).normalised()
