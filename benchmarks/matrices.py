"""How often the matrix model is right without its human limits, and how fast it simulates.

Run with: python benchmarks/matrices.py [--each N] [--published FILE.json]
"""

import argparse
import time
from itertools import groupby

import numpy as np

from cogvsa import lab
from cogvsa.tasks.matrices import (
    CONFIGURATIONS,
    DIGIT_TYPES,
    digit_problem,
    raven_problem,
    read_problems,
)


def sets(each, published):
    rng = np.random.default_rng(2014)
    if published:
        types = groupby(read_problems(published), key=lambda problem: problem.name.split()[0])
        yield "Published digits", [p for _, group in types for p in list(group)[:each]]
    else:
        yield "Digits", [digit_problem(kind, rng) for kind in DIGIT_TYPES for _ in range(each)]
    yield "I-RAVEN", [raven_problem(kind, rng) for kind in CONFIGURATIONS for _ in range(4 * each)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=5, help="digit problems of each type")
    parser.add_argument("--published", help="the study's own problems, in place of generated ones")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    for name, problems in sets(options.each, options.published):
        for backend in ("ideal", "spiking"):
            began, cpu = time.perf_counter(), time.process_time()
            responses = lab.solve_matrices(problems, backend=backend, threads=options.threads)
            wall, cpu = time.perf_counter() - began, time.process_time() - cpu
            right = sum(r.choice == p.answer for r, p in zip(responses, problems, strict=True))
            count = len(problems)
            print(
                f"{name}, {backend}: {right} of {count} right ({right / count:.1%}). A problem is "
                f"{np.mean([each.seconds for each in responses]):.1f} simulated seconds, and takes "
                f"{wall / count:.2f} s ({cpu / count:.2f} s of CPU) with the build shared out.",
                flush=True,
            )


if __name__ == "__main__":
    main()
