import numpy as np
import pytest

import cogvsa
from cogvsa import Step
from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.language import Analog

KINDS = ["thing", "thing", "relation"]
BASE = Analog(["a", "b", "r"], KINDS, [(2, 1, 0), (2, 2, 1)])
TARGET = Analog(["x", "y", "s"], KINDS, [(2, 1, 1), (2, 2, 0)])


def network(target=TARGET):
    m = cogvsa.Model(128)
    symbols = m.vocabulary(["first", "second", "relation"], orthogonal=True)
    go = m.input("go", range=(0, 1))
    shown = m.display("shown", 4)
    mapping = m.mapping("pairs", shown, symbols.pointers, BASE, target, when=go > 0.5)
    m.signal("strength", mapping.strength)
    return m, symbols


def outcome(m, shown, backend, go=1):
    recording = cogvsa.simulate(m, [Step(2, shown=shown, go=go)], backend, watch=["pairs"])
    return m.parts["pairs"].chosen(recording["pairs"][-20:].mean(axis=0))


@pytest.mark.parametrize("backend", ["ideal", "spiking"])
def test_what_is_on_display_decides_between_unlinked_elements(backend):
    m, symbols = network(Analog(TARGET.names, KINDS))
    assert outcome(m, symbols[["first", "second"]], backend) == {"a": "x", "b": "y"}
    assert outcome(m, symbols[["second", "first"]], backend) == {"a": "y", "b": "x"}


@pytest.mark.parametrize("backend", ["ideal", "spiking"])
def test_a_pair_of_relations_pairs_their_arguments_against_a_weak_likeness(backend):
    m, symbols = network()
    shown = cogvsa.Pointer(symbols.vectors * np.array([[0.3], [0.3], [1]]))
    assert outcome(m, shown, backend) == {"a": "y", "b": "x", "r": "s"}


def test_nothing_is_paired_without_a_display_or_while_the_condition_is_false():
    m, symbols = network()
    assert outcome(m, None, "spiking") == {}
    assert outcome(m, symbols.pointers, "spiking", go=0) == {}


def test_two_rivals_that_are_both_on_are_no_answer():
    m, _ = network()
    assert m.parts["pairs"].chosen(np.array([1, 1, 0, 0, 1])) == {"r": "s"}


def test_mistakes_are_named():
    m, symbols = network()
    shown = m.parts["shown"]
    with pytest.raises(MismatchError, match="neither a pointer nor a number"):
        m.signal("sum", m.input("one") + shown)
    with pytest.raises(MismatchError, match="batch of at most 4"):
        outcome(m, symbols["first"], "ideal")
    with pytest.raises(MismatchError, match="room for the 3 elements"):
        m.mapping("other", m.display("small", 2), symbols.pointers, BASE, TARGET)
    with pytest.raises(InvalidValueError, match="numbered 0 to 0"):
        Analog(["a"], ["thing"], [(0, 1, 1)])


def test_a_mapping_with_no_condition_runs_from_the_start():
    m = cogvsa.Model(64)
    symbols = m.vocabulary(["first", "second", "relation"])
    m.mapping("pairs", m.display("shown", 3), symbols.pointers, BASE, BASE)
    recording = cogvsa.simulate(m, [Step(1, shown=symbols.pointers)], "ideal")
    assert m.parts["pairs"].chosen(recording["pairs"][-1]) == {"a": "a", "b": "b", "r": "r"}
    assert cogvsa.describe(m).parts["pairs"].neurons >= 5 * 64
