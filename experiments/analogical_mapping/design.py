"""The two studies' conditions, materials and trials."""

from __future__ import annotations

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
    Measure,
    Result,
    Section,
    Trial,
)
from cogvsa.lab.orderings import IN_ORDER, Claim, judge, ordering_sections, plot_levels
from cogvsa.seeds import derive_seed
from cogvsa.tasks.episodes import CASTS, Analogy, Episode, EpisodeEncoder, retell, story, variant

DIMENSIONS = 512
#: The match types of the better and the worse option. Only the better one has the source's plot.
CHOICES = {"near": ("LS", "SF"), "far": ("AN", "FOR")}
#: Ends the name of a retelling whose story has no links between its events.
UNLINKED = "_unlinked"
RETELLINGS = (*CASTS, *(cast + UNLINKED for cast in CASTS))
CLAIMS = (
    Claim("p_role", "alike", "different"),
    Claim("p_role", "different", "crossed"),
    Claim("p_role", "alike" + UNLINKED, "different" + UNLINKED),
    Claim("p_role", "different" + UNLINKED, "crossed" + UNLINKED),
    Claim("p_role", "crossed", "crossed" + UNLINKED),
)


class StorySet(Analogy):
    """One subject's source story, with its variants for some conditions."""

    def __init__(self, conditions: Sequence[str], seed: int) -> None:
        source = story(np.random.default_rng(derive_seed(seed, "story")), "source")
        unlinked = Episode(each for each in source.propositions if each.depth == 1)
        pairs: dict[str, tuple[Episode, Episode]] = {}
        #: By condition, the names of the better pair and the worse. Either may be number 1.
        self.options: dict[str, list[str]] = {}
        #: By condition, who plays each part of the source in the retelling.
        self.parts: dict[str, dict[str, str]] = {}
        for condition in conditions:
            rng = np.random.default_rng(derive_seed(seed, condition))
            if condition in CHOICES:
                self.options[condition] = [f"{condition} {n}" for n in rng.permutation(2) + 1]
                for name, kind in zip(self.options[condition], CHOICES[condition], strict=True):
                    pairs[name] = source, variant(source, kind, rng, name.replace(" ", ""))
            else:
                base = unlinked if condition.endswith(UNLINKED) else source
                retold, self.parts[condition] = retell(base, condition.removesuffix(UNLINKED), rng)
                pairs[condition] = base, retold
        super().__init__(
            pairs=dict(sorted(pairs.items())), encoder=EpisodeEncoder(DIMENSIONS, seed)
        )


def p_correct(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
    """The share of right choices. No response is a wrong one."""
    return responses[responses["condition"].isin(CHOICES)].groupby(by)["correct"].mean()


def p_role(responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
    """The share of a retelling's characters that are mapped by their role."""
    return responses[responses["condition"].isin(RETELLINGS)].groupby(by)["correct"].mean()


class BetterAnalogy(Experiment[StorySet]):
    """A choice between two analogs of a story, and its retelling with other characters."""

    name = "analogical-mapping"
    summary = "Choosing the better analogy, and mapping across look-alikes"
    authors = "Webb, Holyoak & Lu (2023)"
    citation = (
        "Webb, Holyoak & Lu (2023). Emergent analogical reasoning in large language models; the "
        "story analogies. Gentner & Toupin (1986), as Lu, Ichien & Holyoak (2022) describe it. The "
        "stories here are generated to the studies' design, and are not the original ones."
    )
    provenance = (
        "Computed from the raw trials of 54 people, in the authors' repository "
        "taylorwwebb/emergent_analogies_LLM (Apache-2.0). Cross-mapping is known only as an "
        "order: look-alikes in the same roles are easiest, in other roles hardest, and causal "
        "structure helps."
    )
    human = Path(__file__).with_name("human.csv")
    ordinal = True
    task_type = StorySet
    factors = (
        Factor("condition", "Condition", (*CHOICES, *RETELLINGS), lambda x: x.replace("_", ", ")),
    )
    measures = (
        Measure("p_correct", "Chose the better analogy", p_correct, bounds=(0, 1)),
        Measure(
            "p_role",
            "Characters mapped by role",
            p_role,
            bounds=(0, 1),
            fitted=False,
            authors="Gentner & Toupin (1986)",
        ),
    )
    trial_columns = (
        Column("answer", "text", measures=()),
        Column("response", "text", blank=True, measures=()),
        Column("correct", "flag", derive=[lambda answer, response: answer == response]),
    )
    criteria = (Criterion.within("p_correct", 0.06), IN_ORDER)
    quick = Design(subjects=12, trials=6)
    full = Design(subjects=54, trials=9)
    fitting = Design(subjects=16, trials=9, conditions=[{"condition": each} for each in CHOICES])

    def task(self, conditions: Sequence[Condition], seed: int) -> StorySet:
        return StorySet([each["condition"] for each in conditions], seed)

    def trial(self, task: StorySet, condition: Condition, rng: np.random.Generator) -> Trial:
        name = condition["condition"]
        if name in CHOICES:
            better = task.options[name][0]
            chosen = yield from task.choose(*sorted(task.options[name]))
            return [{"answer": better, "response": chosen, "correct": int(chosen == better)}]
        mapping, _ = yield from task.compare(name)
        return [
            {"answer": new, "response": mapping.get(old), "correct": int(mapping.get(old) == new)}
            for old, new in task.parts[name].items()
        ]

    def findings(self, result: Result) -> Mapping[str, pd.DataFrame]:
        return judge(result, CLAIMS)

    def figure(self, result: Result) -> Figure:
        return plot_levels(
            result, "Stories are generated to the studies' design, not the originals."
        )

    def sections(self, result: Result) -> Sequence[Section]:
        return ordering_sections(result)
