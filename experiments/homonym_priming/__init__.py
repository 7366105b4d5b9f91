"""Priming by a homonym in context, after Schvaneveldt, Meyer & Becker (1976)."""

from .design import HomonymPriming

experiment = HomonymPriming()

__all__ = ["experiment"]
