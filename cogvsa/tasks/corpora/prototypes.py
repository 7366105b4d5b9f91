"""Memories that keep one vector for each word, whatever senses it has."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from cogvsa.language.space import Array
from cogvsa.tasks.corpora.memory import Cues, SemanticMemory
from cogvsa.tasks.corpora.words import fold
from cogvsa.vectors import Vocabulary
from cogvsa.vectors.traces import inverse_lengths, unit_rows

#: Words whose vectors a search holds at once.
_AT_ONCE = 8192


class PrototypeMemory(SemanticMemory):
    """A joint probe is the centroid of its words' vectors."""

    @abstractmethod
    def vectors(self, words: Array) -> Array:
        """The vector of each word with these distinct numbers."""

    def retrieve(self, probes: Sequence[Cues]) -> Array:
        words, places = np.unique(np.ravel(probes), return_inverse=True)
        return np.asarray(unit_rows(self.vectors(words))[places.reshape(len(probes), -1)].sum(1))

    def resemblance(self, meaning: Array, among: Array, wanted: int) -> Array:
        cosines = np.empty(len(among))
        for first in range(0, len(among), _AT_ONCE):
            vectors = self.vectors(among[first : first + _AT_ONCE])
            scales = inverse_lengths(vectors)
            cosines[first : first + _AT_ONCE] = np.where(scales, vectors @ meaning * scales, np.nan)
        return cosines


class WordVectors(PrototypeMemory):
    """Given vectors, such as those of `read_word2vec`, behind the interface of a memory.

    Of names that differ only in case, the first is kept, which such files make the commonest.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.index: dict[str, int] = {}
        for number, name in enumerate(vocabulary):
            self.index.setdefault(fold(name), number)
        self._vectors = vocabulary.vectors

    def vectors(self, words: Array) -> Array:
        return np.asarray(self._vectors[words])
