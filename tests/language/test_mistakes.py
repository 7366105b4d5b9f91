"""Each mistake gets a message that names its cause, before any neuron is made."""

import math

import numpy as np
import pytest

import cogvsa
from cogvsa import CogvsaError, Model, Vocabulary


@pytest.fixture
def m():
    m = Model(64)
    m.input("colour", ["red", "green"])
    m.input("shape", ["square", "circle"])
    m.input("level", range=(0, 1))
    m.memory("held")
    m.buffer("state", ["on", "off"])
    return m


def nest(term):
    for _ in range(100):
        term = ~term


MISTAKES = {
    "Did you mean 'red'": lambda m, colour, **_: colour.matches("rde"),
    "Unknown symbol 'square'": lambda m, colour, **_: colour.matches("square"),
    "Write a & b": lambda m, colour, shape, **_: colour.present() and shape.present(),
    "model.when": lambda m, level, **_: 1 if level > 0.5 else 0,
    "~a for `not`": lambda m, colour, **_: not colour.present(),
    "write a.matches": lambda m, colour, held, **_: m.when(colour == "red", held.clear()),
    "brackets": lambda m, level, **_: level > 0.5 & level < 0.7,
    "Expected a condition": lambda m, colour, **_: m.rule("r", colour),
    "Expected an effect": lambda m, colour, held, **_: m.rule("r", colour.present(), held),
    "no symbol in common": lambda m, colour, shape, **_: colour.matches(shape),
    "clean up `colour`": lambda m, colour, shape, **_: m.cleanup(
        "c", colour, among=shape.vocabulary
    ),
    "write to each other `state`": lambda m, colour, state, **_: state.set(colour),
    "64 and 32 dimensions": lambda m, **_: m.input("x", Vocabulary(["a"], 32)),
    "different vector": lambda m, **_: m.input("x", Vocabulary(["red"], 64, seed=1)),
    "algebras": lambda m, held, **_: held * Vocabulary(["a"], 64, algebra="map")["a"],
    "different models": lambda m, colour, **_: colour + Model(64).input("colour"),
    "another model": lambda m, held, **_: m.when(Model(64).input("x").present(), held.clear()),
    "pointer `colour` and the number": lambda m, colour, level, **_: colour + level,
    "takes a number": lambda m, colour, **_: colour > 0.5,
    "only_if": lambda m, colour, level, **_: colour * (level > 0.5),
    "input 'colour' cannot be written": lambda m, colour, **_: colour.set("red"),
    "set twice": lambda m, colour, held, **_: m.always(held.set(colour), held.clear()),
    "name 'held' is taken": lambda m, **_: m.memory("held"),
    "decay time of 'x'": lambda m, **_: m.memory("x", decay=-1),
    "length of 'x'": lambda m, **_: m.input("x", length=np.nan),
    "range of 'x'": lambda m, **_: m.input("x", range=(1, 0)),
    "must include 0": lambda m, **_: m.input("x", range=(36, 40)),
    "list of names": lambda m, **_: m.input("x", 32),
    "set and added to": lambda m, colour, held, **_: m.always(held.clear(), held.add(colour)),
    "needs an effect": lambda m, colour, **_: m.when(colour.present()),
    "model.always": lambda m, colour, held, **_: colour >> held,
    "not one string": lambda m, **_: m.input("x", "red green"),
    "is empty": lambda m, **_: m.buffer("x", []),
    "at most 10 s": lambda m, colour, **_: colour.present().lasted(11),
    "nested more than": lambda m, colour, **_: nest(colour),
    "does not compile to spikes": lambda m, **_: Model(64, algebra="bsc"),
    "2 to 4096 dimensions": lambda m, **_: Model(10**6),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_refused_where_it_is_written(m, message):
    with pytest.raises(CogvsaError) as caught:
        MISTAKES[message](m, **m.parts)
    assert message in str(caught.value)


COMPILING = {
    "'held' grows without bound": lambda m, colour, held, **_: m.when(
        colour.present(), held.set(held + colour)
    ),
    "has no old value": lambda m, held, **_: m.always(held.set(0.5 * held)),
    "Use a memory": lambda m, state, **_: m.always(state.set("on + off")),
    "Nothing is written to 'held'": lambda m, colour, held, **_: held.set(colour),
    "not finite": lambda m, level, **_: m.signal("log", level.apply(math.log)),
}


@pytest.mark.parametrize("message", COMPILING)
def test_a_mistake_in_the_whole_is_refused_by_the_compiler(m, message):
    COMPILING[message](m, **m.parts)
    with pytest.raises(CogvsaError, match=message):
        cogvsa.describe(m)


def test_a_refused_part_leaves_the_model_as_it_was(m):
    before = list(m.parts)
    with pytest.raises(CogvsaError):
        m.buffer("x", ["a", "b"], initial="c")
    assert list(m.parts) == before
    assert not m.initial
