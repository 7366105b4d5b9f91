"""Generates RAVEN problems (Zhang et al. 2019) with the distractors of I-RAVEN (Hu et al. 2021)."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, TypeVar

import numpy as np

from cogvsa.errors import UnknownNameError
from cogvsa.tasks.matrices.problems import (
    CONFIGURATIONS,
    RAVEN_TYPES,
    Component,
    Figure,
    Problem,
    Shape,
    shuffled,
)

T = TypeVar("T")
Rng = np.random.Generator
Slots = frozenset[int]

RULES = ("constant", "progression", "distribution", "arithmetic")
_STEPS = (-2, -1, 1, 2)
#: The share of grids in which a constant attribute differs from object to object.
_MIXED = 0.25


@dataclass(frozen=True)
class _Track:
    """One attribute of one component: its value in the nine cells, and a wrong ninth if any."""

    values: Sequence[Any]
    wrong: Any = None


def raven_problem(configuration: str, seed: int | Rng = 0) -> Problem[Figure]:
    """A new problem in one of `CONFIGURATIONS`, with a random rule for each attribute.

    The choices are every combination of right and wrong values of three attributes. A wrong value
    is the answer to another matrix with the same rule, so the choices alone favour none.
    """
    if configuration not in CONFIGURATIONS:
        raise UnknownNameError.among("configuration", configuration, CONFIGURATIONS)
    rng, components = np.random.default_rng(seed), CONFIGURATIONS[configuration]
    open_to_doubt: list[tuple[int, str]] = []
    while len(open_to_doubt) < 3:
        tracks = {
            (index, name): track
            for index, component in enumerate(components)
            for name, track in _tracks(component, rng).items()
        }
        open_to_doubt = [key for key, track in tracks.items() if track.wrong is not None]
    changed = [open_to_doubt[index] for index in rng.permutation(len(open_to_doubt))[:3]]
    angles = rng.integers(8, size=(9, len(components), 9)).tolist()

    def figure(cell: int, wrong: Sequence[tuple[int, str]] = ()) -> Figure:
        value = {key: t.wrong if key in wrong else t.values[cell] for key, t in tracks.items()}
        return tuple(
            Shape(
                index,
                slot,
                angle=angles[cell][index][slot],
                **{name: value[index, name][slot] for name in ("type", "size", "colour")},
            )
            for index in range(len(components))
            for slot in sorted(value[index, "slots"])
        )

    choices = [
        figure(8, [key for key, flipped in zip(changed, flips, strict=True) if flipped])
        for flips in product((False, True), repeat=3)
    ]
    return shuffled(configuration, configuration, list(map(figure, range(9))), choices, rng)


def _tracks(component: Component, rng: Rng) -> dict[str, _Track]:
    """The slots that are filled, and for each other attribute its level in every slot."""
    count = len(component.slots)
    tracks = {"slots": _Track([{0}] * 9)}
    if count > 1:
        rule = _pick(RULES, rng)
        if rule != "constant" and rng.random() < 0.5:
            numbers = _with_foil(partial(_levels, rule, range(1, count + 1), 0, rng))
            slots = [_subset(count, rng, number) for number in (*numbers.values, numbers.wrong)]
            tracks["slots"] = _Track(slots[:9], slots[9])
        else:
            tracks["slots"] = _with_foil(partial(_positions, rule, count, rng))
    mixed = count > 1 and rng.random() < _MIXED
    scales = {"type": RAVEN_TYPES, "size": component.sizes, "colour": component.colours}
    for name, scale in scales.items():
        # Sizes add up as counted from 1, and three of them may be too few to add.
        offset = int(name == "size")
        adds = name != "type" and 2 * scale[0] + offset <= scale[-1]
        rule = _pick(RULES if adds else RULES[:-1], rng)
        if len(scale) == 1 or (mixed and rule == "constant"):
            tracks[name] = _Track(rng.choice(scale, (3, count)).repeat(3, axis=0).tolist())
        else:
            levels = _with_foil(partial(_levels, rule, scale, offset, rng))
            tracks[name] = _Track([[v] * count for v in levels.values], [levels.wrong] * count)
    return tracks


def _with_foil(draw: Callable[[], Sequence[Any]]) -> _Track:
    """Both matrices are drawn again until they end differently, so either could be the real one."""
    while True:
        real, other = draw(), draw()
        if real[-1] != other[-1]:
            return _Track(real, other[-1])


def _levels(rule: str, scale: range, offset: int, rng: Rng) -> list[int]:
    if rule == "distribution":
        return _latin(rng.permutation(scale)[:3].tolist(), rng)
    if rule == "arithmetic":
        sign = _pick((1, -1), rng)
        rows = [(a, b, a + sign * (b + offset)) for a in scale for b in scale if b + offset]
    else:
        steps = [step for step in _STEPS if 2 * abs(step) < len(scale)]
        step = 0 if rule == "constant" else _pick(steps, rng)
        rows = [(a, a + step, a + 2 * step) for a in scale]
    rows = [row for row in rows if row[2] in scale]
    return [level for _ in range(3) for level in _pick(rows, rng)]


def _positions(rule: str, count: int, rng: Rng) -> list[Slots]:
    if rule == "distribution":
        size, three = int(rng.integers(1, count)), dict[Slots, None]()
        while len(three) < 3:
            three[_subset(count, rng, size)] = None
        return _latin(list(three), rng)
    step = 0 if rule == "constant" else _pick(_STEPS, rng)
    operation = _pick((operator.or_, operator.sub), rng)
    cells: list[Slots] = []
    while len(cells) < 9:
        a, b = _subset(count, rng), _subset(count, rng)
        if rule != "arithmetic":
            cells += [frozenset((slot + step * i) % count for slot in a) for i in range(3)]
        elif (c := operation(a, b)) and c != a:
            cells += [a, b, c]
    return cells


def _latin(three: Sequence[T], rng: Rng) -> list[T]:
    shift = _pick((1, 2), rng)
    return [three[(shift * row + column) % 3] for row in range(3) for column in range(3)]


def _subset(count: int, rng: Rng, size: int | None = None) -> Slots:
    return frozenset(rng.permutation(count)[: size or rng.integers(1, count + 1)].tolist())


def _pick(items: Sequence[T], rng: Rng) -> T:
    return items[int(rng.integers(len(items)))]
