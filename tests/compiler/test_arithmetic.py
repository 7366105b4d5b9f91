import numpy as np
import pytest

import cogvsa
from cogvsa import Model, Pointer, Step


def error(recording, name, exact):
    settled = recording[name][-20:]
    return np.sqrt(np.mean((settled - exact.v) ** 2) / np.mean(exact.v**2))


@pytest.mark.parametrize("length", [0.3, 1, 5])
def test_binding_has_the_same_error_at_any_declared_length(run, length):
    m = Model(64)
    a, b = m.vocabulary(["a", "b"]).pointers * length
    m.signal("bound", m.input("a", length=length) * m.input("b", length=length))
    assert error(run(m, Step(0.2, a=a, b=b)), "bound", a * b) < 0.085


def test_binding_takes_under_half_of_nengo_spas_neurons():
    import nengo_spa

    m = Model(64)
    m.signal("bound", m.input("a") * m.input("b"))
    assert cogvsa.describe(m).neurons <= nengo_spa.Bind(64).n_neurons / 2


def test_the_length_of_a_long_sum_is_inferred(run):
    m = Model(64)
    symbols = m.vocabulary(map(str, range(17)))
    m.signal("bound", sum(m.input(str(i)) for i in range(16)) * m.input("16"))
    exact = sum(symbols.pointers[:16]) * symbols["16"]
    recording = run(m, Step(0.2, **{name: symbols[name] for name in symbols}))
    assert error(recording, "bound", exact) < 0.1


@pytest.mark.parametrize(
    ("algebra", "dimensions"), [("hrr", 37), ("map", 64), ("vtb", 25), ("tvtb", 25)]
)
def test_each_algebra_binds_unbinds_and_compares(run, algebra, dimensions):
    m = Model(dimensions, algebra=algebra)
    roles, words = m.vocabulary(["role", "other"], unitary=True), m.vocabulary(["x", "y", "z"])
    word, role = m.input("word", words), m.input("role", roles)
    bound = m.signal("bound", word * role)
    m.cleanup("found", bound / role, among=words)
    m.signal("likeness", (bound / role) @ word)
    recording = run(m, Step(0.3, word="y", role="role"))
    assert error(recording, "bound", words["y"] * roles["role"]) < 0.12
    assert recording.symbol("found") == "y"
    assert recording["likeness"][-20:].mean() == pytest.approx(1, abs=0.1)


def test_linear_expressions_take_no_neurons(run):
    m = Model(32)
    v = m.vocabulary(["a", "b", "c"])
    m.signal("value", "c" * ~(2 * m.input("x", v) - v["b"]) / 4)
    assert cogvsa.describe(m).neurons == 0
    assert error(run(m, Step(0.3, x="a")), "value", v["c"] * ~(2 * v["a"] - v["b"]) / 4) < 1e-3


def test_a_vector_with_one_large_component_is_held(run):
    m = Model(64)
    x = m.input("x", m.vocabulary(["a", "b"], unitary=True))
    m.when(x.present(), m.memory("held").set(x * ~x))
    held = run(m, Step(0.3, x="a"), Step(0.2)).value("held")
    assert held.similarity(Pointer.identity(64)) > 0.95
    assert held.length == pytest.approx(1, abs=0.15)


def test_comparison(run):
    m = Model(64)
    v = m.vocabulary(["a", "b"])
    m.signal("dot", m.input("x") @ m.input("y"))
    for other in (v["a"], v["b"], -v["a"]):
        dot = run(m, Step(0.2, x=v["a"], y=other))["dot"][-20:].mean()
        assert dot == pytest.approx(v["a"].v @ other.v, abs=0.06)


def test_numbers(run):
    m = Model(32)
    v = m.vocabulary(["a"])
    x, y = m.input("x", range=(-2, 3)), m.input("y", range=(0, 10))
    m.signal("product", x * y + 1)
    m.signal("tanh", x.apply(np.tanh))
    m.signal("scaled", x * m.input("pointer"))
    recording = run(m, Step(0.2, x=-1.5, y=8, pointer=v["a"]))
    assert recording["product"][-20:].mean() == pytest.approx(-11, abs=0.7)
    assert recording["tanh"][-20:].mean() == pytest.approx(np.tanh(-1.5), abs=0.05)
    assert error(recording, "scaled", -1.5 * v["a"]) < 0.25


@pytest.mark.parametrize("length", [0.4, 1, 3])
def test_normalisation(run, length):
    m = Model(64)
    a = m.vocabulary(["a"])["a"]
    m.signal("unit", m.input("x", length=3).normalised())
    recording = run(m, Step(0.6, x=a * length), Step(0.4))
    assert recording.value("unit", at=0.6).similarity(a) > 0.97
    assert recording.value("unit", at=0.6).length == pytest.approx(1, abs=0.1)
    assert recording.value("unit").length < 0.05


def test_numbers_are_right_at_the_ends_of_their_ranges(run):
    m = Model(16)
    terms = [m.input(name, range=(0, 1)) for name in "abcdefgh"]
    m.signal("square", sum(terms).apply(np.square))
    square = run(m, Step(0.2, **dict.fromkeys("abcdefgh", 1)))["square"][-20:].mean()
    assert square == pytest.approx(64, rel=0.06)


def test_a_gate_passes_all_or_nothing(run):
    m = Model(32)
    v = m.vocabulary(["a"])
    m.signal("passed", m.input("x").only_if(m.input("go", range=(0, 1)) > 0.5))
    assert error(run(m, Step(0.2, x=v["a"], go=1)), "passed", v["a"]) < 0.15
    assert run(m, Step(0.2, x=v["a"])).value("passed").length < 1e-3


def test_noise_has_its_stated_size(run):
    m = Model(64)
    m.noise("noise", 0.2, timescale=0.2)
    assert run(m, Step(4))["noise"][200:].std() == pytest.approx(0.2, rel=0.12)
