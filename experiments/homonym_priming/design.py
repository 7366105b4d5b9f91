"""Word triples such as SAVE, BANK, MONEY: the first two probe memory, and the third is the target.

The nearer the target's meaning is to what the first two bring back, the sooner it is taken to
be recognised. No response time is simulated.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cogvsa.lab import (
    Condition,
    Criterion,
    Design,
    Factor,
    Mean,
    Measure,
    Question,
    ReadingExperiment,
    Result,
    Section,
)
from cogvsa.tasks.corpora import Reading

from . import orders, priming, taxonomy
from .languages import HOMONYMS, homonym_language


class HomonymPriming(ReadingExperiment):
    """Each subject reads its own sample of a generated language."""

    name = "homonym-priming"
    summary = "Priming by a homonym, after a word that picks its sense"
    authors = "Schvaneveldt, Meyer & Becker (1976)"
    citation = (
        "Schvaneveldt, Meyer & Becker (1976). Journal of Experimental Psychology: Human "
        "Perception and Performance 2, 243-256, doi 10.1037/0096-1523.2.2.243."
    )
    provenance = (
        "An ordering from the abstract, without response times: the third word is recognised "
        "sooner when the first points to the same sense of the second, and not reliably sooner "
        "than after unrelated words when it points to the other. The abstract does not separate "
        "dominant from rare senses; we ask for the ordering in both."
    )
    human = Path(__file__).with_name("human.csv")
    ordinal = True
    factors = (
        Factor("sense", "The target's sense", priming.SENSES, lambda sense: f"a {sense} target"),
        Factor("context", "Context", priming.CONTEXTS, lambda context: f"{context} context"),
    )
    measures = (
        Measure(
            "similarity",
            "Cosine of the target with what its primes bring back",
            Mean("similarity"),
            baselines=(),
            fitted=False,
            rescaled=True,
        ),
    )
    criteria = (
        Criterion(
            "share of subjects in people's order",
            lambda result: result.findings["ordering"]["ordered"][: len(priming.SENSES)].min(),
            least=0.5,
        ),
    )
    quick = fitting = Design(subjects=4, trials=4)
    full = Design(subjects=20, trials=12)

    def task(self, conditions: Sequence[Condition], seed: int) -> Reading:
        return Reading(homonym_language(seed))

    def trial(self, task: Reading, condition: Condition, rng: np.random.Generator) -> Question:
        """One triple for each homonym. A control's first two words belong to another homonym."""
        sense, context, names = condition["sense"], condition["context"], list(HOMONYMS)
        (other_sense,) = set(priming.SENSES) - {sense}
        triples = []
        for number, homonym in enumerate(names):
            cue, target = rng.permutation(HOMONYMS[homonym][sense])[:2]
            second = homonym
            if context == "discordant":
                cue = rng.choice(HOMONYMS[homonym][other_sense])
            elif context == "control":
                second = names[number - rng.integers(1, len(names))]
                cue = rng.choice(HOMONYMS[second][sense])
            triples.append((str(cue), second, str(target)))
        cosines = yield [(f"{cue} {second}", target) for cue, second, target in triples]
        return [
            {"cue": cue, "homonym": second, "target": target, "similarity": cosine}
            for (cue, second, target), cosine in zip(triples, cosines, strict=True)
        ]

    def findings(self, result: Result) -> Mapping[str, pd.DataFrame]:
        runs = [result, *self.others(result)]
        return {
            "ordering": pd.concat(map(priming.ordering, runs), ignore_index=True),
            "orders_of_similarity": orders.fits(result.seed),
        }

    def figure(self, result: Result) -> Figure:
        return priming.figure(result)

    def sections(self, result: Result) -> Sequence[Section]:
        return [priming.section(result), taxonomy.section(result), orders.section(result)]
