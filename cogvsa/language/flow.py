"""Which parts of a model bear on which."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from cogvsa.language.conditions import Condition
from cogvsa.language.effects import Gate, Rule
from cogvsa.language.model import Model
from cogvsa.language.parts import Part
from cogvsa.language.terms import Term

#: A part's value flows on, or is only tested by a condition.
Use = Literal["value", "test"]


class Link(NamedTuple):
    """One part's bearing on another, by name."""

    source: str
    target: str
    use: Use


def links(model: Model) -> list[Link]:
    """Every flow of a value, and every test that opens a gate. The tests of rules are left out."""
    found = [
        Link(source, name, use)
        for name, part in model.parts.items()
        for source, use in uses(part.children)
        # A cleanup with no source reads a channel of its own name.
        if source != name
    ]
    for gate in model.gates:
        tests = [] if isinstance(gate, Rule) else [gate.when]
        for effect in gate.effects:
            read = uses([effect.source, *tests])
            found += [Link(source, effect.target.name, use) for source, use in read]
    return list(dict.fromkeys(found))


def roles(gate: Gate) -> dict[str, set[str]]:
    """The names of the parts that a gate or rule ``tests``, ``reads`` and ``writes``."""
    return {
        "tests": {name for name, _ in uses([gate.when])},
        "reads": {name for name, _ in uses(effect.source for effect in gate.effects)},
        "writes": {effect.target.name for effect in gate.effects},
    }


def uses(terms: Iterable[Term]) -> Iterator[tuple[str, Use]]:
    """The nearest named parts that `terms` are made of."""
    pending: list[tuple[Term, Use]] = [(term, "value") for term in terms]
    seen = set()
    while pending:
        term, use = pending.pop()
        if (term.key, use) in seen:
            continue
        seen.add((term.key, use))
        if isinstance(term, Part):
            yield term.name, use
        else:
            below: Use = "test" if isinstance(term, Condition) else use
            pending += [(child, below) for child in term.children]
