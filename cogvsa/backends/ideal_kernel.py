"""The ideal backend's time loop. Each trial runs alone, so its batch cannot change it."""

from contextlib import suppress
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
    #: For weights that belong to the trial: a change, their fading, and their product.
    LEARN = 5
    FORGET = 6
    RECALL = 7


#: Noise is read from here at random offsets, many times faster than it could be drawn.
NOISE_TABLE = np.random.default_rng(0).standard_normal(1 << 18, dtype=np.float32)
NOISE_TABLE -= NOISE_TABLE.mean()

# Nothing here allocates, and counting references to the arrays took up to a third of the time.
_compiled = njit(nogil=True, fastmath=True, error_model="numpy", _nrt=False)
_inlined = njit(inline="always")
_F, _U = np.float32, np.uint64


@_inlined  # type: ignore[untyped-decorator]
def _draw(noise: Array, random: Array, trial: int, size: int) -> np.uint64:
    """Where to read `size` numbers of `noise`."""
    # Knuth's 64-bit linear congruential generator, of which only the high bits are good.
    random[trial] = random[trial] * _U(6364136223846793005) + _U(1442695040888963407)
    return _U(((random[trial] >> _U(32)) * _U(len(noise) - size)) >> _U(32))


@_inlined  # type: ignore[untyped-decorator]
def _units(
    ops: Array, k: int, weights: Array, tables: Array, noise: Array, drawn: np.uint64, state: Array
) -> None:
    to, source, size, w = _U(ops[k, 1]), _U(ops[k, 2]), _U(ops[k, 3]), ops[k, 4]
    table, phases = _U(ops[k, 5]), _U(ops[k, 7])
    gain, noisiness = weights[w], weights[w + 1]
    inhibition = max(state[ops[k, 6]], _F(0)) * weights[w + 2]
    if inhibition > _F(2.7):  # Enough to silence a unit at twice its radius.
        for i in range(size):
            state[to + i], state[phases + i] = -state[phases + i], 0
        return
    half = _F((tables.shape[1] - 1) / 2)
    for i in range(size):
        place = (state[source + i] * _F(1 / 8) + _F(1)) * half
        state[to + i] = min(max(place, _F(0)), _F(2) * half - _F(0.01))
    # Looking up cannot be vectorised, so it has a loop to itself.
    for i in range(size):
        row = np.uint32(state[to + i])
        value = tables[table, row, 0] + (state[to + i] - _F(row)) * tables[table, row, 1]
        state[to + i], state[phases + size + i] = value, tables[table, row, 2]
    for i in range(size):
        # Inhibition silences neurons in the order of their intercepts, the lowest being -0.7.
        active = max(_F(1) - inhibition / (_F(0.7) + abs(state[source + i])), _F(0))
        phase = active * noisiness * state[phases + size + i] * noise[drawn + i]
        state[to + i] = active * gain * state[to + i] + (phase - state[phases + i])
        state[phases + i] = phase
    # A one-sided unit's spikes never sum to less than nothing in a synapse, as Gaussian noise can.
    # What is held back goes into the phase, and so the mean is kept.
    rate, smooth = weights[w + 3], phases + size + size
    if rate > _F(0):
        for i in range(size):
            level = state[smooth + i] + rate * (state[to + i] - state[smooth + i])
            lack = max(-level, _F(0)) / rate
            state[to + i] += lack
            state[phases + i] += lack
            state[smooth + i] = level if level > _F(1e-12) else _F(0)


@_compiled  # type: ignore[untyped-decorator]
def _plastic(ops: Array, k: int, weights: Array, state: Array) -> None:
    """Learned weights lie in `state` by columns, after a count of the steps that they have faded.

    Fading is applied to them only now and then, since one step's is too small for float32.
    """
    kind, to, source, size = ops[k, 0], _U(ops[k, 1]), _U(ops[k, 2]), _U(ops[k, 3])
    fading, rate, age = weights[ops[k, 4]], weights[ops[k, 4] + 1], _U(ops[k, 5])
    w, left = age + _U(1), _F(np.exp(-fading * state[age]))
    if kind == Op.FORGET:
        state[age] += _F(1)
        if left < _F(0.9) or state[age] > _F(1e6):
            state[age] = _F(1)
            for i in range(size * size):
                state[w + i] = left * state[w + i] if abs(state[w + i]) > _F(1e-12) else _F(0)
    elif kind == Op.RECALL:
        for i in range(size):
            state[to + i] = 0
        for j in range(size):
            x = left * state[source + j]
            for i in range(size):
                state[to + i] += x * state[w + j * size + i]
    elif state[to : to + size].any():
        for j in range(size):
            x = rate / left * state[source + j]
            for i in range(size):
                state[w + j * size + i] += x * state[to + i]


@_compiled  # type: ignore[untyped-decorator]
def _step(
    ops: Array, weights: Array, tables: Array, noise: Array, state: Array, random: Array, trial: int
) -> None:
    for k in range(len(ops)):
        kind, size, width = ops[k, 0], ops[k, 3], ops[k, 5]
        # Unsigned, so that indexing needs no test for a negative index and loops vectorise.
        to, source, w = _U(ops[k, 1]), _U(ops[k, 2]), _U(ops[k, 4])
        if kind == Op.DIAGONAL:
            for i in range(_U(size)):
                state[to + i] += weights[w + i] * state[source + i]
        elif kind == Op.COLUMNS:
            for j in range(_U(width)):
                x = state[source + j]
                if x != 0:
                    for i in range(_U(size)):
                        state[to + i] += x * weights[w + i]
                w += _U(size)
        elif kind == Op.ROWS:
            for i in range(_U(size)):
                total = _F(0)
                for j in range(_U(width)):
                    total += weights[w + j] * state[source + j]
                state[to + i] += total
                w += _U(width)
        elif kind == Op.UNITS:
            _units(ops, k, weights, tables, noise, _draw(noise, random, trial, size), state)
        elif kind >= Op.LEARN:
            _plastic(ops, k, weights, state)
        else:
            drawn = _draw(noise, random, trial, size)
            for i in range(_U(size)):
                state[to + i] = weights[w] * noise[drawn + i]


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


# Numba tries the package's folder, then the user's; with neither, each process compiles.
with suppress(RuntimeError):
    run_ticks.enable_caching()
