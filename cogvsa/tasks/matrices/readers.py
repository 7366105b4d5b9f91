"""Reads Digit Matrices JSON and RAVEN or I-RAVEN XML."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.tasks.matrices.problems import (
    CELLS,
    CHOICES,
    CONFIGURATIONS,
    DIGITS,
    MAX_DIGITS,
    RAVEN_TYPES,
    Component,
    Digits,
    Figure,
    Problem,
    Shape,
)

#: Ten times the published set of digit problems, with room for indentation.
MAX_BYTES, MAX_PROBLEMS = 20_000_000, 30_000
_LEVELS = {"Type": RAVEN_TYPES, "Size": range(6), "Color": range(10), "Angle": range(8)}
#: How far an object's centre may lie from its slot's, in widths of a cell.
_OFF_CENTRE = 0.2


def read_problems(path: str | os.PathLike[str]) -> list[Problem[Any]]:
    """The problems in a ``.json`` or ``.xml`` file, in its order.

    A problem's missing cell and its rules are never read. The right choice is, if the file gives
    it, but only for scoring.

    Raises
    ------
    InvalidValueError
        For a damaged or oversized file or an unknown layout, naming the place.
    """
    path = Path(path)
    with _at(str(path)):
        read = {".json": _digit_problems, ".xml": _raven_problem}.get(path.suffix.lower())
        if read is None:
            raise InvalidValueError("give Digit Matrices as .json, or a RAVEN problem as .xml.")
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InvalidValueError(f"cannot be read ({error.strerror}).") from None
        if len(content) > MAX_BYTES:
            raise InvalidValueError(f"larger than {MAX_BYTES // 10**6} MB. Split it up.")
        return read(content)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except (InvalidValueError, UnknownNameError) as error:
        raise InvalidValueError(f"{place}: {error}") from None


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON keeps only the last of two equal keys, which would lose problems silently."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InvalidValueError(f"the key {key!r:.60} is given twice. Rename or merge them.")
        found[key] = value
    return found


def _digit_problems(content: bytes) -> list[Problem[Any]]:
    try:
        document = json.loads(content, object_pairs_hook=_once_each)
    except InvalidValueError:
        raise
    except RecursionError:
        raise InvalidValueError("nested far deeper than a set of problems is.") from None
    except ValueError as error:
        raise InvalidValueError(f"not valid JSON ({error}).") from None
    if not isinstance(document, dict):
        raise InvalidValueError('expected {"TYPE": {"prob": [...], "answer_choices": [...]}}.')
    problems: list[Problem[Any]] = []
    for kind, entry in document.items():
        with _at(f"type {kind!r:.60}"):
            if not isinstance(entry, dict) or not isinstance(entry.get("prob"), list):
                raise InvalidValueError("expected an object with the list 'prob'.")
            count = len(entry["prob"])
            if len(problems) + count > MAX_PROBLEMS:
                raise InvalidValueError(f"over {MAX_PROBLEMS:,} problems. Split the file up.")
            offers = _items(entry.get("answer_choices"), count, "entries in 'answer_choices'")
            key = entry.get("correct_ind")
            answers = key if isinstance(key, list) and len(key) == count else [None] * count
            unordered = entry.get("perm_invariant") is True
            for index, (rows, offer) in enumerate(zip(entry["prob"], offers, strict=True)):
                with _at(f"problem {index}"):
                    cells, choices = _digit_panels(rows, offer)
                given: Any = answers[index]
                answer = int(given) if given in range(CHOICES) else None
                name = f"{kind} {index}"
                problems.append(Problem(DIGITS, cells, choices, answer, unordered, name))
    if not problems:
        raise InvalidValueError("there are no problems in it.")
    return problems


def _digit_panels(rows: Any, offer: Any) -> tuple[tuple[Digits, ...], tuple[Digits, ...]]:
    cells = []
    for r, row in enumerate(_items(rows, 3, "rows")):
        # The last cell is the answer, so it may be left out.
        short = r == 2 and isinstance(row, list) and len(row) == 2
        for c, cell in enumerate(_items(row, 3 - short, f"cells in row {r}")):
            cells += [] if r == c == 2 else [_digits(cell, f"row {r}, column {c}")]
    choices = _items(offer, CHOICES, "choices")
    return tuple(cells), tuple(_digits(each, f"choice {i}") for i, each in enumerate(choices))


def _items(value: Any, count: int, what: str) -> list[Any]:
    if not isinstance(value, list) or len(value) != count:
        found = len(value) if isinstance(value, list) else "no list"
        raise InvalidValueError(f"expected {count} {what}, but found {found}.")
    return value


def _digits(cell: Any, place: str) -> Digits:
    if not isinstance(cell, list) or len(cell) > MAX_DIGITS:
        raise InvalidValueError(f"{place} is not a list of at most {MAX_DIGITS} digits.")
    for digit in cell:
        if isinstance(digit, bool) or digit not in range(10):
            raise InvalidValueError(f"{place} has {digit!r:.30}, not a whole number from 0 to 9.")
    return tuple(map(int, cell))


class _Tree(ElementTree.TreeBuilder):
    def doctype(self, *_: object) -> None:
        """A document type can declare entities that expand without limit."""
        raise InvalidValueError("it declares a document type, which RAVEN does not. Remove that.")


def _raven_problem(content: bytes) -> list[Problem[Any]]:
    try:
        root = ElementTree.fromstring(content, ElementTree.XMLParser(target=_Tree()))
    except InvalidValueError:
        raise
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InvalidValueError(f"not valid XML ({error}).") from None
    panels = _items(root.findall("Panels/Panel"), CELLS + CHOICES, "of Data/Panels/Panel")
    layouts, figures = [], []
    for index, panel in enumerate(panels):
        with _at(f"panel {index}"):
            layout, figure = _figure(panel)
            layouts.append(layout)
            figures.append(figure)
            if layout != layouts[0]:
                raise InvalidValueError(f"its layout is {layout}, but the first is {layouts[0]}.")
    candidates = root.findall("Modified_attributes/Candidate")
    unchanged = [index for index, candidate in enumerate(candidates) if not len(candidate)]
    answer = unchanged[0] if (len(candidates), len(unchanged)) == (CHOICES, 1) else None
    cells, choices = tuple(figures[:CELLS]), tuple(figures[CELLS:])
    return [Problem(layouts[0], cells, choices, answer, name=layouts[0])]


def _figure(panel: ElementTree.Element) -> tuple[str, Figure]:
    layouts = panel.findall("Struct/Component/Layout")
    known = {each.name.lower(): each.name for parts in CONFIGURATIONS.values() for each in parts}
    names = [layout.get("name", "") for layout in layouts]
    for name in names:
        if name.lower() not in known:
            raise UnknownNameError.among("layout", name[:60], known.values())
    names = [known[name.lower()] for name in names]
    for configuration, components in CONFIGURATIONS.items():
        if sorted(names) == sorted(each.name for each in components):
            return configuration, tuple(
                shape
                for index, each in enumerate(components)
                for shape in _shapes(layouts[names.index(each.name)], index, each)
            )
    raise InvalidValueError(
        f"its Struct/Component/Layout elements, {names[:4]}, make none of RAVEN's configurations."
    )


def _shapes(layout: ElementTree.Element, index: int, component: Component) -> list[Shape]:
    shapes: dict[int, Shape] = {}
    for number, entity in enumerate(layout.findall("Entity")):
        with _at(f"{component.name}, entity {number}"):
            slot = _slot(entity.get("bbox", ""), component) if len(component.slots) > 1 else 0
            if slot in shapes:
                raise InvalidValueError("it stands in the same place as an earlier one.")
            shapes[slot] = Shape(index, slot, *(_level(entity, name) for name in _LEVELS))
    if not shapes:
        raise InvalidValueError(f"{component.name} has no Entity.")
    return sorted(shapes.values())


def _level(entity: ElementTree.Element, name: str) -> int:
    # No rule governs the angle, so it may be left out.
    text, levels = entity.get(name, "0" if name == "Angle" else "").strip(), _LEVELS[name]
    if text not in map(str, levels):
        raise InvalidValueError(
            f"{name} is {text!r:.30}. Give a whole number from {levels[0]} to {levels[-1]}."
        )
    return int(text)


def _slot(bbox: str, component: Component) -> int:
    try:
        down, across = map(float, bbox.strip("[]() ").split(",")[:2])
    except ValueError:
        raise InvalidValueError(f"bbox is {bbox!r:.40}, not [y, x, height, width].") from None
    distances = [abs(down - y) + abs(across - x) for y, x in component.slots]
    nearest = min(distances)
    if not nearest < _OFF_CENTRE or sorted(distances)[1] < nearest + 0.01:
        raise InvalidValueError(f"bbox {bbox!r:.40} is centred on no slot of this layout.")
    return distances.index(nearest)
