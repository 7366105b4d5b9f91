"""Experiments whose subjects read a corpus, and are then asked how alike its words are."""

from __future__ import annotations

import warnings
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd

from cogvsa.backends import TICK
from cogvsa.compiler.lesions import as_lesion
from cogvsa.errors import CogvsaError, InvalidValueError, MismatchError, UnknownNameError
from cogvsa.lab.experiment import Condition, Experiment
from cogvsa.lab.problems.semantics import remember, semantic_models
from cogvsa.lab.result import Result
from cogvsa.lab.runs.example import Example, Trace
from cogvsa.lab.runs.running import run
from cogvsa.lab.runs.subjects import Cohort, Session
from cogvsa.seeds import derive_seed
from cogvsa.tasks.corpora import Probe, Reading, SemanticMemory, Source
from cogvsa.vectors.traces import dense, unit_rows

#: Yields once, a list of pairs of probes; is sent their cosines; and returns its rows.
Question = Generator[Any, Any, Sequence[Mapping[str, object]]]


class Readers(Cohort):
    """Subjects that are semantic memories. A subject is probed once with each distinct probe."""

    def check(self, seed: int) -> None:
        self._memory(seed)

    def simulate(self, number: int, seed: int) -> Session:
        plan = [(each, repeat) for each in self.conditions for repeat in range(self.trials)]
        task = self.experiment.task(self.conditions, seed)
        trials = [self._trial(task, seed, *each) for each in plan]
        asked: list[list[tuple[Probe, Probe]]] = [next(trial) for trial in trials]
        # A lone subject may have every core; further ones are spread over processes.
        with closing(self._memory(seed, None if number == 1 else 1)) as memory:
            cosines = iter(memory.similarities(pair for pairs in asked for pair in pairs).tolist())
            neurons = memory.neurons
        rows = [
            {"subject": number, "trial": index + 1, **plan[index][0], **row}
            for index, (trial, pairs) in enumerate(zip(trials, asked, strict=True))
            for row in _answer(trial, [next(cosines) for _ in pairs])
        ]
        return Session(pd.DataFrame(rows), neurons, ())

    def example(self, seed: int) -> Example | None:
        """The first probe that the memory can answer, if it answers in spikes."""
        task, memory = self.experiment.task(self.conditions, seed), self._memory(seed)
        for condition in self.conditions:
            probe, target = next(self._trial(task, seed, condition, 0))[0]
            if probe in memory and target in memory:
                break
        else:
            return None
        if (watched := memory.watch(probe)) is None:
            return None
        echoes, spikes = watched
        ideal = memory.on("ideal")
        labels = {f"{probe} (without neurons)": probe, str(target): target}
        cosines = unit_rows(echoes.cumsum(axis=0)) @ dense(ideal.meanings(labels.values())).T
        content = pd.DataFrame(cosines, TICK * np.arange(1, len(echoes) + 1), list(labels))
        name = f"The traces most like '{probe}', and the echo so far"
        responses = pd.DataFrame({"meaning": list(labels), "cosine with the echo": cosines[-1]})
        caption = self.experiment.caption(condition)
        return Example(caption, responses, {name: Trace("similarity", content, spikes)}, ())

    def _trial(self, task: Reading, seed: int, condition: Condition, repeat: int) -> Question:
        levels = (condition[name] for name in self.experiment.columns)
        rng = np.random.default_rng(derive_seed(seed, "trial", *levels, repeat))
        return self.experiment.trial(task, condition, rng)

    def _memory(self, seed: int, threads: int | None = 1) -> SemanticMemory:
        corpus, spared = self.experiment.task(self.conditions, seed).corpus, 1.0
        for part, lesion in (self.lesions or {}).items():
            if part not in ("traces", "all"):
                raise UnknownNameError.among("part", part, ("traces", "all"))
            share, retrained = as_lesion(lesion)
            if retrained:
                raise InvalidValueError("A lost trace cannot be retrained. Leave out --retrain.")
            spared *= 1 - share
        memory = remember(corpus, self.theory, parameters=self.parameters, seed=seed)
        return memory.on(self.backend, seed, threads=threads, silenced=1 - spared)


def _answer(trial: Question, cosines: Sequence[float]) -> Sequence[Mapping[str, object]]:
    try:
        trial.send(cosines)
    except StopIteration as end:
        rows: Sequence[Mapping[str, object]] = end.value
        return rows
    raise MismatchError("A trial of a semantic memory asks once. Yield all its pairs together.")


class ReadingExperiment(Experiment[Reading]):
    """An experiment that any `SemanticMemory` can take. Its `trial` is a `Question`."""

    task_type = Reading
    cohort = Readers
    model = "instances"

    def others(self, result: Result, corpus: Source | None = None) -> list[Result]:
        """The same subjects and questions for each built-in model as it stands, without neurons.

        With the corpus of `result`, the one that would only repeat it is left out.
        """
        experiment, results = self.with_corpus(corpus), []
        for name, theory in semantic_models().items():
            if corpus is None and (name, "ideal") == (result.model, result.backend):
                continue
            try:
                other = run(
                    experiment,
                    theory,
                    subjects=result.subjects,
                    trials=result.trials_per_condition,
                    human=result.human_file,
                    columns=result.plan.columns if result.plan else None,
                    backend="ideal",
                    seed=result.seed,
                    example=False,
                    workers=1,
                )
            except CogvsaError as error:
                # A corpus that is too large for a rival must not cost the run its own results.
                warnings.warn(f"The comparison leaves out {name}. {error}", stacklevel=2)
            else:
                results.append(other)
        return results
