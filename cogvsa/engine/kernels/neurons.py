"""Encoding, neuron dynamics and decoding, in float32 and without branches on the data."""

from collections.abc import Callable

from .linear import narrow, weighted_sum
from .machine import Pointer, inlined, kernel, prefetch, shifted, trailing_zeros
from .simd import (
    Lanes,
    expm1,
    floor,
    fma,
    load,
    load_doubles,
    log1p,
    log_ratio,
    maximum,
    minimum,
    nonzero_bits,
    splat,
    store,
    store_doubles,
    where,
)
from .tables import WIDTH, Neuron

_AHEAD = 1024  # weights fetched in advance; a large model streams them from main memory
_TINY = 1e-20  # decaying state is cut off here, long before slow denormal numbers


@inlined
def _lif_constants(p: Pointer) -> tuple[Lanes, ...]:
    return splat(p[0]), splat(p[1]), splat(p[2]), splat(p[3]), splat(p[4]), splat(p[5]), splat(p[6])


@inlined
def _lif(current: Lanes, state: Lanes, c: tuple[Lanes, ...]) -> tuple[Lanes, Lanes]:
    """Nengo's LIF update with spike times inside the step: the new state and who spiked.

    A refractory neuron has no voltage, so one number holds both: the voltage if positive, else
    minus the refractory steps left. Cubics stand in for expm1 and log1p on their short ranges.
    """
    zero, one = splat(0.0), splat(1.0)
    awake = state + one
    span = minimum(maximum(awake, zero), one)
    before = maximum(state, zero)
    voltage = fma((current - before) * span, fma(fma(c[2], span, c[1]), span, c[0]), before)
    spiked = voltage > one
    overshoot = (voltage - one) / (current - one)
    refractory = fma(fma(fma(c[5], overshoot, c[4]), overshoot, c[3]), overshoot, c[6])
    quiet = where(awake < zero, awake, maximum(voltage, zero))
    return where(spiked, minimum(refractory, zero), quiet), spiked


@inlined
def _adapt(cells: Pointer, i: int, activity: Lanes, p: Pointer) -> None:
    level = load(cells, i)
    level = fma(splat(p[3]), splat(p[4]) * activity - level, level)
    store(cells, i, where(level * level < splat(_TINY), splat(0.0), level))


@kernel
def respond(model: int, p: Pointer, signal: Pointer, cells: Pointer, size: int) -> None:
    """Replace the currents in `signal` by activities, before any amplitude is applied."""
    zero, one = splat(0.0), splat(1.0)
    if model == Neuron.LIF:
        constants = _lif_constants(p)
        for i in range(0, size, WIDTH):
            state, spiked = _lif(load(signal, i), load(cells, i), constants)
            store(cells, i, state)
            store(signal, i, where(spiked, one, zero))
    elif model == Neuron.GENERAL_LIF:
        tau_rc = splat(p[0])
        for i in range(0, size, WIDTH):
            current = load(signal, i) - load(cells, 2 * size + i)
            refractory = load(cells, size + i) - one
            span = minimum(maximum(one - refractory, zero), one)
            voltage = load(cells, i)
            voltage = voltage - (current - voltage) * expm1(zero - span / tau_rc)
            spiked = voltage > one
            overshoot = minimum((voltage - one) / (current - one), splat(0.9999999))
            recovery = fma(tau_rc, log1p(zero - overshoot), splat(p[1]) + one)
            store(cells, i, where(spiked, zero, maximum(voltage, splat(p[2]))))
            store(cells, size + i, where(spiked, recovery, refractory))
            _adapt(cells, 2 * size + i, store(signal, i, where(spiked, one, zero)), p)
    elif model == Neuron.LIF_RATE:
        adaptive = p[3] > 0
        for i in range(0, size, WIDTH):
            current = load(signal, i) - load(cells, i) if adaptive else load(signal, i)
            excess = maximum(current - one, splat(_TINY))
            period = fma(splat(p[0]), log_ratio(excess + one, excess), splat(p[1]))
            rate = store(signal, i, where(current > one, one / period, zero))
            if adaptive:
                _adapt(cells, i, rate, p)
    elif model == Neuron.RECTIFIED:
        for i in range(0, size, WIDTH):
            store(signal, i, maximum(load(signal, i), zero))
    elif model == Neuron.SPIKING_RECTIFIED:
        for i in range(0, size, WIDTH):
            voltage = fma(maximum(load(signal, i), zero), splat(p[0]), load(cells, i))
            store(cells, i, voltage - store(signal, i, floor(voltage)))
    elif model == Neuron.SIGMOID:
        for i in range(0, size, WIDTH):
            falling = expm1(minimum(zero - load(signal, i), splat(40.0)))
            store(signal, i, one / (falling + splat(2.0)))
    else:
        for i in range(0, size, WIDTH):
            rising = expm1(splat(2.0) * load(signal, i))
            store(signal, i, rising / (rising + splat(2.0)))


