"""Immediate and delayed free recall, after Howard & Kahana (1999) and Murdock (1962)."""

from .design import ImmediateAndDelayed

experiment = ImmediateAndDelayed()

__all__ = ["experiment"]
