"""Figures of results, of trials and of models."""
