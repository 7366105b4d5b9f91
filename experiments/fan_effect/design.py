"""The study's conditions, trials and scoring."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cogvsa.lab import (
    Column,
    Condition,
    Criterion,
    Design,
    Experiment,
    Factor,
    Result,
    Section,
    Trial,
    plot_curves,
    seconds,
)
from cogvsa.tasks import FactRecognition
from cogvsa.tasks.keys import NO, YES

from .materials import PEOPLE, PLACES, sentences, study_list
from .measures import MEASURES, accuracy

#: Sentences that are tested after each study list, if the condition has as many.
PROBES = 3
EQUAL_FANS: list[Condition] = [
    {"probe": probe, "person_fan": fan, "location_fan": fan}
    for probe in ("target", "foil")
    for fan in (1, 2, 3)
]


class FanEffect(Experiment[FactRecognition]):
    """Each trial studies all the facts, and then tests sentences of one condition."""

    name = "fan-effect"
    summary = "The fan effect: the time to recognise a fact"
    authors = "Anderson (1974)"
    citation = (
        "Anderson (1974). Retrieval of propositional information from long-term memory. "
        "Cognitive Psychology 6, 451-474."
    )
    provenance = (
        "Second-hand: the table of mean times in unit 5 of the ACT-R tutorial, which gives no "
        "sample size, standard errors or error rates. The article itself was not consulted. The "
        "sentences are model-written to its design."
    )
    published = (
        "ACT-R's tutorial model: r = 0.864, with a mean deviation of 0.053 s. On the targets "
        "alone, HDM (Kelly et al. 2020) has r = 0.91"
    )
    criteria = (Criterion.r("rt_s", 0.87),)
    human = Path(__file__).with_name("human.csv")
    task_type = FactRecognition
    factors = (
        Factor("probe", "Sentence", ("target", "foil")),
        Factor("person_fan", "Person's fan", range(1, 4), lambda fan: f"person {fan}"),
        Factor("location_fan", "Location's fan", range(1, 4), lambda fan: f"location {fan}"),
    )
    measures = MEASURES
    trial_columns = (
        Column("response", "flag", blank=True, measures=()),
        Column("correct", "flag", derive=[lambda probe, response: response == (probe == "target")]),
        *seconds("rt_s", aliases=["rt"], measures=["rt_s"]),
    )
    quick = Design(subjects=16, trials=1)
    full = Design(subjects=24, trials=1)
    fitting = Design(subjects=4, trials=1, conditions=EQUAL_FANS)
    example = EQUAL_FANS[1]

    def task(self, conditions: Sequence[Condition], seed: int) -> FactRecognition:
        return FactRecognition(PEOPLE, PLACES)

    def trial(self, task: FactRecognition, condition: Condition, rng: np.random.Generator) -> Trial:
        facts, studied = study_list(rng), condition["probe"] == "target"
        possible = sentences(facts, condition["person_fan"], condition["location_fan"])
        wanted = [each for each in possible if (each in facts) == studied]
        probes = [wanted[index] for index in rng.permutation(len(wanted))[:PROBES]]
        presses = yield from task.trial(facts, probes)
        return [
            {
                "person": person,
                "location": place,
                "response": key,
                "correct": int(key == (YES if studied else NO)),
                "rt_s": math.nan if rt is None else rt,
            }
            for (person, place), (key, rt) in zip(probes, presses, strict=True)
        ]

    def findings(self, result: Result) -> Mapping[str, pd.DataFrame]:
        return {"model accuracy": accuracy(result.trials)}

    def figure(self, result: Result) -> Figure:
        rows = result.rows("rt_s")
        curves = rows.assign(x=rows["person_fan"]).groupby(["probe", "location_fan"], sort=False)
        titles = {
            f"{str(probe).capitalize()}s,\nlocation fan {fan}": each
            for (probe, fan), each in curves
        }
        return plot_curves(result, titles, "Facts about the person")

    def sections(self, result: Result) -> Sequence[Section]:
        text = "Only the times are compared with people's."
        table = result.findings["model accuracy"].round(3)
        return [Section("The model's accuracy", text, table=table)]
