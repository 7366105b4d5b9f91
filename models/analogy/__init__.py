"""Analogy: reminding by the similarity of whole episodes, and mapping by competition."""

from .model import theory

__all__ = ["theory"]
