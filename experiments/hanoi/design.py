"""The study's problems and trials."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from cogvsa.lab import (
    Column,
    Condition,
    Criterion,
    Design,
    Experiment,
    Result,
    Section,
    Trial,
    seconds,
)
from cogvsa.tasks import Hanoi
from cogvsa.tasks.towers import fewest_moves

from .measures import MEASURES, MOVES
from .timeline import outcomes, timeline

DISKS = 4
#: From a tower to any state that is 15 moves away. All of them move the disks in the same order.
PROBLEMS = [
    (start, goal)
    for start in ((peg,) * DISKS for peg in range(3))
    for goal in product(range(3), repeat=DISKS)
    if fewest_moves(start, goal) == MOVES
]


class MoveTimes(Experiment[Hanoi]):
    """Four-disk problems of 15 moves."""

    name = "hanoi"
    summary = "The Tower of Hanoi: the time before each move"
    authors = "Anderson, Kushmerick & Lebiere (1993)"
    citation = (
        "Anderson, Kushmerick & Lebiere (1993). The Tower of Hanoi and goal structures. In Rules "
        "of the Mind; as replotted by Stewart & Eliasmith (2011). The median latencies are from "
        "Gupta, Biswas & Srivastava (2024). Fostering human learning in sequential "
        "decision-making. PLOS ONE, doi 10.1371/journal.pone.0303949."
    )
    provenance = (
        "The latencies and the published model's curve were digitised from a copy of Stewart & "
        "Eliasmith's plot, which has moves 1 to 14, gives no sample size or errors, and labels the "
        "line only 'human'; its attribution was not checked against the chapter. The medians were "
        "computed from Gupta et al.'s raw trials: 87 optimally solved problems by 59 people, "
        "pooling their five groups."
    )
    human = Path(__file__).with_name("human.csv")
    task_type = Hanoi
    measures = MEASURES
    trial_columns = (
        Column("move", "whole", (1, 10_000), blank=True, key=True),
        *seconds("latency", longest=600),
        # People go on until the problem is solved, so the number of their moves tells.
        Column(
            "optimal",
            "flag",
            derive=[lambda move, trial: move.groupby(trial).transform("max") == MOVES],
        ),
    )
    published = "Stewart & Eliasmith (2011), in spikes: r 0.92, RMSE 0.87 s, from their plot"
    criteria = (Criterion.rmse("latency", 0.6), Criterion.r("latency", 0.95))
    quick = Design(subjects=4, trials=2)
    full = Design(subjects=20, trials=4)
    fitting = Design(subjects=1, trials=1)

    def task(self, conditions: Sequence[Condition], seed: int) -> Hanoi:
        return Hanoi(DISKS)

    def trial(self, task: Hanoi, condition: Condition, rng: np.random.Generator) -> Trial:
        attempt = yield from task.trial(*PROBLEMS[rng.integers(len(PROBLEMS))])
        shared = {
            "start": "-".join(map(str, attempt.start)),
            "goal": "-".join(map(str, attempt.goal)),
            "outcome": attempt.outcome,
            "optimal": int(attempt.optimal),
        }
        times = np.diff([0, *(move.time for move in attempt.moves)]).round(3)
        rows = [
            {**shared, "move": number, **move._asdict(), "latency": latency}
            for number, (move, latency) in enumerate(zip(attempt.moves, times, strict=True), 1)
        ]
        # An attempt with no moves still gets a row, so that it is counted.
        return rows or [{**shared, "move": None, "latency": None}]

    def sections(self, result: Result) -> Sequence[Section]:
        return [outcomes(result), *timeline(result)]
