"""Episodes: entities, their attributes, and relations that may hold between other relations."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TypeAlias

from cogvsa.displayed import Displayed
from cogvsa.errors import InvalidValueError, MismatchError

MAX_DEPTH = 100
#: Characters in one proposition, written out. Named parts that are reused can double it each time.
MAX_LENGTH = 20_000
MAX_PROPOSITIONS = 5_000
#: The order of their arguments means nothing.
COMMUTATIVE = frozenset({"and", "or", "equal-to", "set"})
#: A name that needs no quotes. A full stop may be inside it, but at its end closes a statement.
BARE = r"""[^\s(),;#=:"'\[\].][^\s(),;#=:"\[\]]*(?<!\.)"""

#: An entity's name, or a proposition.
Element: TypeAlias = "str | Proposition"


class Proposition:
    """A predicate with its arguments, which are entities' names or other propositions.

    Two propositions are equal if they say the same, whatever their letter case.

    Examples
    --------
    >>> bite, flee = Proposition("bite", "spot", "jane"), Proposition("flee", "jane", "spot")
    >>> Proposition("cause", bite, flee)
    cause(bite(spot, jane), flee(jane, spot))
    """

    __slots__ = ("arguments", "depth", "key", "predicate", "text")

    def __init__(self, predicate: str, *arguments: Element) -> None:
        self.predicate, self.arguments = predicate, arguments
        head = written(_name(predicate))
        if not arguments:
            raise InvalidValueError(f"{predicate!r} has no arguments. Give it at least one.")
        inner = [each for each in arguments if isinstance(each, Proposition)]
        self.depth: int = 1 + max((each.depth for each in inner), default=0)
        if self.depth > MAX_DEPTH:
            raise too_deep()
        texts = [written(each) for each in arguments]
        if sum(map(len, texts)) > MAX_LENGTH:
            raise InvalidValueError(
                f"Written out, this {predicate!r} is longer than {MAX_LENGTH:,} characters. "
                "Split it into several statements."
            )
        self.text: str = f"{head}({', '.join(texts)})"
        keys = [key(each) for each in arguments]
        self.key: str = f"{head.casefold()}({', '.join(sorted(keys) if self.unordered else keys)})"

    @property
    def unordered(self) -> bool:
        """Whether the order of its arguments means nothing, as with ``and``."""
        return self.predicate.casefold() in COMMUTATIVE

    @property
    def roles(self) -> list[tuple[int, Element]]:
        """Each argument with the number of its place, from 1; all 0 where order means nothing."""
        return [(0 if self.unordered else i, each) for i, each in enumerate(self.arguments, 1)]

    @property
    def is_property(self) -> bool:
        """Whether it is about one entity alone, as an attribute or a function such as mass is."""
        return len(self.arguments) == 1 and self.depth == 1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Proposition) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return self.text


class Episode(Displayed):
    """Some statements about some entities. The order in which they are listed means nothing.

    Parameters
    ----------
    relational
        Predicates, in lower case, that are never taken for attributes.

    Attributes
    ----------
    entities
        Their names, each as it was first spelt.
    attributes
        For each entity, what is said of it alone and is no part of any other proposition.
    relations
        Every other proposition, once each, and always after those that are inside it.
    statements
        The relations that are inside no other.
    """

    def __init__(
        self,
        propositions: Iterable[Proposition],
        name: str = "episode",
        *,
        relational: Collection[str] = (),
    ) -> None:
        self.name = name
        spellings: dict[str, str] = {}
        known: dict[Proposition, Proposition] = {}

        def note(element: Element) -> Element:
            if isinstance(element, str):
                return spellings.setdefault(element.casefold(), element)
            if element not in known:
                arguments = tuple(map(note, element.arguments))
                same = all(a is b for a, b in zip(arguments, element.arguments, strict=True))
                known[element] = element if same else Proposition(element.predicate, *arguments)
                if len(known) > MAX_PROPOSITIONS:
                    raise InvalidValueError(
                        f"{name!r} has more than {MAX_PROPOSITIONS:,} propositions. Split it."
                    )
            return known[element]

        for each in [propositions] if isinstance(propositions, str | Proposition) else propositions:
            if not isinstance(each, Proposition):
                raise MismatchError(
                    f"An episode is made of Propositions, not {each!r:.60}. "
                    "For text, call parse_episode."
                )
            note(each)
        if not known:
            raise InvalidValueError(f"{name!r} says nothing. Give a statement such as bite(a, b).")
        self.entities = tuple(sorted(spellings.values(), key=key))
        self.propositions = tuple(sorted(known.values(), key=lambda each: (each.depth, each.key)))
        inside = {argument for each in known for argument in each.arguments}
        self.attributes: dict[Element, list[str]] = {entity: [] for entity in self.entities}
        relations = []
        for each in self.propositions:
            if (
                each.is_property
                and each not in inside
                and each.predicate.casefold() not in relational
            ):
                self.attributes[each.arguments[0]].append(each.predicate)
            else:
                relations.append(each)
        self.relations = tuple(relations)
        self.statements = tuple(each for each in relations if each not in inside)

    @property
    def elements(self) -> tuple[Element, ...]:
        """What a mapping pairs up: the entities, then the relations."""
        return (*self.entities, *self.relations)

    @cached_property
    def places(self) -> Mapping[Element, list[tuple[int, Proposition]]]:
        """For each element, the relations that it is an argument of, and its role in each."""
        places: dict[Element, list[tuple[int, Proposition]]] = {each: [] for each in self.elements}
        for relation in self.relations:
            for role, argument in relation.roles:
                places[argument].append((role, relation))
        return places

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Episode) and self.propositions == other.propositions

    def __hash__(self) -> int:
        return hash(self.propositions)

    def __str__(self) -> str:
        """The text that `parse_episode` reads."""
        facts = [Proposition(a, entity) for entity, each in self.attributes.items() for a in each]
        return "\n".join(map(str, [*facts, *self.statements]))

    def __repr__(self) -> str:
        return (
            f"<Episode {self.name}: {len(self.entities)} entities, {len(self.relations)} relations>"
        )


def comparable(base: Episode, target: Episode) -> tuple[Episode, Episode]:
    """Both again, agreeing on what is an attribute, so that ``hot(x)`` can match a cause's part."""
    used = {x.predicate.casefold() for x in (*base.relations, *target.relations) if x.is_property}
    old, new = (Episode(each.propositions, each.name, relational=used) for each in (base, target))
    return old, new


def too_deep() -> InvalidValueError:
    """The refusal of nesting past the limit."""
    return InvalidValueError(f"Relations are nested more than {MAX_DEPTH} deep, the limit.")


def written(element: Element) -> str:
    """An element as text, in quotes if its name needs them."""
    if isinstance(element, Proposition):
        return element.text
    return element if re.fullmatch(BARE, _name(element)) else f'"{element}"'


def key(element: Element) -> str:
    """A text that is the same for elements that say the same."""
    return element.key if isinstance(element, Proposition) else written(element).casefold()


def contents(relation: Proposition) -> list[Element]:
    """Every element inside a relation, at any depth, once each."""
    found = list(dict.fromkeys(relation.arguments))
    seen = set(found)
    for element in found:
        for argument in element.arguments if isinstance(element, Proposition) else ():
            if argument not in seen:
                seen.add(argument)
                found.append(argument)
    return found


def _name(name: object) -> str:
    if not isinstance(name, str):
        raise MismatchError(f"A name is text, not {name!r:.40}.")
    if not name or '"' in name or not name.isprintable():
        raise InvalidValueError(
            f"{name!r:.40} cannot be a name. Use printable characters other than a double quote."
        )
    return name
