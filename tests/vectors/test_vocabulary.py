import os
import subprocess
import sys

import nengo_spa as spa
import numpy as np
import pytest

from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.seeds import derive_seed
from cogvsa.vectors import Tokens, Vocabulary, pointer_from_spa, to_spa, vocabulary_from_spa

NAMES = ["red", "blue", "ice cream", "", "日本"]


def test_a_vector_depends_on_its_name_and_seed_only(algebra):
    symbols = Vocabulary(NAMES, 256, algebra=algebra)
    assert symbols["blue"] == Vocabulary(["green", "blue"], 256, algebra=algebra)["blue"]
    assert symbols["blue"] == Tokens(256, algebra=algebra).encode("blue")
    assert symbols["blue"] != Vocabulary(NAMES, 256, algebra=algebra, seed=1)["blue"]
    assert list(symbols) == NAMES
    assert symbols.vectors.shape == (5, 256)


def test_another_process_gets_the_same_vectors_and_imports_nothing_heavy():
    code = (
        "import sys; from cogvsa.vectors import Tokens;"
        "print(Tokens(8).encode(('a', {'x', 'y', 'z'}, 2.5)).v.tolist());"
        "print({'nengo', 'numba', 'scipy', 'lark'} & set(sys.modules))"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    lines = subprocess.check_output([sys.executable, "-c", code], text=True, env=environment)
    expected = Tokens(8).encode(("a", {"z", "y", "x"}, 2.5)).v.tolist()
    assert lines.splitlines() == [str(expected), "set()"]


def test_names_whose_short_seeds_collide_get_different_vectors():
    seen = {}
    for name in map(str, range(10**6)):
        twin = seen.setdefault(derive_seed(0, 0, 64, "hrr", ascii(name)), name)
        if twin != name:
            break
    assert abs(Vocabulary([twin, name], 64)[name].similarity(Vocabulary([twin], 64)[twin])) < 0.5


def test_cleanup(algebra):
    symbols = Vocabulary(NAMES, 4096, algebra=algebra)
    mixed = symbols["red"] + symbols["blue"] + symbols["日本"]
    stranger = Vocabulary(["other"], 4096, algebra=algebra)["other"]
    threshold = symbols.noise_threshold()
    scores = symbols.similarities(mixed)
    assert scores == pytest.approx(symbols.pointers.similarity(mixed), abs=1e-5)
    assert [m.similarity for m in symbols.nearest(mixed, 9)] == sorted(scores, reverse=True)
    assert {m.name for m in symbols.nearest(mixed, 5, threshold)} == {"red", "blue", "日本"}
    assert symbols.cleanup(stranger, threshold).name is None
    assert [m.name for m in symbols.cleanup_each(symbols.pointers, threshold)] == NAMES


def test_noise_threshold_gives_the_stated_false_alarms(algebra):
    symbols = Vocabulary(map(str, range(20)), 256, algebra=algebra)
    strangers = Vocabulary(map(str, range(1000)), 256, algebra=algebra, seed=1).pointers
    matches = symbols.cleanup_each(strangers, symbols.noise_threshold(0.1))
    assert 0.02 < np.mean([match.name is not None for match in matches]) < 0.125


def test_union_and_subset():
    both = Vocabulary(["a", "b"], 32) | Vocabulary(["b", "c"], 32)
    assert both.names == ("a", "b", "c")
    assert both.subset(["c", "a"]).pointers == Vocabulary(["c", "a"], 32).pointers
    assert (both | both).names == both.names
    with pytest.raises(MismatchError, match="'b' has a different vector"):
        both | Vocabulary(["b"], 32, seed=1)
    with pytest.raises(MismatchError, match="32 and 64"):
        both | Vocabulary(["z"], 64)


@pytest.mark.parametrize("name", ["hrr", "fhrr", "map", "vtb"])
def test_orthogonal_symbols(name):
    names = list("abcdefghi")
    symbols = Vocabulary(names, 9, algebra=name, orthogonal=True)
    assert symbols.similarities(symbols.pointers) == pytest.approx(np.eye(9), abs=1e-5)
    assert symbols["a"].length == pytest.approx(symbols.algebra.length(9), rel=1e-5)
    assert symbols["a"] == Vocabulary(names[::-1], 9, algebra=name, orthogonal=True)["a"]
    with pytest.raises(InvalidValueError, match="10 symbols cannot be orthogonal"):
        Vocabulary([*names, "j"], 9, algebra=name, orthogonal=True)


def test_parse_follows_python_precedence():
    v = Vocabulary([*NAMES, "it's"], 64)
    assert v.parse("red * blue + ~'ice cream'") == v["red"] * v["blue"] + ~v["ice cream"]
    assert v.parse('-red ** 2 / (日本 - 0.5 * "")') == -(v["red"] ** 2) / (v["日本"] - v[""] / 2)
    assert v.parse(r"permute('it\'s', -2)") == v["it's"].permute(-2)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda v: v["bleu"], UnknownNameError, "Did you mean 'blue'"),
        (lambda v: v.parse("red * Blue"), UnknownNameError, "Did you mean 'blue'"),
        (lambda v: v.parse("__import__('red')"), UnknownNameError, "Unknown function"),
        (lambda v: v.parse("2"), InvalidValueError, "is a number"),
        (lambda v: v.parse(""), InvalidValueError, "unfinished"),
        (lambda v: v.cleanup(v.pointers), MismatchError, "cleanup_each"),
        (lambda v: v.cleanup(v["red"].v), MismatchError, "Expected a Pointer"),
        (lambda v: v.cleanup(v["red"], np.nan), InvalidValueError, "NaN"),
        (lambda v: v.subset([]).cleanup(v["red"]), InvalidValueError, "empty vocabulary"),
        (lambda v: Vocabulary("red blue", 8), InvalidValueError, "list of names"),
        (lambda v: Vocabulary(["a", "a"], 8), InvalidValueError, "more than once"),
        (lambda v: Vocabulary([1], 8), InvalidValueError, "is a string"),
        (lambda v: to_spa(Vocabulary(["a", "A"], 8)), InvalidValueError, "both be A"),
        (lambda v: to_spa(Vocabulary(["a"], 8, algebra="map")), InvalidValueError, "has no map"),
    ],
)
def test_mistakes_are_named(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake(Vocabulary(NAMES, 64))


@pytest.mark.parametrize("name", ["hrr", "vtb", "tvtb"])
def test_agrees_with_nengo_spa(name):
    ours = Vocabulary([*NAMES[:3], "none", "7"], 64, algebra=name)
    theirs = to_spa(ours)
    assert list(theirs) == ["Red", "Blue", "Ice_cream", "S_None", "S_7"]
    bound = pointer_from_spa(theirs["Red"] * theirs["Blue"].rinv() + theirs["Red"] ** 3)
    assert np.allclose(bound.v, ours.parse("red * ~blue + red ** 3").v, atol=1e-5)
    assert vocabulary_from_spa(theirs).pointers == ours.pointers
    assert isinstance(to_spa(ours["red"]), spa.SemanticPointer)
