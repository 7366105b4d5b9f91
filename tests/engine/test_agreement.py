"""With the same seed, the engine gives what Nengo gives."""

import nengo
import nengo_spa as spa
import numpy as np
import pytest
from nengo.builder import Builder, Operator, Signal
from nengo.builder.operator import Copy
from nengo.exceptions import BuildError
from nengo.processes import FilteredNoise, Piecewise, PresentInput, WhiteNoise, WhiteSignal

from cogvsa.engine import Simulator


class Softplus(nengo.RectifiedLinear):
    def step(self, dt, J, output):
        output[...] = np.logaddexp(0, J)


class Doubling(nengo.Lowpass):
    def make_step(self, *arguments):
        step = super().make_step(*arguments)
        return lambda t, x: 2 * step(t, x)


def wave(size=1):
    return nengo.Node(lambda t: 0.7 * np.sin(25 * t + np.arange(size)) / np.sqrt(size))


@pytest.mark.parametrize(
    "neurons",
    [
        nengo.LIF(),
        nengo.LIF(tau_rc=0.05, tau_ref=0.0005, amplitude=0.1),
        nengo.LIF(min_voltage=-1),
        nengo.LIF(tau_rc=0.003),
        nengo.LIF(initial_state={"voltage": nengo.dists.Choice([0.5])}),
        nengo.AdaptiveLIF(tau_n=0.1),
        nengo.LIFRate(),
        nengo.AdaptiveLIFRate(tau_n=0.1),
        nengo.RectifiedLinear(),
        nengo.SpikingRectifiedLinear(),
        nengo.Sigmoid(),
        nengo.Tanh(),
        nengo.RegularSpiking(nengo.LIFRate()),
        nengo.Direct(),
        Softplus(),
    ],
    ids=repr,
)
def test_neuron_types_in_arrays_and_alone(agrees, neurons):
    with nengo.Network(seed=1) as net:
        net.config[nengo.Ensemble].neuron_type = neurons
        array, alone, source = nengo.networks.EnsembleArray(21, 6), nengo.Ensemble(70, 6), wave(6)
        nengo.Connection(source, array.input)
        nengo.Connection(source, alone)
        nengo.Probe(array.output, synapse=0.02)
        nengo.Probe(alone, synapse=0.02)
    agrees(net, 1e-2)


@pytest.mark.parametrize("kind", [nengo.PoissonSpiking, nengo.StochasticSpiking])
def test_random_spikes_carry_the_value(kind):
    values = np.linspace(-0.6, 0.6, 5)
    with nengo.Network(seed=1) as net:
        array = nengo.networks.EnsembleArray(100, 5, neuron_type=kind(nengo.LIFRate()))
        nengo.Connection(nengo.Node(values), array.input, synapse=None)
        probe = nengo.Probe(array.output)
    with Simulator(net, progress_bar=False, trials=2) as sim:
        sim.run_steps(500)
    assert np.allclose(sim.data[probe].mean(axis=1), values, atol=0.07)
    assert not np.allclose(*sim.data[probe])


@pytest.mark.parametrize("dt", [0.0002, 0.001, 0.004, 0.01])
def test_spikes_fall_in_the_same_steps(agrees, dt):
    with nengo.Network(seed=2) as net:
        ensemble = nengo.Ensemble(90, 1)
        nengo.Connection(wave(), ensemble)
        nengo.Probe(ensemble.neurons)
    agrees(net, 0.05, dt=dt)  # allows one spike in a thousand to move


