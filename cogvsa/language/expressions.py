"""Expressions: pointers and numbers that change while a model runs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.language.conditions import Above, Condition, Matches, Present, as_condition
from cogvsa.language.space import Array, Space
from cogvsa.language.terms import Term, number
from cogvsa.vectors import Pointer, Vocabulary

#: What may stand where an expression does.
Value: TypeAlias = "Expression | Pointer | str | float"

#: No synapse of a model is faster than this many seconds.
FASTEST = 0.005


@dataclass(frozen=True, eq=False, repr=False)
class Expression(Term):
    """A pointer or a number that changes over time.

    ``a * b`` binds pointers, or scales by a number; ``~a`` inverts; ``a + b`` bundles;
    ``a @ b`` is the dot product; ``x > 0.5`` is a condition on a number. Either side may be a
    `Pointer`, a symbol's name or a number.
    """

    space: Space = field(compare=False)

    @property
    def scalar(self) -> bool:
        """Whether this is a number, not a pointer."""
        return all(child.scalar for child in self.children if isinstance(child, Expression))

    @property
    def size(self) -> int:
        """How many numbers its value has."""
        return 1 if self.scalar else self.space.dimensions

    @property
    def vocabulary(self) -> Vocabulary | None:
        """The symbols that this holds, where they are known."""
        return None

    @property
    def discrete(self) -> bool:
        """Whether this is always exactly one of its symbols, or nothing."""
        return False

    def coerce(self, value: Value) -> Expression:
        """`value` as an expression of this model; a name is looked up in this one's symbols."""
        if isinstance(value, Expression):
            if value.space is not self.space:
                raise MismatchError(f"`{value}` and `{self}` belong to different models.")
            if value.size not in (1, self.space.dimensions):
                raise MismatchError(f"`{value}` is neither a pointer nor a number.")
            return value
        if isinstance(value, Real):
            return Constant(self.space, np.array([number("A constant", value)]), f"{value:g}")
        if isinstance(value, str | Pointer):
            label = repr(value) if isinstance(value, str) else "pointer"
            return Constant(self.space, self.space.vector(value, self.vocabulary), label)
        advice = " A condition is no value; use x.only_if(condition)." * isinstance(
            value, Condition
        )
        raise MismatchError(
            f"Expected an expression, a pointer, a symbol's name or a number, not {value!r:.60}."
            + advice
        )

    def like(self, value: Value, verb: str) -> Expression:
        """`value` as an expression, refused unless both are pointers or both are numbers."""
        other = self.coerce(value)
        if other.scalar != self.scalar:
            kinds = ("pointer", "number")
            raise MismatchError(
                f"Cannot {verb} the {kinds[self.scalar]} `{self}` "
                f"and the {kinds[other.scalar]} `{other}`."
            )
        return other

    def check_overlap(self, other: Expression, verb: str) -> None:
        """Refuse two pointers whose vocabularies have nothing in common."""
        if self.vocabulary is not None and other.vocabulary is not None:
            check_shared(self.vocabulary, other.vocabulary, f"{verb} `{self}` and `{other}`")

    def _needs(self, what: str, *, scalar: bool) -> None:
        if self.scalar != scalar:
            needed, found = ("number", "pointer") if scalar else ("pointer", "number")
            raise MismatchError(f"{what} takes a {needed}, but `{self}` is a {found}.")

    def __add__(self, other: Value) -> Expression:
        if isinstance(other, int) and other == 0:  # The built-in `sum` starts from 0.
            return self
        sides = (self, self.like(other, "add"))
        flat = (term for side in sides for term in (side.terms if type(side) is Sum else (side,)))
        return Sum(self.space, tuple(flat))

    __radd__ = __add__

    def __neg__(self) -> Expression:
        return Scaled(self.space, self, -1.0)

    def __sub__(self, other: Value) -> Expression:
        return self + -self.like(other, "subtract")

    def __rsub__(self, other: Value) -> Expression:
        return -self + other

    def __mul__(self, other: Value) -> Expression:
        return _multiply(self, self._factor(other))

    def __rmul__(self, other: Value) -> Expression:
        return _multiply(self._factor(other), self)

    def _factor(self, other: Value) -> Expression:
        # A role that a pointer is bound to may be any symbol of the model.
        named = Constant(self.space, np.zeros(1), str(self))
        return named.coerce(other)

    def __truediv__(self, other: Value) -> Expression:
        """Divide by a constant, or unbind a pointer."""
        if not isinstance(other, Real):
            return self * ~self._factor(other)
        if other == 0:
            raise InvalidValueError(f"Cannot divide `{self}` by zero.")
        return self * (1 / float(other))

    def unbind_left(self, key: Value) -> Expression:
        """About `b`, if this holds ``key * b``. It differs from ``self / key`` in vtb and tvtb."""
        inverse = ~self._factor(key)
        # vtb has no left inverse, but inverting a binding swaps its two sides.
        return ~self * inverse if self.space.algebra.name == "vtb" else inverse * self

    def __invert__(self) -> Expression:
        self._needs("The inverse, ~,", scalar=False)
        return Inverse(self.space, self)

    def dot(self, other: Value) -> Expression:
        """The dot product, on the scale where a symbol's with itself is 1."""
        self._needs("A dot product", scalar=False)
        second = self.like(other, "compare")
        self.check_overlap(second, "compare")
        return Dot(self.space, self, second)

    __matmul__ = __rmatmul__ = dot

    def normalised(self) -> Expression:
        """This pointer at length 1, or zero while it is below a twentieth of its full length."""
        self._needs("Normalising", scalar=False)
        return Normalised(self.space, self)

    def filtered(self, seconds: float) -> Expression:
        """A running average with this time constant."""
        return Filtered(self.space, self, number("A filter's time constant", seconds, FASTEST))

    def only_if(self, condition: Condition) -> Expression:
        """This value while `condition` holds, and zero otherwise."""
        return Gated(self.space, self, as_condition(condition))

    def apply(self, function: Callable[[float], float]) -> Expression:
        """A function of this number, such as ``math.tanh``."""
        self._needs("Applying a function", scalar=True)
        return Applied(self.space, self, function)

    def lookup(self, table: Mapping[str, Pointer | str]) -> Expression:
        """The entry in `table` for the symbol that this holds, or zero. It takes no neurons."""
        keys = self.vocabulary
        if keys is None or not (self.discrete or np.linalg.matrix_rank(keys.vectors) == len(keys)):
            raise MismatchError(
                f"A lookup needs `{self}` to be a buffer or a cleanup, or to have a vocabulary of "
                "fewer symbols than dimensions. Use model.cleanup(..., to=table)."
            )
        rows = entries(self.space, keys, table)
        return Mapped(self.space, self, keys.vectors, rows, results(self.space, table))

    def members(self, among: Vocabulary, above: float = 0.5) -> Expression:
        """The sum of every symbol whose dot product with this is `above` a level, each once.

        For sets held as sums, ``(a + b).members(among)`` is the union, ``above=1.5`` makes that
        the intersection, and ``(a - b).members(among)`` is the difference.
        """
        self._needs("A test of membership", scalar=False)
        level = number("The level of a test of membership", above, 0.05)
        return Members(self.space, self, self.space.adopt(f"`{self}`", among), level)

    def matches(self, other: Value) -> Condition:
        """True while this holds the given symbol, or the same pointer as another expression."""
        self._needs("Matching", scalar=False)
        second = self.like(other, "match")
        self.check_overlap(second, "match")
        return Matches(self, second)

    def present(self) -> Condition:
        """True while this holds any pointer."""
        self._needs("A test of presence", scalar=False)
        return Present(self)

    def __gt__(self, other: Value) -> Condition:
        self._needs("A comparison by > or <", scalar=True)
        return Above(self - other)

    def __lt__(self, other: Value) -> Condition:
        return -self > -self.like(other, "compare")

    def __ge__(self, other: Value) -> Condition:
        return ~(self < other)

    def __le__(self, other: Value) -> Condition:
        return ~(self > other)

    def __rshift__(self, other: object) -> None:
        raise MismatchError(f"For `{self} >> part`, write model.always(part.set({self})).")

    def __and__(self, other: Any) -> Condition:
        return as_condition(self)

    __or__ = __rand__ = __ror__ = __and__


