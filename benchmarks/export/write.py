"""Exports the four models that run_in_norse.py checks, once for each seed.

python benchmarks/export/write.py FOLDER [--seeds N] [--dimensions D] [--dt SECONDS]
"""

import argparse
from itertools import pairwise
from pathlib import Path

from cogvsa import Model, lab

COLOURS, SHAPES = ["red", "blue", "green", "grey"], ["square", "circle", "star", "cross"]


def binding(m: Model) -> None:
    m.signal("bound", m.input("colour", COLOURS) * m.input("shape", SHAPES))


def cleanup(m: Model) -> None:
    words = m.vocabulary(f"word {i}" for i in range(20))
    m.cleanup("clean", m.input("noisy", words, load=2), among=words)


def memory(m: Model) -> None:
    seen = m.input("seen", COLOURS)
    m.when(seen.present(), m.memory("held").set(seen))


def rules(m: Model) -> None:
    """Each rule moves on to the next colour, and the last routes an input to a memory."""
    state = m.buffer("state", COLOURS, initial=COLOURS[0])
    for now, then in pairwise(COLOURS):
        m.rule(f"to {then}", when=state.matches(now), do=state.set(then))
    store = m.memory("held").set(m.input("shape", SHAPES))
    m.rule("store", when=state.matches(COLOURS[-1]), do=store)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--dimensions", type=int, default=64)
    parser.add_argument("--dt", type=float, default=0.001)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for build in binding, cleanup, memory, rules:
        for seed in range(arguments.seeds):
            build(model := Model(arguments.dimensions, seed=seed))
            path = arguments.folder / f"{build.__name__}-{seed}.nir"
            made = lab.export(model, path, seed=seed, dt=arguments.dt)
            print(f"{path}: {made['neurons']:,} neurons, {made['bytes'] / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
