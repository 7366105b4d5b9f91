"""The ideal backend's time loop. Each trial runs alone, so its batch cannot change it."""

from enum import IntEnum

import numpy as np
from numba import njit

from cogvsa.language.space import Array


class Op(IntEnum):
    """An operation is a row: its kind, target, source, size, weights, and three of its own."""

    DIAGONAL = 0
    #: A matrix with few rows, as one dot product each.
    ROWS = 1
    #: A matrix by columns, which skips those whose source is silent.
    COLUMNS = 2
    UNITS = 3
    NOISE = 4


#: Noise is read from here at random offsets, many times faster than it could be drawn.
NOISE_TABLE = np.random.default_rng(0).standard_normal(1 << 18, dtype=np.float32)
NOISE_TABLE -= NOISE_TABLE.mean()

_compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
_F = np.float32


@_compiled  # type: ignore[untyped-decorator]
def _draw(noise: Array, random: Array, trial: int, size: int) -> Array:
    # Knuth's 64-bit linear congruential generator, of which only the high bits are good.
    random[trial] = random[trial] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    start = np.int64(random[trial] >> np.uint64(33)) % (len(noise) - size)
    return noise[start : start + size]


@_compiled  # type: ignore[untyped-decorator]
def _units(
    out: Array, x: Array, table: Array, gains: Array, shut: float, phases: Array, noise: Array
) -> None:
    half = _F((len(table) - 1) / 2)
    inhibition = _F(max(shut, 0.0)) * gains[2]
    for i in range(len(out)):
        place = min(max((x[i] * _F(1 / 8) + _F(1)) * half, _F(0)), _F(2) * half - _F(0.01))
        row = np.uint32(place)
        low = table[row, 0]
        value = low + (place - _F(row)) * (table[row + np.uint32(1), 0] - low)
        # Inhibition silences neurons in the order of their intercepts, the lowest being -0.7.
        active = max(_F(1) - inhibition / (_F(0.7) + abs(x[i])), _F(0))
        phase = active * table[row, 1] * gains[1] * noise[i]
        out[i] = active * gains[0] * value + (phase - phases[i])
        phases[i] = phase


@_compiled  # type: ignore[untyped-decorator]
def _step(
    ops: Array, weights: Array, tables: Array, noise: Array, state: Array, random: Array, trial: int
) -> None:
    for k in range(len(ops)):
        kind, size, width = ops[k, 0], ops[k, 3], ops[k, 5]
        # Unsigned, so that indexing needs no test for a negative index and loops vectorise.
        to, source, w = np.uint64(ops[k, 1]), np.uint64(ops[k, 2]), np.uint64(ops[k, 4])
        if kind == Op.DIAGONAL:
            for i in range(np.uint64(size)):
                state[to + i] += weights[w + i] * state[source + i]
        elif kind == Op.COLUMNS:
            for j in range(np.uint64(width)):
                x = state[source + j]
                if x != 0:
                    for i in range(np.uint64(size)):
                        state[to + i] += x * weights[w + i]
                w += np.uint64(size)
        elif kind == Op.ROWS:
            for i in range(np.uint64(size)):
                total = _F(0)
                for j in range(np.uint64(width)):
                    total += weights[w + j] * state[source + j]
                state[to + i] += total
                w += np.uint64(width)
        elif kind == Op.UNITS:
            out, drawn = state[to:][:size], _draw(noise, random, trial, size)
            shut, phases = state[ops[k, 6]], state[ops[k, 7] :]
            _units(out, state[source:], tables[width], weights[w:], shut, phases, drawn)
        else:
            drawn = _draw(noise, random, trial, size)
            for i in range(np.uint64(size)):
                state[to + i] = weights[w] * drawn[i]


@_compiled  # type: ignore[untyped-decorator]
def run_ticks(
    ops: Array,
    weights: Array,
    tables: Array,
    noise: Array,
    biases: Array,
    rates: Array,
    steps: int,
    states: Array,
    random: Array,
    watched: Array,
    record: Array,
    first: int,
    last: int,
    gauged: Array,
    gauge_every: int,
    peaks: Array,
) -> None:
    """Advance every trial from tick `first` to `last`, filling `record` and raising `peaks`."""
    for trial in range(len(states)):
        state = states[trial]
        synapses = state[len(biases) :]
        for tick in range(first, last):
            for _ in range(steps):
                for i in range(len(biases)):
                    state[i] = biases[i]
                _step(ops, weights, tables, noise, state, random, trial)
                for i in range(len(rates)):
                    moved = synapses[i] + rates[i] * (state[i] - synapses[i])
                    # Denormal numbers are slow, and exact zeros let whole columns be skipped.
                    synapses[i] = moved if abs(moved) > _F(1e-12) else _F(0)
            column = 0
            for k in range(len(watched)):
                for i in range(watched[k, 1]):
                    record[trial, tick, column + i] = state[watched[k, 0] + i]
                column += watched[k, 1]
            for k in range(len(gauged) if tick % gauge_every == 0 else 0):
                total = _F(0)
                for x in state[gauged[k, 0] :][: gauged[k, 1]]:
                    total += x * x
                peaks[k] = max(peaks[k], np.sqrt(total / gauged[k, 1]))
