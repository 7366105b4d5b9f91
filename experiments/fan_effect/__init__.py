"""The time to recognise a fact, by how many others share its words, after Anderson (1974)."""

from .design import FanEffect

experiment = FanEffect()

__all__ = ["experiment"]
