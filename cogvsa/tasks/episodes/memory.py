"""Retrieval by similarity, without neurons."""

from collections.abc import Mapping

import numpy as np

from cogvsa.errors import InvalidValueError
from cogvsa.tasks.episodes.encoding import EpisodeEncoder
from cogvsa.tasks.episodes.structure import Episode
from cogvsa.vectors import Match, Pointer, Vocabulary


class EpisodeMemory:
    """Episodes by name, each as one pointer. A probe takes one dot product with each.

    By default the encoding is Plate's plain one, in 2,048 dimensions.
    """

    def __init__(
        self, episodes: Mapping[str, Episode], encoder: EpisodeEncoder | None = None
    ) -> None:
        if not episodes:
            raise InvalidValueError("An EpisodeMemory needs at least one episode.")
        self.encoder = encoder or EpisodeEncoder()
        rows = np.empty((len(episodes), self.encoder.dimensions), np.float32)
        for row, episode in enumerate(episodes.values()):
            rows[row] = self._encode(episode).v
        self.traces = Vocabulary.from_batch(episodes, Pointer(rows))

    def probe(self, episode: Episode, count: int = 5) -> list[Match]:
        """The names and similarities of the `count` episodes most like this one, best first."""
        return self.traces.nearest(self._encode(episode), count)

    def _encode(self, episode: Episode) -> Pointer:
        # In double precision it would make a copy of every trace.
        return Pointer(self.encoder.encode(episode).v.astype(np.float32))
