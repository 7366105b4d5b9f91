"""Fits and sweeps: one model, run at many settings."""
