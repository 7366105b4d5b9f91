"""How many dimensions a record needs.

The task throughout: `load` fillers, each bound to a role of its own, are bundled; one role is
unbound, and the result is cleaned up among `vocabulary` symbols. An error is a wrong name.
"""

import bisect
import math
from functools import lru_cache

import numpy as np

from cogvsa.errors import InvalidValueError
from cogvsa.vectors.algebras import Algebra, Array, get_algebra
from cogvsa.vectors.algebras.base import MAX_DIMENSIONS
from cogvsa.vectors.algebras.discrete import binomial
from cogvsa.vectors.algebras.linear import LinearAlgebra
from cogvsa.vectors.checks import check_count, check_probability
from cogvsa.vectors.pointer import bundle
from cogvsa.vectors.symbols import generator
from cogvsa.vectors.vocabulary import Vocabulary

MAX_LOAD = 10_000
#: Below this the predictions do not hold: they miss, for one, that map symbols can coincide.
MIN_DIMENSIONS = 64


def error_rate(
    dimensions: int, *, load: int, vocabulary: int, algebra: str | Algebra = "hrr"
) -> float:
    """The predicted share of wrong answers."""
    algebra = _check(load, vocabulary, algebra)
    algebra.check_dimensions(dimensions)
    if dimensions < MIN_DIMENSIONS:
        raise InvalidValueError(
            f"Errors are predicted from {MIN_DIMENSIONS} dimensions up, not for {dimensions}. "
            "Use simulate_error_rate."
        )
    if isinstance(algebra, LinearAlgebra):
        return _linear_error(algebra, dimensions, load, vocabulary - 1)
    return _discrete_error(algebra, dimensions, load, vocabulary - 1)


def dimensions_needed(
    *, load: int, vocabulary: int, error: float = 0.01, algebra: str | Algebra = "hrr"
) -> int:
    """The smallest allowed dimension, from 64 up, whose `error_rate` is at most `error`."""
    checked = _check(load, vocabulary, algebra)
    check_probability("error", error)

    def enough(d: int) -> bool:
        d = checked.round_dimensions(d)
        return error_rate(d, load=load, vocabulary=vocabulary, algebra=checked) <= error

    low = high = MIN_DIMENSIONS
    while not enough(high):
        low, high = high + 1, 2 * high
        if high > MAX_DIMENSIONS:
            raise InvalidValueError(
                f"That needs more than {low - 1:,} dimensions. Lower the load or allow errors."
            )
    return checked.round_dimensions(bisect.bisect_left(range(high), True, low, key=enough))


def simulate_error_rate(
    dimensions: int,
    *,
    load: int,
    vocabulary: int,
    algebra: str | Algebra = "hrr",
    queries: int = 2000,
    seed: int = 0,
) -> float:
    """The share of wrong answers among at least `queries`, measured on random records."""
    algebra = _check(load, vocabulary, algebra)
    check_count("queries", queries)
    rng, wrong, records = generator(seed, "capacity"), 0, math.ceil(queries / load)
    fillers = Vocabulary(map(str, range(vocabulary)), dimensions, seed=seed, algebra=algebra)
    for record in range(records):
        names = [f"role {role} of {record}" for role in range(load)]
        roles = Vocabulary(names, dimensions, seed=seed, algebra=algebra).pointers
        chosen = rng.choice(vocabulary, load, replace=load > vocabulary)
        recalled = bundle(fillers.pointers[chosen] * roles) / roles
        wrong += int((fillers.similarities(recalled).argmax(-1) != chosen).sum())
    return wrong / (records * load)


def _check(load: int, vocabulary: int, algebra: str | Algebra) -> Algebra:
    check_count("load", load)
    check_count("vocabulary", vocabulary, least=2)
    if load > MAX_LOAD:
        raise InvalidValueError(f"load must be at most {MAX_LOAD:,}, not {load:,}.")
    return get_algebra(algebra)


def _linear_error(algebra: LinearAlgebra, d: int, load: int, rivals: int) -> float:
    """The result is the filler at a Gaussian strength, plus noise; rivals point anywhere.

    Each other field adds noise of squared length 1. Where the inverse is approximate, so does the
    filler's own field, and it varies the strength as much as two others.
    """
    jitter, noise = (load + 1, load) if algebra.mixes else (load - 1, load - 1)
    z, step = np.linspace(-12, 12, 961, retstep=True)
    strength = 1 + math.sqrt(jitter) * algebra.spread(d) * z
    # A random direction beats the filler's cosine as often as a Gaussian exceeds this margin.
    freedom = algebra.spread(d) ** -2 - 1.5
    margin = np.sign(strength) * np.sqrt(freedom * np.log1p(strength**2 / max(noise, 0.1)))
    beaten = np.array([math.erfc(m / math.sqrt(2)) / 2 for m in margin])
    return float(np.exp(-z * z / 2) @ _any_of(rivals, beaten) * step / math.sqrt(2 * math.pi))


def _discrete_error(algebra: Algebra, d: int, load: int, rivals: int) -> float:
    """The counts of matching parts are binomial, and a tie goes to any of those in it."""
    parts = algebra.parts(d)
    own = binomial(parts, _share_kept(load, round(1 / algebra.chance)))
    level = binomial(parts, algebra.chance)
    above = np.append(level[:0:-1].cumsum()[::-1], 0)
    # As if every score had a uniform fraction added to it: the mean over the filler's fraction.
    fractions, weights = np.polynomial.legendre.leggauss(16)
    matter = own > 1e-30
    beaten = above[matter, None] + level[matter, None] * (fractions + 1) / 2
    return float(own[matter] @ _any_of(rivals, beaten) @ weights / 2)


def _any_of(count: int, probability: Array) -> Array:
    return np.asarray(-np.expm1(count * np.log1p(-np.minimum(probability, 1 - 1e-15))))


@lru_cache(maxsize=32)
def _share_kept(load: int, values: int) -> float:
    """The chance that one of `load` random votes among `values` is the one that is elected.

    By symmetry that is the mean of the largest count over `load`. The counts are independent
    Poisson numbers given their sum, so the chance that none exceeds c is a convolution.
    """
    mean = load / values
    most = min(load, math.ceil(mean + 10 * math.sqrt(mean) + 10))
    count = np.arange(1, most + 1)
    poisson = np.exp(np.append(0, np.log(mean / count).cumsum()) - mean)
    size = 1 << (4 * load + 64).bit_length()

    def sums_to_load(limit: int) -> float:
        return float(np.fft.irfft(np.fft.rfft(poisson[: limit + 1], size) ** values, size)[load])

    least, always = math.ceil(mean), sums_to_load(most)
    return (least + sum(1 - sums_to_load(c) / always for c in range(least, most))) / load
