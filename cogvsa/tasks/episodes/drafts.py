"""What both file formats are read into: expressions that may refer to each other by name."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, field

from cogvsa.errors import InvalidValueError
from cogvsa.tasks.episodes.structure import MAX_DEPTH, Element, Episode, Proposition, too_deep


class LineError(InvalidValueError):
    """A fault on one line of an episode's text."""

    def __init__(self, line: int, problem: object) -> None:
        super().__init__(line, problem)

    def __str__(self) -> str:
        return "line {}: {}".format(*self.args)


@dataclass(eq=False)
class Written:
    """One expression as it stands in the text."""

    predicate: str
    line: int
    arguments: list[str | Written] = field(default_factory=list)
    label: str | None = None


def resolve(
    statements: list[Written], name: str, entities: frozenset[str] = frozenset()
) -> Episode:
    """The episode in which every label stands for its expression, unless it is among `entities`.

    A label that is given twice means its latest expression so far, or else its first.
    """
    everything = [(position, each) for position, each in enumerate(statements)]
    for position, each in everything:
        everything += [(position, inner) for inner in each.arguments if isinstance(inner, Written)]
    positions = {each: position for position, each in everything}
    labelled: dict[str, list[Written]] = {}
    for each in sorted(positions, key=positions.__getitem__):
        if each.label is not None and each.label.casefold() not in entities:
            labelled.setdefault(each.label.casefold(), []).append(each)
    done: dict[Written, Proposition] = {}
    path: list[Written] = []

    def meant(argument: str | Written, user: Written) -> Element:
        if isinstance(argument, Written):
            return build(argument)
        options = labelled.get(argument.casefold())
        if not options:
            return argument
        earlier = bisect_left(options, positions[user], key=positions.__getitem__)
        return build(options[max(earlier - 1, 0)])

    def build(written: Written) -> Proposition:
        if written in done:
            return done[written]
        if written in path:
            cycle = [each.label for each in (*path[path.index(written) :], written) if each.label]
            raise LineError(
                written.line,
                f"{written.label!r} is inside itself, in the cycle {' > '.join(cycle)}. "
                "Remove one of those references.",
            )
        if len(path) >= MAX_DEPTH:
            raise LineError(path[0].line, too_deep())
        path.append(written)
        arguments = [meant(argument, written) for argument in written.arguments]
        path.pop()
        try:
            done[written] = Proposition(written.predicate, *arguments)
        except InvalidValueError as error:
            raise LineError(written.line, error) from None
        return done[written]

    return Episode(map(build, statements), name)
