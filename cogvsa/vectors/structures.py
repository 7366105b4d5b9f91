"""Data structures that each live in one pointer, and answer questions by unbinding and cleanup.

Each keeps its content in `pointer` alone. An answer is a name from the structure's vocabulary,
or None when no symbol stands out from chance (`Vocabulary.noise_threshold`).
"""

import copy
from collections.abc import Iterable, Mapping
from typing import Any, Self

from cogvsa.errors import InvalidValueError
from cogvsa.vectors.pointer import Pointer, bundle
from cogvsa.vectors.symbols import draw_symbols
from cogvsa.vectors.vocabulary import Vocabulary

MAX_TREE_DEPTH = 100


class Structure:
    """A pointer, and the vocabulary in which its answers are named."""

    def __init__(self, symbols: Vocabulary, parts: Iterable[Pointer]) -> None:
        self.symbols = symbols
        self.pointer = bundle(parts)

    def holding(self, pointer: Pointer) -> Self:
        """This kind of structure around another pointer: a noisy copy, or a transformed one."""
        self.symbols.pointers.check_matches(pointer)
        other = copy.copy(self)
        other.pointer = pointer
        return other

    def _name(self, noisy: Pointer) -> str | None:
        return self.symbols.cleanup(noisy, self.symbols.noise_threshold()).name

    def _names(self, noisy: Pointer) -> set[str]:
        present = self.symbols.similarities(noisy) >= self.symbols.noise_threshold()
        return {self.symbols.names[row] for row in present.nonzero()[0]}


Part = str | Pointer | Structure


def _resolve(symbols: Vocabulary, part: Part) -> Pointer:
    """A name's symbol, or a pointer or structure at the length of one, so that it weighs as one."""
    if isinstance(part, Structure):
        part = part.pointer
    if not isinstance(part, Pointer):
        return symbols.pointers[symbols.index(part)]
    symbols.pointers.check_matches(part)
    return part.normalised()


class Record(Structure):
    """Fields, as the bundle of ``filler * role``. A filler may be another structure."""

    def __init__(self, symbols: Vocabulary, fields: Mapping[str, Part]) -> None:
        for filler in fields.values():
            if symbols.algebra.commutative and isinstance(filler, str) and filler in fields:
                raise InvalidValueError(
                    f"{filler!r} is both a role and a filler, which {symbols.algebra.name} "
                    "cannot tell apart. Give the role a name of its own."
                )
        super().__init__(symbols, (_resolve(symbols, fields[r]) * symbols[r] for r in fields))

    def field(self, role: str) -> Pointer:
        """A noisy copy of the filler."""
        return self.pointer / self.symbols[role]

    def __getitem__(self, role: str) -> str | None:
        return self._name(self.field(role))

    def __contains__(self, role: str) -> bool:
        return self[role] is not None

    def inner(self, role: str) -> Self:
        """The record that fills `role`."""
        return self.holding(self.field(role))

    def role_of(self, filler: Part) -> str | None:
        """The role that `filler` fills, or None."""
        return self._name(self.pointer.unbind_left(_resolve(self.symbols, filler)))


class Set(Structure):
    """Members, as their bundle."""

    def __init__(self, symbols: Vocabulary, members: Iterable[Part]) -> None:
        super().__init__(symbols, dict.fromkeys(_resolve(symbols, part) for part in members))

    def __contains__(self, member: Part) -> bool:
        similarity = self.pointer.similarity(_resolve(self.symbols, member))
        return bool(similarity >= self.symbols.noise_threshold())

    def members(self) -> set[str]:
        """The names of the symbols that it holds."""
        return self._names(self.pointer)


