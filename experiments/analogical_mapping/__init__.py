"""Choosing the better analogy (Webb et al. 2023), and cross-mapping (Gentner & Toupin 1986)."""

from .design import BetterAnalogy

experiment = BetterAnalogy()

__all__ = ["experiment"]
