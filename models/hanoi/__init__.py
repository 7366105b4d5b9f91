"""The Tower of Hanoi by subgoals, in rules that the basal ganglia select."""

from .subgoals import theory

__all__ = ["theory"]
