"""Decoders from Nengo's default solver: each distinct one once, on threads beside the builder."""

import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import nengo
import numpy as np
from nengo.builder import Model
from nengo.builder.connection import get_eval_points, solve_for_decoders
from nengo.builder.ensemble import BuiltEnsemble
from nengo.exceptions import BuildError
from nengo.solvers import LstsqL2
from nengo.utils.least_squares_solvers import Cholesky

from ..identity import Identities
from ..kernels import compiled
from ..kernels.tables import CHUNK, PANEL, Task
from ..plan.draft import aligned_zeros, padded
from ..plan.graph import Array
from ..plan.neuron_models import COMPILED_TYPES, rate_model
from .ensembles import Generator
from .targets import Targets

_BUNDLE = 1e9  # multiplications handed to a thread at once; it must wait for the GIL in between
_BACKLOG = 64  # bundles that may wait, holding on to their targets


@dataclass
class Solution:
    """Decoders of shape (size_mid, neurons) and Nengo's `solver_info`, filled in later."""

    points: Array
    decoders: Array
    info: dict[str, Any] = field(default_factory=dict)


@dataclass
class _Problem:
    """All the functions that are decoded from the same activities."""

    connection: nengo.Connection
    built: BuiltEnsemble
    points: Array
    targets: list[Array] = field(default_factory=list)
    solutions: list[Solution] = field(default_factory=list)

    def all_targets(self) -> Array:
        if len(self.targets) > 1:
            self.targets = [np.concatenate(self.targets, axis=1)]
        return self.targets[0]

    def share_out(self, decoders: Array, rmses: Array, seconds: float) -> None:
        first = 0
        for solution in self.solutions:
            own = slice(first, first + len(solution.decoders))
            solution.decoders[...] = decoders[own]
            solution.info.update(rmses=rmses[own], time=seconds)
            first = own.stop

    def solve_by_nengo(self) -> None:
        connection, built = self.connection, self.built
        targets = self.all_targets()
        if not np.isfinite(targets).all():
            raise BuildError(f"A function decoded from {connection.pre_obj} is not finite.")
        x = self.points @ (built.encoders.T / connection.pre_obj.radius)
        decoders, info = solve_for_decoders(connection, built.gain, built.bias, x, targets, None)
        self.share_out(decoders.T, info["rmses"], info["time"])


class _Bundle:
    """Problems for one call of the kernel."""

    def __init__(self, scratch: threading.local) -> None:
        self.cost, self._scratch, self._scratch_size, self._seconds = 0.0, scratch, 0, 0.0
        self._rows: list[tuple[int, ...]] = []
        self._problems: list[tuple[_Problem, tuple[Array, ...]]] = []

    def add(self, problem: _Problem, code: int, parameters: Array, amplitude: float) -> None:
        (size, dimensions), count = problem.built.encoders.shape, len(problem.points)
        targets = problem.all_targets()
        outputs, width = targets.shape[1], padded(size, PANEL)
        results = np.empty(outputs * (size + 1))
        scales = np.array([problem.connection.solver.reg, amplitude])
        given = (problem.built.scaled_encoders, problem.built.bias, problem.points, targets)
        arrays = (parameters, scales, *map(np.ascontiguousarray, given), results)
        addresses = [array.__array_interface__["data"][0] for array in arrays]
        self._rows.append((0, code, size, count, dimensions, outputs, *addresses))
        self._problems.append((problem, arrays))
        needed = width * (count + width + 2 * outputs + dimensions + 1) + CHUNK * dimensions
        self._scratch_size = max(self._scratch_size, needed)
        self.cost += count * width * (width + 200)

    def run(self) -> None:
        if len(getattr(self._scratch, "memory", ())) < self._scratch_size:
            self._scratch.memory = aligned_zeros((self._scratch_size,), np.float32)
        self._table, started = np.array(self._rows, np.int64), perf_counter()
        compiled.solver()(
            self._table.ctypes.data, len(self._rows), self._scratch.memory.ctypes.data
        )
        self._seconds = (perf_counter() - started) / len(self._rows)

    def collect(self) -> None:
        for (problem, arrays), row in zip(self._problems, self._table.tolist(), strict=True):
            results, outputs = arrays[-1], row[Task.OUTPUTS]
            if row[Task.SOLVED]:
                decoders = results[:-outputs].reshape(outputs, -1)
                problem.share_out(decoders, np.sqrt(results[-outputs:]), self._seconds)
            else:  # too little regularisation for float32, or a mistake that Nengo will name
                problem.solve_by_nengo()


