"""The accuracy of compiled circuits, beside nengo-spa's defaults. Both run on cogvsa's engine.

Run with: python benchmarks/circuits.py
"""

import nengo
import nengo_spa as spa
import numpy as np

import cogvsa
from cogvsa import Pointer, Step

SEEDS = range(3)
PAIRS = 4


def stock(make, shown, seconds, seed):
    """The output of a nengo-spa module through a 10 ms filter, and its number of neurons."""
    with spa.Network(seed=seed) as network:
        module = make()
        for port, function in shown.items():
            nengo.Connection(nengo.Node(function), getattr(module, port), synapse=None)
        probe = nengo.Probe(module.output, synapse=0.01, sample_every=0.005)
    with cogvsa.Simulator(network, progress_bar=False) as simulator:
        simulator.run(seconds)
    return simulator.data[probe], network.n_neurons


def binding_errors(dimensions, length, seed):
    """The relative RMS error of the bound vector over the last 0.1 s of each pair's 0.25 s."""
    symbols = cogvsa.Vocabulary(map(str, range(2 * PAIRS)), dimensions, seed=seed).pointers * length
    left, right = symbols[:PAIRS], symbols[PAIRS:]
    exact = (left * right).v[:, None]

    def error(output):
        settled = output.reshape(PAIRS, 50, dimensions)[:, 30:]
        return np.sqrt(np.mean((settled - exact) ** 2) / np.mean(exact**2))

    def in_turn(pointers):
        return lambda t: pointers.v[min(int((t - 1e-6) / 0.25), PAIRS - 1)]

    shown = {"input_left": in_turn(left), "input_right": in_turn(right)}
    theirs, neurons = stock(lambda: spa.Bind(dimensions), shown, 0.25 * PAIRS, seed)

    m = cogvsa.Model(dimensions)
    m.signal("bound", m.input("a", length=length) * m.input("b", length=length))
    steps = [Step(0.25, a=a, b=b) for a, b in zip(left, right, strict=True)]
    ours = cogvsa.simulate(m, steps, seed=seed)["bound"]
    return error(ours), cogvsa.describe(m).neurons, error(theirs), neurons


def held_cosines(dimensions, seed):
    """The cosine with a pointer 10 s after it was shown."""
    item = cogvsa.Vocabulary(["item"], dimensions, seed=seed)["item"]
    shown = {"input": lambda t: item.v * (t < 0.1)}
    theirs, _ = stock(lambda: spa.State(dimensions, feedback=1), shown, 10.1, seed)

    m = cogvsa.Model(dimensions)
    seen = m.input("seen")
    m.when(seen.present(), m.memory("held").set(seen))
    ours = cogvsa.simulate(m, [Step(0.1, seen=item), Step(10)], seed=seed).value("held")
    return ours.similarity(item), ours.length, Pointer(theirs[-1]).similarity(item)


def main():
    print(
        "| D | Input length | Error | Neurons | `spa.Bind` error | Neurons |\n" + "|---" * 6 + "|"
    )
    cases = [(d, 1) for d in (64, 128, 256, 512)] + [(64, length) for length in (0.3, 3, 5)]
    for dimensions, length in cases:
        ours, few, theirs, many = np.mean([binding_errors(dimensions, length, s) for s in SEEDS], 0)
        print(f"| {dimensions} | {length} | {ours:.1%} | {few:,.0f} | {theirs:.1%} | {many:,.0f} |")
    print("\n| D | Lowest cosine after 10 s | Length | `spa.State` cosine |\n" + "|---" * 4 + "|")
    for dimensions in (16, 64, 256, 512):
        ours, length, theirs = np.array([held_cosines(dimensions, s) for s in SEEDS]).T
        spread = f"{theirs.min():.2f} to {theirs.max():.2f}"
        print(f"| {dimensions} | {ours.min():.3f} | {length.mean():.2f} | {spread} |")


if __name__ == "__main__":
    main()
