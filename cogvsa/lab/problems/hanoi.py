"""Gives a model one Tower of Hanoi problem."""

from cogvsa.backends import simulate
from cogvsa.lab.catalogue import models
from cogvsa.seeds import derive_seed
from cogvsa.tasks import Hanoi, Parameters, Theory
from cogvsa.tasks.towers import Attempt, read_problem


def solve_hanoi(
    start: str,
    goal: str,
    *,
    theory: Theory | None = None,
    parameters: Parameters | None = None,
    backend: str = "spiking",
    seed: int = 0,
) -> Attempt:
    """Let a model solve a problem as well as it can, without its fitted human limits.

    Parameters
    ----------
    start, goal
        A digit from 0 to 2 for the peg of each disk, smallest first, such as ``"000"``.
    theory
        By default the built-in one.
    parameters
        Values to use in place of the theory's unlimited ones.
    """
    states = read_problem(start, goal)
    task, theory = Hanoi(len(start)), theory or models()["subgoals"]
    subject = derive_seed(seed, "subject", 1)
    model = theory.build(task, {**theory.unlimited, **(parameters or {})}, subject)
    attempt: Attempt = simulate(
        model, task.trial(*states), backend, subject, watch=task.outputs
    ).result
    return attempt
