"""One trial seen from the inside: each part's spikes, and what they stand for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cogvsa.backends import Recording


@dataclass(frozen=True)
class Trace:
    """What one part did."""

    #: "similarity" to each symbol, a scalar's "value", or the "length" of a compound pointer.
    quantity: str
    #: One column for each symbol (or the one quantity), indexed by seconds.
    content: pd.DataFrame
    #: Spike times of a sample of its neurons; empty without neurons.
    spikes: Sequence[NDArray[np.floating]]


@dataclass(frozen=True)
class Example:
    """A trial with every part recorded."""

    condition: str
    responses: pd.DataFrame
    traces: Mapping[str, Trace]
    #: Each rule that fired, with its start and end in seconds.
    firings: Sequence[tuple[str, float, float]]

    @classmethod
    def of(cls, recording: Recording, condition: str) -> Example:
        """Reduce a recording to plain tables, which can leave a worker process."""
        traces = {}
        for name in recording.parts:
            values = recording[name]
            if recording.model.parts[name].vocabulary is not None:
                quantity, content = "similarity", recording.similarity(name)
            elif values.shape[1] == 1:
                quantity, content = "value", pd.DataFrame(values, recording.t)
            else:
                quantity, content = (
                    "length",
                    pd.DataFrame(np.linalg.norm(values, axis=1), recording.t),
                )
            traces[name] = Trace(quantity, content, recording.spikes.get(name, ()))
        firings = [(firing.rule, firing.start, firing.end) for firing in recording.firings]
        return cls(condition, pd.DataFrame(recording.result), traces, firings)
