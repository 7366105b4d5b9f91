"""Retrieval by similarity, without neurons."""

from collections.abc import Mapping

import numpy as np

from cogvsa.errors import InvalidValueError
from cogvsa.tasks.episodes.encoding import EpisodeEncoder
from cogvsa.tasks.episodes.structure import Episode
from cogvsa.vectors import Match, Pointer, Vocabulary


class EpisodeMemory:
    """Episodes by name, each as one pointer. A probe takes one dot product with each."""

    def __init__(
        self,
        episodes: Mapping[str, Episode],
        *,
        dimensions: int = 2048,
        seed: int = 0,
        contextualised: bool = True,
    ) -> None:
        if not episodes:
            raise InvalidValueError("An EpisodeMemory needs at least one episode.")
        self._encoder, self._contextualised = EpisodeEncoder(dimensions, seed), contextualised
        rows = np.empty((len(episodes), dimensions), np.float32)
        for row, episode in enumerate(episodes.values()):
            rows[row] = self._encode(episode).v
        self.traces = Vocabulary.from_batch(episodes, Pointer(rows))

    def probe(self, episode: Episode, count: int = 5) -> list[Match]:
        """The names and similarities of the `count` episodes most like this one, best first."""
        return self.traces.nearest(self._encode(episode), count)

    def _encode(self, episode: Episode) -> Pointer:
        pointer = self._encoder.encode(episode, contextualised=self._contextualised)
        # In double precision it would make a copy of every trace.
        return Pointer(pointer.v.astype(np.float32))
