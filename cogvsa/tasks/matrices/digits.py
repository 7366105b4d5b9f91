"""Generates Digit Matrices, to the description of Webb, Holyoak & Lu (2023)."""

from collections.abc import Sequence
from itertools import chain, combinations, combinations_with_replacement

import numpy as np

from cogvsa.errors import UnknownNameError
from cogvsa.language.space import Array
from cogvsa.tasks.matrices.problems import CHOICES, DIGITS, Digits, Problem, shuffled

_ROW, _COLUMN = np.divmod(np.arange(9), 3)
#: Which of three digits each cell has.
_PATTERNS = {
    "row_constant": _ROW,
    "col_constant": _COLUMN,
    "dist3_diag1": (_ROW + _COLUMN) % 3,
    "dist3_diag2": (_COLUMN - _ROW) % 3,
}
_STEPS = {"prog_size1": 1, "prog_size2": 2}
_FAMILIES = {
    "constant": ("row_constant", "col_constant"),
    "dist3": ("dist3_diag1", "dist3_diag2"),
    "progression": tuple(_STEPS),
}
#: The kinds of rule in each type that has two or three.
MIXES = {
    f"{word}_rule_comb{index}": mix
    for word, count in (("two", 2), ("three", 3))
    for index, mix in enumerate(combinations_with_replacement(_FAMILIES, count))
}
#: The nine cells, over four different digits. Each rule holds along rows and along columns.
_LOGIC = {
    "c3_set_union": "a b ab c d cd ac bd abcd",
    "c1_set_union": "abcd ab cd bd b d ac a c",
    "c2_set_union": "a ab b ca cabd bd c cd d",
    "AND": "abc dbc bc abe dbe be ab db b",
    "XOR": "ab ac bc ac da cd bc cd bd",
    "c3_set_union_permuted": "a b ab c d cd ac bd abcd",
    "c2_set_union_permuted": "a ab b ca cabd bd c cd d",
    "c1_set_union_permuted": "abcd ab cd bd b d ac a c",
    "XOR_permuted": "ab ac bc ac da cd bc cd bd",
    "AND_permuted": "ab bc b ad cd d a c -",
}
#: These are random mixes.
_LONG = {"four_rule": 4, "five_rule": 5}

#: The 32 types of the study's first experiment, in its order, and then the longer problems.
DIGIT_TYPES = (*_PATTERNS, *_STEPS, *MIXES, *_LOGIC, *_LONG)


def digit_problem(kind: str, seed: int | np.random.Generator = 0) -> Problem[Digits]:
    """A new problem of one of `DIGIT_TYPES`."""
    if kind not in DIGIT_TYPES:
        raise UnknownNameError.among("type of digit matrix", kind, DIGIT_TYPES)
    rng = np.random.default_rng(seed)
    if kind in _LOGIC:
        return _logic(kind, rng)
    if kind in MIXES or kind in _LONG:
        families = MIXES.get(kind) or rng.choice(list(_FAMILIES), _LONG[kind])
        rules = [str(rng.choice(_FAMILIES[family])) for family in rng.permutation(families)]
    else:
        rules = [kind]
    cells = [tuple(cell) for cell in np.transpose([_place(rule, rng) for rule in rules]).tolist()]
    choices = [cells[-1]]
    while len(choices) < CHOICES:
        if (foil := _foil(cells, choices, rng)) not in choices:
            choices.append(foil)
    return shuffled(DIGITS, kind, cells, choices, rng)


def _place(rule: str, rng: np.random.Generator) -> Array:
    """The digit in one place of each of the nine cells."""
    if rule in _PATTERNS:
        return np.asarray(rng.permutation(10)[_PATTERNS[rule]])
    rising = rng.integers(10 - 4 * _STEPS[rule]) + _STEPS[rule] * (_ROW + _COLUMN)
    return np.asarray(rising if rng.random() < 0.5 else 9 - rising)


def _foil(cells: Sequence[Digits], offered: Sequence[Digits], rng: np.random.Generator) -> Digits:
    length = len(cells[0])
    digits = rng.choice(np.array(cells))
    match rng.integers(5 if length > 1 else 3):
        case 1:
            near = rng.choice(np.vstack((digits, *offered)))
            moved = near + rng.choice([-2, -1, 1, 2]) * (np.arange(length) == rng.integers(length))
            digits = moved.clip(0, 9)
        case 2:
            digits = rng.integers(10, size=length)
        case 3:
            digits = rng.permutation(rng.choice(np.vstack((digits, offered[0]))))
        case 4:
            digits = rng.permuted(cells, axis=0)[0]
    return tuple(digits.tolist())


def _logic(kind: str, rng: np.random.Generator) -> Problem[Digits]:
    digit = dict(zip("abcde", rng.permutation(10).tolist(), strict=False))
    cells = [tuple(digit[each] for each in word.strip("-")) for word in _LOGIC[kind].split()]
    used = list(dict.fromkeys(chain(*cells)))
    subsets = [each for size in range(len(used) + 1) for each in combinations(used, size)]
    wrong = [each for each in subsets if set(each) != set(cells[-1])]
    choices = [cells[-1], *(wrong[index] for index in rng.permutation(len(wrong))[: CHOICES - 1])]
    if kind.endswith("_permuted"):
        cells, choices = (
            [tuple(panel[index] for index in rng.permutation(len(panel))) for panel in panels]
            for panels in (cells, choices)
        )
    return shuffled(DIGITS, kind, cells, choices, rng, unordered=True)
