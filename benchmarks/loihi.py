"""Circuits on Loihi's emulator against the ideal backend, and the size of each built-in model.

python benchmarks/loihi.py circuits | sizes | speed
"""

import sys
import time

import numpy as np

import cogvsa
from cogvsa import CogvsaError, Model, Step, Subject, lab
from cogvsa.backends.loihi import layout
from cogvsa.lab.inspection.specimens import find_specimen

WORDS = ["a", "b", "c", "d", "e", "f"]


def chain(m, words, word):
    second, third = m.input("second", words), m.input("third", words)
    m.signal("out", word * second * third * ~second)
    return [Step(0.25, word="a", second="b", third="c")]


def memory(m, words, word):
    m.when(word.present(), m.memory("out", words).set(word))
    return [Step(0.3, word="a"), Step(2.0)]


def cleanup(m, words, word):
    key, other = m.input("key", words), words["d"] * words["e"]
    m.cleanup("out", (word * key + other) * ~key, among=words.subset(WORDS[:3]))
    return [Step(0.3, word="a", key="f")]


def rules(m, words, word):
    state = m.buffer("state", ["first", "second"], initial="first")
    m.rule("step", state.matches("first"), state.set("second"))
    m.rule("route", state.matches("second"), m.channel("out", words).set(word))
    return [Step(0.4, word="a")]


def circuits():
    print("circuit      D  least cosine  length")
    for circuit in chain, memory, cleanup, rules:
        for dimensions in 32, 128:
            cosines, lengths = [], []
            for seed in range(3):
                m = Model(dimensions, seed=seed)
                words = m.vocabulary(WORDS)
                steps = circuit(m, words, m.input("word", words))
                ideal, chip = (
                    cogvsa.simulate(m, steps, backend, seed)["out"][-10:].mean(axis=0)
                    for backend in ("ideal", "loihi")
                )
                lengths.append(np.linalg.norm(chip) / np.linalg.norm(ideal))
                cosines.append(ideal @ chip / np.linalg.norm(ideal) / np.linalg.norm(chip))
            span = f"{min(lengths):.2f} to {max(lengths):.2f}"
            print(f"{circuit.__name__:10}{dimensions:4}{min(cosines):14.3f}  {span}", flush=True)


def sizes():
    for name in lab.experiments():
        try:
            specimen = find_specimen(name)
        except CogvsaError:
            continue  # A semantic memory's size is its corpus's.
        placed = layout(specimen.model, specimen.seed, watch=specimen.outputs)
        hosted = ", ".join(signal.part for signal in placed.host if signal.computed)
        print(
            f"{name:22} D={specimen.model.dimensions:<4}"
            f"{cogvsa.describe(specimen.model).neurons:8,} neurons{placed.compartments:8,} "
            f"compartments{placed.cores:4} cores{placed.chips:2} chips  {hosted}",
            flush=True,
        )


def speed():
    specimen = find_specimen("serial-recall")
    with Subject(specimen.model, "loihi", specimen.seed, watch=specimen.outputs) as subject:
        subject.run([[Step(0.005)]])
        began = time.process_time()
        seconds = subject.run([specimen.trial()])[0].t[-1]
    print(f"{(time.process_time() - began) / seconds:.1f} s of one core for each simulated second")


if __name__ == "__main__":
    {"circuits": circuits, "sizes": sizes, "speed": speed}[sys.argv[1]]()
