"""Multiplication, and with it binding and comparison.

A product is a difference of squares, ``4ab = (a + b)**2 - (a - b)**2`` (Gosmann 2015). Each factor
is first scaled by its inferred range, so the relative error is the same at any length.
"""

from typing import NamedTuple

import numpy as np

from cogvsa.compiler.graph import GRADED, Flow, Graph
from cogvsa.compiler.ranges import limit, radii
from cogvsa.compiler.tunings import HEADROOM, SQUARE, SUMMED_SQUARE, Tuning, lone
from cogvsa.language.space import Array
from cogvsa.vectors import Products


class Operand(NamedTuple):
    """A flow, with a sample of the values that it takes."""

    flow: Flow
    samples: Array


def multiply(graph: Graph, a: Operand, b: Operand, tuning: Tuning = SQUARE) -> Flow:
    """Componentwise; `a` may be one number."""
    size = b.flow.size
    radius_a, radius_b = radii(a.samples), radii(b.samples)
    # A number spends its time anywhere in its range, but most components are far inside theirs.
    radius_a *= 2 if a.flow.size < size else 1
    x, y = a.samples / radius_a, b.samples / radius_b
    radius = np.maximum(radii(x + y), radii(x - y)) * (HEADROOM if size > 1 else 1)
    if a.flow.size < size:
        radius = np.minimum(radius, 1.3)
    first = graph.relay(a.flow / radius_a, role="factor").output
    first = first if first.size == size else first.repeat(size)
    second = graph.relay(b.flow / radius_b, role="factor").output
    most = limit(np.concatenate((x + y, x - y)) / radius)
    tuning = lone(tuning) if size == 1 else tuning
    squares = []
    for role, drive in (("plus", first + second), ("minus", first - second)):
        # Twins cancel exactly when a factor is zero, so nothing leaks.
        units = graph.population(role, size, tuning, limit=most, twin="square")
        graph.connect(drive / radius, units, GRADED)
        squares.append(units.output)
    product = (squares[0] - squares[1]) * (radius**2 * radius_a * radius_b / 4)
    return graph.relay(product, role="product").output


def bind(graph: Graph, a: Operand, b: Operand, products: Products) -> Flow:
    """Any binding that an algebra gives as products between two linear maps."""
    factors, scale = [], np.ones(len(products.left))
    for operand, matrix in ((a, products.left), (b, products.right)):
        norms = np.linalg.norm(matrix, axis=1)
        rows = matrix / norms[:, None]
        factors.append(Operand(graph.transform(rows, operand.flow), operand.samples @ rows.T))
        scale *= norms
    bound = graph.transform(products.out * scale, multiply(graph, factors[0], factors[1]))
    return graph.relay(bound, role="bound").output


def dot(graph: Graph, a: Operand, b: Operand) -> Flow:
    # The range must hold a match, in which the two factors add up in step.
    scale = radii(b.samples).mean() / radii(a.samples).mean()
    matched = np.concatenate((b.samples, scale * a.samples))
    first = Operand(a.flow, np.concatenate((a.samples, a.samples)))
    return multiply(graph, first, Operand(b.flow, matched), SUMMED_SQUARE).total()


def squared_length(graph: Graph, a: Operand) -> Flow:
    radius = radii(a.samples) * HEADROOM
    units = graph.population("square", a.flow.size, SUMMED_SQUARE, limit=limit(a.samples / radius))
    graph.connect(a.flow / radius, units, GRADED)
    return (units.output * radius**2).total()
