"""Linear maps, synapses and learning rules."""

from .machine import Pointer, inlined, kernel, reordered, shifted, trailing_zeros
from .simd import (
    Lanes,
    empty_band,
    fma,
    fma_band,
    has_nan,
    load,
    load_band,
    load_doubles,
    nonzero_bits,
    splat,
    store_band,
    store_doubles,
)
from .tables import BAND, GROUP, WIDTH, Rule

# A decaying synapse is cut off here, so that float32 kernels never meet slow denormal numbers.
_TINY = 1e-25


@kernel
def sparse(op: Pointer, values: Pointer, coefficients: Pointer, indices: Pointer) -> bool:
    """Groups of four rows: a length, four targets, four sources a term. True if all are finite."""
    index, c = shifted(indices, op[1]), shifted(coefficients, op[2])
    check = 0.0
    for _ in range(op[3]):
        length, targets = index[0], shifted(index, 1)
        index = shifted(index, 1 + GROUP)
        y0 = y1 = y2 = y3 = 0.0
        for _ in range(length):
            y0 += c[0] * values[index[0]]
            y1 += c[1] * values[index[1]]
            y2 += c[2] * values[index[2]]
            y3 += c[3] * values[index[3]]
            index, c = shifted(index, GROUP), shifted(c, GROUP)
        values[targets[0]], values[targets[1]] = y0, y1
        values[targets[2]], values[targets[3]] = y2, y3
        check += (y0 + y1) + (y2 + y3)
    return check - check == 0.0


@kernel
def banded(op: Pointer, values: Pointer, coefficients: Pointer, indices: Pointer) -> bool:
    """Bands of eight rows: a length, the first target, a first source a term. As `sparse`."""
    index, c = shifted(indices, op[1]), shifted(coefficients, op[2])
    check = zero = empty_band()
    for _ in range(op[3]):
        length, y = index[0], zero
        for term in range(length):
            y = fma_band(load_band(c, term * BAND), load_band(values, index[2 + term]), y)
        check = fma_band(store_band(values, index[1], y), zero, check)
        index, c = shifted(index, 2 + length), shifted(c, length * BAND)
    return not has_nan(check)


@kernel
def scatter(op: Pointer, values: Pointer, coefficients: Pointer, indices: Pointer) -> None:
    """A sparse matrix times spikes, by columns: where each column starts, then its rows."""
    starts, c = shifted(indices, op[1]), shifted(coefficients, op[2])
    x, rows, y = shifted(values, op[3]), shifted(starts, op[4] + 1), shifted(values, op[5])
    for row in range(op[6]):
        y[row] = 0.0
    for first in range(0, op[4], WIDTH):
        bits = nonzero_bits(load_doubles(x, first))
        while bits:
            column = first + trailing_zeros(bits)
            bits &= bits - 1
            value = x[column]
            for term in range(starts[column], starts[column + 1]):
                y[rows[term]] += c[term] * value


@inlined
def narrow(source: Pointer, target: Pointer, size: int) -> None:
    for i in range(size):
        target[i] = source[i]


@inlined
def weighted_sum(w: Pointer, x: Pointer, size: int, start: Lanes) -> Lanes:
    """`start` plus vector k of `w` times x[k], summed in four chains to hide their latency."""
    a = start
    b = c = d = splat(0.0)
    k = 0
    while k + 4 <= size:
        a = fma(load(w, k * WIDTH), splat(x[k]), a)
        b = fma(load(w, (k + 1) * WIDTH), splat(x[k + 1]), b)
        c = fma(load(w, (k + 2) * WIDTH), splat(x[k + 2]), c)
        d = fma(load(w, (k + 3) * WIDTH), splat(x[k + 3]), d)
        k += 4
    while k < size:
        b = fma(load(w, k * WIDTH), splat(x[k]), b)
        k += 1
    return (a + b) + (c + d)


@kernel
def dense(op: Pointer, values: Pointer, weights: Pointer, scratch: Pointer) -> None:
    """A constant float32 matrix, stored in strips of sixteen rows."""
    columns = op[3]
    narrow(shifted(values, op[2]), scratch, columns)
    for strip in range(op[5]):
        w = shifted(weights, op[1] + strip * columns * WIDTH)
        store_doubles(values, op[4] + strip * WIDTH, weighted_sum(w, scratch, columns, splat(0.0)))


@reordered
def product(op: Pointer, values: Pointer) -> None:
    """A matrix that belongs to the trial, because it learns."""
    x, columns = shifted(values, op[2]), op[3]
    for row in range(op[5]):
        w = shifted(values, op[1] + row * columns)
        total = 0.0
        for k in range(columns):
            total += w[k] * x[k]
        values[op[4] + row] = total


@kernel
def lowpass(op: Pointer, values: Pointer, coefficients: Pointer) -> None:
    state, drive = shifted(values, op[1]), shifted(values, op[2])
    decay = shifted(coefficients, op[4])
    for i in range(op[3]):
        value = decay[i] * state[i] + drive[i]
        state[i] = 0.0 if abs(value) < _TINY else value


@kernel
def learn(op: Pointer, values: Pointer, coefficients: Pointer) -> None:
    """Apply the change that the previous step's activities call for, without ever storing it."""
    rule, columns = op[1], op[4]
    pre, post, third = shifted(values, op[5]), shifted(values, op[6]), shifted(values, op[7])
    p = shifted(coefficients, op[8])
    for row in range(op[3]):
        gain, keep = p[0] * post[row], 1.0
        if rule == Rule.BCM:
            gain *= post[row] - third[row]
        elif rule == Rule.OJA:
            keep -= p[1] * gain * post[row]
        elif rule == Rule.VOJA:
            keep -= gain * third[0]
            gain *= third[0] * p[1 + row]
        if gain != 0.0:
            w = shifted(values, op[2] + row * columns)
            for k in range(columns):
                w[k] = keep * w[k] + gain * pre[k]
