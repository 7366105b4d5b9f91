"""Reading and evaluating pointer expressions; the grammar is in `expressions.lark`."""

import inspect
import math
import operator
import re
from collections.abc import Callable, Mapping
from functools import cache
from types import MappingProxyType
from typing import Any

import numpy as np
from lark import Lark, Tree, UnexpectedCharacters, UnexpectedToken

from cogvsa.errors import CogvsaError, InvalidValueError, UnknownNameError
from cogvsa.vectors.pointer import Pointer

#: Evaluation recurses, so deeper expressions are refused. A chain like a + b + c is one level.
MAX_DEPTH = 100

_OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
    "^": operator.pow,
}
_PREFIXES: dict[str, Callable[[Any], Any]] = {
    "+": lambda x: x,
    "-": operator.neg,
    "~": operator.invert,
}


def _permute(x: Pointer, shift: float = 1.0) -> Pointer:
    if shift % 1:
        raise InvalidValueError(f"permute shifts by a whole number, not {shift}.")
    return x.permute(int(shift))


def _similarity(x: Pointer, y: Pointer) -> float:
    return float(x.similarity(y))


def _normalise(x: Pointer) -> Pointer:
    return x.normalised()


def _unitary(x: Pointer) -> Pointer:
    return x.unitary()


#: A function's annotations say which of its arguments are pointers and which are numbers.
FUNCTIONS: Mapping[str, Callable[..., Pointer | float]] = MappingProxyType(
    {"normalise": _normalise, "permute": _permute, "similarity": _similarity, "unitary": _unitary}
)


@cache
def _parser() -> Lark:
    return Lark.open_from_package(
        __package__,
        "expressions.lark",
        parser="lalr",
        start=["program", "sum"],
        propagate_positions=True,
    )


def parse(text: str, start: str) -> Tree[Any]:
    """The tree of a ``"program"`` or of one expression, a ``"sum"``."""
    try:
        return _parser().parse(text, start=start)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        found = error.char if isinstance(error, UnexpectedCharacters) else str(error.token)
        if found in ("", "\n", ";"):
            problem = "the expression is unfinished. Look for a missing operand or bracket"
        elif found in ("'", '"'):
            problem = "this quotation mark is never closed"
        else:
            problem = (
                f"unexpected {found!r:.40}. Join names with *, / or +, "
                "and put quotes around a name that has spaces or punctuation"
            )
        line = text.split("\n")[max(error.line, 1) - 1]
        near = line[max(error.column - 30, 0) : error.column + 30].strip()
        raise InvalidValueError(
            f"Cannot read {near!r} (line {error.line}, column {error.column}): {problem}."
        ) from None


def name_of(node: Tree[Any]) -> str:
    """The text of a `name` node, without its quotes."""
    token = node.children[0]
    assert not isinstance(token, Tree)
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token.type == "QUOTED" else str(token)


def evaluate(
    tree: Tree[Any],
    lookup: Callable[[str], Pointer | float],
    functions: Mapping[str, Callable[..., Pointer | float]] = FUNCTIONS,
) -> Pointer | float:
    """The value of an expression's tree, with `lookup` giving the values of its names."""

    def value(node: Any, depth: int) -> Pointer | float:
        if depth > MAX_DEPTH:
            raise InvalidValueError(
                f"The expression is nested more than {MAX_DEPTH} deep. Split it into parts."
            )
        first, *rest = node.children
        match node.data:
            case "name":
                return lookup(name_of(node))
            case "number":
                return _in_range(float(first))
            case "unary":
                return _apply(first, _PREFIXES[first], value(rest[0], depth + 1))
            case "call":
                if first not in functions:
                    raise UnknownNameError.among("function", str(first), functions)
                return _call(first, functions[first], [value(child, depth + 1) for child in rest])
        result = value(first, depth + 1)
        for sign, operand in zip(rest[::2], rest[1::2], strict=True):
            result = _apply(sign, _OPERATORS[sign], result, value(operand, depth + 1))
        return result

    with np.errstate(over="ignore", invalid="ignore"):
        return value(tree, 0)


def evaluate_pointer(text: str, lookup: Callable[[str], Pointer]) -> Pointer:
    """The pointer that one expression, on any number of lines, stands for."""
    result = evaluate(parse(text.replace("\n", " "), "sum"), lookup)
    if not isinstance(result, Pointer):
        raise InvalidValueError(
            f"{text!r} is a number, not a pointer. Put quotes around a name made of digits."
        )
    return result


def _apply(sign: str, operation: Callable[..., Any], *operands: Pointer | float) -> Pointer | float:
    try:
        return _in_range(operation(*operands))
    except CogvsaError:
        raise
    except TypeError:
        kinds = " and ".join(
            "a pointer" if isinstance(x, Pointer) else "a number" for x in operands
        )
        raise InvalidValueError(
            f"Cannot apply {sign} to {kinds}. Put quotes around a name made of digits."
        ) from None
    except ArithmeticError:
        written = f" {sign} ".join(map(str, operands))
        raise InvalidValueError(f"{written} has no finite value.") from None


def _call(
    name: str, function: Callable[..., Pointer | float], arguments: list[Pointer | float]
) -> Pointer | float:
    parameters = list(inspect.signature(function).parameters.values())
    required = sum(parameter.default is parameter.empty for parameter in parameters)
    pairs = zip(arguments, parameters, strict=False)
    if not required <= len(arguments) <= len(parameters) or not all(
        isinstance(argument, parameter.annotation) for argument, parameter in pairs
    ):
        usage = ", ".join("pointer" if p.annotation is Pointer else "number" for p in parameters)
        raise InvalidValueError(f"Wrong arguments for {name}. Write {name}({usage}).")
    return function(*arguments)


def _in_range(result: Pointer | float | complex) -> Pointer | float:
    if isinstance(result, Pointer):
        if np.isfinite(result.stored).all():
            return result
    elif not isinstance(result, complex) and math.isfinite(result):
        return result
    raise InvalidValueError(
        "The expression has no finite real value. Use smaller numbers, or normalise(x)."
    )
