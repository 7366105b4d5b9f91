"""The loss of some of a part's neurons."""

from collections.abc import Mapping
from typing import NamedTuple

from cogvsa.compiler.graph import Graph
from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.language.terms import number

#: Stands for every part that has no lesion of its own, unless a part has this name.
EVERY_PART = "all"


class Lesion(NamedTuple):
    """The `share` of a part's neurons that are lost."""

    share: float = 0.0
    #: Whether the weights are solved again for the survivors, as after a slow loss such as ageing.
    retrained: bool = False


#: By part. A plain number is the share lost in a sudden lesion.
Lesions = Mapping[str, float | Lesion]


def as_lesion(given: float | Lesion) -> Lesion:
    return given if isinstance(given, Lesion) else Lesion(given)


def checked_lesions(graph: Graph, lesions: Lesions | None) -> dict[str, Lesion]:
    """Each part's lesion. All must name a part with neurons, and a share from 0 to 1."""
    if not isinstance(lesions or {}, Mapping):
        raise InvalidValueError(
            f"Give lesions by part, such as {{'memory': 0.2}}, not {lesions!r}."
        )
    parts = dict.fromkeys(population.part for population in graph.populations)
    checked = {name: as_lesion(given) for name, given in (lesions or {}).items()}
    for name, (share, _) in checked.items():
        if name not in parts and name != EVERY_PART:
            raise UnknownNameError.among("part with neurons", name, [EVERY_PART, *parts])
        if number(f"The lesion of {name!r}", share, 0) > 1:
            raise InvalidValueError(f"The lesion of {name!r} is a share from 0 to 1, not {share}.")
    if EVERY_PART in checked and EVERY_PART not in parts:
        return dict.fromkeys(parts, checked.pop(EVERY_PART)) | checked
    return checked
