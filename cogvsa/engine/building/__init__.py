"""Building a network into Nengo's signals and operators, quickly."""

from .builder import build_model, quiet_machine

__all__ = ["build_model", "quiet_machine"]
