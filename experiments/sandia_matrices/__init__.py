"""Sandia matrices in 27 conditions, after Matzen et al. (2010)."""

from .design import SandiaMatrices

experiment = SandiaMatrices()

__all__ = ["experiment"]
