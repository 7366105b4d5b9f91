"""Learned associations on each backend: 12 pairings, then a recall of each.

Run with: python benchmarks/associations.py
"""

import time

import numpy as np

import cogvsa
from cogvsa import Step

PAIRS = [(f"cue {i}", f"word {i}") for i in range(12)]
TRIAL = [Step(0.3, cue=cue, word=word) for cue, word in PAIRS]
TRIAL += [Step(0.1, cue=cue) for cue, _ in PAIRS]
SECONDS = 0.4 * len(PAIRS)


def model(dimensions):
    m = cogvsa.Model(dimensions)
    cues, words = zip(*PAIRS, strict=True)
    cue, word = m.input("cue", cues), m.input("word", words)
    links = m.associations("links", cues, among=words, decay=30.0)
    m.when(word.present(), links.learn(cue, word, over=0.3))
    m.signal("recalled", links.recall(cue))
    return m


def timed(subject, trials):
    """Milliseconds of CPU time for each simulated second, and the first trial's recall."""
    subject.run([[Step(0.01)]])
    began = time.process_time()
    recordings = subject.run([TRIAL] * trials)
    return 1e3 * (time.process_time() - began) / trials / SECONDS, recordings[0]["recalled"][-240:]


def main():
    print("| D | Neurons | Nengo | Engine | Each of 16 | `ideal` | Correlation with Nengo |")
    for dimensions in (64, 256):
        nengo, engine, ideal = (
            cogvsa.Subject(model(dimensions), backend, watch="recalled", threads=1)
            for backend in ("nengo", "spiking", "ideal")
        )
        (stock, theirs), (alone, ours) = timed(nengo, 1), timed(engine, 1)
        batch, alike = timed(engine, 16)[0], np.corrcoef(ours.ravel(), theirs.ravel())[0, 1]
        print(
            f"| {dimensions} | {engine.neurons:,} | {stock:.0f} "
            f"| {alone:.1f} ({stock / alone:.0f}x)"
            f" | {batch:.1f} ({stock / batch:.0f}x) | {timed(ideal, 16)[0]:.2f} | {alike:.4f} |"
        )


if __name__ == "__main__":
    main()