def check_shared(first: Vocabulary, second: Vocabulary, action: str) -> None:
    """Raise `MismatchError` if no symbol of one vocabulary is like any of the other."""
    # Unrelated symbols stay within a few spreads of chance, even among thousands of pairs.
    related = min(0.9, 5 * first.algebra.spread(first.dimensions))
    if first.similarities(second.pointers).max() < related:
        raise MismatchError(
            f"Cannot {action}: their vocabularies have no symbol in common, "
            f"{first!r} and {second!r}."
        )


def entries(space: Space, keys: Vocabulary, table: Mapping[str, Pointer | str]) -> Array:
    """A row for each of `keys`: its entry in `table`, or zero."""
    rows = np.zeros((len(keys), space.dimensions))
    for key, value in table.items():
        rows[keys.index(key)] = space.vector(value)
    return rows


def results(space: Space, table: Mapping[str, Pointer | str]) -> Vocabulary | None:
    """The vocabulary of a table's entries, if they are all symbols."""
    names = [value for value in table.values() if isinstance(value, str) and value in space.symbols]
    return space.symbols.subset(dict.fromkeys(names)) if 0 < len(names) == len(table) else None


def _multiply(a: Expression, b: Expression) -> Expression:
    for factor, other in ((a, b), (b, a)):
        if isinstance(factor, Constant) and factor.scalar:
            return Scaled(a.space, other, float(factor.value[0]))
    if a.scalar or b.scalar:
        return Product(a.space, a, b) if a.scalar else Product(a.space, b, a)
    return Bind(a.space, a, b)


