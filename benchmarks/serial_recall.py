"""The serial-recall model on cogvsa's engine and on `nengo.Simulator`, in one run.

Run with: python benchmarks/serial_recall.py
"""

import time

import numpy as np
from cogvsa.models.working_memory import theory

import cogvsa
from cogvsa.tasks import SerialRecall

TASK = SerialRecall([f"word {i}" for i in range(32)], slots=15)
LENGTH = 4
WATCH = ["primacy", "recency", "response"]


def timed(subject, trials):
    """Seconds for each of `trials` lists, and the first one's recording."""
    began = time.perf_counter()
    recordings = subject.run([TASK.trial(TASK.words[i : i + LENGTH]) for i in range(trials)])
    return (time.perf_counter() - began) / trials, recordings[0]


def built(backend, parameters=None):
    began = time.perf_counter()
    subject = cogvsa.Subject(theory.build(TASK, parameters), backend, watch=WATCH)
    subject.run([[cogvsa.Step(0.01)]])
    return subject, time.perf_counter() - began


def cosine(a, b):
    return np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)


def main():
    # Spiking loops are chaotic, so even Nengo parts from itself after the smallest change.
    nudge = {each.name: each.value * (1 + 1e-6) for each in theory.parameters if each.free}
    nudged = timed(built("nengo", nudge)[0], 1)[1]
    built("spiking")  # Loads the kernels.
    (ours, our_build), (theirs, their_build) = built("spiking"), built("nengo")
    reference, expected = timed(theirs, 1)
    print(f"{ours.neurons:,} neurons; a trial of {LENGTH} words lasts {expected.t[-1]:.1f} s.\n")
    print(f"Compile and build: {our_build:.1f} s, against {their_build:.1f} s on Nengo.")
    print(f"A trial on Nengo: {reference:.2f} s.")
    for trials in (1, 16):
        seconds, recording = timed(ours, trials)
        print(f"In a batch of {trials}: {seconds:.3f} s, {reference / seconds:.0f} times faster.")
    print(f"\nResponses: {recording.result}; on Nengo: {expected.result}")
    for name in WATCH:
        engine, itself = (cosine(each[name], expected[name]) for each in (recording, nudged))
        print(f"{name}: cosine {engine:.3f} with Nengo's; Nengo, nudged by 1e-6, has {itself:.3f}.")


if __name__ == "__main__":
    main()