def is_plain(solver: Any) -> bool:
    return type(solver) is LstsqL2 and type(solver.solver) is Cholesky


class Decoders:
    """Takes requests for decoders, starts on them at `dispatch` and completes them at `finish`."""

    def __init__(self, model: Model, threads: int) -> None:
        self._model, self._identities, self._targets = model, Identities(), Targets()
        self._problems: dict[tuple[int, int, float], _Problem] = {}
        self._solutions: dict[tuple[Any, ...], Solution] = {}
        self._models: dict[int, tuple[int, Array, float]] = {}
        self._pool = ThreadPoolExecutor(threads - 1) if threads > 1 else None
        self._scratch = threading.local()
        self._open = _Bundle(self._scratch)
        self._started: deque[tuple[_Bundle, Future[None] | None]] = deque()

    def request(self, connection: nengo.Connection, rng: Generator) -> Solution:
        built, function = self._model.params[connection.pre_obj], connection.function
        given, where = connection.eval_points, 0
        if isinstance(given, np.ndarray):
            where = 1 + 2 * self._identities.of(given) + connection.scale_eval_points
        elif given is not None:
            where = -id(connection)
        key = (id(built), where, connection.solver.reg)
        repeatable = not callable(function) or self._targets.is_repeatable(function)
        which = self._identities.of(function) if repeatable else -id(connection)
        what = (*key, which, self._identities.of(connection.pre_slice))
        if what not in self._solutions:
            if key not in self._problems:
                points = built.eval_points.view()
                points.setflags(write=False)
                if given is not None:
                    points = get_eval_points(self._model, connection, rng)
                self._problems[key] = _Problem(connection, built, points)
            problem = self._problems[key]
            problem.targets.append(self._targets.of(connection, problem.points))
            decoders = np.zeros((problem.targets[-1].shape[1], len(built.bias)))
            problem.solutions.append(Solution(problem.points, decoders))
            self._solutions[what] = problem.solutions[-1]
        return self._solutions[what]

    def dispatch(self) -> None:
        for problem in self._problems.values():
            neurons = problem.connection.pre_obj.neuron_type
            # With far more neurons than points, Nengo solves a smaller system than the kernel's.
            if type(neurons) not in COMPILED_TYPES or len(problem.built.bias) > 3 * len(
                problem.points
            ):
                problem.solve_by_nengo()
                continue
            if (number := self._identities.of(neurons)) not in self._models:
                model = rate_model(neurons)
                self._models[number] = (
                    model.code,
                    np.array(model.parameters, np.float32),
                    model.amplitude,
                )
            self._open.add(problem, *self._models[number])
            if self._open.cost > _BUNDLE:
                compiled.solver()
                future = self._pool.submit(self._open.run) if self._pool else None
                self._started.append((self._open, future))
                self._open = _Bundle(self._scratch)
                self._catch_up(_BACKLOG)
        self._problems = {}

    def finish(self) -> None:
        self.dispatch()
        if self._open.cost:
            self._started.append((self._open, None))
            self._open = _Bundle(self._scratch)
        self._catch_up(0)

    def _catch_up(self, backlog: int) -> None:
        """Work from the newest bundle back, towards the pool's threads, until few are left."""
        started = self._started
        while started and (oldest := started[0][1]) is not None and oldest.done():
            oldest.result()
            started.popleft()[0].collect()
        while len(started) > backlog:
            bundle, future = started.pop()
            if future is None or future.cancel():
                bundle.run()
            else:
                future.result()
            bundle.collect()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)
