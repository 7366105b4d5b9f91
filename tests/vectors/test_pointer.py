import pickle

import numpy as np
import pytest

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.vectors import Pointer, Vocabulary, bundle, stack

A, B = Pointer([1, 2, 3]), Pointer([0, 1, 0])


def test_small_cases_by_hand():
    assert np.allclose((A * B).v, [3, 1, 2])
    assert np.array_equal((~A).v, [1, 3, 2])
    assert np.array_equal((np.float64(2) * A - B / 2).v, [2, 3.5, 6])
    assert A.similarity(B) == pytest.approx(2 / 14**0.5)
    assert Pointer([1, 1, 0, 0], "bsc").similarity(Pointer([1, 0, 0, 0], "bsc")) == 0.75


def test_is_immutable_and_apart_from_its_source():
    source = np.ones(4)
    pointer = Pointer(source)
    source[0] = 5
    assert pointer.v[0] == 1
    with pytest.raises(ValueError, match="read-only"):
        pointer.v[0] = 2
    with pytest.raises(AttributeError):
        pointer.v = source


def test_foreign_types_get_their_turn():
    class Expression:
        __rmul__ = __radd__ = __rsub__ = __rtruediv__ = __rpow__ = lambda self, other: "mine"

    e = Expression()
    assert [A * e, A + e, A - e, A / e, A**e] == ["mine"] * 5


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_similarity_does_not_depend_on_scale(scale):
    symbols = Vocabulary(["a", "c"], 64)
    assert symbols.cleanup(scale * symbols["c"]) == ("c", pytest.approx(1, abs=1e-5))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_overflow_is_not_taken_for_an_answer():
    symbols = Vocabulary(["a", "b"], 64)
    huge = symbols["b"] * 1e30 * 1e30
    for ask in (symbols["a"].similarity, symbols.cleanup, symbols.nearest):
        with pytest.raises(InvalidValueError, match="overflowed"):
            ask(huge)


def test_zero_is_like_nothing():
    assert (0 * A).similarity(A) == 0
    assert (0 * A).normalised() == 0 * A


def test_a_bundle_can_be_sent_to_another_process(algebra):
    a, b, c = Vocabulary(["a", "b", "c"], 64, algebra=algebra).pointers
    assert pickle.loads(pickle.dumps(a + b)) + c == a + b + c


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: A * Pointer([1, 2]), MismatchError, "3 and 2 dimensions"),
        (lambda: A + Pointer([1, 2, 3], "map"), MismatchError, "hrr and map"),
        (lambda: Pointer([1] * 3, "bsc") * Pointer([1] * 4, "bsc"), MismatchError, "3 and 4"),
        (lambda: stack([A, A]) * stack([A, A, A]), MismatchError, "do not broadcast"),
        (lambda: bundle([A, Pointer([1, 2])]), MismatchError, "3 and 2 dimensions"),
        (lambda: bundle([A, B], [1]), MismatchError, "needs 2 weights"),
        (lambda: bundle(["a"]), MismatchError, "Expected pointers"),
        (lambda: Pointer(A, "map"), MismatchError, "hrr and map"),
        (lambda: A[0], MismatchError, "single pointer"),
        (lambda: bundle([]), InvalidValueError, "empty bundle"),
        (lambda: bundle(stack([A])[:0]), InvalidValueError, "empty bundle"),
        (lambda: bundle([A, B], [0, 0]), InvalidValueError, "empty bundle"),
        (lambda: bundle([A, B], [1, np.nan]), InvalidValueError, "NaN"),
        (lambda: Pointer([1, np.nan]), InvalidValueError, "NaN"),
        (lambda: A * np.inf, InvalidValueError, "infinity"),
        (lambda: A / 0, InvalidValueError, "by zero"),
        (lambda: A**5000, InvalidValueError, "overflows"),
        (lambda: Pointer([1j, 1]), InvalidValueError, "Use fhrr"),
        (lambda: Pointer([1, -1], "bsc"), InvalidValueError, "only 0 and 1"),
        (lambda: Pointer([1] * 16, "block"), InvalidValueError, "one 1 in each block"),
        (lambda: Pointer([[1, 2], [3]]), InvalidValueError, "rows of one length"),
    ],
)
def test_mistakes_are_named(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()
