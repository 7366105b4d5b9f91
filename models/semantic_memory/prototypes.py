"""The rival accounts, which sum all of a word's uses into one vector."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
from scipy import sparse

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.language.space import Array
from cogvsa.seeds import derive_seed
from cogvsa.tasks import Parameters
from cogvsa.tasks.corpora import Corpus, PrototypeMemory, Reading
from cogvsa.vectors import get_algebra
from cogvsa.vectors.traces import dense, unit_rows

from . import codes

#: Numbers that one array of a batch of uses holds, so that it stays in the processor's cache.
_BATCH = 1 << 17
#: Words that are trained together when all are.
_AT_ONCE = 8192


class _Summed(PrototypeMemory):
    """A sum does not depend on when it is taken, so a word is trained when it is asked for."""

    corpus: Corpus

    def __init__(self, task: Reading, parameters: Parameters, seed: int) -> None:
        if not parameters["context"] and not parameters["order"]:
            raise InvalidValueError("context and order are both 0. Give one of them some weight.")
        self.corpus, self.index, self._seed = task.corpus, task.corpus.index, seed
        self._context, self._order = parameters["context"], parameters["order"]
        self._dimensions, self._window = int(parameters["dimensions"]), int(parameters["window"])
        self._all: Array | None = None

    @abstractmethod
    def _sum(self, uses: sparse.csr_array, positions: Array) -> Array:
        """For each row of `uses`, the sum over the tokens at the `positions` that it marks."""

    def vectors(self, words: Array) -> Array:
        if self._all is not None:
            return np.asarray(self._all[words])
        rows = np.full(len(self.corpus.words), -1, np.int32)
        rows[words] = np.arange(len(words))
        rows[self.corpus.stopped] = -1
        owners = rows[self.corpus.tokens]
        positions = np.flatnonzero(owners >= 0)
        positions = positions[np.argsort(owners[positions], kind="stable")]
        marks = np.ones(len(positions), np.float32), (owners[positions], np.arange(len(positions)))
        return self._sum(sparse.csr_array(marks, (len(words), len(positions))), positions)

    def learned(self) -> Array:
        if self._all is None:
            words = np.arange(len(self.corpus.words))
            parts = np.split(words, words[_AT_ONCE::_AT_ONCE])
            self._all = np.concatenate([self.vectors(part) for part in parts])
        return self._all

    def restore(self, learned: Array) -> None:
        if learned.shape != (len(self.corpus.words), self._dimensions):
            raise MismatchError(f"Vectors of shape {learned.shape} are not those of this corpus.")
        self._all = learned


class Beagle(_Summed):
    """BEAGLE (Jones & Mewhort 2007): each use adds its context and its n-grams, at length 1."""

    @cached_property
    def _forms(self) -> Array:
        """Each word's vector, and then that of the placeholder for the word being learned."""
        return codes.gaussian([*self.corpus.words, "<the word>"], self._dimensions, self._seed)

    def _near(self, positions: Array, offset: int) -> Array:
        """Beyond the sentence it is zero, and so is every run that is bound from it."""
        words = self.corpus.around(positions, offset)
        return np.asarray(self._forms[words] * (words >= 0)[:, None])

    @cached_property
    def _shuffles(self) -> list[Array]:
        rng = np.random.default_rng(derive_seed(self._seed, "beagle"))
        return [rng.permutation(self._dimensions) for _ in ("left", "right")]

    def _bind(self, left: Array, right: Array) -> Array:
        first, second = self._shuffles
        return get_algebra("hrr").bind(left.take(first, axis=-1), right.take(second, axis=-1))

    def _sum(self, uses: sparse.csr_array, positions: Array) -> Array:
        total = np.zeros((uses.shape[0], self._dimensions), np.float32)
        owners, step = uses.tocsc().indices, max(1, _BATCH // self._dimensions)
        for first in range(0, len(positions), step):
            batch = positions[first : first + step]
            gained = np.zeros((len(batch), self._dimensions), np.float32)
            if self._context:
                gained += self._context * unit_rows(self._others(batch))
            if self._order:
                gained += self._order * unit_rows(self._ngrams(batch))
            words, starts = np.unique(owners[first : first + step], return_index=True)
            total[words] += np.add.reduceat(gained, starts)
        return total

    def _others(self, positions: Array) -> Array:
        corpus = self.corpus
        sentences = corpus.counts[corpus.sentence_of[positions]]
        return np.asarray(
            (sentences - _one_hot(corpus, corpus.tokens[positions])) @ self._forms[:-1]
        )

    def _ngrams(self, positions: Array) -> Array:
        """The sum of all runs of words through each position, each bound from left to right.

        Binding distributes over sums, so the runs that end at the word grow to the right as one.
        """
        reach, placeholder = range(1, self._window + 1), self._forms[-1:]
        before = [self._near(positions, -offset) for offset in reach]
        total = np.zeros_like(before[0])
        for length in reach:
            run = before[length - 1]
            for word in [*reversed(before[: length - 1]), placeholder]:
                run = self._bind(run, word)
            total += run
        runs = total + placeholder
        for offset in reach:
            runs = self._bind(runs, self._near(positions, offset))
            total += runs
        return total


class RandomIndexing(_Summed):
    """Sums of sparse index vectors: those of the sentence, and near words' rotated by offset."""

    def __init__(self, task: Reading, parameters: Parameters, seed: int) -> None:
        super().__init__(task, parameters, seed)
        active = int(parameters["active"])
        self._forms = codes.ternary(self.corpus.words, self._dimensions, active, seed)

    def _sum(self, uses: sparse.csr_array, positions: Array) -> Array:
        corpus, starts = self.corpus, np.arange(len(positions) + 1)
        marks = np.ones(len(positions), np.float32), corpus.sentence_of[positions], starts
        # Summing over the uses first keeps a frequent word's sentences from being laid out.
        company = uses @ sparse.csr_array(marks, (len(positions), len(corpus))) @ corpus.counts
        company -= uses @ _one_hot(corpus, corpus.tokens[positions])
        total = self._context * dense(company @ self._forms)
        for offset in range(-self._window, self._window + 1):
            if offset and self._order:
                near = _one_hot(corpus, corpus.around(positions, offset))
                total += self._order * np.roll(dense(uses @ near @ self._forms), offset, axis=1)
        return np.asarray(total, np.float32)


def _one_hot(corpus: Corpus, words: Array) -> sparse.csr_array:
    """A row for each word number; an empty one for -1 and for a stop word."""
    rows = np.flatnonzero((words >= 0) & ~corpus.stopped[words])
    marks = np.ones(len(rows), np.float32), (rows, words[rows])
    return sparse.csr_array(marks, (len(words), len(corpus.words)))
