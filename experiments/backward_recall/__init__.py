"""Forward and backward recall of eight words, after Madigan (1971)."""

from .design import BackwardRecall

experiment = BackwardRecall()

__all__ = ["experiment"]
