"""What every semantic memory can be asked, whether it keeps instances or prototypes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import linalg, sparse

from cogvsa.backends import BACKENDS
from cogvsa.backends.resources.report import Resources
from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.language.space import Array
from cogvsa.tasks.corpora.corpus import Corpus
from cogvsa.tasks.corpora.words import fold, is_unspaced, split_words
from cogvsa.tasks.theory import Parameters, Ports, Task
from cogvsa.vectors import Match, Pointer, Vocabulary
from cogvsa.vectors.checks import check_count
from cogvsa.vectors.symbols import generator
from cogvsa.vectors.traces import Matrix, dense, unit_rows

#: A word, or several that probe together, as a list or as a phrase such as "river bank".
Probe = str | Sequence[str]
#: The words of a probe, by their numbers in the memory's `index`.
Cues = tuple[int, ...]
#: Probes retrieved in one go. An exact echo has a number for every word of the corpus.
_AT_ONCE = 64
#: Changing a vocabulary's dimensions takes time with the cube of its words.
_MOST_PROJECTED = 5000


class SemanticMemory(ABC):
    """Meanings of words. A subclass gives `retrieve` and `resemblance`; the rest follows."""

    #: The words that it knows, each with its number.
    index: Mapping[str, int]
    #: What it was trained on, if it was trained.
    corpus: Corpus | None = None
    #: The name, parameters and seed of the model that made it, by which a saved one is rebuilt.
    origin: tuple[str, Parameters, int] | None = None

    @abstractmethod
    def retrieve(self, probes: Sequence[Cues]) -> Array:
        """A vector for each probe; all have equally many cues. Zeros if nothing comes back."""

    @abstractmethod
    def resemblance(self, meaning: Array, among: Array, wanted: int) -> Array:
        """The cosine of `meaning` with the meaning of each word numbered in `among`.

        It may be NaN for the words that are not among the `wanted` nearest.
        """

    @property
    def neurons(self) -> int:
        """How many it runs on or stands for."""
        return 0

    def on(
        self, backend: str, seed: int = 0, *, threads: int | None = None, silenced: float = 0.0
    ) -> Self:
        """The same memory, answering through this backend with a share of its neurons silenced."""
        if backend not in BACKENDS:
            raise UnknownNameError.among("backend", backend, BACKENDS)
        if silenced and backend == "ideal":
            raise MismatchError("The backend 'ideal' has no trace neurons to lose. Use 'spiking'.")
        if backend != "ideal":
            name = self.origin[0] if self.origin else type(self).__name__
            raise MismatchError(
                f"{name} has no neurons, so it cannot run on the backend {backend!r}. "
                "Use the backend 'ideal'."
            )
        return self

    def close(self) -> None:  # noqa: B027  (only a memory in neurons has anything to free)
        """Free its neurons, if it has any."""

    def watch(self, probe: Probe) -> tuple[Array, list[Array]] | None:
        """In neurons, a probe's meaning in each 5 ms and some of the spikes behind it."""
        return None

    def resources(self, probe: Probe, seed: int = 0) -> Resources:
        """The neurons, synapses and spikes that it takes to answer one probe."""
        name = self.origin[0] if self.origin else type(self).__name__
        raise MismatchError(f"{name} has no neurons to count. The model 'instances' has.")

    def learned(self) -> Array | None:
        """What training computed from the corpus, if it is costly enough to be saved."""
        return None

    def restore(self, learned: Array) -> None:
        """Take back what `learned` gave, in place of training again."""
        raise MismatchError(f"{type(self).__name__} keeps nothing but its corpus.")

    def __repr__(self) -> str:
        name = self.origin[0] if self.origin else type(self).__name__
        return f"<SemanticMemory {name}: {len(self.index):,} words>"

    def __contains__(self, probe: Probe) -> bool:
        return all(word in self.index for word in self._words(probe))

    def _words(self, probe: Probe) -> list[str]:
        """A phrase stands for its words, unless it is known as a whole."""
        words: list[str] = []
        for text in [probe] if isinstance(probe, str) else probe:
            whole = fold(text).strip()
            parts = [whole] if whole in self.index else split_words(whole) or [whole]
            for part in parts:
                # Undivided Chinese or Japanese is stored character by character.
                undivided = part not in self.index and self.corpus and is_unspaced(part)
                words += part if undivided else [part]
        return list(dict.fromkeys(words)) or [""]

    def cues(self, probe: Probe) -> Cues:
        """The numbers of a probe's words; an unknown one raises with suggestions."""
        words = self._words(probe)
        for word in words:
            if word in self.index:
                continue
            if self.corpus is not None and word in self.corpus.words:
                raise InvalidValueError(
                    f"{word!r} is a stop word, so it has no meaning here. Leave it out, or read "
                    "the corpus with other stop words."
                )
            raise UnknownNameError.among("word", word, self.index)
        return tuple(sorted(self.index[word] for word in words))

    def meanings(self, probes: Iterable[Probe]) -> Matrix:
        """A sparse row of length 1 for each probe; an empty one if it brings nothing back."""
        asked = [self.cues(probe) for probe in _listed(probes)]
        distinct = sorted(set(asked), key=lambda cues: (len(cues), cues))
        parts = []
        for size in sorted({len(cues) for cues in distinct}):
            alike = [cues for cues in distinct if len(cues) == size]
            for first in range(0, len(alike), _AT_ONCE):
                rows = unit_rows(self.retrieve(alike[first : first + _AT_ONCE]))
                parts.append(sparse.csr_array(rows, dtype=np.float32))
        row_of = {cues: row for row, cues in enumerate(distinct)}
        return sparse.csr_array(sparse.vstack(parts))[[row_of[cues] for cues in asked]]

    def meaning(self, probe: Probe) -> Array:
        """What one probe brings back, at length 1."""
        return np.asarray(dense(self._filled([probe]))[0])

    def _filled(self, probes: Sequence[Probe]) -> Matrix:
        meanings = self.meanings(probes)
        for row in np.flatnonzero(np.diff(meanings.indptr) == 0)[:1]:
            words = self._words(probes[row])
            advice = (
                "No sentence holds all of those words; try another context."
                if len(words) > 1
                else "Its sentences are too long to pass the threshold, or hold no other word."
            )
            raise InvalidValueError(f"{' + '.join(map(repr, words))} brings nothing back. {advice}")
        return meanings

    def similarity(self, first: Probe, second: Probe) -> float:
        """The cosine of two meanings."""
        return float(self.similarity_matrix([first, second])[0, 1])

    def similarity_matrix(self, probes: Iterable[Probe]) -> Array:
        """The cosine of every meaning with every other."""
        meanings = self._filled(_listed(probes))
        return np.asarray(np.clip(dense(meanings @ meanings.T), -1, 1), float)

    def similarities(self, pairs: Iterable[tuple[Probe, Probe]]) -> Array:
        """The cosine for each pair: NaN, never 0, if a word is unknown or brings nothing back."""
        listed = list(pairs)
        known = [row for row, pair in enumerate(listed) if all(each in self for each in pair)]
        cosines = np.full(len(listed), np.nan)
        if known:
            meanings = self.meanings([probe for row in known for probe in listed[row]])
            answered = (np.diff(meanings.indptr) > 0).reshape(-1, 2).all(axis=1)
            dots = (meanings[::2] * meanings[1::2]).sum(axis=1)
            cosines[known] = np.where(answered, np.clip(dots, -1, 1), np.nan)
        return cosines

    def neighbours(self, probe: Probe, k: int = 10, least: int = 1) -> list[Match]:
        """The `k` nearest words, best first, among those in `least` sentences or more."""
        check_count("The number of neighbours", k)
        check_count("The least number of sentences", least)
        names, numbers = np.array(list(self.index), object), np.fromiter(self.index.values(), int)
        kept = ~np.isin(numbers, self.cues(probe))
        if self.corpus is not None:
            spread = np.bincount(self.corpus.counts.indices, minlength=len(self.corpus.words))
            kept &= spread[numbers] >= least
        cosines = self.resemblance(self.meaning(probe), numbers[kept], k)
        best = np.argsort(-cosines, kind="stable")[: min(k, np.isfinite(cosines).sum())]
        return list(map(Match, names[kept][best], np.clip(cosines[best], -1, 1).tolist()))

    def vocabulary(
        self, words: Iterable[str], dimensions: int, *, centred: bool = False, seed: int = 0
    ) -> Vocabulary:
        """Pointers for another model, as alike as these words' meanings are.

        The cosines are kept exactly if there are no more words than dimensions, and otherwise as
        well as so many dimensions can keep them. `centred` first takes away what all the words
        have in common, which makes them easier for a cleanup to tell apart.
        """
        names = _listed(words)
        check_count("dimensions", dimensions)
        if len(names) > _MOST_PROJECTED:
            raise InvalidValueError(
                f"A vocabulary takes at most {_MOST_PROJECTED:,} words, not {len(names):,}. "
                "Give those that the model uses."
            )
        gram = self.similarity_matrix(names)
        if centred and len(names) > 1:
            gram = gram - gram.mean(axis=0) - gram.mean(axis=1, keepdims=True) + gram.mean()
        rank = min(dimensions, len(names))
        values, axes = linalg.eigh(gram, subset_by_index=(len(names) - rank, len(names) - 1))
        # Binding needs each pointer spread over all dimensions, as a random rotation leaves it.
        turn = np.linalg.qr(generator(seed, "meanings").standard_normal((dimensions, rank)))[0]
        vectors = unit_rows(axes * np.sqrt(values.clip(0)) @ turn.T)
        return Vocabulary.from_batch(names, Pointer(vectors.astype(np.float32)))


def _listed(probes: Iterable[Any]) -> list[Any]:
    listed = [] if isinstance(probes, str) else list(probes)
    if not listed:
        raise InvalidValueError(f"Give a list of one or more words, not {probes!r:.40}.")
    return listed


@dataclass(frozen=True)
class Reading(Task):
    """The participant reads a corpus, and is then asked about its words.

    A theory's builder for it returns a `SemanticMemory`, which has methods in place of ports.
    """

    corpus: Corpus
    model_type = SemanticMemory

    @property
    def inputs(self) -> Ports:
        return {}

    @property
    def outputs(self) -> Ports:
        return {}

    def check(self, model: object) -> None:
        """Any `SemanticMemory` can take part."""
