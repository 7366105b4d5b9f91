"""The quick builder makes Nengo's neurons and decoders."""

import itertools

import nengo
import numpy as np
import pytest
from nengo.dists import Choice, Uniform
from nengo.exceptions import BuildError
from nengo.solvers import LstsqL2

from cogvsa.engine import Simulator


def assert_same_build(net, reference, tolerance=1e-4):
    with Simulator(net, progress_bar=False) as ours, reference(net) as theirs:
        for ensemble in net.all_ensembles:
            for found, expected in zip(ours.data[ensemble], theirs.data[ensemble], strict=True):
                assert np.allclose(found, expected, rtol=1e-14, atol=0)
        for connection in net.all_connections:
            found, expected = ours.data[connection], theirs.data[connection]
            miss = np.abs(found.weights - expected.weights).max()
            assert miss <= tolerance * np.abs(expected.weights).max(), connection
            assert np.array_equal(found.eval_points, expected.eval_points)
            assert np.allclose(
                found.solver_info["rmses"], expected.solver_info["rmses"], 0.01, 1e-6
            )


@pytest.mark.parametrize("reg", [0.1, 0.01, 0.0003])
def test_neurons_and_decoders(reference, reg):
    with nengo.Network(seed=1) as net:
        for size, dimensions in [(1, 1), (31, 1), (64, 2), (150, 5)]:
            ensemble = nengo.Ensemble(size, dimensions, radius=1.7, intercepts=Uniform(-1, 0.5))
            sink, solver = nengo.Node(size_in=dimensions), LstsqL2(reg=reg)
            nengo.Connection(ensemble, sink, solver=solver, transform=nengo.dists.Gaussian(0, 1))
            nengo.Connection(ensemble, sink, solver=solver, function=np.square, transform=-2)
            nengo.Connection(ensemble[0], sink[0], solver=solver)
            nengo.Connection(ensemble, sink, solver=solver, eval_points=Uniform(-1, 1))
    assert_same_build(net, reference)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x[0] * x[1],
        lambda x: (x[1], x[0] ** 2, 1.0),
        lambda x: x[::-1] * np.array([1, 2]),
        lambda x: x > 0.2,
        lambda x: x / max(1.0, np.linalg.norm(x) * 1.02),
        lambda x: x - x.mean(),
        lambda x: x - np.max(x),
        lambda x: 5.0 if x[0] > 0.95 else x[1],
        lambda x: sum(x) / len(x),
        lambda x: x if isinstance(x, np.ndarray) else -x,
    ],
)
def test_functions_are_applied_to_each_point_by_itself(reference, function):
    with nengo.Network(seed=2) as net:
        size = np.size(function(np.zeros(2)))
        nengo.Connection(nengo.Ensemble(40, 2), nengo.Node(size_in=size), function=function)
    assert_same_build(net, reference)


def test_only_ensembles_that_are_alike_share_a_solution(reference):
    points = np.linspace(-1, 1, 90)[:, None]
    variants = [{}, {}, {"radius": 2}, {"encoders": Choice([[1]])}, {"eval_points": points}]
    variants += [{"eval_points": points / 2}, {"neuron_type": nengo.LIF(tau_rc=0.03)}]
    with nengo.Network(seed=3) as net:
        sink = nengo.Node(size_in=1)
        for options, reg in itertools.product(variants, (0.1, 0.05)):
            ensemble = nengo.Ensemble(25, 1, seed=7, **options)
            for power in (1, 2):
                function = lambda x, power=power: x**power  # noqa: E731
                nengo.Connection(ensemble, sink, function=function, solver=LstsqL2(reg=reg))
    assert_same_build(net, reference)


def test_a_function_with_state_is_called_for_every_point():
    calls = []
    with nengo.Network(seed=4) as net:
        for _ in range(2):
            ensemble = nengo.Ensemble(10, 1, seed=1, n_eval_points=50)
            nengo.Connection(ensemble, ensemble, function=lambda x: calls.append(x) or x)
    calls.clear()
    Simulator(net, progress_bar=False).close()
    assert len(calls) == 100


def test_nengo_can_run_the_model_that_was_built():
    with nengo.Network(seed=5) as net:
        array = nengo.networks.EnsembleArray(30, 4)
        nengo.Connection(nengo.Node([0.1, 0.3, -0.5, 0.7]), array.input)
        probe = nengo.Probe(array.output, synapse=0.02)
    with Simulator(net, progress_bar=False) as ours:
        ours.run_steps(50)
    with nengo.Simulator(None, model=ours.model, progress_bar=False) as theirs:
        theirs.run_steps(50)
    assert np.allclose(ours.data[probe], theirs.data[probe], atol=1e-4)


@pytest.mark.parametrize(
    ("options", "function", "message"),
    [
        ({"intercepts": Choice([0.9]), "eval_points": [[0.0], [0.1]]}, None, "all zero"),
        ({}, lambda x: x + np.inf, "not finite"),
    ],
)
def test_decoders_that_cannot_be_solved(options, function, message):
    with nengo.Network(seed=6) as net:
        ensemble = nengo.Ensemble(4, 1, **options)
        nengo.Connection(ensemble, ensemble, function=function)
    with pytest.raises(BuildError, match=message):
        Simulator(net, progress_bar=False)
