"""How reliably and how fast rules step through a sequence, in spikes.

Run with: python benchmarks/rules.py [SEEDS]
"""

import sys

import numpy as np

import cogvsa
from cogvsa import Step

STEPS = 26
#: The store that holds the state, where the next state comes from, the rules, the dimensions.
CASES = [
    ("buffer", "direct", 3, 32),
    ("buffer", "direct", 50, 512),
    ("buffer", "routed", 3, 32),
    ("buffer", "recalled and routed", 50, 32),
    ("memory", "direct", 3, 512),
    ("memory", "direct", 50, 32),
    ("memory", "direct", 50, 512),
    ("memory", "routed", 3, 128),
    ("memory", "recalled and routed", 50, 32),
]


def sequence(kind, write, rules, dimensions, seed):
    """Each rule leads to the next one's state, round in a ring."""
    m = cogvsa.Model(dimensions, seed=seed)
    names = [f"state {i}" for i in range(rules)]
    following = dict(zip(names, names[1:] + names[:1], strict=True))
    state = getattr(m, kind)("state", names, initial=names[0])
    if write == "routed":
        following = {
            name: m.buffer(f"after {name}", names, initial=then) for name, then in following.items()
        }
    elif write == "recalled and routed":
        following = dict.fromkeys(names, m.cleanup("next", state, among=names, to=following))
    for name in names:
        m.rule(name, state.matches(name), state.set(following[name]))
    return m, [names[i % rules] for i in range(STEPS)]


def main(seeds):
    print("| State in | Write | Rules | D | Steps right | Cycle |\n" + "|---" * 6 + "|")
    for kind, write, rules, dimensions in CASES:
        right, cycles = 0, []
        for seed in range(seeds):
            m, expected = sequence(kind, write, rules, dimensions, seed)
            trial = [Step(2.6 if write == "direct" else 5.0)]
            firings = cogvsa.simulate(m, trial, seed=seed, watch=[]).firings[:STEPS]
            right += sum(
                firing.rule == name for firing, name in zip(firings, expected, strict="direct")
            )
            cycles += np.diff([firing.start for firing in firings]).tolist()
        figures = f"{right} of {STEPS * seeds} | {1000 * np.mean(cycles):.0f} ms"
        print(f"| {kind} | {write} | {rules} | {dimensions} | {figures} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
