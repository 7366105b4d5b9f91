"""Immediate serial recall of 1 to 15 words, after Grenfell-Essam & Ward (2012)."""

from .design import ListLength

experiment = ListLength()

__all__ = ["experiment"]