@pytest.mark.parametrize("inputs", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("outputs", [1, 2, 3, 70])
def test_every_shape_of_ensemble(agrees, inputs, outputs):
    mixing = np.random.default_rng(0).normal(size=(outputs, inputs))
    with nengo.Network(seed=3) as net:
        source, sink = wave(inputs), nengo.Node(size_in=outputs)
        for size in (20, 33, 47, 64, 300):
            ensemble = nengo.Ensemble(size, inputs, n_eval_points=200)
            nengo.Connection(source, ensemble)
            nengo.Connection(ensemble, sink, function=lambda x: np.cos(mixing @ x))
        nengo.Probe(sink, synapse=0.02)
    agrees(net, steps=60)


@pytest.mark.parametrize(
    "synapse",
    [
        None,
        0,
        0.01,
        nengo.Alpha(0.01),
        nengo.LinearFilter([0.01, 0], [0.01, 1]),
        nengo.LinearFilter([1], [1e-6, 2e-4, 0.02, 1]),
        nengo.LinearFilter([0.5, 0.2], [1, -0.3], analog=False),
        nengo.Triangle(0.01),
        Doubling(0.01),
    ],
    ids=repr,
)
def test_synapses_in_every_position(agrees, synapse):
    with nengo.Network(seed=1) as net:
        source, sink = wave(3), nengo.Node(size_in=3)
        connection = nengo.Connection(source, sink, synapse=synapse, transform=[1, -2, 3])
        nengo.Probe(sink, synapse=synapse)
        nengo.Probe(connection, "output")
        if isinstance(synapse, nengo.synapses.Synapse):
            node = nengo.Node(synapse, size_in=3, size_out=3)
            nengo.Connection(source, node, synapse=None)
            nengo.Probe(node)
    agrees(net, 1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_random_linear_networks(agrees, seed):
    """Folding must keep every slice, gain, delay and sum as it was."""
    rng = np.random.default_rng(seed)

    def part(node):
        size = node.size_out
        choices = [
            slice(None),
            slice(1, None),
            slice(None, None, -2),
            list(rng.permutation(size)[:4]),
        ]
        return node[choices[rng.integers(4)]]

    with nengo.Network(seed=seed) as net:
        nodes = [wave(40), nengo.Node(rng.normal(size=9))]
        nodes += [nengo.Node(size_in=int(size)) for size in rng.choice([2, 3, 17, 50], 7)]
        nodes.insert(5, nengo.Node(lambda t, x: np.tanh(x), size_in=5))
        for number in range(30):
            post = 2 + number % 8
            pre = rng.integers(post if number < 8 else len(nodes))
            a, b = part(nodes[pre]), part(nodes[post])
            shape = (b.size_in, a.size_out)
            transform = [
                rng.normal(size=shape),
                rng.normal(size=shape) * (rng.random(shape) < 0.05) + np.eye(*shape),
                np.outer(rng.normal(size=shape[0]), rng.normal(size=shape[1])),
                np.eye(*shape) - 0.5,
            ][rng.integers(4)] / a.size_out
            synapses = [0, 0.005, 0.005, 0.02] + [None] * 4 * int(pre < post)
            nengo.Connection(
                a, b, transform=transform, synapse=synapses[rng.integers(len(synapses))]
            )
        for node in nodes[3::2]:
            nengo.Probe(node, synapse=[None, 0.005][rng.integers(2)], sample_every=0.0025)
    agrees(net, 1e-5, steps=60)


def test_a_profile_with_vanishing_tails(agrees):
    bump = np.exp(-(np.linspace(-12, 12, 50)[:, None] ** 2))
    with nengo.Network(seed=1) as net:
        ensemble, sink = nengo.Ensemble(30, 1), nengo.Node(size_in=50)
        nengo.Connection(wave(), ensemble)
        nengo.Connection(ensemble, sink, transform=bump)
        nengo.Connection(wave(), sink, transform=bump)
        nengo.Probe(sink)
    agrees(net)


def test_action_selection_and_binding(agrees):
    with spa.Network(
        vocabs=spa.vocabulary.VocabularyMap(rng=np.random.RandomState(0)), seed=4
    ) as net:
        seen = spa.Transcode(lambda t: "A" if t < 0.1 else spa.sym.B, output_vocab=8)
        net.config[spa.State].subdimensions = 4
        net.config[spa.Bind].neurons_per_dimension = 40
        other, result = spa.Transcode("C", output_vocab=8), spa.State(8)
        with spa.ActionSelection():
            spa.ifmax(spa.dot(seen, spa.sym.A), seen * other >> result)
            spa.ifmax(spa.dot(seen, spa.sym.B), other >> result)
        nengo.Probe(result.output, synapse=0.03)
    agrees(net, 0.03, steps=200)


def test_connections_to_and_from_neurons(agrees):
    with nengo.Network(seed=5) as net:
        source, array = wave(), nengo.networks.EnsembleArray(30, 5)
        a, b, c = nengo.Ensemble(1100, 1), nengo.Ensemble(60, 1), nengo.Ensemble(50, 1)
        nengo.Connection(source, a)
        nengo.Connection(a, b, solver=nengo.solvers.LstsqL2(weights=True))
        nengo.Connection(b.neurons, c.neurons, transform=nengo.dists.Gaussian(0, 3e-4))
        nengo.Connection(source, c.neurons[[3, 1, 4]], transform=np.ones((3, 1)))
        nengo.Connection(a, array.add_neuron_input(), transform=-np.ones((150, 1)))
        nengo.Connection(source, array.neuron_input, transform=np.linspace(0, 1, 150)[:, None])
        for target in (b, c, array.output, c.neurons[5:40]):
            nengo.Probe(target, synapse=0.03)
    agrees(net, 0.02)


def test_a_large_sparse_matrix_between_neurons(agrees):
    rng = np.random.default_rng(0)
    indices = np.argwhere(rng.random((333, 290)) < 0.2)
    with nengo.Network(seed=5) as net:
        a, b = nengo.Ensemble(290, 1), nengo.Ensemble(333, 1)
        nengo.Connection(wave(), a)
        transform = nengo.Sparse((333, 290), indices, rng.normal(0, 1e-3, len(indices)))
        nengo.Probe(nengo.Connection(a.neurons, b.neurons, transform=transform), "output")
    agrees(net, 0.02)


def test_probes_of_every_kind(agrees):
    with nengo.Network(seed=6) as net:
        ensemble = nengo.Ensemble(20, 2, neuron_type=nengo.AdaptiveLIF())
        connection = nengo.Connection(wave(2), ensemble, transform=[[1, 0.5], [0, 1]])
        for target in (ensemble, ensemble.neurons, connection):
            for attribute in target.probeable:
                nengo.Probe(target, attribute, sample_every=0.003)
    agrees(net, 1e-4, steps=40)


@pytest.mark.parametrize("watch_delta", [False, True])
@pytest.mark.parametrize(
    "rule",
    [
        nengo.PES(1e-3),
        nengo.RLS(),
        nengo.BCM(1e-8),
        nengo.Oja(1e-6),
        nengo.Voja(1e-2),
        [nengo.PES(1e-3), nengo.BCM(1e-8)],
        [nengo.Oja(1e-6), nengo.BCM(1e-8)],
    ],
    ids=repr,
)
def test_learning_rules(agrees, rule, watch_delta):
    with nengo.Network(seed=7) as net:
        net.config[nengo.Ensemble].neuron_type = nengo.LIFRate()
        source, pre, post = wave(2), nengo.Ensemble(30, 2), nengo.Ensemble(25, 2)
        nengo.Connection(source, pre)
        solver = nengo.solvers.LstsqL2(
            weights=not isinstance(rule, nengo.PES | nengo.RLS | nengo.Voja)
        )
        learned = nengo.Connection(pre, post, solver=solver, learning_rule_type=rule)
        first = learned.learning_rule[0] if isinstance(rule, list) else learned.learning_rule
        if first.size_in == 2:
            nengo.Connection(source, first, transform=-1)
        if watch_delta:
            nengo.Probe(first, "delta")
        nengo.Probe(post, synapse=0.01)
        voja = isinstance(rule, nengo.Voja)
        weights = nengo.Probe(post, "scaled_encoders") if voja else nengo.Probe(learned, "weights")
    history = agrees(net, 1e-4).data[weights]
    assert np.linalg.norm(history[-1] - history[0]) > 0.01 * np.linalg.norm(history[0])


def test_processes_and_transforms(agrees):
    with nengo.Network(seed=8) as net:
        for process in (
            WhiteNoise(nengo.dists.Gaussian(1, 2), seed=1),
            WhiteNoise(nengo.dists.Uniform(0, 1), seed=2),
            FilteredNoise(nengo.Alpha(0.01), seed=3),
            WhiteSignal(1, high=10, seed=4),
            WhiteSignal(1, high=20),
            FilteredNoise(),
            WhiteNoise(),
            PresentInput(np.eye(9), 0.01),
            Piecewise({0.01: np.ones(9), 0.05: np.arange(9)}),
        ):
            nengo.Probe(nengo.Node(process, size_out=9))
        for transform in (
            nengo.Convolution(2, (3, 3, 1), kernel_size=(2, 2)),
            nengo.ConvolutionTranspose(2, (3, 3, 1), kernel_size=(2, 2)),
            nengo.Sparse((4, 9), indices=[[0, 1], [3, 8], [3, 2]], init=[1.0, 2.0, 3.0]),
        ):
            sink = nengo.Node(size_in=transform.size_out)
            nengo.Connection(wave(9), sink, transform=transform)
            nengo.Probe(sink)
        noisy = nengo.Ensemble(20, 1, noise=WhiteNoise(nengo.dists.Gaussian(0, 0.02), seed=5))
        nengo.Probe(noisy.neurons, "input")
    agrees(net, 1e-9)


class Cycle(nengo.Node):
    """Gives out each of its inputs in turn, through an operator with an integer state."""


class NextInput(Operator):
    def __init__(self, inputs, output, turn):
        super().__init__()
        self.reads, self.sets, self.incs, self.updates = [inputs], [], [], [output, turn]

    def make_step(self, signals, dt, rng):
        inputs, output, turn = (signals[signal] for signal in self.reads + self.updates)

        def step():
            turn[...] = (turn + 1) % len(inputs)
            output[...] = inputs[turn]

        return step


@Builder.register(Cycle)
def build_cycle(model, node):
    nengo.builder.node.build_node(model, node)
    delayed, output = Signal(shape=node.size_out), Signal(shape=node.size_out)
    model.add_op(NextInput(model.sig[node]["in"], delayed, Signal(np.array([0]))))
    model.add_op(Copy(delayed, output))
    model.sig[node]["out"] = output


def test_a_users_builder_and_operator(agrees):
    with nengo.Network(seed=9) as net:
        cycle = Cycle(size_in=3)
        nengo.Connection(wave(3), cycle)
        nengo.Probe(cycle, synapse=0.002)
    agrees(net, 1e-12)


def test_a_model_that_nengo_has_optimised(reference):
    with nengo.Network(seed=10) as net:
        array = nengo.networks.EnsembleArray(30, 12)
        nengo.Connection(wave(12), array.input)
        probe = nengo.Probe(array.output, synapse=0.02)
    with reference(net, optimize=True) as theirs:
        theirs.run_steps(50)
    with Simulator(None, model=theirs.model) as ours:
        ours.run_steps(50)
    assert np.allclose(ours.data[probe], theirs.data[probe], atol=1e-4)


def test_a_loop_needs_a_synapse_unless_its_slices_differ(agrees):
    with nengo.Network() as net:
        node = nengo.Node(size_in=2)
        nengo.Connection(wave(), node[0], synapse=None)
        nengo.Connection(node[0], node[1], synapse=None, transform=2)
        nengo.Probe(node)
    agrees(net, 1e-12)
    with net:
        nengo.Connection(node[1], node[0], synapse=None)
    with pytest.raises(BuildError, match="synapse"):
        Simulator(net, progress_bar=False)
