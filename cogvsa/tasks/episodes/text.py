"""Reads episodes written as ``cause(bite(spot, jane), flee(jane, spot))``."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cogvsa.tasks.episodes.drafts import LineError, Written, resolve
from cogvsa.tasks.episodes.structure import BARE, MAX_DEPTH, Episode, too_deep

_TOKEN = re.compile(
    rf"""(?P<blank>\s+|\#.*)|\[(?P<heading>[^\]\n]+)\]|"(?P<quoted>[^"\n]*)"|'(?P<single>[^'\n]*)'"""
    rf"|(?P<name>{BARE})|(?P<mark>.)"
)


class _Token(NamedTuple):
    #: "name", "heading", "end", or the punctuation mark itself.
    kind: str
    text: str
    line: int

    def __str__(self) -> str:
        return "the end of the text" if self.kind == "end" else f"{self.text!r:.40}"


def parse_text(text: str, name: str) -> list[Episode]:
    """The episodes of a text: one called `name`, or one under each ``[heading]``."""
    reader = _Reader(text)
    sections: list[tuple[str, list[Written]]] = [(name, [])]
    while reader.next.kind != "end":
        if reader.next.kind == "heading":
            sections.append((reader.take().text.strip(), []))
        elif reader.next.kind in (",", ";", "."):
            reader.take()
        else:
            sections[-1][1].append(reader.statement())
    if len(sections) > 1 and not sections[0][1]:
        del sections[0]
    return [resolve(statements, title) for title, statements in sections]


def _tokens(text: str) -> Iterator[_Token]:
    line = 1
    for match in _TOKEN.finditer(text):
        group = match.lastgroup or ""
        if group == "blank":
            line += match[0].count("\n")
        else:
            kind = {"mark": match[0], "heading": "heading"}.get(group, "name")
            yield _Token(kind, match[group], line)
    yield _Token("end", "", line)


class _Reader:
    def __init__(self, text: str) -> None:
        self._tokens = _tokens(text)
        self.next = next(self._tokens)

    def take(self) -> _Token:
        taken, self.next = self.next, next(self._tokens, self.next)
        return taken

    def statement(self) -> Written:
        head, label = self.take(), None
        if head.kind == "name" and self.next.kind in ("=", ":"):
            self.take()
            head, label = self.take(), head.text
        if head.kind != "name" or self.next.kind != "(":
            raise LineError(
                head.line,
                f"expected a statement such as bite(spot, jane), but found {head}. "
                "Start a title or a comment with #.",
            )
        written = self._expression(head, 1)
        written.label = label
        return written

    def _expression(self, head: _Token, depth: int) -> Written:
        if depth > MAX_DEPTH:
            raise LineError(head.line, too_deep())
        written = Written(head.text, head.line)
        self.take()
        while True:
            argument = self.take()
            if argument.kind != "name":
                raise self._unexpected(head, argument, "an argument")
            nested = self.next.kind == "("
            written.arguments.append(
                self._expression(argument, depth + 1) if nested else argument.text
            )
            after = self.take()
            if after.kind == ")":
                return written
            if after.kind != ",":
                raise self._unexpected(head, after, "',' or ')'")

    def _unexpected(self, head: _Token, found: _Token, wanted: str) -> LineError:
        # A bracket that was left open is noticed only later, but the mistake is where it opened.
        if found.kind == "end" or (found.kind in ("name", "heading") and found.line > head.line):
            return LineError(
                head.line,
                f"the bracket after {head} is not closed, or a comma is missing before {found}.",
            )
        advice = " Put a name with spaces in quotes." * (found.kind == "name")
        return LineError(found.line, f"expected {wanted} in {head}, but found {found}.{advice}")
