"""Steady firing rates of LIF neurons in float64, for solving decoders."""

import math
from typing import Any

from llvmlite import ir
from numba import types

from .machine import doubles_at, primitive, reordered


@primitive(types.int64(types.float64))
def _bits(builder: Any, value: Any) -> Any:
    return builder.bitcast(value, ir.IntType(64))


@primitive(types.float64(types.int64))
def _double(builder: Any, bits: Any) -> Any:
    return builder.bitcast(bits, ir.DoubleType())


@reordered
def lif_rates(address: int, size: int, tau_rc: float, tau_ref: float, amplitude: float) -> None:
    """Replace currents by rates. The logarithm is written out so that the loop vectorises."""
    values = doubles_at(address)
    for i in range(size):
        current = values[i]
        excess = current - 1.0 if current > 1.0 else 1.0
        # log(current / excess) = twos * log(2) + 2 * artanh(z), with |z| about 0.2 at most.
        twos = (_bits(current) - _bits(excess) + (1 << 51)) >> 52
        scaled = _double(_bits(excess) + (twos << 52))
        z = (current - scaled) / (current + scaled)
        s = z * z
        tail = 2 / 11 + s * (2 / 13 + s * (2 / 15 + s * (2 / 17 + s * (2 / 19))))
        series = 2 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7 + s * (2 / 9 + s * tail))))
        rate = amplitude / (tau_ref + tau_rc * (twos * math.log(2.0) + z * series))
        values[i] = rate if current > 1.0 else 0.0
