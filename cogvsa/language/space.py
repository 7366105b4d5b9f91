"""The vector space that one model's pointers live in, and the symbols that it knows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.vectors import Algebra, Pointer, Vocabulary, get_algebra

Array = NDArray[Any]
#: A vocabulary, or names from which the model draws one.
Symbols = Vocabulary | Iterable[str]

#: Binding takes dense matrices of D squared weights; Spaun has 512 dimensions.
MAX_DIMENSIONS = 4096


class Space:
    """Dimensions, algebra and seed, and one vector for every symbol that the model has met."""

    def __init__(self, dimensions: int, algebra: str | Algebra, seed: int) -> None:
        self.symbols = Vocabulary((), dimensions, algebra=algebra)
        if not 2 <= dimensions <= MAX_DIMENSIONS:
            raise InvalidValueError(
                f"A model has 2 to {MAX_DIMENSIONS} dimensions, not {dimensions}."
            )
        self.dimensions = dimensions
        self.algebra = get_algebra(algebra)
        self.seed = seed
        # Raises for an algebra that neurons cannot compute.
        self.algebra.products(self.algebra.round_dimensions(2))
        #: The norm of a fresh symbol. Lengths and similarities are measured against it.
        self.unit = self.algebra.length(dimensions)

    def draw(
        self, names: Iterable[str], *, unitary: bool = False, orthogonal: bool = False
    ) -> Vocabulary:
        """New symbols, from the model's seed."""
        return Vocabulary(
            names,
            self.dimensions,
            seed=self.seed,
            algebra=self.algebra,
            unitary=unitary,
            orthogonal=orthogonal,
        )

    def adopt(self, owner: str, among: Symbols) -> Vocabulary:
        """`among` as a vocabulary that agrees with all the others in the model."""
        try:
            if not isinstance(among, Iterable):
                raise InvalidValueError(
                    f"The symbols of {owner} are a list of names or a Vocabulary, not {among!r}. "
                    "Every pointer has the model's dimensions."
                )
            if not isinstance(among, Vocabulary):
                drawn = self.draw(among)
                new = drawn.subset(name for name in drawn if name not in self.symbols)
                among = (self.symbols | new).subset(drawn)
            self.symbols |= among
        except MismatchError as error:
            raise MismatchError(
                f"The vocabulary of {owner} does not fit the model. {error}"
            ) from None
        if not len(among):
            raise InvalidValueError(f"The vocabulary of {owner} is empty. Give it some names.")
        return among

    def vector(self, value: str | Pointer, among: Vocabulary | None = None) -> Array:
        """The components of a pointer, a symbol, or text such as ``"red * square"``."""
        if isinstance(value, str):
            symbols = self.symbols if among is None else among
            is_name = value in symbols or not set(value) & set("*+~(/-")
            value = symbols[value] if is_name else symbols.parse(value)
        self.symbols.pointers.check_matches(value)
        if value.shape:
            raise MismatchError(f"Expected one pointer, not a batch of shape {value.shape}.")
        return np.asarray(value.v, dtype=float)