def _fused_block(inputs: int, outputs: int) -> Callable[..., None]:
    """The LIF block for fixed small numbers of inputs and outputs, all held in registers."""
    stride = (1 + inputs + outputs) * WIDTH

    @kernel
    def fused(p: Pointer, w: Pointer, cells: Pointer, op: Pointer, x: Pointer, y: Pointer) -> None:
        constants = _lif_constants(p)
        x0 = load_doubles(x, 0)
        x1 = load_doubles(x, WIDTH) if inputs > 1 else x0
        x2 = load_doubles(x, 2 * WIDTH) if inputs > 2 else x0
        y0 = y1 = splat(0.0)
        streamed = op[10]
        for row in range(op[5]):
            at = row * stride
            if streamed:
                for k in range(0, stride, WIDTH):
                    prefetch(w, at + k + _AHEAD)
                prefetch(cells, row * WIDTH + _AHEAD // 2)
            current = fma(load(w, at + WIDTH), x0, load(w, at))
            if inputs > 1:
                current = fma(load(w, at + 2 * WIDTH), x1, current)
            if inputs > 2:
                current = fma(load(w, at + 3 * WIDTH), x2, current)
            state, spiked = _lif(current, load(cells, row * WIDTH), constants)
            store(cells, row * WIDTH, state)
            y0 = where(spiked, y0 + load(w, at + (1 + inputs) * WIDTH), y0)
            if outputs > 1:
                y1 = where(spiked, y1 + load(w, at + (2 + inputs) * WIDTH), y1)
        store_doubles(y, 0, y0)
        if outputs > 1:
            store_doubles(y, WIDTH, y1)

    return fused


_fused11, _fused21, _fused31 = _fused_block(1, 1), _fused_block(2, 1), _fused_block(3, 1)
_fused12, _fused22 = _fused_block(1, 2), _fused_block(2, 2)


@kernel
def block(op: Pointer, values: Pointer, cells: Pointer, weights: Pointer, scratch: Pointer) -> None:
    """Sixteen small ensembles, one in each lane. A row of weights is bias, encoders, decoders."""
    model, rows, inputs, outputs = op[1], op[5], op[7], op[9]
    p, w, cells = shifted(weights, op[2]), shifted(weights, op[3]), shifted(cells, op[4])
    x, y = shifted(values, op[6]), shifted(values, op[8])
    shape = 10 * inputs + outputs if model == Neuron.LIF else 0
    if shape == 11:
        _fused11(p, w, cells, op, x, y)
    elif shape == 21:
        _fused21(p, w, cells, op, x, y)
    elif shape == 31:
        _fused31(p, w, cells, op, x, y)
    elif shape == 12:
        _fused12(p, w, cells, op, x, y)
    elif shape == 22:
        _fused22(p, w, cells, op, x, y)
    else:
        stride = (1 + inputs + outputs) * WIDTH
        for row in range(rows):
            store(scratch, row * WIDTH, load(w, row * stride))
        for k in range(inputs):
            value = load_doubles(x, k * WIDTH)
            for row in range(rows):
                encoder = load(w, row * stride + (1 + k) * WIDTH)
                store(scratch, row * WIDTH, fma(encoder, value, load(scratch, row * WIDTH)))
        respond(model, p, scratch, cells, rows * WIDTH)
        for m in range(outputs):
            total = splat(0.0)
            for row in range(rows):
                decoder = load(w, row * stride + (1 + inputs + m) * WIDTH)
                total = fma(decoder, load(scratch, row * WIDTH), total)
            store_doubles(y, m * WIDTH, total)


@kernel
def _decode(activity: Pointer, size: int, active: Pointer, w: Pointer, y: Pointer, n: int) -> None:
    """Sum the decoders of the active neurons only; about one LIF neuron in ten spikes in a step."""
    count = 0
    for first in range(0, size, 64):
        bits = 0
        for i in range(0, min(64, size - first), WIDTH):
            bits |= nonzero_bits(load(activity, first + i)) << i
        while bits:
            active[count] = first + trailing_zeros(bits)
            count += 1
            bits &= bits - 1
    zero = splat(0.0)
    m = 0
    while m + 4 * WIDTH <= n:
        a = b = c = d = zero
        for k in range(count):
            level, at = splat(activity[active[k]]), active[k] * n + m
            a = fma(load(w, at), level, a)
            b = fma(load(w, at + WIDTH), level, b)
            c = fma(load(w, at + 2 * WIDTH), level, c)
            d = fma(load(w, at + 3 * WIDTH), level, d)
        store_doubles(y, m, a)
        store_doubles(y, m + WIDTH, b)
        store_doubles(y, m + 2 * WIDTH, c)
        store_doubles(y, m + 3 * WIDTH, d)
        m += 4 * WIDTH
    while m < n:
        a = b = zero
        for k in range(0, count - 1, 2):
            a = fma(load(w, active[k] * n + m), splat(activity[active[k]]), a)
            b = fma(load(w, active[k + 1] * n + m), splat(activity[active[k + 1]]), b)
        if count & 1:
            a = fma(load(w, active[count - 1] * n + m), splat(activity[active[count - 1]]), a)
        store_doubles(y, m, a + b)
        m += WIDTH


@kernel
def wide(
    op: Pointer, values: Pointer, cells: Pointer, weights: Pointer, scratch: Pointer, ints: Pointer
) -> None:
    """One ensemble with its neurons across the lanes, for any number of inputs and outputs.

    The weights are bias and encoders for each row of neurons, then each neuron's decoders.
    """
    rows, inputs, current, exported = op[5], op[7], op[10], op[11]
    size, stride = rows * WIDTH, (1 + inputs) * WIDTH
    w, cells, x = shifted(weights, op[3]), shifted(cells, op[4]), shifted(scratch, size)
    narrow(shifted(values, op[6]), x, inputs)
    for row in range(rows):
        total = weighted_sum(shifted(w, row * stride + WIDTH), x, inputs, load(w, row * stride))
        if current:
            total = total + load_doubles(values, current + row * WIDTH)
        store(scratch, row * WIDTH, total)
    respond(op[1], shifted(weights, op[2]), scratch, cells, size)
    if op[9]:
        decoders = shifted(w, rows * stride)
        _decode(scratch, size, shifted(ints, size), decoders, shifted(values, op[8]), op[9])
    if exported:
        for i in range(0, size, WIDTH):
            store_doubles(values, exported + i, load(scratch, i))
        for i in range(0, op[12] * size, WIDTH):
            store_doubles(values, exported + size + i, load(cells, i))
