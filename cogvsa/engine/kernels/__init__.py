"""The compiled code: a fixed set of Numba kernels that interpret a plan's tables."""
