"""Batches, feeds, threads and saved states."""

import pickle
import types

import nengo
import nengo_spa as spa
import numpy as np
import pytest
from nengo.processes import FilteredNoise, WhiteNoise, WhiteSignal
from scipy import stats

from cogvsa.engine import PerTrial, Simulator, State
from cogvsa.errors import InvalidValueError, MismatchError

SIZE = 24


def make_model(python):
    """Large enough to be split between threads, with noise, learning and every kind of kernel."""
    with nengo.Network(seed=1) as net:
        cue = nengo.Node(np.ones(SIZE))
        array = nengo.networks.EnsembleArray(400, SIZE, seed=2)
        for ensemble in array.ensembles:
            ensemble.seed = 3
        wide = nengo.Ensemble(2200, SIZE, n_eval_points=40, noise=WhiteNoise(scale=False))
        nengo.Connection(cue, array.input)
        nengo.Connection(nengo.Node(FilteredNoise(scale=False, seed=4), size_out=SIZE), array.input)
        nengo.Connection(array.output, wide, transform=nengo.dists.Gaussian(0, 0.2))
        learned = nengo.Connection(wide, array.input, transform=0, learning_rule_type=nengo.PES())
        nengo.Connection(cue, learned.learning_rule)
        if python:
            squash = nengo.Node(lambda t, x: np.tanh(x), size_in=SIZE)
            nengo.Connection(array.output, squash, synapse=None)
            nengo.Connection(squash, wide, synapse=None)
            for output in (
                np.cos,
                WhiteSignal(1, 20),
                WhiteNoise(nengo.dists.Uniform(0, 1), False),
            ):
                nengo.Connection(nengo.Node(output), wide[0])
            poisson = nengo.Ensemble(9, 1, neuron_type=nengo.PoissonSpiking(nengo.LIFRate()))
            nengo.Connection(poisson, wide[1])
        probe = nengo.Probe(wide, synapse=0.01, sample_every=0.003)
    return types.SimpleNamespace(net=net, cue=cue, probe=probe)


@pytest.fixture(scope="module", params=[False, True], ids=["compiled", "python"])
def model(request):
    return make_model(request.param)


@pytest.fixture(scope="module")
def shared(model):
    with Simulator(model.net, progress_bar=False, inputs=[model.cue], threads=2) as simulator:
        yield simulator


@pytest.fixture
def sim(shared):
    shared.reset(seed=0, trials=None)
    return shared


def cues(trials):
    return np.random.default_rng(0).uniform(-0.5, 0.5, (trials, SIZE))


def test_a_trial_does_not_depend_on_threads_batch_or_slot(model, sim):
    def run(simulator, trials):
        simulator.reset(trial_seeds=[100 + trial for trial in trials])
        simulator.run_steps(60, feed={model.cue: cues(11)[trials]})
        return simulator.data[model.probe]

    everything = run(sim, list(range(11)))
    assert everything.shape == (11, 20, SIZE)
    for threads in (1, 2, 5):
        with Simulator(model.net, progress_bar=False, inputs=[model.cue], threads=threads) as other:
            for trials in ([4], [9, 2], [10, 0, 3]):
                assert np.array_equal(run(other, trials), everything[trials])


def test_trials_differ_by_their_seeds_only(model, sim):
    sim.reset(trial_seeds=[1, 2, 1])
    sim.run_steps(30)
    first, second, third = sim.data[model.probe]
    assert np.array_equal(first, third)
    assert not np.allclose(first, second)


def test_short_runs_add_up_to_a_long_one(model, sim):
    tape = np.random.default_rng(1).uniform(-0.5, 0.5, (2, 40, SIZE))
    sim.reset(trials=2)
    sim.run_steps(40, feed={model.cue: tape})
    whole, parts = sim.data[model.probe], []
    sim.reset()
    for step in range(40):
        sim.run_steps(1, feed={model.cue: tape[:, step]})
        if step % 8 == 7:
            parts.append(sim.data[model.probe])
            sim.clear_probes()
    assert np.array_equal(np.concatenate(parts, axis=1), whole)


def test_dropping_trials_leaves_the_others_as_they_were(model, sim):
    sim.reset(trials=5)
    sim.run_steps(20, feed={model.cue: cues(5)})
    sim.run_steps(20, feed={model.cue: -cues(5)})
    whole = sim.data[model.probe]
    sim.reset()
    sim.run_steps(20, feed={model.cue: cues(5)})
    sim.keep_trials([4, 1, 2])
    sim.run_steps(10, feed={model.cue: -cues(5)[[4, 1, 2]]})
    sim.keep_trials([True, False, True])
    sim.run_steps(10)
    assert np.array_equal(sim.data[model.probe], whole[[4, 2]])
    for wrong in ([2], [0, 0], [-1], [0.5], [True]):
        with pytest.raises(InvalidValueError, match="positions"):
            sim.keep_trials(wrong)
    sim.keep_trials([])
    sim.run_steps(3)
    sim.reset()
    assert sim.trials == 5


@pytest.mark.parametrize("trials", [None, 3])
def test_a_restored_state_has_the_same_future(model, sim, trials, tmp_path):
    sim.reset(trials=trials)
    sim.run_steps(20, feed={model.cue: cues(1)[0]})
    sim.save_state().write(tmp_path / "state")
    sim.run_steps(20)
    expected = sim.data[model.probe]
    with Simulator(model.net, seed=99, progress_bar=False, inputs=[model.cue]) as other:
        other.restore_state(State.read(tmp_path / "state"))
        assert (other.n_steps, other.trials) == (20, trials)
        other.run_steps(20)
    assert np.array_equal(other.data[model.probe], expected)


