"""Divisive normalisation: y follows ``dy/dt = x - |x| y``, and so settles at ``x / |x|``.

Multiplying by 1 / |x| instead would need a product scaled for the largest gain, and that one's
noise at every length.
"""

import math

import numpy as np

from cogvsa.compiler.circuits.logic import step
from cogvsa.compiler.circuits.product import Operand, multiply
from cogvsa.compiler.graph import GRADED, Flow, Graph
from cogvsa.compiler.ranges import radii
from cogvsa.compiler.tunings import INTEGRATOR, MAGNITUDE, SPREADS

#: Below this share of its greatest length, a pointer counts as empty.
EMPTY = 0.05
#: The settling time at the greatest length; it is longer in proportion for a shorter pointer.
_SETTLING = 0.02
_RECURRENT = 0.04


def normalise(graph: Graph, source: Operand, unit: float) -> Flow:
    size = source.flow.size
    norms = np.linalg.norm(source.samples, axis=1, keepdims=True)
    longest = float(norms.max()) or 1.0
    x = source.flow / longest
    length = _length(graph, x)
    directions = source.samples / norms.clip(1e-12)
    radius = radii(directions)
    units = graph.population("normalised", size, INTEGRATOR)
    y = units.output * radius
    lengths = np.linspace(0, 1, len(norms))[:, None]
    scaled = multiply(graph, Operand(length, lengths), Operand(y, directions))
    # The input is held back to arrive with its length, or y would overshoot.
    arriving = x
    for _ in range(2):
        arriving = graph.filter(arriving, GRADED, source.samples / longest)
    graph.connect((y + (arriving - scaled) * (_RECURRENT / _SETTLING)) / radius, units, _RECURRENT)
    graph.inhibit(step(graph, "empty", 1 - length / EMPTY, GRADED), units)
    return y * unit


def _length(graph: Graph, x: Flow) -> Flow:
    """The mean magnitude of random projections, which unlike a sum of squares is linear in |x|."""
    count = max(x.size, 192)
    # Orthonormal columns, so that the projections' mean square is exact.
    frame = np.linalg.qr(np.random.default_rng(0).standard_normal((count, x.size)))[0]
    spread = 1 / math.sqrt(count)
    drive = graph.transform(frame / (SPREADS * spread), x)
    magnitudes = graph.units("magnitude", MAGNITUDE, drive, GRADED).output
    mean = magnitudes.total() * (SPREADS * math.sqrt(math.pi / 2) / count)
    return graph.relay(mean, role="length").output
