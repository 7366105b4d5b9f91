"""The interface of an encoder."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Generic, TypeVar

from cogvsa.vectors.pointer import Pointer, stack
from cogvsa.vectors.vocabulary import Vocabulary

Value = TypeVar("Value")


class Encoder(ABC, Generic[Value]):
    """Turns values into pointers. A new strategy needs only `encode`."""

    @abstractmethod
    def encode(self, value: Value) -> Pointer:
        """The pointer of one value."""

    def encode_each(self, values: Iterable[Value]) -> Pointer:
        """A batch with one pointer for each value."""
        return stack(self.encode(value) for value in values)

    def vocabulary(self, values: Iterable[Value]) -> Vocabulary:
        """The values' pointers, named by `str`, to clean up against."""
        listed = list(values)
        return Vocabulary.from_batch(map(str, listed), self.encode_each(listed))
