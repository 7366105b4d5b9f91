"""Lowering of Nengo's operators to the tables that the kernels run."""

from .assembly import Plan, make_plan

__all__ = ["Plan", "make_plan"]
