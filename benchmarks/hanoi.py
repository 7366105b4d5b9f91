"""How often the Hanoi model solves random problems in spikes, and how fast it simulates.

Run with: python benchmarks/hanoi.py [SEEDS]
"""

import sys
import time

import numpy as np
from cogvsa.models.hanoi import theory

import cogvsa
from cogvsa.tasks import Hanoi

#: Problems of each kind for a subject.
PROBLEMS = 4


def attempts(disks, seed):
    """Attempts at problems from any state, and at problems from a tower."""
    task, rng = Hanoi(disks), np.random.default_rng([disks, seed])
    starts = rng.integers(3, size=(2 * PROBLEMS, disks))
    starts[PROBLEMS:] = starts[PROBLEMS:, :1]
    goals = rng.integers(3, size=starts.shape)
    model = theory.build(task, theory.unlimited, seed)
    with cogvsa.Subject(model, seed=seed, watch=task.outputs) as subject:
        recordings = subject.run(map(task.trial, starts.tolist(), goals.tolist()))
    results = [recording.result for recording in recordings]
    return results[:PROBLEMS], results[PROBLEMS:]


def main(seeds):
    task = Hanoi(4)
    with cogvsa.Subject(theory.build(task), watch=task.outputs) as subject:
        began = time.perf_counter()
        subject.run([[cogvsa.Step(0.01)]])
        built = time.perf_counter()
        (recording,) = subject.run([task.trial((0,) * 4, (2,) * 4)])
    print(
        f"{subject.neurons:,} neurons build in {built - began:.1f} s. "
        f"{len(recording.result.moves)} moves at human speed ({recording.t[-1]:.0f} s) "
        f"take {time.perf_counter() - built:.1f} s.\n"
    )
    print("| Disks | Solved, from any state | In the fewest moves, from a tower |\n|---|---|---|")
    for disks in (3, 4, 5):
        scattered, towers = zip(*(attempts(disks, seed) for seed in range(seeds)), strict=True)
        solved = sum(attempt.solved for each in scattered for attempt in each)
        optimal = sum(attempt.optimal for each in towers for attempt in each)
        total = seeds * PROBLEMS
        print(f"| {disks} | {solved} of {total} | {optimal} of {total} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
