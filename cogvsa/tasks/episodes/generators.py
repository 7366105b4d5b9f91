"""Made-up stories, and variants of them that keep or change their objects and their plots.

Predicates and attributes are numbered, as they only name random vectors.
"""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.tasks.episodes.structure import Element, Episode, Proposition

#: Whether each match type of Gentner, Rattermann & Forbus (1993) keeps the objects and the plot:
#: literal similarity, surface match, analogy, and first-order relations alone.
MATCH_TYPES = {"LS": (True, True), "SF": (True, False), "AN": (False, True), "FOR": (False, False)}
#: What the characters of a retelling look like: the ones whose roles they have, none of the
#: story's, or the ones with other roles.
CASTS = ("alike", "different", "crossed")
LINKS = ("cause", "enable", "follow")
_ATTRIBUTES, _EACH = 300, 3


def story(
    rng: np.random.Generator,
    name: str = "story",
    *,
    characters: int = 3,
    events: int = 6,
    links: int = 4,
    predicates: int = 60,
) -> Episode:
    """Characters with three attributes each, events between two of them, and links between events.

    `predicates` is the number of kinds of event to draw from. A link leads from an earlier event
    to a later one.
    """
    if not 2 <= characters <= events or events > predicates * characters:
        raise InvalidValueError(
            f"A story cannot have {events} events of {predicates} kinds among {characters} "
            "characters. Give at least 2 characters, and 1 event for each, up to 1 of each kind."
        )
    if not 0 <= links <= events * (events - 1) // 2:
        raise InvalidValueError(f"{events} events cannot have {links} links.")
    cast = [f"{name}-{number}" for number in rng.permutation(characters) + 1]
    happened: dict[Proposition, None] = {}
    while len(happened) < events:
        # Everybody acts once before anybody is drawn, so that nobody is left out.
        agent = len(happened) if len(happened) < characters else rng.integers(characters)
        patient = (agent + rng.integers(1, characters)) % characters
        happened[Proposition(f"act{rng.integers(predicates)}", cast[agent], cast[patient])] = None
    plot = list(happened)
    pairs = np.transpose(np.triu_indices(events, 1))
    joined = [
        Proposition(LINKS[rng.integers(len(LINKS))], plot[earlier], plot[later])
        for earlier, later in rng.permutation(pairs)[:links]
    ]
    looks = [
        Proposition(f"trait{number}", character)
        for character in cast
        for number in rng.choice(_ATTRIBUTES, _EACH, replace=False)
    ]
    return Episode([*looks, *plot, *joined], name)


def retell(
    episode: Episode, cast: str, rng: np.random.Generator, name: str = "retelling"
) -> tuple[Episode, dict[str, str]]:
    """The same relations among new characters, and who now plays each part. See `CASTS`."""
    if cast not in CASTS:
        raise UnknownNameError.among("cast", cast, CASTS)
    old = episode.entities
    # Numbered at random, so that neither names nor their order give the parts away.
    parts = {
        each: f"{name}-{n}" for each, n in zip(old, rng.permutation(len(old)) + 1, strict=True)
    }
    shift = rng.integers(1, max(len(old), 2)) if cast == "crossed" else 0
    looks = []
    for index, entity in enumerate(old):
        attributes = episode.attributes[old[(index + shift) % len(old)]]
        if cast == "different":
            drawn = rng.choice(_ATTRIBUTES, len(attributes), replace=False)
            attributes = [f"feature{number}" for number in drawn]
        looks += [Proposition(attribute, parts[entity]) for attribute in attributes]
    return Episode([*looks, *(_recast(each, parts) for each in episode.statements)], name), parts


def variant(
    episode: Episode, match_type: str, rng: np.random.Generator, name: str = "variant"
) -> Episode:
    """A story of one of the `MATCH_TYPES` to one that `story` made. All keep its events.

    Where the plot is not kept, half of the links join other events, which none joined before.
    """
    if match_type not in MATCH_TYPES:
        raise UnknownNameError.among("match type", match_type, MATCH_TYPES)
    same_objects, same_plot = MATCH_TYPES[match_type]
    retold, _ = retell(episode, "alike" if same_objects else "different", rng, name)
    if same_plot:
        return retold
    plot = [each for each in retold.relations if each.depth == 1]
    links = [each for each in retold.relations if each.depth > 1]
    joined = {each.arguments for each in links}
    free = [pair for pair in permutations(plot, 2) if pair not in joined]
    moved = rng.permutation(len(links))[: (len(links) + 1) // 2]
    for link, pair in zip(moved, rng.permutation(len(free)), strict=False):
        links[link] = Proposition(links[link].predicate, *free[pair])
    return Episode([*(each for each in retold.propositions if each.depth == 1), *links], name)


def _recast(relation: Proposition, parts: Mapping[str, str]) -> Proposition:
    arguments: list[Element] = [
        parts[each] if isinstance(each, str) else _recast(each, parts)
        for each in relation.arguments
    ]
    return Proposition(relation.predicate, *arguments)