def test_one_state_can_start_many_trials(model, sim):
    sim.run_steps(21)
    state, before = sim.save_state(), sim.data[model.probe]
    sim.reset(trials=2)
    sim.restore_state(state)
    sim.run_steps(21)
    first, second = sim.data[model.probe]
    assert np.array_equal(first[:7], before)
    assert np.array_equal(second[:7], before)
    assert not np.allclose(first[7:], second[7:])


def small(seed=1):
    with nengo.Network(seed=seed) as net:
        net.cue, ensemble = nengo.Node([5.0, 5.0]), nengo.Ensemble(20, 2)
        nengo.Connection(net.cue, ensemble)
        net.echo, net.probe = nengo.Probe(net.cue), nengo.Probe(ensemble)
    return net


def test_states_are_refused_where_they_do_not_belong(tmp_path):
    with (
        Simulator(small(1), progress_bar=False) as one,
        Simulator(small(2), progress_bar=False) as two,
    ):
        state = one.save_state()
        with pytest.raises(MismatchError, match="another build"):
            two.restore_state(state)
    state.write(path := tmp_path / "state.npz")
    with pytest.raises(InvalidValueError, match="exists"):
        state.write(path)
    for damaged in (path.read_bytes()[:300], b"", b"time,value\n"):
        path.write_bytes(damaged)
        with pytest.raises(InvalidValueError, match="not a saved"):
            State.read(path)


def test_a_pickled_batch_goes_on():
    net = small()
    with Simulator(net, progress_bar=False, trials=2, inputs=[net.cue]) as sim:
        sim.run_steps(10, feed={net.cue: cues(2)[:, :2]})
        with pickle.loads(pickle.dumps(sim)) as twin:
            twin.run_steps(10)
        sim.run_steps(10)
    assert np.array_equal(twin.data[twin.model.toplevel.probe], sim.data[net.probe])


def test_a_fed_value_stays_until_the_next_feed_or_reset():
    net = small()
    with Simulator(net, progress_bar=False, inputs=[net.cue]) as sim:
        sim.step()
        sim.run_steps(2, feed={net.cue: [[[1, 2], [3, 4]]]})
        sim.step()
        sim.run(0.001, feed={net.cue: [6, 7]})
        assert sim.data[net.echo].tolist() == [[0, 0], [1, 2], [3, 4], [3, 4], [6, 7]]
        sim.reset()
        sim.step()
        assert sim.data[net.echo].tolist() == [[0, 0]]


def test_compiled_noise_is_white_and_normal():
    with nengo.Network(seed=1) as net:
        process = WhiteNoise(nengo.dists.Gaussian(2, 3), scale=False)
        probes = [nengo.Probe(nengo.Node(process, size_out=2500)) for _ in range(2)]
    with Simulator(net, progress_bar=False, trials=2) as sim:
        sim.run_steps(30)
    noise = (np.array([sim.data[probe] for probe in probes]) - 2) / 3
    assert stats.kstest(noise.ravel(), "norm").pvalue > 0.001
    for axis in range(4):  # between nodes, trials, steps and dimensions
        assert abs(np.mean(noise * np.roll(noise, 1, axis))) < 0.01
    assert abs(np.mean(noise * np.roll(noise, 2048, 3))) < 0.01


class Counter:
    def __init__(self, start=0):
        self.total = start

    def __call__(self, t, x):
        self.total += 1
        return self.total


def stateful_functions():
    seen, level, rng, count = [], np.zeros(1), np.random.default_rng(0), 0

    def remember(t, x):
        seen.append(x)

    def accumulate(t, x):
        level[:] += x

    def tally(t, x):
        nonlocal count
        count += 1

    return [
        Counter(),
        remember,
        accumulate,
        tally,
        lambda t, x: np.add(level, x, out=level),
        lambda t, x: remember(t, x),
        lambda t, x: x + rng.normal(),
    ]


@pytest.mark.parametrize("function", stateful_functions())
def test_a_function_with_state_cannot_be_shared_by_trials(function):
    with nengo.Network() as net:
        nengo.Node(function, size_in=1, label="world")
    with (
        Simulator(net, progress_bar=False) as sim,
        pytest.raises(InvalidValueError, match="PerTrial"),
    ):
        sim.reset(trials=2)


def test_a_random_stimulus_cannot_be_shared_by_trials():
    rng = np.random.default_rng(0)
    with nengo.Network() as net:
        nengo.Node(lambda t: rng.normal(), label="dice")
    with pytest.raises(InvalidValueError, match="dice"):
        Simulator(net, progress_bar=False, trials=2)


class Tally(nengo.Process):
    total = 0

    def make_step(self, *_):
        def step(t):
            self.total += 1
            return self.total

        return step


def test_a_process_that_keeps_state_in_itself_is_copied_for_each_trial():
    with nengo.Network() as net:
        probe = nengo.Probe(nengo.Node(Tally()))
    with Simulator(net, progress_bar=False, trials=2) as sim:
        sim.run_steps(2)
    assert sim.data[probe][..., 0].tolist() == [[1, 2], [1, 2]]


def test_each_trial_can_have_a_function_of_its_own():
    vocab = spa.Vocabulary(16)
    vocab.populate("W0; W1")
    with spa.Network() as net:
        counted = nengo.Probe(nengo.Node(PerTrial(lambda trial: Counter(10 * trial)), size_in=1))
        words = spa.Transcode(PerTrial(lambda trial: lambda t: f"W{trial}"), output_vocab=vocab)
        shown = nengo.Probe(words.output)
    with Simulator(net, progress_bar=False, trials=2) as sim:
        for _ in range(2):
            sim.reset()
            sim.run_steps(3)
            assert sim.data[counted][..., 0].tolist() == [[1, 2, 3], [11, 12, 13]]
            assert np.array_equal(sim.data[shown][:, -1], vocab.vectors)
