"""A calculator for pointer expressions, in which a new name is a new symbol."""

from dataclasses import dataclass
from typing import Any

from cogvsa.vectors.algebras import Algebra
from cogvsa.vectors.encoders import Tokens
from cogvsa.vectors.pointer import Pointer
from cogvsa.vectors.vocabulary import Match, Vocabulary

#: Every algebra allows it, and it leaves room for analogies between records of many fields.
DIMENSIONS = 10_000


@dataclass(frozen=True)
class Answer:
    """The result of one query."""

    query: str
    #: What ``--json`` prints: `name` and `similarity` for ``clean(x)``, `similarity` for
    #: ``similarity(x, y)``, `value` for another number, and for another pointer `name`,
    #: `similarity` and the three `nearest`.
    fields: dict[str, Any]
    text: str

    def __str__(self) -> str:
        return f"{self.query} = {self.text}"


class Calculator:
    """Runs statements, and keeps their symbols and definitions from one call to the next."""

    def __init__(
        self, dimensions: int = DIMENSIONS, *, seed: int = 0, algebra: str | Algebra = "hrr"
    ) -> None:
        self._tokens = Tokens(dimensions, seed=seed, algebra=algebra)
        self._symbols: dict[str, Pointer] = {}
        self._defined: dict[str, Pointer | float] = {}

    @property
    def symbols(self) -> Vocabulary:
        """The names that were used without being defined; ``clean`` searches these."""
        return Vocabulary.from_pointers(self._symbols)

    def run(self, text: str) -> list[Answer]:
        """One answer for each statement that is not a definition.

        If any statement fails, none of them has an effect.
        """
        # Imported on use, because lark takes longer to import than this package.
        from cogvsa.vectors import expressions

        def clean(x: Pointer) -> Pointer:
            cleanups.append(self.symbols.cleanup(x))
            return self._symbols[str(cleanups[-1].name)]

        functions = {**expressions.FUNCTIONS, "clean": clean}
        cleanups: list[Match] = []
        answers = []
        statements: list[Any] = expressions.parse(text, "program").children
        before = self._symbols, self._defined
        self._symbols, self._defined = self._symbols.copy(), self._defined.copy()
        try:
            for statement in statements:
                tree = statement.children[-1]
                value = expressions.evaluate(tree, self._lookup, functions)
                if statement.data == "assignment":
                    self._defined[expressions.name_of(statement.children[0])] = value
                    continue
                query = text[statement.meta.start_pos : statement.meta.end_pos]
                called = tree.children[0] if tree.data == "call" else None
                if called == "clean":
                    answers.append(self._cleaned(query, cleanups[-1]))
                elif isinstance(value, Pointer):
                    answers.append(self._described(query, value))
                else:
                    key = "similarity" if called == "similarity" else "value"
                    answers.append(Answer(query, {key: value}, f"{value:.4g}"))
        except BaseException:
            self._symbols, self._defined = before
            raise
        return answers

    def _lookup(self, name: str) -> Pointer | float:
        if name in self._defined:
            return self._defined[name]
        if name not in self._symbols:
            self._symbols[name] = self._tokens.encode(name)
        return self._symbols[name]

    def _cleaned(self, query: str, match: Match) -> Answer:
        return Answer(query, match._asdict(), _show(match) + self._caution(match))

    def _described(self, query: str, pointer: Pointer) -> Answer:
        nearest = self.symbols.nearest(pointer)
        fields = {**nearest[0]._asdict(), "nearest": [match._asdict() for match in nearest]}
        text = "nearest to " + ", ".join(map(_show, nearest)) + self._caution(nearest[0])
        return Answer(query, fields, text)

    def _caution(self, best: Match) -> str:
        symbols = self.symbols
        if best.similarity >= symbols.noise_threshold():
            return ""
        if symbols.algebra.commutative:
            return "; no better than chance"
        return f"; no better than chance (in {symbols.algebra}, ~b undoes a * b but not b * a)"


def calculate(
    text: str, dimensions: int = DIMENSIONS, *, seed: int = 0, algebra: str | Algebra = "hrr"
) -> list[Answer]:
    """The answers to the queries among some statements, as ``cogvsa calc`` gives them."""
    return Calculator(dimensions, seed=seed, algebra=algebra).run(text)


def _show(match: Match) -> str:
    return f"{match.name} ({match.similarity:.2f})"
