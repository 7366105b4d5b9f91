import nengo
import numpy as np
import pytest

import cogvsa
from cogvsa import Model, Step, lab
from cogvsa.backends import loihi
from cogvsa.backends.resources.meter import Meter


def steady(*rates):
    """Neurons that fire at these rates, whatever reaches them."""
    return nengo.Ensemble(
        len(rates),
        1,
        neuron_type=nengo.SpikingRectifiedLinear(
            initial_state={"voltage": nengo.dists.Choice([0.5])}
        ),
        gain=np.full(len(rates), 1e-9),
        bias=np.array(rates, float),
    )


def counted(network, parts, readouts):
    meter = Meter(network, parts, readouts)
    with cogvsa.Simulator(network, progress_bar=False) as simulator:
        simulator.run(0.1)
        meter.take(simulator)
    return {name: usage[:4] for name, usage in meter.usage().items()}


def test_a_network_that_can_be_counted_by_hand():
    with nengo.Network(seed=0) as network:
        given, bias = nengo.Node(lambda t: [1, 1]), nengo.Node(1.0)
        a, b, c = steady(100, 200), steady(50, 50, 50), steady(0, 0, 0, 10)
        relay, out = nengo.Node(size_in=2), nengo.Node(size_in=2)
        nengo.Connection(given, a, transform=[[1, 0]])
        nengo.Connection(bias, b)
        # Two paths join a and b, and one pair of neurons is still one synapse.
        nengo.Connection(a, relay, transform=[[1], [2]])
        nengo.Connection(relay, b, transform=[[1, 1]])
        nengo.Connection(b, b)
        nengo.Connection(a.neurons[1], c.neurons[:2], transform=[[1], [1]])
        nengo.Connection(c, out[0])
    assert counted(network, {"a": [a], "b": [b], "c": [c]}, {"c": out}) == {
        # One number of the input reaches two neurons, and carries no spikes.
        "a": (2, 2, 10 + 20, 0),
        "b": (3, 2 * 3 + 3 * 3, 15, 30 * 3 + 15 * 3),
        # Two synapses from one neuron of a, and four to the read-out.
        "c": (4, 2 + 4, 1, 20 * 2 + 1),
    }


def test_a_convolution_joins_only_neighbours():
    with nengo.Network(seed=0) as network:
        a, b = steady(10, 10, 10, 10), steady(0, 0, 0)
        pairs = nengo.Convolution(1, (4, 1), kernel_size=(2,), strides=(1,))
        nengo.Connection(a.neurons, b.neurons, transform=pairs)
    assert counted(network, {"a": [a], "b": [b]}, {})["b"] == (3, 6, 0, 6)


def test_a_cleanup_of_two_symbols():
    """The case that docs/export.md works through."""
    m = Model(8)
    m.cleanup("answer", m.input("cue", ["red", "blue"]), among=["red", "blue"])
    report = lab.resources(m, [Step(0.2, cue="red")])
    assert report.parts["answer"][:4] == report.total[:4]
    assert report.total[:2] == (128, 8 * 64 + 64 * 64 + 64 * 64 + 64 * 32 + 64 * 8)

    plan = loihi.layout(m)
    assert (report.cores, report.chips) == (plan.cores, 1)
    assert sum(each.cores for each in report.parts.values()) == pytest.approx(plan.cores)

    network = cogvsa.compile(m)
    with network:
        nengo.Connection(nengo.Node(m.space.vector("red")), network.inputs["cue"], synapse=None)
        probes = [nengo.Probe(each.neurons) for each in network.ensembles_of["answer"]]
    with cogvsa.Simulator(network, progress_bar=False) as simulator:
        simulator.run(0.2)
    spikes = [np.count_nonzero(simulator.data[probe]) for probe in probes]
    rivals, winners = sum(spikes[:2]), sum(spikes[2:])
    assert min(rivals, winners) > 100
    assert report.total[2:4] == (rivals + winners, rivals * 128 + winners * (32 + 8))


def test_learning_synapses_count_in_full_and_a_trial_may_watch_the_model():
    m = Model(4)
    cue, links = m.input("cue", ["a"]), m.associations("links", among=["a"])
    m.signal("recalled", links.recall(cue))
    m.when(m.input("teach", range=(0, 1)) > 0.5, links.learn(cue, cue))

    def trial():
        while (yield Step(0.05, cue="a", teach=1)).value("recalled").v @ m.space.vector("a") < 0.1:
            pass

    with_readout, without = (
        lab.resources(m, trial(), outputs=name) for name in ("recalled", "cue")
    )
    assert 0.1 < with_readout.seconds < 0.4
    assert with_readout.parts["recalled"].synapses == 4 * 32 * 4
    assert "recalled" not in without.parts


def test_a_model_too_large_for_loihi_is_still_counted(monkeypatch):
    monkeypatch.setattr(loihi.layouts, "MOST_CHIPS", 0)
    m = Model(4)
    m.cleanup("answer", m.input("cue", ["a"]), among=["a"])
    report = lab.resources(m, [Step(0.05, cue="a")])
    assert (report.total.neurons, report.total.cores, report.chips) == (64, None, None)
    assert "the limit is 0 chips" in str(report)


def test_a_network_of_your_own_is_counted():
    m = Model(4)
    m.network("mine", lambda: nengo.networks.EnsembleArray(5, 4), m.input("cue", ["a"]))
    total = lab.resources(m, [Step(0.05, cue="a")]).total
    assert (total.neurons, total.synapses) == (20, 40)
    assert total.synaptic_operations == total.spikes > 0


def test_a_semantic_memory_is_counted_for_a_probe(tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("River bank mud.\nMoney bank.\n")
    options = {"corpus": corpus, "experiment": "word-similarity"}
    report = lab.resources("instances", "river", parameters={"dimensions": 0}, **options)
    # Six neurons a sentence, each with a synapse from each of its words and one back to it.
    assert report.parts["traces"][:2] == (12, 6 * (3 + 2))
    assert report.parts["echo"].synapses == 6 * (3 + 2)
    assert report.total.synaptic_operations == 3 * report.total.spikes > 0
    with pytest.raises(cogvsa.CogvsaError, match="Beagle has no neurons"):
        lab.resources("beagle", "river", **options)
