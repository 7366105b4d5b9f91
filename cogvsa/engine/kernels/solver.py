"""Regularised least squares for decoders, from tuning curves to solution in one kernel.

The normal equations are formed and factored in float32, and iterative refinement against the
activities wins back the accuracy that squaring them loses. Matrices lie in panels of 32 columns.
"""

import math

from .linear import weighted_sum
from .machine import Pointer, doubles_at, inlined, kernel, shifted, singles_at, words_at
from .neurons import respond
from .simd import Lanes, fma, load, maximum, splat, store, total
from .tables import CHUNK, PANEL, WIDTH, Task

_TASK_SIZE = len(Task)
_ROUNDS = 5
_SETTLED = 1e-3  # after a correction this small, the error left is about its square


@inlined
def _at(row: int, column: int, height: int) -> int:
    return (column // PANEL * height + row) * PANEL + column % PANEL


@inlined
def _add(target: Pointer, index: int, scale: Lanes, value: Lanes) -> None:
    store(target, index, fma(scale, value, load(target, index)))


@kernel
def _tile(left: Pointer, right: Pointer, depth: int, target: Pointer, sign: float) -> None:
    """Add to four rows of a panel the products of four columns with a panel's columns."""
    a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = splat(0.0)
    for k in range(0, depth * PANEL, PANEL):
        low, high = load(right, k), load(right, k + WIDTH)
        a, b, c, d = splat(left[k]), splat(left[k + 1]), splat(left[k + 2]), splat(left[k + 3])
        a0, a1, b0, b1 = fma(a, low, a0), fma(a, high, a1), fma(b, low, b0), fma(b, high, b1)
        c0, c1, d0, d1 = fma(c, low, c0), fma(c, high, c1), fma(d, low, d0), fma(d, high, d1)
    for i, value in enumerate((a0, a1, b0, b1, c0, c1, d0, d1)):
        _add(target, i * WIDTH, splat(sign), value)


@inlined
def _dot(row: Pointer, stride: int, x: Pointer, first: int, panels: int) -> float:
    """A row that runs through panels `stride` apart, times the vector `x`."""
    low = high = splat(0.0)
    for panel in range(first, panels):
        low = fma(load(row, panel * stride), load(x, panel * PANEL), low)
        high = fma(load(row, panel * stride + WIDTH), load(x, panel * PANEL + WIDTH), high)
    return float(total(low + high))


@inlined
def _add_row(
    y: Pointer, y_stride: int, scale: float, row: Pointer, stride: int, first: int, panels: int
) -> None:
    for panel in range(first, panels):
        _add(y, panel * y_stride, splat(scale), load(row, panel * stride))
        _add(y, panel * y_stride + WIDTH, splat(scale), load(row, panel * stride + WIDTH))


@kernel
def _correlate(task: Pointer, panels: int, activities: Pointer, gram: Pointer, w: Pointer) -> float:
    """Fill in the activities and the upper triangle of their Gram matrix; return their peak."""
    n, m, d = task[Task.NEURONS.value], task[Task.POINTS.value], task[Task.DIMENSIONS.value]
    size, strip = panels * PANEL, (d + 1) * WIDTH
    encoders, bias = doubles_at(task[Task.ENCODERS.value]), doubles_at(task[Task.BIAS.value])
    points, x = doubles_at(task[Task.EVAL_POINTS.value]), shifted(w, size * (d + 1))
    for i in range(size):
        at = i // WIDTH * strip + i % WIDTH
        w[at] = bias[i] if i < n else 0.0
        for k in range(d):
            w[at + (k + 1) * WIDTH] = encoders[i * d + k] if i < n else 0.0
    for i in range(size * size):
        gram[i] = 0.0
    peak = splat(0.0)
    for start in range(0, m, CHUNK):
        count = min(CHUNK, m - start)
        chunk = shifted(activities, start * size)
        for i in range(count * d):
            x[i] = points[start * d + i]
        for panel in range(panels):
            rates = shifted(chunk, panel * count * PANEL)
            for half in range(2):
                own = shifted(w, (2 * panel + half) * strip)
                for k in range(count):
                    current = weighted_sum(shifted(own, WIDTH), shifted(x, k * d), d, load(own, 0))
                    store(rates, k * PANEL + half * WIDTH, current)
            parameters = singles_at(task[Task.PARAMETERS.value])
            respond(task[Task.MODEL.value], parameters, rates, rates, count * PANEL)
            for column in range(n - panel * PANEL, PANEL):  # padding is not a neuron
                for k in range(count):
                    rates[k * PANEL + column] = 0.0
            for i in range(0, count * PANEL, WIDTH):
                peak = maximum(peak, load(rates, i))
            for row in range(0, min(n, (panel + 1) * PANEL), 4):
                target = shifted(gram, (panel * size + row) * PANEL)
                _tile(shifted(chunk, _at(0, row, count)), rates, count, target, 1.0)
    store(x, 0, peak)
    highest = 0.0
    for i in range(WIDTH):
        highest = max(highest, x[i])
    return highest


@kernel
def _factor(gram: Pointer, n: int, panels: int, ridge: float) -> None:
    """Cholesky in place, four rows at a time: gram + ridge becomes U, with U'U equal to it."""
    size = panels * PANEL
    stride = size * PANEL
    for first in range(0, n, 4):
        diagonal = first // PANEL
        for panel in range(diagonal, panels):
            right = shifted(gram, panel * stride)
            _tile(
                shifted(gram, _at(0, first, size)),
                right,
                first,
                shifted(right, first * PANEL),
                -1.0,
            )
        for i in range(first, min(first + 4, n)):
            row = shifted(gram, i * PANEL)
            gram[_at(i, i, size)] += ridge
            for k in range(first, i):
                above = shifted(gram, k * PANEL)
                _add_row(row, stride, -gram[_at(k, i, size)], above, stride, diagonal, panels)
            scale = splat(1.0 / math.sqrt(gram[_at(i, i, size)]))
            for column in range(i // PANEL * PANEL, i):
                gram[_at(i, column, size)] = 0.0
            for panel in range(diagonal, panels):
                store(row, panel * stride, scale * load(row, panel * stride))
                store(row, panel * stride + WIDTH, scale * load(row, panel * stride + WIDTH))


@kernel
def _substitute(u: Pointer, n: int, panels: int, side: Pointer, z: Pointer) -> None:
    """Replace `side` by the solution of U'U x = side."""
    size = panels * PANEL
    for i in range(n):
        z[i] = side[i] / u[_at(i, i, size)]
        _add_row(side, PANEL, -z[i], shifted(u, i * PANEL), size * PANEL, i // PANEL, panels)
    for i in range(size):
        side[i] = 0.0
    for i in range(n - 1, -1, -1):
        known = _dot(shifted(u, i * PANEL), size * PANEL, side, i // PANEL, panels)
        side[i] = (z[i] - known) / u[_at(i, i, size)]


@kernel
def _solve(task: Pointer, scratch: Pointer) -> bool:
    n, m, outputs = task[Task.NEURONS.value], task[Task.POINTS.value], task[Task.OUTPUTS.value]
    panels = (n + PANEL - 1) // PANEL
    size = panels * PANEL
    activities, gram = scratch, shifted(scratch, m * size)
    solution = shifted(gram, size * size)
    sides, spare = shifted(solution, outputs * size), shifted(solution, 2 * outputs * size)
    scales = doubles_at(task[Task.SCALES.value])
    regularisation, amplitude = scales[0], scales[1]
    ridge = m * (regularisation * _correlate(task, panels, activities, gram, spare)) ** 2
    _factor(gram, n, panels, ridge)
    targets, results = doubles_at(task[Task.TARGETS.value]), doubles_at(task[Task.RESULTS.value])
    errors = shifted(results, outputs * n)
    for i in range(outputs * size):
        solution[i] = 0.0
    for attempt in range(_ROUNDS):
        for i in range(outputs * size):
            sides[i] = -ridge * solution[i]
        for output in range(outputs):
            errors[output] = 0.0
        for start in range(0, m, CHUNK):
            count = min(CHUNK, m - start)
            for k in range(count):
                row = shifted(activities, start * size + k * PANEL)
                for output in range(outputs):
                    miss = targets[(start + k) * outputs + output]
                    if attempt:
                        miss -= _dot(
                            row, count * PANEL, shifted(solution, output * size), 0, panels
                        )
                    errors[output] += miss * miss / m
                    _add_row(
                        shifted(sides, output * size), PANEL, miss, row, count * PANEL, 0, panels
                    )
        settled = True
        for output in range(outputs):
            side, x = shifted(sides, output * size), shifted(solution, output * size)
            _substitute(gram, n, panels, side, spare)
            change = length = 0.0
            for i in range(n):
                x[i] += side[i]
                change, length = change + float(side[i]) ** 2, length + float(x[i]) ** 2
                results[output * n + i] = x[i] / amplitude
            settled &= change <= _SETTLED**2 * length < math.inf
        if settled:
            return True
    return False


@kernel
def solve_all(address: int, count: int, scratch: int) -> None:
    """Solve a table of tasks, marking those whose solution settled."""
    for i in range(count):
        task = shifted(words_at(address), i * _TASK_SIZE)
        task[Task.SOLVED.value] = _solve(task, singles_at(scratch))
