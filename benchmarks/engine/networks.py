"""Stock Nengo and nengo-spa networks, small and large, that the engine is timed on."""

import nengo
import nengo_spa as spa
import numpy as np


def question_answering(dimensions=64):
    """Statements go into a memory and questions are answered from it, under action selection."""

    def shown(t):
        phrases = ["STATEMENT + RED * CIRCLE", "STATEMENT + BLUE * SQUARE", "QUESTION + BLUE"]
        return phrases[int(t / 0.2) % 3]

    with spa.Network(seed=1) as net:
        vision = spa.Transcode(shown, output_vocab=dimensions)
        memory = spa.State(dimensions, feedback=1.0)
        motor = spa.State(dimensions)
        with spa.ActionSelection():
            spa.ifmax(spa.dot(vision, spa.sym.STATEMENT), vision - spa.sym.STATEMENT >> memory)
            spa.ifmax(spa.dot(vision, spa.sym.QUESTION), memory * ~vision >> motor)
        net.probe = nengo.Probe(motor.output, synapse=0.03)
    return net


def binding(dimensions=512):
    """Two states bound into a third."""
    with spa.Network(seed=1) as net:
        a, b, bound = (spa.State(dimensions) for _ in range(3))
        spa.sym.A >> a
        spa.sym.B >> b
        a * b >> bound
        net.probe = nengo.Probe(bound.output, synapse=0.03)
    return net


def spaun_sized():
    """2.5 million neurons: a ring of 512-dimensional memories and bindings, with routing."""
    with spa.Network(seed=1) as net:
        states = [spa.State(512, feedback=0.8) for _ in range(24)]
        spa.sym.A >> states[0]
        spa.sym.B >> states[1]
        for i in range(0, 24, 3):
            states[i] * states[i + 1] >> states[(i + 3) % 24]
        with spa.ActionSelection():
            for i in range(0, 20, 2):
                spa.ifmax(spa.dot(states[i], spa.sym.A), states[i] >> states[i + 2])
        net.probe = nengo.Probe(states[3].output, synapse=0.03)
    return net


def states():
    """A chain of 16-dimensional ensembles, where encoders outweigh the neurons' own work."""
    with spa.Network(seed=1) as net:
        chain = [spa.State(128) for _ in range(6)]
        spa.sym.A >> chain[0]
        for i in range(5):
            chain[i] >> chain[i + 1]
        net.probe = nengo.Probe(chain[-1].output, synapse=0.03)
    return net


def cleanup():
    """A winner-take-all associative memory of 600 items."""
    vocab = spa.Vocabulary(128, pointer_gen=np.random.RandomState(0), max_similarity=1)
    vocab.populate(";".join(f"W{i}" for i in range(600)))
    with spa.Network(seed=1) as net:
        memory = spa.WTAAssocMem(0.3, vocab, mapping=list(vocab.keys()), function=lambda x: x > 0)
        spa.sym.W1 + 0.6 * spa.sym.W2 >> memory
        net.probe = nengo.Probe(memory.output, synapse=0.03)
    return net


def integrators(neuron_type=None, noise=None):
    """An array of 400 integrators."""
    with nengo.Network(seed=1) as net:
        net.config[nengo.Ensemble].update(
            {"neuron_type": neuron_type or nengo.LIF(), "noise": noise}
        )
        array = nengo.networks.EnsembleArray(100, 400)
        nengo.Connection(nengo.Node(np.linspace(-0.1, 0.1, 400)), array.input)
        nengo.Connection(array.output, array.input, synapse=0.1)
        net.probe = nengo.Probe(array.output, synapse=0.03)
    return net


def tiny():
    """A sine through 100 neurons."""
    with nengo.Network(seed=1) as net:
        ensemble = nengo.Ensemble(100, 1)
        nengo.Connection(nengo.Node(lambda t: np.sin(6 * t)), ensemble)
        net.probe = nengo.Probe(ensemble, synapse=0.03)
    return net


def python_nodes():
    """A chain of 50 Python functions, each with a small ensemble."""
    with nengo.Network(seed=1) as net:
        last = nengo.Node(lambda t: np.sin(6 * t))
        for _ in range(50):
            ensemble, node = nengo.Ensemble(30, 1), nengo.Node(lambda t, x: np.tanh(x), size_in=1)
            nengo.Connection(last, ensemble, synapse=None)
            nengo.Connection(ensemble, node, synapse=0.002)
            last = node
        net.probe = nengo.Probe(last, synapse=0.03)
    return net


def pes():
    """PES learns a 16-dimensional channel."""
    with nengo.Network(seed=1) as net:
        signal = nengo.Node(nengo.processes.WhiteSignal(10, high=3, rms=0.2, seed=1), size_out=16)
        pre, post, error = (nengo.Ensemble(1600, 16) for _ in range(3))
        nengo.Connection(signal, pre)
        learned = nengo.Connection(pre, post, transform=0, learning_rule_type=nengo.PES(1e-3))
        nengo.Connection(post, error)
        nengo.Connection(signal, error, transform=-1)
        nengo.Connection(error, learned.learning_rule)
        net.probe = nengo.Probe(post, synapse=0.03)
    return net


def neuron_to_neuron():
    """A random recurrent reservoir of 2,000 neurons."""
    with nengo.Network(seed=1) as net:
        pool = nengo.Ensemble(2000, 1)
        nengo.Connection(nengo.Node(lambda t: np.sin(6 * t)), pool)
        nengo.Connection(pool.neurons, pool.neurons, transform=nengo.dists.Gaussian(0, 1e-5))
        net.probe = nengo.Probe(pool, synapse=0.03)
    return net


def full_weights():
    """A chain of ensembles joined by full weight matrices."""
    with nengo.Network(seed=1) as net:
        chain = [nengo.Ensemble(800, 2) for _ in range(5)]
        nengo.Connection(nengo.Node([0.5, -0.3]), chain[0])
        for i in range(4):
            nengo.Connection(chain[i], chain[i + 1], solver=nengo.solvers.LstsqL2(weights=True))
        net.probe = nengo.Probe(chain[-1], synapse=0.03)
    return net


NETWORKS = {
    "question-64": question_answering,
    "binding-64": lambda: binding(64),
    "binding-512": binding,
    "states": states,
    "cleanup": cleanup,
    "integrators": integrators,
    "rate-neurons": lambda: integrators(nengo.LIFRate()),
    "adaptive-neurons": lambda: integrators(nengo.AdaptiveLIF()),
    "noisy-neurons": lambda: integrators(
        noise=nengo.processes.WhiteNoise(nengo.dists.Gaussian(0, 0.01))
    ),
    "tiny": tiny,
    "python-nodes": python_nodes,
    "pes": pes,
    "neuron-to-neuron": neuron_to_neuron,
    "full-weights": full_weights,
    "spaun-sized": spaun_sized,
}
