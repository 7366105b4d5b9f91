"""Rated similarity of word pairs, after Rubenstein & Goodenough (1965)."""

from .design import WordSimilarity

experiment = WordSimilarity()

__all__ = ["experiment"]
