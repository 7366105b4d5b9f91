"""Episodes and their elements as holographic reduced representations."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cogvsa.language.space import Array
from cogvsa.language.terms import number
from cogvsa.tasks.episodes.structure import Element, Episode, Proposition, contents
from cogvsa.vectors import Pointer, Vocabulary, get_algebra

#: How many links away an element's surroundings still colour its code.
REACH = 4
#: In those codes, the weight of being a relation at all beside the predicate, and of an entity's
#: name beside its attributes.
_GENERIC, _IDENTITY = 0.6, 0.3


class Codes(NamedTuple):
    """Two pointers for each of an episode's elements, in two batches, of length 1 at most."""

    #: What it is by itself: an entity's attributes and name, or a relation's predicate.
    meaning: Pointer
    #: Where it stands: the roles that it fills, and what fills its own.
    structure: Pointer


class EpisodeEncoder:
    """Encodes episodes with symbols that depend only on their names, `dimensions` and `seed`.

    Parameters
    ----------
    contextualised
        Whether, in a whole episode, an entity in a role also carries the other roles that it
        fills. That makes the dot product sensitive to structure.
    objects
        The weight of entities' names and attributes in a whole episode; Plate's is 1.
    """

    def __init__(
        self,
        dimensions: int = 2048,
        seed: int = 0,
        *,
        contextualised: bool = False,
        objects: float = 1.0,
    ) -> None:
        self.dimensions, self.seed, self.contextualised = dimensions, seed, contextualised
        self.objects = number("The weight of objects", objects, 0.01)
        self._hrr = get_algebra("hrr")
        self._hrr.check_dimensions(dimensions)
        self._symbols: dict[str, Array] = {}

    def encode(self, episode: Episode) -> Pointer:
        """The whole episode as one pointer of length 1, after Plate (1994).

        Each statement adds its predicate, its arguments bound to their roles, the relations inside
        it and the sum of its entities.
        """
        tokens = {each: self.objects * self._token(episode, each) for each in episode.entities}
        contexts = {each: self._context(episode, each) for each in tokens if self.contextualised}
        frames: dict[Element, Array] = {}

        def filler(relation: Proposition, role: int, argument: Element) -> Array:
            if isinstance(argument, Proposition):
                return _unit(frames[argument])
            if not self.contextualised or len(episode.places[argument]) == 1:
                return tokens[argument]
            others = _unit(contexts[argument] - self._typical(relation, role))
            return (tokens[argument] + others) / math.sqrt(2)

        for relation in episode.relations:
            roles = np.array([self._role(relation, role) for role, _ in relation.roles])
            fillers = np.array([filler(relation, *place) for place in relation.roles])
            bound = self._hrr.bind(roles, fillers).sum(axis=0)
            frames[relation] = self._symbol("predicate", relation.predicate) + bound
        total = self._sum(tokens[each] for each in tokens if not episode.places[each])
        for statement in episode.statements:
            inside = contents(statement)
            total += frames[statement]
            total += self._sum(_unit(frames[each]) for each in inside if each in frames)
            entities = self._sum(tokens[each] for each in inside if isinstance(each, str))
            total += self.objects * _unit(entities)
        return Pointer(_unit(total))

    def elements(self, episode: Episode) -> Codes:
        """A code for each element, by role re-representation (Slipchenko & Rachkovskij 2009).

        In each of `REACH` rounds an element takes on its neighbours' codes, bound to the roles that
        join them. No attribute or name of an entity gets into the structure.
        """
        rows = {element: row for row, element in enumerate(episode.elements)}
        predicates = np.zeros((len(rows), self.dimensions))
        for relation in episode.relations:
            predicates[rows[relation]] = self._symbol("predicate", relation.predicate)
        links = [(rows[each], *place) for each in episode.relations for place in each.roles]
        outer = np.array([row for row, _, _ in links], dtype=int)
        inner = np.array([rows[argument] for _, _, argument in links], dtype=int)
        down, up = (
            np.reshape(
                [self._symbol(way, str(role), True) for _, role, _ in links], (-1, self.dimensions)
            )
            for way in ("holds", "fills")
        )
        # Any two relations have a little in common, so that form counts without shared words.
        seeds = predicates.copy()
        seeds[len(episode.entities) :] += _GENERIC * self._symbol("any", "relation")
        entities = slice(len(episode.entities))
        # The length that a relation's code has when it has neighbours on both sides.
        lengths = np.sqrt(1 + np.square(seeds).sum(axis=1, keepdims=True))
        arguments, places = (
            np.sqrt(np.bincount(ends, minlength=len(rows)).clip(1))[:, None]
            for ends in (outer, inner)
        )
        structure = np.zeros_like(predicates)
        for _ in range(REACH if links else 0):
            # Binding commutes, so without the shuffle a path would equal its own reverse.
            told = Pointer((seeds + structure) / lengths).permute(1).v
            below, above = np.zeros_like(told), np.zeros_like(told)
            np.add.at(below, outer, self._hrr.bind(down, told[inner]))
            np.add.at(above, inner, self._hrr.bind(up, told[outer]))
            # Were it normalised, a relation would be less like its counterpart for being part of
            # an explanation that the other episode lacks.
            structure = (_capped(below / arguments) + _capped(above / places)) / math.sqrt(2)
            structure[entities] = _unit(structure[entities])
        for entity in episode.entities:
            predicates[rows[entity]] = self._token(episode, entity, _IDENTITY)
        return Codes(Pointer(predicates), Pointer(structure))

    def _symbol(self, kind: str, name: str, unitary: bool = False) -> Array:
        label = f"{kind} {name.casefold()}"
        if label not in self._symbols:
            drawn = Vocabulary([label], self.dimensions, seed=self.seed, unitary=unitary)
            self._symbols[label] = drawn.vectors[0]
        return self._symbols[label]

    def _role(self, relation: Proposition, role: int) -> Array:
        return self._symbol(f"role {role} of", relation.predicate)

    def _token(self, episode: Episode, entity: str, identity: float = 1.0) -> Array:
        kind = self._sum(self._symbol("attribute", each) for each in episode.attributes[entity])
        return _unit(_unit(kind) + identity * self._symbol("entity", entity))

    def _typical(self, relation: Proposition, role: int) -> Array:
        """Plate's typical filler of a role."""
        predicate = self._symbol("predicate", relation.predicate)
        return self._hrr.bind(predicate, self._hrr.inverse(self._role(relation, role)))

    def _context(self, episode: Episode, entity: str) -> Array:
        return self._sum(self._typical(each, role) for role, each in episode.places[entity])

    def _sum(self, vectors: Iterable[Array]) -> Array:
        return sum(vectors, np.zeros(self.dimensions))


def _unit(rows: Array) -> Array:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9))


def _capped(rows: Array) -> Array:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1))
