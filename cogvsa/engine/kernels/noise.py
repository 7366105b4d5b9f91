"""Gaussian noise as a pure function of trial seed, stream, step and index.

It has no state to save, and does not depend on who computes it or in what order.
"""

import math
from typing import Any

import numpy as np

from .machine import Pointer, inlined, kernel, shifted
from .simd import fma, load, log_ratio, maximum, splat, sqrt, store_doubles
from .tables import SEED, WIDTH


@inlined
def _mix(key: Any, counter: int) -> Any:
    """Output number `counter` of the SplitMix64 generator seeded with `key`."""
    z = key + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def gaussian(op: Pointer, values: Pointer, scratch: Pointer, step: int) -> None:
    """Standard normal values by the Box-Muller transform."""
    size, first = op[2], op[4]
    key = _mix(_mix(_mix(np.uint64(0), int(values[SEED])), op[3]), step)
    angles = shifted(scratch, size)
    for i in range(size):
        bits = _mix(key, first + i)
        scratch[i] = np.int32(bits >> np.uint64(33))
        angles[i] = np.int32(bits & np.uint64(0x7FFFFFFF))
    for i in range(0, size, WIDTH):
        uniform = (load(scratch, i) + splat(0.5)) * splat(2.0**-31)
        radius = sqrt(maximum(splat(-2.0) * log_ratio(uniform, splat(1.0)), splat(0.0)))
        angle = fma(load(angles, i), splat(math.pi * 2.0**-31), splat(-math.pi / 2))
        square = angle * angle
        sine = fma(fma(splat(-1 / 39916800), square, splat(1 / 362880)), square, splat(-1 / 5040))
        sine = fma(
            fma(fma(sine, square, splat(1 / 120)), square, splat(-1 / 6)), square, splat(1.0)
        )
        store_doubles(values, op[1] + i, radius * sine * angle)
