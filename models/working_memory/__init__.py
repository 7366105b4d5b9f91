"""Working memory for lists: items bound to positions, in a primacy store and a recency store."""

from .serial import theory

__all__ = ["theory"]
