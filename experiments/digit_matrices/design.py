"""The study's conditions, trials and scoring."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from cogvsa.lab import (
    Baseline,
    Column,
    Condition,
    Criterion,
    Design,
    Experiment,
    Factor,
    Measure,
    Trial,
)
from cogvsa.tasks.matrices import DIGIT_TYPES, Matrices, Problem, Response, digit_problem
from cogvsa.tasks.matrices.digits import MIXES
from cogvsa.tasks.matrices.problems import Digits

#: The types of the study's first experiment.
STUDIED = DIGIT_TYPES[:32]


def category(kind: str) -> str:
    """The study's grouping of types: by number of rules, or logic."""
    if "_rule" in kind:
        return kind.partition("_")[0]
    return "one" if kind in STUDIED[:6] else "logic"


def caption(kind: str) -> str:
    if kind in MIXES:
        return "+".join(rule[:5].removesuffix("r") for rule in MIXES[kind])
    return kind.replace("_set", "").replace("_", " ")


def typed(problem: Problem[Digits], response: Response) -> list[int]:
    """The digits that were written: as a set if they were, or else place by place."""
    places = [each for name, each in response.written.items() if name != "digits"]
    if "digits" in response.written:
        whole = response.written["digits"]
        # A set gives no order, which a longer answer needs unless the problem waives it.
        places = [whole] if problem.unordered or (not places and len(whole) == 1) else places
    # The keyboard has no key for any other value.
    return [digit for place in places for digit in sorted(place) if digit < 10]


CATEGORIES = Baseline(
    "the category means",
    lambda rows: rows.groupby(rows["problem_type"].map(category))["human"].transform("mean"),
)


def accuracy(name: str, label: str, *, fitted: bool) -> Measure:
    def score(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
        return responses.groupby(by)[name].mean()

    return Measure(name, label, score, bounds=(0, 1), baselines=(CATEGORIES,), fitted=fitted)


class DigitMatrices(Experiment[Matrices]):
    """Experiment 1 of the study: type the missing cell, and choose it among eight."""

    name = "digit-matrices"
    summary = "Digit Matrices, by type of problem"
    authors = "Webb, Holyoak & Lu (2023)"
    citation = (
        "Webb, Holyoak & Lu (2023). Emergent analogical reasoning in large language models. "
        "Nature Human Behaviour 7. Experiment 1."
    )
    provenance = (
        "Computed from the results of each of 43 people, who did one problem of each type "
        "(ind_subj_results.npz in the authors' repository taylorwwebb/emergent_analogies_LLM, "
        "Apache-2.0). The model's problems are generated afresh to the same description."
    )
    human = Path(__file__).with_name("human.csv")
    task_type = Matrices
    factors = (Factor("problem_type", "Type of problem", DIGIT_TYPES, caption),)
    measures = (
        accuracy("generative", "Typed correctly", fitted=True),
        accuracy("choice", "Chosen correctly", fitted=False),
    )
    trial_columns = tuple(Column(each.name, "flag", measures=[each.name]) for each in measures)
    published = (
        "None for these data. On Raven's own 36 items, Rasmussen & Eliasmith (2014) score 18.4 in "
        "spikes, and undergraduates about 22"
    )
    criteria = (Criterion.rmse("generative", 0.12), Criterion.r("generative", 0.85))
    quick = Design(subjects=4, trials=6)
    full = Design(subjects=20, trials=10)
    fitting = Design(2, 4, [{"problem_type": kind} for kind in STUDIED[::2]])
    example: Condition = {"problem_type": "two_rule_comb1"}  # noqa: RUF012

    def task(self, conditions: Sequence[Condition], seed: int) -> Matrices:
        return Matrices()

    def trial(self, task: Matrices, condition: Condition, rng: np.random.Generator) -> Trial:
        problem = digit_problem(condition["problem_type"], rng)
        response = yield from task.trial(problem)
        assert problem.answer is not None
        answer, digits = list(problem.choices[problem.answer]), typed(problem, response)
        same = sorted(digits) == sorted(answer) if problem.unordered else digits == answer
        return [
            {
                "answer": " ".join(map(str, answer)),
                "typed": " ".join(map(str, digits)),
                "chosen": response.choice,
                # Writing nothing is an omission, even where the answer is the empty set.
                "generative": int(same and bool(digits)),
                "choice": int(response.choice == problem.answer),
                "seconds": response.seconds,
            }
        ]
