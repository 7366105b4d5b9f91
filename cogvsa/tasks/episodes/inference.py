"""Reads what a mapping implies, by copying the base with substitution."""

from collections.abc import Mapping
from typing import NamedTuple

from cogvsa.tasks.episodes.structure import Element, Episode, Proposition, contents


class Inference(NamedTuple):
    """Something that the base says and the target lacks, in the target's terms."""

    proposition: Proposition
    #: How many of the relations inside it the target has. With none it rests on entities alone.
    support: int


def infer(base: Episode, target: Episode, mapping: Mapping[Element, Element]) -> list[Inference]:
    """The base's statements that are new to the target, best supported first.

    Attributes are not carried over, nor is a statement with no mapped entity. An entity with no
    counterpart is conjectured, with ``?`` before its name.
    """
    carried: dict[Element, Element] = {}
    for entity in base.entities:
        conjectured = f"?{entity}"
        while conjectured in target.entities:
            conjectured = f"?{conjectured}"
        carried[entity] = mapping.get(entity, conjectured)
    for relation in base.relations:
        arguments = tuple(carried[each] for each in relation.arguments)
        partner = mapping.get(relation)
        same = isinstance(partner, Proposition) and partner.arguments == arguments
        if same and relation.is_property and _compared_alike(relation, base, mapping):
            carried[relation] = mapping[relation]
        else:
            carried[relation] = Proposition(relation.predicate, *arguments)
    known = set(target.propositions)
    found: dict[Proposition, int] = {}
    for statement in base.statements:
        new = carried[statement]
        assert isinstance(new, Proposition)
        if (
            new not in known
            and not new.is_property
            and any(each in mapping for each in contents(statement))
        ):
            found[new] = sum(each in known for each in contents(new))
    return sorted(map(Inference._make, found.items()), key=lambda each: -each.support)


def _compared_alike(term: Proposition, base: Episode, mapping: Mapping[Element, Element]) -> bool:
    """Whether a function and its partner, as pressure and temperature, are in the same relation."""
    for _, relation in base.places[term]:
        partner = mapping.get(relation)
        if (
            isinstance(partner, Proposition)
            and partner.predicate.casefold() == relation.predicate.casefold()
            and mapping[term] in partner.arguments
            # Quantities are compared in pairs. A lone one, as in cause(hot(a), ...), is a claim.
            and all(
                isinstance(each, Proposition) and each.is_property for each in partner.arguments
            )
        ):
            return True
    return False
