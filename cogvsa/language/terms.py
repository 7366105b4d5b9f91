"""The tree that expressions and conditions are both made of."""

import hashlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.vectors import Vocabulary

#: Deeper than any circuit that settles within a trial, and shallow enough to walk recursively.
MAX_DEPTH = 60


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """An immutable node, whose children are those of its fields that are terms."""

    # Makes `np.float64(2) * term` come to the term instead of becoming an array.
    __array_ufunc__ = None

    def __post_init__(self) -> None:
        if self.depth > MAX_DEPTH:
            raise InvalidValueError(
                f"An expression is nested more than {MAX_DEPTH} deep. Split it over several parts."
            )

    @cached_property
    def children(self) -> tuple["Term", ...]:
        return tuple(term for field in fields(self) for term in _terms(getattr(self, field.name)))

    @cached_property
    def depth(self) -> int:
        return 1 + max((child.depth for child in self.children), default=0)

    @cached_property
    def key(self) -> str:
        """A digest of the structure: equal terms share neurons, and their seeds come from it."""
        marks = [_mark(getattr(self, field.name)) for field in fields(self) if field.compare]
        return _digest(repr((type(self).__name__, marks)).encode())

    def walk(self) -> Iterator["Term"]:
        """This term and every one below it, each once."""
        seen, pending = {self.key}, [self]
        while pending:
            term = pending.pop()
            yield term
            for child in term.children:
                if child.key not in seen:
                    seen.add(child.key)
                    pending.append(child)

    def map(self, change: Callable[[Any], "Term"]) -> Self:
        """A copy in which each child is replaced by ``change(child)``."""
        changed: dict[str, Any] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Term):
                changed[field.name] = change(value)
            elif _terms(value):
                changed[field.name] = tuple(map(change, value))
        return replace(self, **changed)

    def __bool__(self) -> bool:
        raise MismatchError(
            f"Python cannot test `{self}`: it has a value only while the model runs. Write a & b "
            "for `and`, a | b for `or`, ~a for `not`, with brackets round comparisons, and "
            "model.when(condition, effect) or model.rule(...) for `if`."
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self}>"


def number(what: str, value: object, least: float = -math.inf) -> float:
    """`value` as a float, refused unless it is finite and at least `least`."""
    if not isinstance(value, Real) or not math.isfinite(value) or value < least:
        bound = f" of at least {least:g}" if least > -math.inf else ""
        raise InvalidValueError(f"{what} must be a finite number{bound}, not {value!r:.40}.")
    return float(value)


def _terms(value: object) -> tuple[Term, ...]:
    items = value if isinstance(value, tuple) else (value,)
    return tuple(item for item in items if isinstance(item, Term))


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()


def _mark(value: object) -> object:
    if isinstance(value, Term):
        return value.key
    if isinstance(value, tuple):
        return [_mark(item) for item in value]
    if isinstance(value, Vocabulary):
        return _mark(value.vectors)
    if isinstance(value, np.ndarray):
        return _digest(value.tobytes())
    return value
