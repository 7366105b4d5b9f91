"""Gives a model a user's own problem, outside any experiment."""
