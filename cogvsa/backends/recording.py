"""What a model did in a trial, or in one step of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cogvsa.backends.steps import TICK
from cogvsa.displayed import Displayed
from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.language import Model
from cogvsa.language.model import RULES
from cogvsa.language.space import Array
from cogvsa.vectors import Pointer, Vocabulary

if TYPE_CHECKING:
    import neo
    import pandas as pd

#: A part holds a symbol when their dot product is above this share of a whole symbol's.
_HOLDS = 0.5
NO_SPIKES = (
    "This recording has no spikes. Run with spikes=True on a backend that has neurons, "
    "and watch a part that has some."
)


class Firing(NamedTuple):
    """One firing of a rule, in seconds since the trial began."""

    rule: str
    start: float
    end: float


class Response(NamedTuple):
    """A symbol that a part held, in seconds since the trial began."""

    symbol: str
    start: float
    end: float


@dataclass(frozen=True, eq=False, repr=False)
class Recording(Displayed):
    """Decoded values every 5 ms: ``recording["part"]`` has shape (samples, size)."""

    model: Model
    #: Seconds since the trial began.
    t: Array
    values: Mapping[str, Array]
    #: For each part, its dot product with a symbol that it holds in full.
    strengths: Mapping[str, float]
    #: By part, whether each of a sample of its neurons spiked, of shape (milliseconds, neurons).
    rasters: Mapping[str, Array] = field(default_factory=dict)
    #: What the trial's generator returned.
    result: Any = None

    @property
    def parts(self) -> list[str]:
        """The names of the parts that were recorded."""
        return [name for name in self.values if name != RULES]

    @cached_property
    def spikes(self) -> dict[str, list[Array]]:
        """By part, the spike times of a sample of its neurons, if spikes were asked for."""
        trains = {}
        for name, fired in self.rasters.items():
            times = np.linspace(self.t[0] - TICK, self.t[-1], len(fired) + 1)[1:]
            trains[name] = [times[train] for train in fired.T]
        return trains

    def __getitem__(self, name: str) -> Array:
        if name not in self.values:
            raise UnknownNameError.among("recorded part's name", name, self.values)
        return self.values[name]

    def value(self, name: str, at: float | None = None) -> Any:
        """The `Pointer` or number that a part holds at a time, by default the end."""
        row = self[name][self._row(at)]
        part = self.model.parts[name]
        return float(row[0]) if part.scalar else Pointer(row, part.space.algebra)

    def symbol(self, name: str, at: float | None = None) -> str | None:
        """The symbol that a part holds at a time, by default the end; None if it holds none."""
        row, symbols = self[name][self._row(at)], self._symbols(name)
        dots = symbols.vectors @ row / self.model.space.unit**2
        return symbols.names[dots.argmax()] if dots.max() > _HOLDS * self.strengths[name] else None

    def responses(self, name: str) -> list[Response]:
        """Each symbol that a part held in turn, and when, in seconds since the trial began."""
        symbols = self._symbols(name)
        dots = self[name] @ symbols.vectors.T / self.model.space.unit**2
        held = np.where(dots.max(axis=1) > _HOLDS * self.strengths[name], dots.argmax(axis=1), -1)
        changes = np.flatnonzero(np.diff(held, prepend=-1, append=-1))
        times = np.append(self.t, self.t[-1]).round(3).tolist()
        return [
            Response(symbols.names[held[start]], times[start], times[end])
            for start, end in pairwise(changes)
            if held[start] >= 0
        ]

    def similarity(self, name: str, among: Vocabulary | None = None) -> "pd.DataFrame":
        """A part's dot product with each symbol over time; by default with its own symbols."""
        import pandas as pd

        values, symbols = self[name], self._symbols(name) if among is None else among
        self.model.space.symbols.pointers.check_matches(symbols.pointers)
        dots = values @ symbols.vectors.T / self.model.space.unit**2
        return pd.DataFrame(dots, pd.Index(self.t, name="t"), list(symbols.names))

    def to_neo(self) -> "neo.Segment":
        """The trial as a `neo.Segment`: spike trains, decoded values and the firings of rules."""
        from cogvsa.backends.segments import segment

        return segment(self)

    @property
    def firings(self) -> list[Firing]:
        """Which rule fired when, in order."""
        if not self.model.rules:
            return []
        on = np.pad(self[RULES] > _HOLDS, ((1, 1), (0, 0))).astype(np.int8)
        edges, times = np.diff(on, axis=0).T, np.append(self.t, self.t[-1]).round(3).tolist()
        firings = [
            Firing(self.model.rules[rule].name, times[start], times[end])
            for (rule, start), (_, end) in zip(
                np.argwhere(edges > 0), np.argwhere(edges < 0), strict=True
            )
        ]
        return sorted(firings, key=lambda firing: firing.start)

    def _symbols(self, name: str) -> Vocabulary:
        part = self.model.parts[name]
        symbols = part.vocabulary or self.model.space.symbols
        if part.scalar or not symbols:
            raise MismatchError(f"The part {name!r} has no symbols. Read it with value({name!r}).")
        return symbols

    def _row(self, at: float | None) -> int:
        if at is None:
            return -1
        if not self.t[0] - 1.001 * TICK <= at <= self.t[-1] + TICK / 2:
            raise InvalidValueError(
                f"This recording runs from {self.t[0] - TICK:g} to {self.t[-1]:g} s, not to {at:g}."
            )
        return int(np.abs(self.t - at).argmin())

    def __repr__(self) -> str:
        return f"<Recording: {self.t[0] - TICK:g} to {self.t[-1]:g} s of {', '.join(self.values)}>"
