"""Raven-style matrices: rules are induced, tested and applied in neurons."""

from .induction import theory

__all__ = ["theory"]
