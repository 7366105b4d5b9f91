"""Generates matrices from the structure codes of Matzen et al. (2010)."""

import operator
import re
from collections.abc import Sequence

import numpy as np

from cogvsa.errors import InvalidValueError
from cogvsa.language.space import Array
from cogvsa.tasks.matrices.problems import CHOICES, SANDIA, Figure, Problem, Shape, shuffled

_ROW, _COLUMN = np.divmod(np.arange(9), 3)
#: By a code's digit, the level of its attribute in each cell.
_LEVELS = {
    "1": _ROW,
    "2": _COLUMN,
    "3": (_ROW + _COLUMN) % 3,
    "4": (_COLUMN - _ROW) % 3,
    "5": _ROW + _COLUMN,
}
_OPERATIONS = {"X": operator.or_, "Y": operator.and_, "Z": operator.xor}
#: Shape, shading, orientation, size and number.
_LETTERS = "ABCDE"
_SHAPES, _GREYS, _LARGEST = 6, 5, 4


def sandia_problem(code: str, seed: int | np.random.Generator = 0) -> Problem[Figure]:
    """A new problem with this structure.

    A code is ``X`` (or), ``Y`` (and), ``Z`` (xor), or pairs of a letter and a digit such as
    ``A3B5``. A to E are shape, shading, orientation, size and number. The attribute stays the same
    along rows (1), columns (2) or a diagonal (3, 4), or progresses outwards (5; never for shape).
    """
    rng = np.random.default_rng(seed)
    if code in _OPERATIONS:
        return _logic(code, rng)
    directions = dict(zip(code[::2], code[1::2], strict=False))
    if not re.fullmatch(r"(A[1-4]|[B-E][1-5])+", code) or 2 * len(directions) != len(code):
        raise InvalidValueError(
            f"{code!r:.40} is not a structure code. Give X, Y, Z, or different letters from A to "
            "E, each with a digit from 1 to 5 (A: to 4), such as 'A3B5'."
        )
    table = np.transpose([_values(letter, directions.get(letter), rng) for letter in _LETTERS])
    choices = [_figure(table[-1])]
    while len(choices) < CHOICES:
        if (foil := _figure(_foil(table, rng))) not in choices:
            choices.append(foil)
    return shuffled(SANDIA, code, [_figure(row) for row in table], choices, rng)


def _values(letter: str, direction: str | None, rng: np.random.Generator) -> Array:
    """One attribute of the nine cells."""
    levels = _LEVELS[direction] if direction else np.zeros(9, int)
    scale = {
        "A": rng.permutation(_SHAPES),
        "B": np.arange(_GREYS) if direction == "5" else 2 * rng.permutation(3),
        "C": np.arange(5) + (rng.integers(4) if direction else 0),
        "D": _LARGEST - np.arange(5),
        "E": np.arange(5) + (rng.integers(1, 3) if direction else 1),
    }
    return np.asarray(scale[letter][levels])


def _figure(values: Array) -> Figure:
    shape, shading, angle, size, number = values.tolist()
    return tuple(Shape(0, slot, shape, size, shading, angle) for slot in range(number))


def _foil(table: Array, rng: np.random.Generator) -> Array:
    """Another cell, a cell with a new shading or size, or a recombination of the cells."""
    values = table[rng.integers(len(table))].copy()
    match rng.integers(4):
        case 1:
            values[_LETTERS.index("B")] = 2 * rng.integers(3)
        case 2:
            values[_LETTERS.index("D")] = rng.integers(_LARGEST - 2, _LARGEST + 1)
        case 3:
            values = rng.permuted(table, axis=0)[0]
    return np.asarray(values)


def _logic(code: str, rng: np.random.Generator) -> Problem[Figure]:
    """Sets of shapes are bits here. Three shapes make only seven choices, so foils use a fourth."""
    operation, count = _OPERATIONS[code], int(rng.integers(3, 6))
    cells, a, b, c, d = [0], 0, 0, 0, 0
    # No cell is blank, and the rows tell the operations apart.
    while not all(cells) or not (a & b | c & d and a & ~b | c & ~d and b & ~a | d & ~c):
        a, b, c, d = (rng.permutation(2**count - 1)[:4] + 1).tolist()
        cells = [a, b, operation(a, b), c, d, operation(c, d), operation(a, c), operation(b, d)]
        cells.append(operation(*cells[6:]))
    others = (rng.permutation(2 ** max(count, 4) - 1) + 1).tolist()
    parts = [bits for bits in others if bits & cells[-1] == bits]
    choices = list(dict.fromkeys([cells[-1], *rng.permutation(cells)[:3], *parts[:2], *others]))
    shapes = rng.permutation(_SHAPES).tolist()

    def figures(sets: Sequence[int]) -> list[Figure]:
        return [
            tuple(Shape(0, 0, each, _LARGEST, 0) for i, each in enumerate(shapes) if bits >> i & 1)
            for bits in sets
        ]

    return shuffled(SANDIA, code, figures(cells), figures(choices), rng)
