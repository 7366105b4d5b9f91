"""One trial seen from the inside: each part's spikes, and what they stand for."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cogvsa.backends import Recording
from cogvsa.displayed import Displayed
from cogvsa.language import Correspondence, Display
from cogvsa.language.parts import Noise

#: A part is taken to hold a symbol, or a binding of two, above this similarity.
HELD = 0.5


@dataclass(frozen=True)
class Trace:
    """What one part did."""

    #: "similarity" to each symbol or binding, a number's "value", or else a pointer's "length".
    quantity: str
    #: One column for each symbol or binding (or the one quantity), indexed by seconds.
    content: pd.DataFrame
    #: Spike times of a sample of its neurons; empty without neurons.
    spikes: Sequence[NDArray[np.floating]]


@dataclass(frozen=True)
class Example(Displayed):
    """A trial with every part recorded."""

    condition: str
    responses: pd.DataFrame
    traces: Mapping[str, Trace]
    #: Each rule that fired, with its start and end in seconds.
    firings: Sequence[tuple[str, float, float]]

    def __repr__(self) -> str:
        return f"<Example: one trial of {', '.join(self.traces)}>"

    @classmethod
    def of(cls, recording: Recording, condition: str) -> Example:
        """Reduce a recording to plain tables, which can leave a worker process."""
        return cls(
            condition, pd.DataFrame(recording.result), traces_of(recording), recording.firings
        )


def traces_of(recording: Recording, names: Sequence[str] | None = None) -> dict[str, Trace]:
    """What each of these parts did, by default every recorded one."""
    parts, unit = recording.model.parts, recording.model.space.unit
    symbolic = {
        name: recording.similarity(name)
        for name in recording.parts
        if parts[name].vocabulary is not None
    }
    guesses = _likely_content(recording, symbolic)
    traces = {}
    for name in recording.parts if names is None else names:
        values = recording[name]
        if isinstance(parts[name], Correspondence | Display):
            # A mapping that the trial did not ask for stays silent, and is left out.
            if isinstance(parts[name], Display) or values.max() < HELD:
                continue
            quantity, content = "pairs", pd.DataFrame(values.sum(axis=1), recording.t)
        elif name in symbolic:
            quantity, content = "similarity", symbolic[name]
        elif parts[name].scalar:
            quantity, content = "value", pd.DataFrame(values, recording.t)
        else:
            dots = {label: values @ vector / unit**2 for label, vector in guesses.items()}
            quantity, content = "similarity", pd.DataFrame(dots, recording.t)
            lengths = np.linalg.norm(values, axis=1) / unit
            if isinstance(parts[name], Noise) or not (content.max() > HELD * lengths.max()).any():
                quantity, content = "length", pd.DataFrame(lengths, recording.t)
        traces[name] = Trace(quantity, content, recording.spikes.get(name, ()))
    return traces


def _likely_content(
    recording: Recording, symbolic: Mapping[str, pd.DataFrame]
) -> dict[str, NDArray[np.floating]]:
    """What a part without a vocabulary may hold, by label.

    That is each symbol that some part held, and the binding of any two that were held at once.
    Trying every pair would mostly find chance resemblances.
    """
    symbols = recording.model.space.symbols
    held = pd.DataFrame(
        {
            name: dots.idxmax(axis=1).where(dots.max(axis=1) > HELD)
            for name, dots in symbolic.items()
        }
    )
    guesses: dict[str, NDArray[np.floating]] = {}
    tried = set()
    # A vocabulary of bindings has its own name for each, which must not be drawn twice.
    named = {frozenset(str(name).split(" * ")) for name in held.stack().dropna()}
    for _, moment in held.drop_duplicates().iterrows():
        names = list(moment.dropna().unique())
        guesses |= {name: symbols[name].v for name in names}
        for first, second in itertools.combinations(names, 2):
            if (second, first) not in tried and {first, second} not in named:
                tried.add((first, second))
                guesses[f"{first}*{second}"] = (symbols[first] * symbols[second]).v
    return guesses
