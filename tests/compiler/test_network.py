import nengo
import nengo_spa as spa
import numpy as np
import pytest

import cogvsa
from cogvsa import Model, Step


def binding(extra=False):
    m = Model(16)
    a, b = m.input("a"), m.input("b")
    if extra:
        m.when(a.present(), m.memory("extra", ["one", "more"]).set(b))
    m.signal("bound", a * b)
    return m


def test_the_summary_counts_the_networks_neurons():
    m = binding(extra=True)
    network, summary = cogvsa.compile(m), cogvsa.describe(m)
    assert type(network) is nengo.Network
    assert network.n_neurons == summary.neurons
    for name, ensembles in network.ensembles_of.items():
        assert sum(each.n_neurons for each in ensembles) == summary.parts[name].neurons
    assert f"{summary.neurons:,}" in str(summary)


def test_the_simulator_asks_for_a_model_to_be_compiled():
    with pytest.raises(cogvsa.CogvsaError, match=r"cogvsa\.compile"):
        cogvsa.Simulator(binding())


def test_equal_expressions_share_neurons():
    m = binding()
    once = cogvsa.describe(m).neurons
    m.signal("again", 2 * (m.parts["a"] * m.parts["b"]))
    assert cogvsa.describe(m).neurons == once


def test_adding_a_part_redraws_nothing_and_another_seed_does():
    def rates(model, seed):
        return [each.max_rates for each in cogvsa.compile(model, seed=seed).ensembles_of["bound"]]

    assert np.array_equal(rates(binding(), 0), rates(binding(extra=True), 0))
    assert not np.array_equal(rates(binding(), 0), rates(binding(), 1))


def test_it_joins_nengo_spa_modules_on_the_stock_simulator():
    m = binding()
    a, b = m.vocabulary(["x", "y"], unitary=True).pointers
    with spa.Network(seed=0) as network:
        compiled, state = cogvsa.compile(m), spa.State(16)
        nengo.Connection(nengo.Node(a.v), state.input)
        nengo.Connection(state.output, compiled.inputs["a"])
        nengo.Connection(nengo.Node(b.v), compiled.inputs["b"])
        probe = nengo.Probe(compiled.outputs["bound"], synapse=0.02)
    with nengo.Simulator(network, progress_bar=False) as simulator:
        simulator.run(0.15)
    assert cogvsa.Pointer(simulator.data[probe][-1]).similarity(a * b) > 0.97


def test_a_network_of_ones_own_is_a_part(run):
    m = Model(16)
    word = m.input("word", ["a", "b"])
    own = m.network("own", lambda: spa.State(16), word, among=["a", "b"], ideal=lambda x: x)
    m.cleanup("answer", own, among=["a", "b"])
    assert run(m, Step(0.2, word="b")).symbol("answer") == "b"


def test_a_network_of_ones_own_is_checked():
    m = Model(16)
    m.network("own", lambda: spa.State(32), m.input("word"))
    with pytest.raises(cogvsa.CogvsaError, match="'own' needs an `input` of size 16"):
        cogvsa.compile(m)
    with pytest.raises(cogvsa.CogvsaError, match="ideal=function"):
        cogvsa.simulate(m, [Step(0.1)], "ideal")
