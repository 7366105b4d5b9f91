"""Reminding and soundness of four kinds of match, after Gentner, Rattermann & Forbus (1993)."""

from .design import Remindings

experiment = Remindings()

__all__ = ["experiment"]
