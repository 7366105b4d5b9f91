"""Raven-style matrices: problems, their generators and readers, and the world that shows them."""

from cogvsa.tasks.matrices.digits import DIGIT_TYPES, digit_problem
from cogvsa.tasks.matrices.drawing import draw
from cogvsa.tasks.matrices.problems import CONFIGURATIONS, PERIOD, Problem, Shape
from cogvsa.tasks.matrices.raven import raven_problem
from cogvsa.tasks.matrices.readers import read_problems
from cogvsa.tasks.matrices.sandia import sandia_problem
from cogvsa.tasks.matrices.world import Matrices, Response

__all__ = [
    "CONFIGURATIONS",
    "DIGIT_TYPES",
    "PERIOD",
    "Matrices",
    "Problem",
    "Response",
    "Shape",
    "digit_problem",
    "draw",
    "raven_problem",
    "read_problems",
    "sandia_problem",
]
