"""Exported files do what their models do, when run with nothing but the package nir."""

import json
from itertools import pairwise

import nir
import numpy as np
import pytest

from cogvsa import Model, Step, describe, lab, simulate
from cogvsa.backends.export import layout, to_nir
from cogvsa.language import Analog


@pytest.fixture
def exported(load, tmp_path):
    def make(model, **options):
        lab.export(model, tmp_path / "model.nir", overwrite=True, **options)
        return load(tmp_path / "model.nir")

    return make


def assert_like(decoded, wanted, cosine=0.97):
    length, full = np.linalg.norm(decoded), np.linalg.norm(wanted)
    assert decoded @ wanted / (length * full) > cosine
    assert length == pytest.approx(full, rel=0.1)


def counter(seed=0):
    m = Model(16, seed=seed)
    state = m.buffer("state", list("abcd"), initial="a")
    for now, then in pairwise("abcd"):
        m.rule(f"to {then}", when=state.matches(now), do=state.set(then))
    m.rule("keep", when=state.matches("d"), do=m.memory("held").set(m.input("seen", ["x"])))
    return m


@pytest.mark.parametrize(
    ("seed", "options"), [(0, {}), (1, {"synapses": "LI"}), (2, {"dt": 0.0002})]
)
def test_binding_is_cleaned_up_and_remembered(exported, seed, options):
    m = Model(16, seed=seed)
    keys = m.vocabulary(["key"], unitary=True)
    word, key = m.input("word", ["x", "y", "z"]), m.input("key", keys)
    bound = m.signal("bound", word * key)
    m.cleanup("clean", bound * ~keys["key"], among=["x", "y", "z"])
    m.when(word.present(), m.memory("held").set(word))
    network = exported(m, seed=seed, **options)

    y, k = network.symbols["y"], network.symbols["key"]
    read = network.run(0.15, word="y", key="key")
    assert_like(read["bound"][-1], np.fft.irfft(np.fft.rfft(y) * np.fft.rfft(k)))
    assert_like(read["clean"][-1], y, 0.999)
    read = network.run(0.4)
    assert_like(read["held"][-1], y)
    assert np.linalg.norm(read["clean"][-1]) < 0.01


@pytest.mark.parametrize("seed", [0, 1])
def test_rules_fire_when_they_do_without_neurons(exported, seed):
    network = exported(m := counter(seed), seed=seed)
    read = network.run(0.45, seen="x")
    starts = np.argwhere(np.diff((read["rules"] > 0.5).astype(int), axis=0) > 0)
    ideal = simulate(m, [Step(0.45, seen="x")], "ideal").firings
    assert [network.outputs[-1]["rules"][rule] for _, rule in starts] == [f.rule for f in ideal]
    assert starts[:, 0] / 1000 == pytest.approx([f.start for f in ideal], rel=0.1)
    assert_like(read["held"][-1], network.symbols["x"])


def test_a_memory_saturates_and_fades_as_in_the_compiled_network(exported):
    m = Model(16)
    seen = m.input("seen", ["x"])
    full, leaky = m.memory("full", length=1, saturates=True), m.memory("leaky", decay=0.5)
    m.when(seen.present(), full.integrate(seen, over=0.05), leaky.set(seen))
    network = exported(m)
    network.run(0.3, seen="x")
    read = network.run(0.4)
    ideal = simulate(m, [Step(0.3, seen="x"), Step(0.4)], "ideal")
    for name in "full", "leaky":
        assert_like(read[name][-1], ideal[name][-1], 0.95)


def test_a_decision_takes_as_long_as_without_neurons(exported):
    m = Model(16)
    m.decision("choice", m.input("seen", ["x", "y"]), over=0.3)
    network = exported(m)
    chosen = network.run(0.5, seen="y")["choice"] @ network.symbols["y"] > 0.5
    (ideal,) = simulate(m, [Step(0.5, seen="y")], "ideal").responses("choice")
    assert chosen[-1]
    assert chosen.argmax() / 1000 == pytest.approx(ideal.start, rel=0.1)


def test_noise_that_is_supplied_has_the_declared_size(exported):
    m = Model(64)
    m.noise("whim", 0.3, timescale=0.2)
    read = exported(m, noise_as_input=True).run(2.0)
    assert read["whim"][500:].std() == pytest.approx(0.3, rel=0.1)


def test_a_mapping_pairs_the_like_elements(exported):
    m = Model(32)
    things = m.vocabulary(["p", "q"], orthogonal=True).pointers
    base, target = Analog(["a", "b"], [0, 0]), Analog(["c", "d"], [0, 0])
    m.mapping("pairs", m.display("shown", 2), things, base, target)
    network = exported(m)
    read = network.run(0.8, shown=things.v[::-1].ravel())
    pairs = np.array(network.outputs[0]["pairs"])
    assert pairs[read["pairs"][-1] > 0.5].tolist() == [["a", "d"], ["b", "c"]]


def test_neurons_that_no_input_reaches_still_run(exported):
    m = Model(16)
    m.memory("level", range=(0, 1), initial=0.6)
    assert exported(m).run(0.2)["level"][-20:].mean() == pytest.approx(0.6, abs=0.05)


def test_the_cutting_into_blocks_changes_no_delay(exported, monkeypatch):
    whole = exported(counter()).run(0.13, seen="x")
    monkeypatch.setattr(layout, "_UNITS", 24)
    monkeypatch.setattr(layout, "_SYNAPSES", 30)
    cut = exported(counter())
    assert set(cut.order) == set(cut.graph.nodes)
    assert cut.order[-1] == "output"
    assert whole["rules"].max() > 0.5
    for name, values in cut.run(0.13, seen="x").items():
        np.testing.assert_allclose(values, whole[name], atol=1e-3)


def test_the_default_has_only_nodes_that_norse_imports_and_all_the_neurons():
    nodes = to_nir(m := counter()).nodes.values()
    assert set(map(type, nodes)) == {nir.Input, nir.Output, nir.Linear, nir.Affine, nir.LIF}
    layers = [node for node in nodes if isinstance(node, nir.LIF)]
    # Norse ignores both.
    assert all((each.r == 1).all() and not each.v_reset.any() for each in layers)
    listed = [each for layer in layers for each in json.loads(layer.metadata["populations"])]
    assert sum(len(each.tau) for each in layers) == describe(m).neurons
    assert sum(each["neurons"] for each in listed) == describe(m).neurons


def test_weights_grow_with_the_neurons_and_not_their_square():
    def weights(count):
        m = Model(16)
        m.cleanup("clean", m.input("cue"), among=[f"w{i}" for i in range(count)])
        nodes = to_nir(m).nodes.values()
        return sum(node.weight.size for node in nodes if hasattr(node, "weight"))

    assert weights(1000) < 5 * weights(250)
