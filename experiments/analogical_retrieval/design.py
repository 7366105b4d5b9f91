"""The study's conditions, materials and trials."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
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
    Measure,
    Result,
    Section,
    Trial,
)
from cogvsa.lab.orderings import IN_ORDER, Claim, judge, ordering_sections, plot_levels
from cogvsa.seeds import derive_seed
from cogvsa.tasks.episodes import MATCH_TYPES, Analogy, Episode, EpisodeEncoder, story, variant

#: Stories in memory, those of them that are probed, and the probes between two ratings.
STORIES, BASES, RATE_EVERY = 32, 20, 5
DIMENSIONS = 512
NAMES = {
    "LS": "literal similarity",
    "SF": "surface match",
    "AN": "analogy",
    "FOR": "first-order match",
}
CLAIMS = (
    Claim("p_reminded", "LS", "SF", strict=False),
    Claim("p_reminded", "SF", "AN"),
    Claim("p_reminded", "AN", "FOR", strict=False),
    *(Claim("soundness", sound, unsound) for sound in ("LS", "AN") for unsound in ("SF", "FOR")),
)


class Library(Analogy):
    """One subject's stories, with a probe of each match type for every base.

    A person could be given only one probe for a base. A model keeps nothing between trials, so it
    can take all four, which spares the comparison the differences between stories.
    """

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(derive_seed(seed, "stories"))
        memory = {f"story {n}": story(rng, f"s{n}") for n in range(1, STORIES + 1)}
        bases = rng.permutation(list(memory))[:BASES].tolist()
        #: By match type, the probe of each base.
        self.probes: dict[str, dict[str, Episode]] = {kind: {} for kind in MATCH_TYPES}
        for base, kind in product(bases, MATCH_TYPES):
            drawn = np.random.default_rng(derive_seed(seed, base))
            self.probes[kind][base] = variant(memory[base], kind, drawn, f"{memory[base].name}p")
        #: By match type, the pair to rate. Its name does not give the type away.
        numbers = rng.permutation(len(MATCH_TYPES)) + 1
        self.rated = {kind: f"pair {n}" for kind, n in zip(MATCH_TYPES, numbers, strict=True)}
        pairs = {
            name: (memory[bases[0]], self.probes[kind][bases[0]])
            for kind, name in self.rated.items()
        }
        super().__init__(memory, pairs, encoder=EpisodeEncoder(DIMENSIONS, seed))


def p_reminded(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
    """The share of probes that brought back their own base."""
    return responses.groupby(by)["reminded"].mean()


def soundness(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
    """The mean rating of the match type's pair. Each is in the row of the probe before it."""
    return responses.groupby(by)["soundness"].mean()


class Remindings(Experiment[Library]):
    """Reminding from a memory of 32 stories, and then a rating of soundness."""

    name = "analogical-retrieval"
    summary = "Reminding and soundness, by shared surface and shared structure"
    authors = "Gentner, Rattermann & Forbus (1993)"
    citation = (
        "Gentner, Rattermann & Forbus (1993). Cognitive Psychology 25, 524-575. The stories here "
        "are generated to the study's design, and are not the original ones."
    )
    provenance = (
        "Second-hand, from the text of Gentner & Forbus (1991), MAC/FAC: a model of "
        "similarity-based retrieval, which gives no standard errors. Soundness is known only as "
        "an order: LS and AN above SF and FOR."
    )
    human = Path(__file__).with_name("human.csv")
    ordinal = True
    task_type = Library
    factors = (Factor("match_type", "Match type", tuple(MATCH_TYPES), NAMES.__getitem__),)
    measures = (
        Measure("p_reminded", "Reminded of the base", p_reminded, bounds=(0, 1)),
        Measure("soundness", "Soundness", soundness, fitted=False),
    )
    trial_columns = (
        Column("base", "text", measures=()),
        Column("reminding", "text", blank=True, measures=()),
        Column(
            "reminded",
            "flag",
            derive=[lambda base, reminding: base == reminding],
            measures=["p_reminded"],
        ),
        Column("soundness", blank=True, measures=["soundness"]),
    )
    published = (
        "MAC/FAC (Forbus, Gentner & Law 1995) aims only at the order. With 18 stories in memory, "
        "LS, SF and AN probes retrieve 1.0, 0.89 and 0.67 of the bases"
    )
    criteria = (Criterion.rmse("p_reminded", 0.06), IN_ORDER)
    quick = Design(subjects=24, trials=1)
    full = Design(subjects=80, trials=3)
    fitting = Design(subjects=6, trials=1)

    def task(self, conditions: Sequence[Condition], seed: int) -> Library:
        return Library(seed)

    def trial(self, task: Library, condition: Condition, rng: np.random.Generator) -> Trial:
        rows: list[dict[str, object]] = []
        kind = condition["match_type"]
        for number, (base, probe) in enumerate(task.probes[kind].items(), 1):
            episode, latency = yield from task.remind(probe)
            rows.append(
                {
                    "base": base,
                    "reminding": episode,
                    "reminded": int(episode == base),
                    "latency": latency,
                    "soundness": None,
                }
            )
            if number % RATE_EVERY == 0:
                _, rows[-1]["soundness"] = yield from task.compare(task.rated[kind])
        return rows

    def findings(self, result: Result) -> Mapping[str, pd.DataFrame]:
        return judge(result, CLAIMS)

    def figure(self, result: Result) -> Figure:
        return plot_levels(
            result, "Stories are generated to the study's design, not the originals."
        )

    def sections(self, result: Result) -> Sequence[Section]:
        trials = result.trials
        outcomes = trials.assign(
            other=trials["reminding"].notna() & (trials["reminded"] == 0),
            nothing=trials["reminding"].isna(),
            latency=trials["latency"].where(trials["reminded"] == 1).astype(float),
        )
        columns = ["reminded", "other", "nothing", "latency"]
        table = outcomes.groupby("match_type", sort=False)[columns].mean().reset_index()
        return [
            *ordering_sections(result),
            Section(
                "What came to mind",
                "The share of probes that brought back their base, another story or nothing, and "
                "the mean seconds to be reminded of the base. People's are not known.",
                table=table,
            ),
        ]
