"""The cells of a sweep: every combination of some parameters' values and some lesions."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from cogvsa.compiler.lesions import Lesion, as_lesion
from cogvsa.errors import InvalidValueError
from cogvsa.language.terms import number

#: Each cell is a whole run, so even at ten seconds each this many take hours.
MOST_CELLS = 2000

#: By name, one value to hold or several to scan.
Values = Mapping[str, float | Iterable[float]]
Shares = Mapping[str, float | Lesion | Iterable[float | Lesion]]


class Cell(NamedTuple):
    """The arguments of one run."""

    parameters: dict[str, float]
    lesions: dict[str, Lesion]


@dataclass(frozen=True)
class Grid:
    """Levels by parameter and by part. Those with more than one are the axes."""

    parameters: Mapping[str, list[float]]
    lesions: Mapping[str, list[Lesion]]

    @classmethod
    def of(cls, parameters: Values, lesions: Shares) -> "Grid":
        """The grid of a user's values, which are checked for all but their ranges."""
        grid = cls(
            {
                name: [number(f"A value of {name!r}", each) for each in _levels(name, given)]
                for name, given in parameters.items()
            },
            {part: _lesions(part, given) for part, given in lesions.items()},
        )
        for name, levels in grid.axes.items():
            if len(set(levels)) < len(levels):
                raise InvalidValueError(f"{name} has a value twice. Give each once.")
        if not grid.axes:
            raise InvalidValueError(
                "A sweep needs several values of a parameter or a lesion, as in "
                "--set dimensions=32,64,128 or --lesion all=0:0.6:4."
            )
        if len(grid) > MOST_CELLS:
            sizes = " x ".join(str(len(levels)) for levels in grid.axes.values())
            raise InvalidValueError(
                f"The grid has {sizes} cells, and the limit is {MOST_CELLS}. "
                "Give fewer values, or search with cogvsa fit."
            )
        return grid

    @property
    def axes(self) -> dict[str, list[float]]:
        """The levels of each axis. That of a lesion is named ``lesion_PART``, and holds shares."""
        shares = {
            f"lesion_{part}": [each.share for each in levels]
            for part, levels in self.lesions.items()
        }
        named = [*self.parameters.items(), *shares.items()]
        return {name: levels for name, levels in named if len(levels) > 1}

    def __len__(self) -> int:
        return math.prod(map(len, self.axes.values()))

    def __iter__(self) -> Iterator[Cell]:
        """The cells, with the last axis changing fastest."""
        for values, lesions in itertools.product(_crossed(self.parameters), _crossed(self.lesions)):
            yield Cell(values, lesions)


def _crossed(levels: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(levels, each, strict=True)) for each in itertools.product(*levels.values())]


def _levels(name: str, given: Any) -> list[Any]:
    if isinstance(given, Lesion | str) or not isinstance(given, Iterable):
        return [given]
    levels = list(itertools.islice(given, MOST_CELLS + 1))
    if not 0 < len(levels) <= MOST_CELLS:
        raise InvalidValueError(f"Give {name} from 1 to {MOST_CELLS} values.")
    return levels


def _lesions(part: str, given: Any) -> list[Lesion]:
    lesions = [as_lesion(each) for each in _levels(part, given)]
    return [Lesion(number(f"The lesion of {part!r}", share, 0), again) for share, again in lesions]
