"""Classification by the nearest prototype."""

from collections.abc import Hashable, Iterable
from typing import Any, Self

import numpy as np

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.vectors.algebras import Array
from cogvsa.vectors.algebras.linear import as_real, unit
from cogvsa.vectors.checks import check_count
from cogvsa.vectors.pointer import Pointer, stack
from cogvsa.vectors.symbols import generator


class PrototypeClassifier:
    """Each class is the bundle of its examples, and a pointer goes to the most similar one.

    Retraining passes over the examples again. A wrongly classified one is added to its own
    prototype and taken from the one that won it. Prototypes keep their sums, so in a discrete
    code they are finer than a pointer.

    Parameters
    ----------
    examples : Pointer or iterable of Pointer
    labels : iterable of hashable
        One for each example.
    """

    def __init__(self, examples: Pointer | Iterable[Pointer], labels: Iterable[Hashable]) -> None:
        batch = stack(examples)
        self._blank = Pointer.identity(batch.dimensions, batch.algebra)
        self._rows: dict[Hashable, int] = {}
        self._sums = np.zeros((0, as_real(self._blank.embedded).size))
        self.add(batch, labels)

    @property
    def labels(self) -> list[Any]:
        """The classes, in the order in which they were first seen."""
        return list(self._rows)

    def add(self, examples: Pointer | Iterable[Pointer], labels: Iterable[Hashable]) -> Self:
        """Bundle more examples into the prototypes; a new label starts a new class."""
        vectors, rows = self._read(examples, labels)
        np.add.at(self._sums, rows, vectors)
        return self

    def retrain(
        self,
        examples: Pointer | Iterable[Pointer],
        labels: Iterable[Hashable],
        *,
        epochs: int = 20,
        seed: int = 0,
    ) -> list[int]:
        """Correct mistakes until none is left or `epochs` end; returns the count of each epoch."""
        check_count("epochs", epochs)
        vectors, rows = self._read(examples, labels)
        rng, prototypes = generator(seed, "retrain"), unit(self._sums)
        mistakes: list[int] = []
        while len(mistakes) < epochs and 0 not in mistakes:
            mistakes.append(0)
            for i in rng.permutation(len(rows)):
                right, won = rows[i], (prototypes @ vectors[i]).argmax()
                if won != right:
                    self._sums[right] += vectors[i]
                    self._sums[won] -= vectors[i]
                    prototypes[[right, won]] = unit(self._sums[[right, won]])
                    mistakes[-1] += 1
        return mistakes

    def scores(self, pointer: Pointer) -> Array:
        """The cosine of a pointer, or of each in a batch, to every prototype: (..., classes)."""
        return np.asarray(self._vectors(pointer) @ unit(self._sums).T)

    def predict(self, pointers: Pointer | Iterable[Pointer]) -> Any:
        """The label of one pointer, or a list of labels for several."""
        labels, rows = self.labels, self.scores(stack(pointers)).argmax(-1)
        return [labels[row] for row in rows.flat] if rows.ndim else labels[rows]

    def _vectors(self, pointer: Pointer) -> Array:
        self._blank.check_matches(pointer)
        # Less the mean of all symbols, which in a sparse code would favour the larger classes.
        vectors = as_real(pointer.normalised().embedded)
        return unit(vectors if pointer.algebra.linear else vectors - vectors.mean(-1)[..., None])

    def _read(
        self, examples: Pointer | Iterable[Pointer], labels: Iterable[Hashable]
    ) -> tuple[Array, list[int]]:
        vectors, listed = self._vectors(stack(examples).reshape(-1)), list(labels)
        if len(vectors) != len(listed):
            raise MismatchError(f"{len(vectors)} examples need as many labels, not {len(listed)}.")
        if not listed or any(label != label for label in listed):
            raise InvalidValueError("Give at least one example, and no label that is NaN.")
        rows = [self._rows.setdefault(label, len(self._rows)) for label in listed]
        self._sums = np.pad(self._sums, ((0, len(self._rows) - len(self._sums)), (0, 0)))
        return vectors, rows
