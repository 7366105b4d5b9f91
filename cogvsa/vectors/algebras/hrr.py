"""Holographic reduced representations: binding is circular convolution."""

from functools import cache
from importlib import import_module
from types import ModuleType

import numpy as np

from cogvsa.vectors.algebras.base import Array, Products
from cogvsa.vectors.algebras.componentwise import FhrrAlgebra
from cogvsa.vectors.algebras.linear import LinearAlgebra, complex_power, phases

#: With fewer numbers than this, waking other threads takes longer than the transform.
_WORTH_THREADS = 1 << 18


@cache
def _fft() -> ModuleType:
    """SciPy's transforms are faster than NumPy's but slow to import, so they wait until used."""
    return import_module("scipy.fft")


class HrrAlgebra(LinearAlgebra):
    """Real vectors of length 1, bound by circular convolution."""

    name = "hrr"
    mixes = True

    def draw(self, rng: np.random.Generator, d: int, unitary: bool = False) -> Array:
        noise = rng.standard_normal(d)
        if unitary:
            spectrum = phases(np.fft.rfft(noise))
            # A negative real coefficient has no real root, which fractional powers need.
            spectrum[[0, -1] if d % 2 == 0 else 0] = 1
            noise = np.fft.irfft(spectrum, d)
        return np.asarray(noise / np.sqrt(noise @ noise), dtype=np.float32)

    def identity(self, d: int) -> Array:
        return np.asarray(np.arange(d) == 0, np.float32)

    def bind(self, a: Array, b: Array) -> Array:
        fft, d = _fft(), a.shape[-1]
        if a.ndim == b.ndim == 1:
            # Two double-precision transforms run side by side in one set of vector registers.
            first, second = fft.rfft(np.array((a, b), float))
            return np.asarray(fft.irfft(first * second, d), np.result_type(a, b, np.float32))
        workers = -1 if max(a.size, b.size) >= _WORTH_THREADS else 1
        spectrum = fft.rfft(a, workers=workers) * fft.rfft(b, workers=workers)
        return np.asarray(fft.irfft(spectrum, d, workers=workers))

    def inverse(self, a: Array) -> Array:
        return np.concatenate((a[..., :1], a[..., :0:-1]), axis=-1)

    def ngrams(self, tables: Array, rows: Array, d: int) -> Array:
        # Among spectra binding is a product, so each item is transformed once and not once a run.
        used, rows = np.unique(rows, return_inverse=True)
        total = FhrrAlgebra().ngrams(_fft().rfft(tables[:, used]), rows, d // 2 + 1)
        return np.asarray(_fft().irfft(total, d))

    def power(self, a: Array, exponent: Array, d: int) -> Array:
        spectrum = complex_power(np.fft.rfft(a.astype(float)), exponent)
        return np.fft.irfft(spectrum, d).astype(a.dtype)

    def unitary(self, a: Array) -> Array:
        spectrum = phases(np.fft.rfft(a.astype(float)))
        return np.fft.irfft(spectrum, a.shape[-1]).astype(a.dtype)

    def products(self, d: int) -> Products:
        """Three products for each complex Fourier coefficient and one for each real one.

        Both coefficients are projected on three directions 60 degrees apart. All products then
        have the same variance, and their errors add up to two thirds of the variance that they
        would in Gauss's three-product scheme.
        """
        self.check_dimensions(d)
        pairs = np.arange(1, (d + 1) // 2)
        reals = [0, d // 2] if d % 2 == 0 else [0]
        frequency = np.concatenate((reals, np.repeat(pairs, 3)))
        turn = np.concatenate((np.zeros(len(reals)), np.tile(np.arange(3), len(pairs)) * np.pi / 3))
        gain = np.concatenate((np.ones(len(reals)), np.full(3 * len(pairs), 8 / 3))) / d
        angle = 2 * np.pi * np.outer(frequency, np.arange(d)) / d
        project = np.cos(angle + turn[:, None])
        return Products(project, project.copy(), gain * np.cos(angle.T + 2 * turn))
