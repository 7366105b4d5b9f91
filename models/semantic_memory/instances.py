"""The instance theory of semantics (Jamieson, Avery, Johns & Jones 2018).

Memory holds one trace for each sentence and no meanings at all. A word's meaning is made when
it is asked for: it is the echo of the traces that the word activates.
"""

import copy
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from cogvsa.backends.resources.report import Resources
from cogvsa.backends.traces import SPIKING, SpikingTraces
from cogvsa.errors import MismatchError
from cogvsa.language.space import Array
from cogvsa.tasks import Parameters
from cogvsa.tasks.corpora import Corpus, Cues, Probe, Reading, SemanticMemory
from cogvsa.vectors import traces
from cogvsa.vectors.traces import Matrix, TraceMemory

from . import codes

#: A search compares in full this many more words than twice those wanted, some at a time.
_SHORTLIST, _AT_ONCE = 100, 64
#: A raster shows the neurons of this many traces.
_WATCHED = 5


class InstanceMemory(SemanticMemory):
    """A trace for each sentence of the corpus; the folder's `theory` explains the parameters."""

    corpus: Corpus

    def __init__(self, task: Reading, parameters: Parameters, seed: int) -> None:
        self.corpus, self.index, self._parameters = task.corpus, task.corpus.index, parameters
        counts = task.corpus.counts
        self._sentences = counts if parameters["repeats"] else counts.sign()
        self._code = _code(task.corpus.words, parameters, seed)
        self._encoded: Array | None = None
        self._spikes: SpikingTraces | None = None

    @cached_property
    def traces(self) -> TraceMemory:
        """The traces, with the rule that activates them."""
        power, threshold = self._parameters["power"], self._parameters["threshold"] or None
        memory = TraceMemory(self._sentences, self._code, power=power, threshold=threshold)
        if not (weight := self._parameters["encoding_subtraction"]):
            return memory
        if self._encoded is None:
            self._encoded = traces.encode_with_expectancy(memory, weight)
        return TraceMemory(self._encoded, power=power, threshold=threshold)

    def learned(self) -> Array | None:
        return self.traces.items if self._parameters["encoding_subtraction"] else None

    def restore(self, learned: Array) -> None:
        if learned.shape != (len(self.corpus), self._code.shape[1]):
            raise MismatchError(f"Traces of shape {learned.shape} are not those of this corpus.")
        self._encoded = learned

    def on(
        self, backend: str, seed: int = 0, *, threads: int | None = None, silenced: float = 0.0
    ) -> Self:
        memory, neurons = self.traces, int(self._parameters.get("neurons", 0))
        other = copy.copy(self)
        other._spikes = None
        if backend not in SPIKING or not neurons:
            return SemanticMemory.on(other, backend, silenced=silenced)
        other._spikes = SpikingTraces(
            memory, neurons, backend, seed, threads=threads, silenced=silenced
        )
        return other

    @property
    def neurons(self) -> int:
        if self._spikes is not None:
            return self._spikes.neurons
        return len(self.corpus) * int(self._parameters.get("neurons", 0))

    def close(self) -> None:
        if self._spikes is not None:
            self._spikes.close()

    def retrieve(self, probes: Sequence[Cues]) -> Array:
        return self._echo(self._spikes or self.traces, probes)

    def _vectors(self, probes: Sequence[Cues]) -> Array:
        return traces.dense(self._code[np.ravel(probes)]).reshape(len(probes), len(probes[0]), -1)

    def _echo(self, memory: TraceMemory | SpikingTraces, probes: Sequence[Cues]) -> Array:
        echoes = memory.echo(self._vectors(probes))
        if weight := self._parameters["retrieval_subtraction"]:
            return traces.subtract_expectancy(echoes, memory.echo(echoes), weight)
        return echoes

    def watch(self, probe: Probe) -> tuple[Array, list[Array]] | None:
        if self._spikes is None:
            return None
        cues = self._vectors([self.cues(probe)])
        strongest = np.argsort(-self.traces.activations(cues)[0], kind="stable")[:_WATCHED]
        return self._spikes.watch(cues, strongest.tolist())

    def resources(self, probe: Probe, seed: int = 0) -> Resources:
        if not (neurons := int(self._parameters.get("neurons", 0))):
            return super().resources(probe)
        with closing(SpikingTraces(self.traces, neurons, seed=seed, metered=True)) as spikes:
            self._echo(spikes, [self.cues(probe)])
            return spikes.resources()

    def resemblance(self, meaning: Array, among: Array, wanted: int) -> Array:
        """The other words' echoes are computed without neurons, and only for a shortlist."""
        rough = self._lexicon @ (self._sentences @ (self._code @ meaning))
        best = np.argsort(-rough[among], kind="stable")[: _SHORTLIST + 2 * wanted]
        cosines = np.full(len(among), np.nan)
        for first in range(0, len(best), _AT_ONCE):
            rows = best[first : first + _AT_ONCE]
            echoes = traces.unit_rows(self._echo(self.traces, [(word,) for word in among[rows]]))
            cosines[rows] = np.where(echoes.any(axis=1), echoes @ meaning, np.nan)
        return cosines

    @cached_property
    def _lexicon(self) -> Matrix:
        """For each word, the weights on the sentences that make its exact echo, at length 1."""
        cosines = sparse.diags(traces.inverse_lengths(self._sentences)) @ self._sentences
        weights = sparse.csr_array(cosines.T).power(self._parameters["power"])
        return sparse.diags(traces.inverse_lengths_of_product(weights, self._sentences)) @ weights


def _code(words: Sequence[str], parameters: Parameters, seed: int) -> Matrix:
    dimensions, active = int(parameters["dimensions"]), int(parameters.get("active", 0))
    if not dimensions:
        return sparse.csr_array(sparse.identity(len(words), np.float32))
    if not active:
        return codes.gaussian(words, dimensions, seed)
    code = codes.ternary(words, dimensions, active, seed)
    # Dimensions that no word uses change no cosine, and a small corpus leaves most of them unused.
    return code[:, np.unique(code.indices)]
