"""Accuracy and speed in the n-back task with letters, after Jonides et al. (1997)."""

from .design import Load

experiment = Load()

__all__ = ["experiment"]
