"""Nengo's default regularised least squares, for many ensembles at once."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import nengo
import numpy as np
import scipy.linalg
from nengo.builder import Model
from nengo.builder.connection import get_eval_points
from nengo.builder.ensemble import BuiltEnsemble
from nengo.exceptions import BuildError
from nengo.solvers import LstsqL2
from nengo.utils.least_squares_solvers import Cholesky

from ..identity import Identities
from ..kernels import compiled
from ..plan.graph import Array
from .ensembles import Generator
from .targets import Targets

_STACK = 400_000  # activities solved in one call: enough to dwarf its overhead, and still in cache
_LIF_TYPES = (nengo.LIF, nengo.LIFRate, nengo.AdaptiveLIF, nengo.AdaptiveLIFRate)


@dataclass
class Solution:
    """Decoders of shape (size_mid, neurons) and Nengo's `solver_info`, filled in by `solve`."""

    points: Array
    targets: Array | None
    decoders: Array
    info: dict[str, Any] = field(default_factory=dict)


@dataclass
class _Problem:
    """All the functions that are decoded from the same activities."""

    connection: nengo.Connection
    built: BuiltEnsemble
    points: Array
    solutions: list[Solution] = field(default_factory=list)


def is_plain(solver: Any) -> bool:
    return type(solver) is LstsqL2 and type(solver.solver) is Cholesky and solver.reg > 0


class Decoders:
    """Collects requests for decoders, then solves each distinct one, sharing what it can."""

    def __init__(self, model: Model, threads: int) -> None:
        self._model, self._threads = model, threads
        self._identities, self._targets = Identities(), Targets()
        self._problems: dict[tuple[int, int, float], _Problem] = {}
        self._solutions: dict[tuple[Any, ...], Solution] = {}

    def request(self, connection: nengo.Connection, rng: Generator) -> Solution:
        built, function = self._model.params[connection.pre_obj], connection.function
        given, where = connection.eval_points, 0
        if isinstance(given, np.ndarray):
            where = 1 + 2 * self._identities.of(given) + connection.scale_eval_points
        elif given is not None:
            where = -id(connection)
        key = (id(built), where, connection.solver.reg)
        repeatable = not callable(function) or self._targets.is_repeatable(function)
        what = (*key, self._identities.of(function) if repeatable else -id(connection))
        what += (self._identities.of(connection.pre_slice),)
        if what not in self._solutions:
            if key not in self._problems:
                points = built.eval_points.view()
                points.setflags(write=False)
                if given is not None:
                    points = get_eval_points(self._model, connection, rng)
                self._problems[key] = _Problem(connection, built, points)
            problem = self._problems[key]
            targets = self._targets.of(connection, problem.points)
            solution = Solution(
                problem.points, targets, np.empty((targets.shape[1], len(built.bias)))
            )
            problem.solutions.append(solution)
            self._solutions[what] = solution
        return self._solutions[what]

    def solve(self) -> None:
        """Fill in the solutions requested so far."""
        alike = defaultdict(list)
        for problem in self._problems.values():
            neuron_type = self._identities.of(problem.connection.pre_obj.neuron_type)
            width = sum(len(solution.decoders) for solution in problem.solutions)
            alike[len(problem.points), *problem.built.encoders.shape, width, neuron_type].append(
                problem
            )
        self._problems = {}
        stacks, own_rates = [], []
        for (points, neurons, *_), problems in sorted(alike.items(), key=lambda item: -item[0][1]):
            height = max(_STACK // (points * neurons), 1)
            # A user's neuron type may not be safe to call from two threads.
            lif = type(problems[0].connection.pre_obj.neuron_type) in _LIF_TYPES
            for first in range(0, len(problems), height):
                (stacks if lif else own_rates).append(problems[first : first + height])
        if stacks:
            compiled.rates()
        if len(stacks) > 1:
            pool = ThreadPoolExecutor(self._threads)
            try:
                list(pool.map(_solve, stacks))
            finally:
                pool.shutdown(cancel_futures=True)
        else:
            own_rates += stacks
        for stack in own_rates:
            _solve(stack)


def _activities(stack: list[_Problem]) -> Array:
    """Firing rates, of shape (problems, points, neurons)."""
    neurons = stack[0].connection.pre_obj.neuron_type
    if type(neurons) not in _LIF_TYPES:
        rates = [
            neurons.rates(
                p.points @ (p.built.encoders.T / p.connection.pre_obj.radius),
                p.built.gain,
                p.built.bias,
            )
            for p in stack
        ]
        return np.array(rates, float)
    size, dimensions = stack[0].built.encoders.shape
    points = np.ones((len(stack), len(stack[0].points), dimensions + 1))
    weights = np.empty((len(stack), dimensions + 1, size))
    for i, problem in enumerate(stack):
        points[i, :, :-1] = problem.points
        weights[i, :-1], weights[i, -1] = problem.built.scaled_encoders.T, problem.built.bias
    currents: Array = points @ weights
    constants = neurons.tau_rc, neurons.tau_ref, neurons.amplitude
    compiled.rates()(currents.ctypes.data, currents.size, *constants)
    return currents


def _solve(stack: list[_Problem]) -> None:
    started = time.perf_counter()
    activities = _activities(stack)
    _, n_points, size = activities.shape
    peaks = activities.max(axis=(1, 2))
    for problem, rates, peak in zip(stack, activities, peaks, strict=True):
        if not peak and not rates.any():
            raise BuildError(
                f"Building {problem.connection}: the 'activities' matrix is all zero, because no "
                f"neuron of {problem.connection.pre_obj} fires at any evaluation point."
            )
    targets = np.array([np.concatenate([s.targets for s in p.solutions], axis=1) for p in stack])
    for problem, finite in zip(stack, np.isfinite(targets).all(axis=(1, 2)), strict=True):
        if not finite:
            raise BuildError(
                f"A function decoded from {problem.connection.pre_obj} returned a non-finite value."
            )
    ridges = n_points * (peaks * [problem.connection.solver.reg for problem in stack]) ** 2
    transposed = activities.transpose(0, 2, 1)
    if size > n_points:  # the same solution, from the smaller system
        decoders = transposed @ _ridge_solve(activities @ transposed, ridges, targets)
    else:
        decoders = _ridge_solve(transposed @ activities, ridges, transposed @ targets)
    errors = np.sqrt(np.square(targets - activities @ decoders).mean(axis=1))
    seconds = (time.perf_counter() - started) / len(stack)
    for problem, columns, rmses in zip(stack, decoders, errors, strict=True):
        first = 0
        for solution in problem.solutions:
            own = slice(first, first + len(solution.decoders))
            solution.decoders[...], solution.targets = columns[:, own].T, None
            solution.info.update(rmses=rmses[own], time=seconds)
            first = own.stop


def _ridge_solve(grams: Array, ridges: Array, right: Array) -> Array:
    grams.reshape(len(grams), -1)[:, :: grams.shape[1] + 1] += ridges[:, None]
    solved = np.empty_like(right)
    for gram, side, result in zip(grams, right, solved, strict=True):
        _, result[...], failed = scipy.linalg.lapack.dposv(
            gram.T, side, lower=True, overwrite_a=True
        )
        if failed:
            raise np.linalg.LinAlgError("The solver's regularisation is too small to be effective.")
    return solved