class Sequence(Structure):
    """Items, as the bundle of each permuted by its position."""

    def __init__(self, symbols: Vocabulary, items: Iterable[Part]) -> None:
        parts = [_resolve(symbols, item).permute(i) for i, item in enumerate(items)]
        if len(parts) > symbols.algebra.parts(symbols.dimensions):
            raise InvalidValueError(
                f"Positions repeat before {len(parts)} in {symbols.dimensions} dimensions. "
                "Use more dimensions."
            )
        super().__init__(symbols, parts)
        self._positions = range(len(parts))

    def __len__(self) -> int:
        return len(self._positions)

    def item(self, position: int) -> Pointer:
        """A noisy copy of the item."""
        return self.pointer.permute(-self._positions[position])

    def __getitem__(self, position: int) -> str | None:
        return self._name(self.item(position))

    def position_of(self, item: Part) -> int | None:
        """Where the item is most strongly present."""
        symbol = _resolve(self.symbols, item)
        scores = [self.item(position).similarity(symbol) for position in self._positions]
        best = max(self._positions, key=scores.__getitem__)
        return best if scores[best] >= self.symbols.noise_threshold() else None


class Tree(Structure):
    """Nested tuples or lists of leaves, as the bundle of each leaf bound to its path.

    ``Tree(symbols, ("a", ("b", "c")))[1, 0]`` is "b". Every leaf weighs the same at any depth.
    """

    def __init__(self, symbols: Vocabulary, nested: Any) -> None:
        self.symbols = symbols
        super().__init__(symbols, self._leaves(nested, 0))

    def _branch(self, child: int) -> Pointer:
        space = self.symbols
        return draw_symbols([f"branch {child}"], space.dimensions, space.algebra, 0, True)[0]

    def _leaves(self, node: Any, depth: int) -> list[Pointer]:
        if not isinstance(node, tuple | list):
            return [_resolve(self.symbols, node)]
        if depth == MAX_TREE_DEPTH:
            raise InvalidValueError(f"A tree may be {MAX_TREE_DEPTH} levels deep at most.")
        leaves: list[Pointer] = []
        for child, subtree in enumerate(node):
            branch = self._branch(child)
            # Without the permutation, left-then-right would be the same as right-then-left.
            leaves += (leaf.permute() * branch for leaf in self._leaves(subtree, depth + 1))
        return leaves

    def subtree(self, *path: int) -> Self:
        """The tree at the end of a path of child numbers, with the rest as noise."""
        pointer = self.pointer
        for child in path:
            pointer = (pointer / self._branch(child)).permute(-1)
        return self.holding(pointer)

    def __getitem__(self, path: int | tuple[int, ...]) -> str | None:
        return self._name(self.subtree(*(path if isinstance(path, tuple) else (path,))).pointer)


class Graph(Structure):
    """Edges, as the bundle of ``target.permute() * source``; an undirected one goes both ways."""

    def __init__(
        self, symbols: Vocabulary, edges: Iterable[tuple[str, str]], *, directed: bool = False
    ) -> None:
        arcs = {(source, target) for source, target in edges}
        if not directed:
            arcs |= {(target, source) for source, target in arcs}
        super().__init__(symbols, (symbols[b].permute() * symbols[a] for a, b in sorted(arcs)))

    def neighbours(self, node: str) -> set[str]:
        """The nodes that an edge leads to from `node`."""
        return self._names((self.pointer / self.symbols[node]).permute(-1))

    def predecessors(self, node: str) -> set[str]:
        """The nodes from which an edge leads to `node`."""
        return self._names(self.pointer.unbind_left(self.symbols[node].permute()))

    def __contains__(self, edge: tuple[str, str]) -> bool:
        source, target = edge
        self.symbols.index(target)
        return target in self.neighbours(source)


class Automaton(Structure):
    """A finite-state automaton, from a mapping of (state, input) to the next state.

    It is the bundle of ``next.permute(2) * input.permute(1) * state``.
    """

    def __init__(self, symbols: Vocabulary, transitions: Mapping[tuple[str, str], str]) -> None:
        parts = (
            symbols[following].permute(2) * symbols[token].permute(1) * symbols[state]
            for (state, token), following in transitions.items()
        )
        super().__init__(symbols, parts)

    def step(self, state: str, token: str) -> str | None:
        """The next state, or None if there is no such transition."""
        noisy = self.pointer / self.symbols[state] / self.symbols[token].permute(1)
        return self._name(noisy.permute(-2))

    def run(self, state: str, tokens: Iterable[str]) -> list[str | None]:
        """The state after each input; None from the first missing transition on."""
        states: list[str | None] = [state]
        for token in tokens:
            states.append(None if states[-1] is None else self.step(states[-1], token))
        return states[1:]
