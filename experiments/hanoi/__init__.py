"""The time of each move in the Tower of Hanoi, after Anderson, Kushmerick & Lebiere (1993)."""

from .design import MoveTimes

experiment = MoveTimes()

__all__ = ["experiment"]