@dataclass(frozen=True, eq=False, repr=False)
class Constant(Expression):
    value: Array
    label: str = field(compare=False)

    @property
    def scalar(self) -> bool:
        return len(self.value) == 1

    def __str__(self) -> str:
        return self.label


@dataclass(frozen=True, eq=False, repr=False)
class Sum(Expression):
    terms: tuple[Expression, ...]

    def __str__(self) -> str:
        return f"({' + '.join(map(str, self.terms))})"


@dataclass(frozen=True, eq=False, repr=False)
class Bind(Expression):
    left: Expression
    right: Expression

    def __str__(self) -> str:
        return f"{self.left} * {self.right}"


@dataclass(frozen=True, eq=False, repr=False)
class Product(Expression):
    """A changing number times a pointer or another number."""

    factor: Expression
    source: Expression

    def __str__(self) -> str:
        return f"{self.factor} * {self.source}"


@dataclass(frozen=True, eq=False, repr=False)
class Dot(Expression):
    left: Expression
    right: Expression

    @property
    def scalar(self) -> bool:
        return True

    def __str__(self) -> str:
        return f"({self.left} @ {self.right})"


@dataclass(frozen=True, eq=False, repr=False)
class Inverse(Expression):
    source: Expression

    def __str__(self) -> str:
        return f"~({self.source})" if self.source.children else f"~{self.source}"


@dataclass(frozen=True, eq=False, repr=False)
class Mapped(Expression):
    source: Expression
    keys: Array
    entries: Array
    among: Vocabulary | None

    @property
    def matrix(self) -> Array:
        return np.asarray(self.entries.T @ np.linalg.pinv(self.keys.T.astype(float)))

    @property
    def discrete(self) -> bool:
        return self.source.discrete

    def of(self, symbols: Array) -> Array:
        """The entry for each of `symbols`, which may be more than there are dimensions."""
        keys = np.vstack((self.keys, np.zeros(self.size)))
        nearest = (symbols @ keys.T - np.square(keys).sum(axis=1) / 2).argmax(axis=1)
        return np.asarray(np.vstack((self.entries, np.zeros(self.size)))[nearest])

    @property
    def vocabulary(self) -> Vocabulary | None:
        return self.among

    def __str__(self) -> str:
        return f"{self.source}.lookup(...)"


@dataclass(frozen=True, eq=False, repr=False)
class Members(Expression):
    source: Expression
    among: Vocabulary
    level: float

    @property
    def vocabulary(self) -> Vocabulary:
        return self.among

    def __str__(self) -> str:
        return f"{self.source}.members(...)"


@dataclass(frozen=True, eq=False, repr=False)
class Applied(Expression):
    source: Expression
    function: Callable[[float], float] = field(compare=False)
    #: A function has no stable identity, so its values on a grid stand for it in the key.
    fingerprint: Array = field(init=False)

    def __post_init__(self) -> None:
        grid = np.geomspace(1e-3, 1e3, 500)
        object.__setattr__(self, "fingerprint", self.of(np.concatenate((-grid, grid))))
        super().__post_init__()

    def of(self, numbers: Array) -> Array:
        """The function of each number; NaN outside its domain."""
        values = np.full(numbers.shape, np.nan)
        with np.errstate(all="ignore"):
            for index, x in np.ndenumerate(numbers):
                with suppress(ArithmeticError, ValueError):
                    values[index] = self.function(x)
        return values

    def __str__(self) -> str:
        return f"{self.source}.apply({getattr(self.function, '__name__', 'function')})"


@dataclass(frozen=True, eq=False, repr=False)
class Relayed(Expression):
    """An expression that holds the same symbols as its source."""

    source: Expression

    @property
    def vocabulary(self) -> Vocabulary | None:
        return self.source.vocabulary


@dataclass(frozen=True, eq=False, repr=False)
class Scaled(Relayed):
    factor: float

    def __str__(self) -> str:
        return f"{self.factor:g} * {self.source}"


@dataclass(frozen=True, eq=False, repr=False)
class Normalised(Relayed):
    def __str__(self) -> str:
        return f"{self.source}.normalised()"


@dataclass(frozen=True, eq=False, repr=False)
class Filtered(Relayed):
    seconds: float

    def __str__(self) -> str:
        return f"{self.source}.filtered({self.seconds:g})"


@dataclass(frozen=True, eq=False, repr=False)
class Gated(Relayed):
    condition: Condition

    def __str__(self) -> str:
        return f"{self.source}.only_if({self.condition})"
