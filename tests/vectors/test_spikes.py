"""The other algebras in spikes; the notebook's test covers the classic results in hrr."""

import pytest

from cogvsa import CogvsaError, Model, Step, simulate
from cogvsa.backends.transformation import learn_in_spikes
from cogvsa.vectors import Vocabulary


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("name", "d"), [("map", 50), ("vtb", 25), ("tvtb", 25)])
def test_binding_in_spikes_is_the_algebra(name, d, seed):
    m = Model(d, algebra=name, seed=seed)
    v = m.vocabulary(["a", "b"])
    x, y = m.input("x", v), m.input("y", v)
    m.signal("bound", x * ~y)
    bound = simulate(m, [Step(0.1, x="a", y="b")], seed=seed).value("bound")
    exact = v["a"] * ~v["b"]
    assert 0 < (bound - exact).length < 0.25 * exact.length


@pytest.mark.parametrize("name", ["fhrr", "bsc", "block"])
def test_the_rest_say_that_they_do_not_compile(name):
    with pytest.raises(CogvsaError, match="does not compile to spikes"):
        Model(64, algebra=name)


@pytest.mark.parametrize(
    ("name", "d", "backend"),
    [("map", 32, "spiking"), ("vtb", 16, "spiking"), ("tvtb", 16, "spiking"), ("hrr", 6, "nengo")],
)
def test_pes_finds_a_hidden_transformation(name, d, backend):
    pointers = Vocabulary(map(str, range(12)), d, algebra=name, unitary=True).pointers
    hidden, sources, new = pointers[0], pointers[1:11], pointers[11]
    learned = learn_in_spikes(sources, sources * hidden, new, backend=backend)
    assert learned.transformation.similarity(hidden) > 0.95
    assert learned.answers.similarity(new * hidden) > 0.9
    assert learned.answers.length == pytest.approx(0.86 * new.length, rel=0.2)


def test_nothing_is_learned_without_the_neurons_that_compute_the_error():
    a, b = Vocabulary(["a", "b"], 16).pointers
    assert learn_in_spikes(a, b, a, lesions={"error": 1.0}).transformation.length < 0.05
