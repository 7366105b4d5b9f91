"""The errors that cogvsa raises for a user's mistake."""

import difflib
from collections.abc import Iterable


class CogvsaError(Exception):
    """Root of every error whose message is meant for the user."""


class InvalidValueError(CogvsaError, ValueError):
    """A value that cannot be used: a parameter, a vector or a file's content."""


class MismatchError(CogvsaError, TypeError):
    """Things that do not go together, such as pointers of different dimensions."""


class UnknownNameError(CogvsaError, KeyError):
    """A name that is not among the known ones; the message suggests the nearest."""

    @classmethod
    def among(cls, kind: str, name: object, known: Iterable[str]) -> "UnknownNameError":
        """The error for `name`, which is not one of the `known` names of this `kind`."""
        folded = {candidate.casefold(): candidate for candidate in known}
        typed = str(name).casefold()
        close = difflib.get_close_matches(typed, folded, n=30)
        # Swapped letters are the commonest slip, and difflib ranks them low.
        near = sorted(close, key=lambda candidate: sorted(candidate) != sorted(typed))[:3]
        if near:
            advice = "Did you mean " + " or ".join(repr(folded[key]) for key in near) + "?"
        elif folded:
            shown = ", ".join(map(repr, list(folded.values())[:10]))
            advice = f"Known: {shown}{', ...' if len(folded) > 10 else '.'}"
        else:
            advice = "There are none."
        return cls(f"Unknown {kind} {name!r}. {advice}")

    def __str__(self) -> str:
        # KeyError would wrap the message in quotes.
        return str(self.args[0])
