"""Declarative memory: each concept's synapses hold the sum of the facts that it occurs in."""

from .holographic import theory

__all__ = ["theory"]
