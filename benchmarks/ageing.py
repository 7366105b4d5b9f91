"""The matrix model as it loses neurons and dimensions, after Rasmussen & Eliasmith (2014).

Each subject takes one Digit Matrix of each of the 32 types, in spikes without the fitted limits.
Run with: python benchmarks/ageing.py [--subjects N] [--figure FILE.png]
"""

import argparse

import numpy as np
from cogvsa.models.matrices.codes import ordered_codes
from matplotlib.figure import Figure

from cogvsa import Model, lab
from cogvsa.compiler import Lesion
from cogvsa.lab.style import FITTED, PREDICTED, png, style
from cogvsa.tasks.matrices import DIGIT_TYPES, PERIOD, Matrices, digit_problem

RETRAINED, SUDDEN, DIMENSIONS = (0.2, 0.4, 0.6, 0.8), (0.1, 0.2, 0.4), (32, 28, 24, 16)


def accuracy(label, subjects, threads, **damage):
    scores = []
    for seed in range(subjects):
        rng = np.random.default_rng(seed)
        problems = [digit_problem(kind, rng) for kind in DIGIT_TYPES[:32]]
        responses = lab.solve_matrices(problems, seed=seed, threads=threads, **damage)
        scores.append(sum(r.choice == p.answer for r, p in zip(responses, problems, strict=True)))
    print(f"{label}: {np.mean(scores) / 32:.0%} right; of 32, {scores}", flush=True)
    return np.mean(scores) / 32


def likeness(dimensions):
    """The RMS similarity of two different values, averaged over subjects."""
    codes = [ordered_codes(Model(dimensions), Matrices(), seed)[0].vectors for seed in range(20)]
    return np.sqrt(np.mean([(v @ v.T)[np.triu_indices(len(v), 1)] ** 2 for v in codes]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subjects", type=int, default=2)
    parser.add_argument("--figure", type=argparse.FileType("xb"))
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    size = options.subjects, options.threads
    intact = accuracy("Intact", *size)
    losses = {
        label: {0: intact}
        | {
            100 * share: accuracy(
                f"{share:.0%} lost, {label}", *size, lesions={"all": Lesion(share, retrained)}
            )
            for share in shares
        }
        for label, retrained, shares in (
            ("weights solved again", True, RETRAINED),
            ("weights as they were", False, SUDDEN),
        )
    }
    shrunk = {PERIOD: intact} | {
        d: accuracy(
            f"{d} dimensions (likeness {likeness(d):.2f})", *size, parameters={"dimensions": d}
        )
        for d in DIMENSIONS
    }
    if options.figure:
        with style(), options.figure as file:
            figure = Figure(figsize=(10, 3.4), layout="constrained")
            left, right = figure.subplots(1, 2, sharey=True)
            for (label, curve), colour in zip(losses.items(), (FITTED, PREDICTED), strict=True):
                left.plot(list(curve), list(curve.values()), "o-", color=colour, label=label)
            right.plot(list(shrunk), list(shrunk.values()), "o-", color=FITTED)
            left.set(xlabel="Neurons lost (%)", ylabel="Chosen correctly", ylim=(-0.04, 1.04))
            right.set(xlabel="Dimensions", xticks=list(shrunk))
            right.invert_xaxis()
            left.legend()
            file.write(png(figure, dpi=90))


if __name__ == "__main__":
    main()
