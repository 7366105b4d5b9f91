"""Learning of a list that recurs unannounced, after Page et al. (2006)."""

from .design import HebbRepetition

experiment = HebbRepetition()

__all__ = ["experiment"]
