import sys

import neo
import numpy as np
import pytest

import cogvsa
from cogvsa import CogvsaError, Step


def test_a_segment_holds_the_spikes_values_and_firings(recording, odd):
    segment = recording.to_neo()
    trains = segment.filter(part=odd, objects=neo.SpikeTrain)
    assert len(trains) == len(recording.spikes[odd]) > 0
    for train in trains:
        steps = np.flatnonzero(recording.rasters[odd][:, train.annotations["neuron"]])
        np.testing.assert_allclose(train.rescale("ms").magnitude, steps + 1)
        assert (train.t_start.item(), train.t_stop.item()) == pytest.approx((0, 0.6))
    (twice,) = segment.filter(name="twice")
    np.testing.assert_allclose(twice.times.rescale("s").magnitude, recording.t)
    np.testing.assert_array_equal(twice.magnitude, recording["twice"])
    (rules,), (firing,) = segment.epochs, recording.firings
    assert rules.labels.tolist() == [odd]
    assert (rules.times + rules.durations).item() == pytest.approx(firing.end)


def test_neo_writes_and_reads_it(recording, tmp_path):
    block = neo.Block()
    block.segments.append(recording.to_neo())
    neo.NeoMatlabIO(tmp_path / "trial.mat").write_block(block)
    (read,) = neo.NeoMatlabIO(tmp_path / "trial.mat").read_block().segments
    counts = [len(train) for trains in recording.spikes.values() for train in trains]
    assert [len(train) for train in read.spiketrains] == counts


def test_more_neurons_can_be_recorded_and_a_step_keeps_its_times():
    m = cogvsa.Model(16)
    m.cleanup("said", m.input("word", ["a", "b", "c"]), among=["a", "b", "c"])

    def trial():
        yield Step(0.05)
        return (yield Step(0.1, word="a"))

    trains = cogvsa.simulate(m, trial(), spikes=10**6, threads=1).result.to_neo().spiketrains
    assert len(trains) == cogvsa.describe(m).neurons
    assert (trains.t_start.item(), trains.t_stop.item()) == pytest.approx((0.05, 0.15))


def test_what_is_missing_is_named(model, recording, monkeypatch):
    with pytest.raises(CogvsaError, match="spikes=True"):
        cogvsa.simulate(model, [Step(0.01)], "ideal").to_neo()
    monkeypatch.setitem(sys.modules, "neo", None)
    with pytest.raises(CogvsaError, match=r"needs neo.*\[neo\]"):
        recording.to_neo()
