"""Instance memories: every experience is a trace, and a probe brings back their echo.

This module loads `scipy.sparse`, so it is imported by its own name and not with the package.
"""

from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.vectors.algebras import Array
from cogvsa.vectors.checks import finite
from cogvsa.vectors.symbols import generator

#: A NumPy array or a SciPy sparse one, with two axes.
Matrix: TypeAlias = Any
#: Numbers that a step holds at once, however many traces and probes there are.
_AT_ONCE = 1 << 23
#: Multiplications beyond which subtraction at encoding would take many minutes.
_MOST_COMPARISONS = 2e11


class TraceMemory:
    """Traces that a probe activates by a power of their cosine with it.

    Parameters
    ----------
    items
        One row for each trace: the trace itself or, with `code`, how much of each item it holds.
    code
        A vector for each item. The traces are then ``items @ code``, which is never stored whole.
    power
        The exponent. Activation keeps the sign of the similarity.
    threshold
        A trace stays silent at or below this similarity. None is the published rule.
    """

    def __init__(
        self,
        items: Matrix,
        code: Matrix | None = None,
        *,
        power: float = 3,
        threshold: float | None = None,
    ) -> None:
        self.items = _matrix("The traces", items)
        self.code = None if code is None else _matrix("The code", code)
        if self.code is not None and self.code.shape[0] != self.items.shape[1]:
            raise MismatchError(
                f"The traces hold {self.items.shape[1]} items, but the code has vectors for "
                f"{self.code.shape[0]}."
            )
        if not finite("The power", power) > 0:
            raise InvalidValueError(f"The power must be above 0, not {power}.")
        if threshold is not None and not 0 <= threshold < 1:
            raise InvalidValueError(f"A threshold is a cosine from 0 to below 1, not {threshold}.")
        self.power, self.threshold = power, threshold
        self.dimensions = int((self.items if self.code is None else self.code).shape[1])

    def __len__(self) -> int:
        return int(self.items.shape[0])

    @cached_property
    def inverse_lengths(self) -> Array:
        """One over the length of each trace; 0 for an empty one."""
        if self.code is None:
            return inverse_lengths(self.items)
        return inverse_lengths_of_product(self.items, self.code)

    def similarities(self, probes: Array) -> Array:
        """The similarity of each of (n, D) probes to each trace, (n, traces)."""
        columns = unit_rows(probes).T
        dots = self.items @ (columns if self.code is None else self.code @ columns)
        return np.asarray(dots.T * self.inverse_lengths)

    def activations(self, probes: ArrayLike) -> Array:
        """The activation of each trace, (n, traces), by probes of shape (n, D) or (n, cues, D).

        The cues of a joint probe multiply their activations, so only a trace that is like all
        of them is active.
        """
        total = np.ones((), float)
        for cue in self.checked(probes).swapaxes(0, 1):
            total = total * activate(self.similarities(cue), self.power, self.threshold)
        return total

    def intensity(self, probes: ArrayLike) -> Array:
        """The summed activation for each probe: how familiar it is."""
        return np.asarray(self.activations(probes).sum(axis=1))

    def echo(self, probes: ArrayLike) -> Array:
        """The traces weighted by their activation, (n, D); probes are as for `activations`."""
        cues, step = self.checked(probes), max(1, _AT_ONCE // max(self.items.shape))
        echoes = np.zeros((len(cues), self.dimensions))
        for first in range(0, len(cues), step):
            weights = self.activations(cues[first : first + step]).T
            # A joint probe's weights can lie below the range of single precision.
            peaks = np.abs(weights).max(axis=0, initial=np.finfo(float).tiny)
            content = self.items.T @ (weights / peaks).astype(np.float32)
            content = content if self.code is None else self.code.T @ content
            echoes[first : first + step] = (content * peaks).T
        return echoes

    def checked(self, probes: ArrayLike) -> Array:
        """`probes` with shape (n, cues, D)."""
        cues = finite("A probe", probes).astype(np.float32, copy=False)
        if not 1 <= cues.ndim <= 3 or cues.shape[-1] != self.dimensions or not cues.size:
            raise MismatchError(
                f"Probes have shape (n, {self.dimensions}), or (n, cues, {self.dimensions}) if "
                f"they are joint, not {cues.shape}."
            )
        return cues if cues.ndim == 3 else cues.reshape(-1, 1, self.dimensions)


class Minerva2(TraceMemory):
    """Hintzman's MINERVA 2: events are features of +1, -1 or 0 (unknown).

    Similarity is the dot product over the number of features that probe or trace has.

    Parameters
    ----------
    events
        One row for each.
    learning_rate
        The probability that a feature is stored; otherwise the trace has 0 there.
    """

    def __init__(
        self, events: ArrayLike, *, learning_rate: float = 1.0, power: float = 3, seed: int = 0
    ) -> None:
        features = _matrix("The events", events)
        if not np.isin(features, (-1, 0, 1)).all():
            raise InvalidValueError("The features of an event in MINERVA 2 are +1, -1 or 0.")
        if not 0 <= learning_rate <= 1:
            raise InvalidValueError(f"learning_rate is {learning_rate}. Give a probability.")
        stored = generator(seed, "minerva").random(features.shape) < learning_rate
        super().__init__(features * stored, power=power)

    def similarities(self, probes: Array) -> Array:
        blank_in_both = (probes == 0).astype(np.float32) @ (self.items == 0).T
        return np.asarray(probes @ self.items.T / np.maximum(self.dimensions - blank_in_both, 1))


def activate(similarities: Array, power: float, threshold: float | None) -> Array:
    """The signed power of each similarity that is above the threshold; 0 for the others."""
    active = similarities != 0 if threshold is None else similarities > threshold
    values, result = similarities[active].astype(float), np.zeros(similarities.shape)
    result[active] = np.copysign(np.abs(values) ** power, values)
    return result


def subtract_expectancy(observed: Array, expected: Array, weight: float) -> Array:
    """Crump et al. (2020): ``x' - weight * y'``, where ``x' = x / max|x|`` in each row."""

    def scaled(rows: Array) -> Array:
        peaks = np.abs(rows).max(axis=-1, keepdims=True)
        return np.asarray(rows / np.where(peaks > 0, peaks, 1))

    return np.asarray(scaled(observed) - weight * scaled(expected))


def encode_with_expectancy(memory: TraceMemory, weight: float) -> Array:
    """The traces that remain if each of `memory` is stored less its echo from the earlier ones."""
    if len(memory) ** 2 * memory.dimensions > _MOST_COMPARISONS:
        most = int((_MOST_COMPARISONS / memory.dimensions) ** 0.5)
        raise InvalidValueError(
            "Subtraction at encoding compares each trace with all before it, and takes at most "
            f"{most:,} traces of {memory.dimensions:,} dimensions, not {len(memory):,}. "
            "Subtract at retrieval instead."
        )
    traces = dense(memory.items if memory.code is None else memory.items @ memory.code).copy()
    scales = np.zeros(len(traces), np.float32)
    for row, (event, probe) in enumerate(zip(traces, unit_rows(traces), strict=True)):
        weights = activate(traces[:row] @ probe * scales[:row], memory.power, memory.threshold)
        traces[row] = subtract_expectancy(event, weights.astype(np.float32) @ traces[:row], weight)
        scales[row] = inverse_lengths(traces[row : row + 1])[0]
    return traces


def dense(matrix: Matrix) -> Array:
    """`matrix` as a NumPy array."""
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def inverse_lengths(matrix: Matrix) -> Array:
    """One over the length of each row; 0 for a row of zeros."""
    squares = matrix.data**2 if sparse.issparse(matrix) else matrix**2
    if sparse.issparse(matrix):
        # Unlike a product of matrices, this does not sort the entries of each row first.
        squares = sparse.csr_array((squares, matrix.indices, matrix.indptr), matrix.shape)
    lengths = np.sqrt(squares.sum(axis=1))
    return np.asarray(np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0))


def inverse_lengths_of_product(left: Matrix, right: Matrix) -> Array:
    """`inverse_lengths` of ``left @ right``, of which only a part exists at a time."""
    step = 4096 if sparse.issparse(right) else max(1, _AT_ONCE // right.shape[1])
    starts = range(0, left.shape[0], step)
    return np.concatenate([inverse_lengths(left[row : row + step] @ right) for row in starts])


def unit_rows(rows: Array) -> Array:
    """Each row at length 1, or zero."""
    return np.asarray(rows * inverse_lengths(rows)[:, None])


def _matrix(what: str, values: Matrix) -> Matrix:
    matrix = sparse.csr_array(values) if sparse.issparse(values) else finite(what, values)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InvalidValueError(f"{what} must be rows of numbers, not of shape {matrix.shape}.")
    return matrix.astype(np.float32, copy=False)
