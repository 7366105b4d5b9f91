"""Sentences as arrays of word numbers: four bytes a word, however the text was stored."""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from cogvsa.errors import InvalidValueError
from cogvsa.language.space import Array
from cogvsa.tasks.corpora.words import STOP_WORDS, fold, split_words


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """What a participant has read. Make one with `read_corpus` or `Corpus.of`."""

    name: str
    #: Every distinct word, stop words included.
    words: Sequence[str]
    #: The text as positions in `words`.
    tokens: Array
    #: Sentence i is ``tokens[bounds[i]:bounds[i + 1]]``.
    bounds: Array
    #: For each of `words`, whether it is left out of a sentence's meaning.
    stopped: Array

    @classmethod
    def of(
        cls,
        sentences: Iterable[str | Sequence[str]],
        name: str = "the corpus",
        stop_words: Iterable[str] = STOP_WORDS,
    ) -> "Corpus":
        """A corpus of sentences, each a text or a list of words, which are taken one at a time."""
        for what, given in (("sentences", sentences), ("stop words", stop_words)):
            if isinstance(given, str):
                raise InvalidValueError(f"Give a list of {what}, not the string {given!r:.40}.")
        numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        tokens, bounds = array("i"), array("q", [0])
        for sentence in sentences:
            if words := split_words(sentence) if isinstance(sentence, str) else sentence:
                tokens.extend(map(numbers.__getitem__, words))
                bounds.append(len(tokens))
        # Folding each distinct word once is far cheaper than folding every token of a list.
        folded: dict[str, int] = defaultdict(itertools.count().__next__)
        merged = np.array([folded[fold(word)] for word in numbers], np.int32)
        stops = set(map(fold, stop_words))
        stopped = np.array([word in stops for word in folded], bool)
        if stopped.all():
            found = "only stop words" if folded else "no words"
            raise InvalidValueError(f"There are {found} in {name}. Give it some running text.")
        return cls(name, tuple(folded), merged[np.asarray(tokens)], np.asarray(bounds), stopped)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {len(self):,} sentences, {len(self.tokens):,} words>"

    @cached_property
    def index(self) -> dict[str, int]:
        """The position in `words` of each word that is not a stop word."""
        return {self.words[row]: row for row in np.flatnonzero(~self.stopped).tolist()}

    @cached_property
    def sentence_of(self) -> Array:
        """For each token, the number of its sentence."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.bounds))

    @cached_property
    def counts(self) -> sparse.csr_array:
        """How often each word is in each sentence, (sentences, words); 0 for stop words."""
        kept = ~self.stopped[self.tokens]
        where = self.sentence_of[kept], self.tokens[kept]
        ones = np.ones(len(where[0]), np.float32)
        return sparse.csr_array((ones, where), shape=(len(self), len(self.words)))

    def around(self, positions: Array, offset: int) -> Array:
        """The word `offset` places from each of these tokens; -1 beyond its sentence."""
        sentences, places = self.sentence_of[positions], positions + offset
        inside = (self.bounds[sentences] <= places) & (places < self.bounds[sentences + 1])
        return np.where(inside, self.tokens.take(places, mode="clip"), -1)
