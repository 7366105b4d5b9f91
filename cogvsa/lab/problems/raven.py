"""Gives a model a user's own matrix problems."""

from collections.abc import Sequence
from typing import Any

from cogvsa.backends import Subject
from cogvsa.compiler.lesions import Lesions
from cogvsa.lab.catalogue import models
from cogvsa.lab.runs.subjects import AT_ONCE, Progress
from cogvsa.seeds import derive_seed
from cogvsa.tasks import Parameters, Theory
from cogvsa.tasks.matrices import Matrices, Problem, Response


def solve_matrices(
    problems: Sequence[Problem[Any]],
    *,
    theory: Theory | None = None,
    parameters: Parameters | None = None,
    lesions: Lesions | None = None,
    backend: str = "spiking",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Response]:
    """Let one subject solve each problem as well as it can, without its fitted human limits.

    Parameters
    ----------
    problems
        From `cogvsa.tasks.matrices`: `read_problems` or a generator.
    theory
        By default the built-in one.
    parameters
        Values to use in place of the theory's unlimited ones.
    lesions, threads
        As for `Subject`.
    progress
        Called with the number of problems that are done, and their total.
    """
    task, theory = Matrices(), theory or models()["rule-induction"]
    own_seed = derive_seed(seed, "subject", 1)
    model = theory.build(task, {**theory.unlimited, **(parameters or {})}, own_seed)
    responses: list[Response] = []
    done = 0

    def count(finished: int) -> None:
        nonlocal done
        done += finished
        if progress and problems:
            progress(done, len(problems))

    with Subject(
        model, backend, own_seed, watch=task.outputs, threads=threads, lesions=lesions
    ) as subject:
        count(0)
        for first in range(0, len(problems), AT_ONCE):
            batch = problems[first : first + AT_ONCE]
            # Seeded by what is seen, so that a problem fares the same in any file.
            seen = ([sorted(each) for one in p.attributes for each in one.values] for p in batch)
            seeds = [derive_seed(own_seed, "problem", str(values)) for values in seen]
            responses += [each.result for each in subject.run(map(task.trial, batch), seeds, count)]
    return responses
