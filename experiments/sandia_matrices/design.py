"""The study's conditions, which are overlapping groups of its items, and their scoring."""

from __future__ import annotations

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from cogvsa.errors import UnknownNameError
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
from cogvsa.tasks.matrices import Matrices, sandia_problem

LOGIC = {"X": "OR", "Y": "AND", "Z": "XOR"}
CATEGORIES = ("One Relation", "Two Relations", "Three Relations")
ATTRIBUTES = {"A": "Shape", "B": "Shading", "C": "Orientation", "D": "Size", "E": "Number"}
DIRECTIONS = ("1_horizontal", "2_vertical", "3_diagonal_bl_tr", "4_diagonal_tl_br", "5_outward")


def groups(code: str) -> dict[str, str]:
    """The condition that an item with this structure code has in each grouping."""
    if code in LOGIC:
        return {"category": "Logic", "logic": LOGIC[code]}
    digits = code[1::2]
    category = {"category": CATEGORIES[len(digits) - 1]}
    if len(digits) == 1:
        return category | {
            "one_relation_attribute": ATTRIBUTES[code[0]],
            "one_relation_direction": DIRECTIONS[int(digits) - 1],
        }
    diagonal = digits.count("3") + digits.count("4")
    return category | {"direction_mix": f"{len(digits)}rel_{diagonal}diag_{digits.count('5')}out"}


def _items() -> dict[tuple[str, str], list[str]]:
    items: dict[tuple[str, str], list[str]] = defaultdict(list)
    table = Path(__file__).with_name("structures.csv").read_text(encoding="utf-8")
    for row in csv.DictReader(table.splitlines()):
        for group in groups(row["structure"]).items():
            items[group] += [row["structure"]] * int(row["items"])
    return dict(items)


#: By grouping and condition, the structure code of each of the study's items.
ITEMS = _items()


def accuracy(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
    return responses.groupby(by)["correct"].mean()


def category_means(rows: pd.DataFrame) -> pd.Series[float]:
    """The mean over the conditions whose items have as many relations, or are logic."""
    first = (ITEMS[key][0] for key in zip(rows["grouping"], rows["condition"], strict=True))
    categories = np.array([groups(code)["category"] for code in first])
    return rows.groupby(categories)["human"].transform("mean")


class SandiaMatrices(Experiment[Matrices]):
    """A trial draws one of a condition's items, and makes a new matrix with its structure."""

    name = "sandia-matrices"
    summary = "Sandia matrices, by relations and their directions"
    authors = "Matzen et al. (2010)"
    citation = (
        "Matzen, Benz, Dixon, Posey, Kroger & Speed (2010). Recreating Raven's. "
        "Behavior Research Methods 42, 525-541."
    )
    provenance = (
        "Second-hand: means and standard errors over the 840 items of the authors' spreadsheet, "
        "as exported in the repository DH-Oz/raven-matrix. The conditions share items. The images "
        "and distractors were not available, so the model's are generated from the structure codes."
    )
    human = Path(__file__).with_name("human.csv")
    task_type = Matrices
    factors = (
        Factor("grouping", "Grouping", sorted({grouping for grouping, _ in ITEMS})),
        Factor("condition", "Condition", sorted({condition for _, condition in ITEMS})),
    )
    measures = (
        Measure(
            "accuracy",
            "Chosen correctly",
            accuracy,
            bounds=(0, 1),
            baselines=(Baseline("the category means", category_means),),
        ),
    )
    trial_columns = (
        Column("answer", "text", measures=()),
        Column("chosen", "text", blank=True, measures=()),
        Column("correct", "flag", derive=[lambda answer, chosen: answer == chosen]),
    )
    criteria = (Criterion.r("accuracy", 0.8),)
    quick = Design(subjects=4, trials=6)
    # The model's range is narrow here, so its own sampling noise would cost r much.
    full = Design(subjects=40, trials=10)
    fitting = Design(
        2, 16, [{"grouping": "category", "condition": name} for name in (*CATEGORIES, "Logic")]
    )
    example: Condition = {"grouping": "category", "condition": "One Relation"}  # noqa: RUF012

    def task(self, conditions: Sequence[Condition], seed: int) -> Matrices:
        for each in conditions:
            known = [condition for grouping, condition in ITEMS if grouping == each["grouping"]]
            if each["condition"] not in known:
                kind = f"condition of {each['grouping']}"
                raise UnknownNameError.among(kind, each["condition"], known)
        return Matrices()

    def trial(self, task: Matrices, condition: Condition, rng: np.random.Generator) -> Trial:
        code = str(rng.choice(ITEMS[condition["grouping"], condition["condition"]]))
        problem = sandia_problem(code, rng)
        response = yield from task.trial(problem)
        return [
            {
                "structure": code,
                "answer": problem.answer,
                "chosen": response.choice,
                "correct": int(response.choice == problem.answer),
                "seconds": response.seconds,
            }
        ]

    def caption(self, condition: Condition) -> str:
        return str(condition["condition"]).replace("_", " ")
