"""Associations that are learned during a trial. Make them with `Model.associations`."""

from dataclasses import dataclass

from cogvsa.errors import MismatchError
from cogvsa.language.effects import Effect
from cogvsa.language.expressions import FASTEST, Expression, Value, check_shared
from cogvsa.language.parts import Part
from cogvsa.language.terms import number
from cogvsa.vectors import Vocabulary


@dataclass(frozen=True, eq=False, repr=False)
class Associations(Part):
    """Synapses from cues to targets, whose weights start each trial at zero."""

    kind = "synapses"
    cues: Vocabulary | None
    decay: float | None

    def learn(self, cue: Value, target: Value, over: float = 1.0) -> Effect:
        """The effect that pairs `cue` with `target`, once in every `over` seconds that it lasts.

        The weights grow by the outer product of the two, so a pairing that is repeated grows
        stronger, and a target that is scaled by a number is learned that much more weakly.
        """
        seconds = number("The time of a pairing", over, 4 * FASTEST)
        pairing = Pairing(self.space, self._cue(cue), self._written(target))
        return Effect(self, "learn", pairing, seconds)

    def recall(self, cue: Value) -> Expression:
        """The sum of the learned targets, each times the dot product of its cue with `cue`."""
        return Recall(self.space, self, self._cue(cue))

    def set(self, value: Value) -> Effect:
        raise MismatchError(
            f"The associations {self.name!r} cannot be set or cleared. "
            f"Write {self.name}.learn(cue, target), or give them a decay."
        )

    def _cue(self, value: Value) -> Expression:
        if isinstance(value, str) and self.cues is not None:
            value = self.cues[value] if value in self.cues else self.cues.parse(value)
        cue = self._factor(value)
        cue._needs(f"The cue of {self.name!r}", scalar=False)
        if self.cues is not None and cue.vocabulary is not None:
            check_shared(self.cues, cue.vocabulary, f"cue {self.name!r} with `{cue}`")
        return cue


@dataclass(frozen=True, eq=False, repr=False)
class Pairing(Expression):
    """What one effect teaches. Its value is what a cue of length 1 along `cue` then recalls."""

    cue: Expression
    target: Expression

    def __str__(self) -> str:
        return f"{self.cue}, {self.target}"


@dataclass(frozen=True, eq=False, repr=False)
class Recall(Expression):
    links: Associations
    cue: Expression

    @property
    def vocabulary(self) -> Vocabulary | None:
        return self.links.vocabulary

    def __str__(self) -> str:
        return f"{self.links}.recall({self.cue})"
