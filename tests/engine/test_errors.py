"""Mistakes get a clear error, and long runs can be stopped."""

import _thread
import signal
import threading

import nengo
import numpy as np
import pytest
from nengo.exceptions import SimulationError

from cogvsa.engine import OutOfMemoryError, Simulator
from cogvsa.errors import InvalidValueError, MismatchError


@pytest.fixture
def net():
    with nengo.Network(seed=1) as network:
        network.cue, network.relay = nengo.Node([0, 0], label="cue"), nengo.Node(size_in=2)
        network.ensemble = nengo.Ensemble(50, 2)
        nengo.Connection(network.cue, network.ensemble)
    return network


@pytest.mark.parametrize(
    "options", [{"trials": 0}, {"trials": 2.5}, {"trials": True}, {"threads": -1}, {"dt": 0}]
)
def test_impossible_options(net, options):
    with pytest.raises(InvalidValueError, match=next(iter(options))):
        Simulator(net, **options)


def test_only_the_networks_sources_can_be_inputs(net):
    for wrong in (net.relay, net.ensemble, nengo.Node([0], add_to_container=False)):
        with pytest.raises(InvalidValueError, match="inputs lists"):
            Simulator(net, inputs=[wrong])


def test_wrong_feeds_and_seeds_change_nothing(net):
    with Simulator(net, progress_bar=False, trials=3, inputs=[net.cue]) as sim:
        for shape in ((3,), (2, 2), (3, 4, 2)):
            with pytest.raises(MismatchError, match=r"cue.*\(3, 5, 2\)"):
                sim.run_steps(5, feed={net.cue: np.zeros(shape)})
        with pytest.raises(InvalidValueError, match=r"cue.*non-finite"):
            sim.run_steps(5, feed={net.cue: [0, np.nan]})
        with pytest.raises(InvalidValueError, match="inputs"):
            sim.run_steps(5, feed={net.relay: [0, 0]})
        for seeds in ([1, 2, 3], [1, -2], [1, 0.5]):
            with pytest.raises(InvalidValueError, match="trial_seeds"):
                sim.reset(trials=2, trial_seeds=seeds)
        assert (sim.n_steps, sim.trials) == (0, 3)


@pytest.mark.parametrize(
    "output",
    [
        lambda t: [0, np.inf if t > 0.0045 else 0],
        nengo.processes.PresentInput([[0, 0], [0, np.nan]], 0.004),
    ],
)
def test_non_finite_input(net, output):
    net.cue.output = output
    with (
        Simulator(net, progress_bar=False) as sim,
        pytest.raises(SimulationError, match="non-finite"),
    ):
        sim.run_steps(10)


def test_non_finite_constant(net):
    with net, pytest.raises(ValueError, match="finite"):  # noqa: PT012
        nengo.Connection(net.cue, net.ensemble, transform=np.inf)
        Simulator(net, progress_bar=False)


def test_an_unstable_loop(net):
    with net:
        nengo.Connection(nengo.Node([1, 1]), net.relay)
        nengo.Connection(net.relay, net.relay, transform=1e30)
        nengo.Probe(net.relay)
    with (
        Simulator(net, progress_bar=False) as sim,
        pytest.raises(SimulationError, match="unstable"),
    ):
        sim.run_steps(50)


def test_probes_and_trials_that_would_not_fit(net):
    with net:
        nengo.Probe(net.cue)
        nengo.Probe(net.ensemble.neurons, label="spikes")
    with Simulator(net, progress_bar=False) as sim:
        with pytest.raises(OutOfMemoryError, match=r"spikes.*sample_every"):
            sim.run(1e9)
        with pytest.raises(OutOfMemoryError, match="fewer trials"):
            sim.reset(trials=10**12)
        sim.run_steps(2)
        assert sim.n_steps == 2


def test_ctrl_c_stops_a_run_that_would_take_days(net, request):
    # A shell starts its background jobs with Ctrl-C ignored, and the run would then never end.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    with Simulator(net, progress_bar=False, trials=4) as sim:
        threading.Timer(0.05, _thread.interrupt_main).start()
        with pytest.raises(KeyboardInterrupt):
            sim.run(1e9)
        stopped = sim.n_steps
        sim.run_steps(3)
        assert sim.n_steps == stopped + 3


def test_a_node_may_clear_the_probes_but_not_reset_its_simulator(net):
    actions = {}
    with net:
        probe = nengo.Probe(nengo.Node(lambda t: actions.get(round(1000 * t), list)() or t))
    with Simulator(net, progress_bar=False) as sim:
        actions |= {4: sim.clear_probes, 7: sim.reset}
        with pytest.raises(SimulationError, match="middle of a run"):
            sim.run_steps(10)
    assert np.allclose(sim.data[probe].ravel(), [0.004, 0.005, 0.006])


def test_closing_ends_the_threads(net):
    before = set(threading.enumerate())
    with Simulator(net, progress_bar=False, trials=4, threads=3) as sim:
        sim.run(1.0)
        assert len(set(threading.enumerate()) - before) == 2
    assert set(threading.enumerate()) <= before
