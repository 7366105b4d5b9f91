"""Digit Matrices of 32 types, after Webb, Holyoak & Lu (2023)."""

from .design import DigitMatrices

experiment = DigitMatrices()

__all__ = ["experiment"]
