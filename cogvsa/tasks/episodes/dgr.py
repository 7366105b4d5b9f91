"""Reads the description groups of the Structure-Mapping Engine. Nothing in them is evaluated."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from cogvsa.errors import InvalidValueError
from cogvsa.tasks.episodes.drafts import LineError, Written, resolve
from cogvsa.tasks.episodes.structure import MAX_DEPTH, Episode, too_deep

_TOKEN = re.compile(
    r"""(?P<blank>[\s']+|;[^\n]*|\#\|.*?\|\#)|(?P<unclosed>\#\|)|"(?P<string>(?:[^"\\]|\\.)*)\""""
    r"""|\|(?P<barred>[^|]*)\||(?P<symbol>[^\s();"|]+)|(?P<mark>.)""",
    re.DOTALL,
)
_PACKAGE = re.compile(r"^[^:]+::?(?=.)")


@dataclass
class _List:
    line: int
    items: list[str | _List] = field(default_factory=list)


def parse_dgr(text: str) -> list[Episode]:
    """An episode for each ``defdescription``, in lower case since Lisp ignores case."""
    forms = [form for form in _forms(text) if form.items[:1] == ["defdescription"]]
    if not forms:
        raise InvalidValueError(
            "there is no (defdescription NAME entities (...) expressions (...))."
        )
    return [_description(form) for form in forms]


def _forms(text: str) -> list[_List]:
    line, opened = 1, [_List(0)]
    for match in _TOKEN.finditer(text):
        if match[0] == "(":
            # The description, its list of expressions and a name each add a level.
            if len(opened) > 2 * MAX_DEPTH + 2:
                raise LineError(line, too_deep())
            opened.append(_List(line))
        elif match[0] == ")":
            if len(opened) == 1:
                raise LineError(line, "this ')' closes nothing.")
            closed = opened.pop()
            opened[-1].items.append(closed)
        elif match.lastgroup in ("mark", "unclosed"):
            raise LineError(line, f"the {match[0]!r} here is never closed.")
        elif match.lastgroup == "symbol":
            opened[-1].items.append(_PACKAGE.sub("", match[0].lower()))
        elif match.lastgroup != "blank":
            opened[-1].items.append(match[match.lastgroup or 0])
        line += match[0].count("\n")
    if len(opened) > 1:
        raise LineError(_unclosed(opened[1]).line, "a '(' here is never closed.")
    return [form for form in opened[0].items if isinstance(form, _List)]


def _unclosed(form: _List) -> _List:
    """The expression that swallowed those after it for want of a bracket, or else the form."""
    lists = [item for item in form.items if isinstance(item, _List)]
    for each in lists:
        lists += [item for item in each.items if isinstance(item, _List)]
    swallowing = (
        each for each in lists if ":name" in each.items and isinstance(each.items[-1], _List)
    )
    return max(swallowing, key=lambda each: each.line, default=form)


def _description(form: _List) -> Episode:
    name, *rest = form.items[1:] or [form]
    if not isinstance(name, str) or len(rest) % 2:
        raise LineError(
            form.line, "expected (defdescription NAME entities (...) expressions (...))."
        )
    fields = {
        key.removeprefix(":"): value.items
        for key, value in zip(rest[::2], rest[1::2], strict=True)
        if isinstance(key, str) and isinstance(value, _List)
    }
    if not fields.get("expressions"):
        raise LineError(form.line, f"the description {name!r} has no expressions.")
    statements = []
    for item in fields["expressions"]:
        if isinstance(item, str):
            raise LineError(form.line, f"{item!r} among the expressions is not in brackets.")
        statements.append(_expression(item))
    entities = frozenset(each for each in fields.get("entities", ()) if isinstance(each, str))
    return resolve(statements, name, entities)


def _expression(form: _List) -> Written:
    match form.items:
        case [_List() as inner, *options] if _are_options(options):
            written = _expression(inner)
            label = dict(zip(map(str, options[::2]), options[1::2], strict=True)).get(":name")
            written.label = label if isinstance(label, str) else None
            return written
        case [str() as predicate, *arguments] if ":name" not in arguments:
            resolved = [each if isinstance(each, str) else _expression(each) for each in arguments]
            return Written(predicate, form.line, resolved)
    raise LineError(form.line, "expected (predicate a b) or ((predicate a b) :name NAME).")


def _are_options(items: list[str | _List]) -> bool:
    keywords = (isinstance(item, str) and item.startswith(":") for item in items[::2])
    return len(items) % 2 == 0 and all(keywords)
