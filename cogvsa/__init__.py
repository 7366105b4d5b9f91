"""Cognitive models in semantic-pointer algebra, run as spiking neurons."""
