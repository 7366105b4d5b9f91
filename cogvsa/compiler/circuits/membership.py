"""Sets of symbols: a detector for each symbol, with no competition between them."""

from cogvsa.compiler.circuits.logic import step
from cogvsa.compiler.graph import GRADED, Flow, Graph


def detectors(graph: Graph, evidence: Flow, level: float) -> Flow:
    """For each symbol, whether its evidence is above `level`. A whole copy gives evidence of 1."""
    # The nearest value that must read as false is zero, or else half a copy away.
    return step(graph, "members", (evidence - level) / min(level, 0.5), GRADED)
