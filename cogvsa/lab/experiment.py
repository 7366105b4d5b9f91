"""What a study is made of: conditions, trials, measures and the human figures."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd

from cogvsa.backends import Recording, Step
from cogvsa.displayed import Displayed
from cogvsa.errors import MismatchError, UnknownNameError
from cogvsa.lab.columns import Column
from cogvsa.lab.criteria import Criterion
from cogvsa.tasks import Task, Theory

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from cogvsa.lab.reports.report import Section
    from cogvsa.lab.result import Result
    from cogvsa.lab.runs.subjects import Cohort
    from cogvsa.tasks.corpora import Source

#: One cell of the design: a level for each factor, by column name.
Condition = Mapping[str, Any]
#: Yields steps, is sent what the model did in each, and returns one row for each response.
Trial = Generator[Step, Recording, Sequence[Mapping[str, object]]]

TaskT = TypeVar("TaskT", bound=Task)


@dataclass(frozen=True)
class Factor:
    """A condition column."""

    name: str
    label: str
    #: The levels that can be simulated; None allows any number.
    levels: range | Sequence[str] | Sequence[float] | None = None
    #: How a level is written above its panel.
    caption: Callable[[Any], str] = str
    #: Whether a level is any word, as the items of norms are.
    words: bool = False
    #: Whether one trial holds all of its levels. The trial's rows then say which is which.
    within_trial: bool = False
    #: Its level where a file has no such column. Captions leave that level unsaid.
    usual: float | str | None = None
    #: Other names that files commonly have for its column.
    aliases: Sequence[str] = ()

    def in_words(self, level: Any) -> str:
        """A level's caption. A bare number would say nothing, so it gets the factor's name."""
        text = self.caption(level)
        return (
            f"{self.name} {level:g}" if not isinstance(level, str) and text == str(level) else text
        )

    @property
    def default(self) -> float | str | None:
        """The level in a file that has no such column: the usual one, or the only one."""
        return self.levels[0] if self.levels is not None and len(self.levels) == 1 else self.usual

    @property
    def column(self) -> Column:
        """How its levels are read from a file."""
        return replace(self._column, aliases=self.aliases)

    @property
    def _column(self) -> Column:
        levels = self.levels
        if self.words or levels is None:
            return Column(self.name, "word" if self.words else "number")
        if isinstance(levels, range) and levels.step == 1:
            return Column(self.name, "whole", bounds=(levels[0], levels[-1]))
        if any(isinstance(level, str) for level in levels):
            return Column(self.name, "text", levels=levels)
        whole = all(isinstance(level, int) for level in levels)
        return Column(self.name, "whole" if whole else "number", levels=levels)


@dataclass(frozen=True)
class Baseline:
    """A rival account of the human figures: a simple rule, or a published model's curve."""

    name: str
    #: Maps one measure's rows of the summary to a value for each row, NaN where it has none.
    predict: Callable[[pd.DataFrame], pd.Series[float]]
    #: Whether figures show it.
    drawn: bool = False

    @classmethod
    def mean_by(cls, name: str, column: str) -> Baseline:
        """People's own mean at each level of one column: a factor, or ``"x"``."""
        return cls(name, lambda rows: rows.groupby(column)["human"].transform("mean"))


GRAND_MEAN = Baseline("the grand mean", lambda rows: pd.Series(rows["human"].mean(), rows.index))


@dataclass(frozen=True)
class Mean:
    """The commonest scorer: the mean of a column of the rows, or its curve over the column `x`."""

    column: str
    x: str | None = None
    #: A column that is 1 in the rows that count, as ``correct`` is for response times.
    where: str | None = None

    def __call__(self, responses: pd.DataFrame, by: list[str]) -> pd.Series[float]:
        for name in filter(None, (self.column, self.x, self.where)):
            if name not in responses:
                raise UnknownNameError.among("column of the trials' rows", name, responses.columns)
        if self.where:
            responses = responses[responses[self.where] == 1]
        groups = [responses[name] for name in (*by, self.x) if name]
        return responses[self.column].astype(float).groupby(groups).mean()


@dataclass(frozen=True)
class Measure:
    """Something scored from responses, in the same way for the model as for people."""

    name: str
    label: str
    #: ``score(responses, by)`` gives a value for each group of the columns `by` (the subject and
    #: the factors), indexed by them and then, if the measure is a curve, by x.
    score: Callable[[pd.DataFrame, list[str]], pd.Series[float]]
    #: What x stands for; None for a measure with one value a condition, and a blank x.
    x_label: str | None = None
    #: The values of x that exist in a condition; None allows any.
    xs: Callable[[Condition], Collection[float]] | None = None
    #: The possible values, such as (0, 1) for a proportion.
    bounds: tuple[float, float] = (-math.inf, math.inf)
    #: The first one gives ``baseline_rmse``.
    baselines: Sequence[Baseline] = (GRAND_MEAN,)
    #: False for a measure that no fit sees, so that it is a prediction in every condition.
    fitted: bool = True
    #: Its squared error's weight in a fit; 0 for one that only restates another fitted measure.
    weight: float = 1.0
    #: Whose figures it is compared with, if they are not from the experiment's own study.
    authors: str | None = None
    #: True if the model's values are in other units than people's. For the RMSE they are then
    #: put on the human scale by a least-squares line.
    rescaled: bool = False


@dataclass(frozen=True)
class Design:
    """How much to simulate: every subject does `trials` trials in each condition."""

    subjects: int
    trials: int
    #: None stands for every condition of the human figures.
    conditions: Sequence[Condition] | None = None


class Experiment(ABC, Displayed, Generic[TaskT]):
    """A study that any model of its task can take. It never imports a model."""

    name: str
    summary: str = ""
    citation: str = ""
    #: How the human figures were obtained: raw trials, a table, digitised or second-hand.
    provenance: str = ""
    #: A file of people's means or trials; None before there are any.
    human: Path | str | None = None
    #: The columns that the measures read, by which people's trials are checked and completed.
    trial_columns: Sequence[Column] = ()
    task_type: type[TaskT]
    #: The model that takes it by default, by name; None if only one built-in model can.
    model: str | Theory | None = None
    factors: Sequence[Factor] = ()
    #: The first one is the headline.
    measures: Sequence[Measure]
    #: A plain run, a full run, and one evaluation of a fit, which sees no other conditions.
    quick: Design = Design(subjects=4, trials=8)
    full: Design = Design(subjects=20, trials=20)
    fitting: Design = Design(subjects=4, trials=8)
    #: A plain run on Loihi's slow emulator; by default one trial in each of `quick`'s conditions.
    emulated: Design | None = None
    #: The condition whose trial the report shows, if it is among those simulated.
    example: Condition | None = None
    #: What simulates the subjects, if the task's models are not descriptions in the language.
    cohort: type[Cohort] | None = None
    #: For norms of items, the other names of their columns, such as ``{"rating": "mean"}``.
    #: Norms have no ``measure`` column, and may list an item twice.
    norms: Mapping[str, str] | None = None
    #: Whether the study gives only an ordering, so that its own figures have blank means.
    ordinal: bool = False
    #: How a published model did on these data, with its authors; None if there is no such figure.
    published: str | None = None
    #: What a full run must reach for the study to count as reproduced.
    criteria: Sequence[Criterion] = ()
    #: The user's Python file that it was loaded from, if any.
    source: Path | None = None

    @cached_property
    def authors(self) -> str:
        """Whose the human figures are, for legends. Set it to a short form of the citation."""
        return Path(self.human).name if self.human else "no human figures"

    def __repr__(self) -> str:
        return f"<Experiment {self.name}: {self.summary}>"

    def task(self, conditions: Sequence[Condition], seed: int) -> TaskT:
        """The world of the subject with this seed, able to present all of `conditions`."""
        return self.task_type()

    @abstractmethod
    def trial(self, task: TaskT, condition: Condition, rng: np.random.Generator) -> Trial:
        """One trial, which draws whatever is random about it from `rng`."""

    def short_trial(self, task: TaskT, condition: Condition, rng: np.random.Generator) -> Trial:
        """The trial to look inside: the start of it, if a whole one is too long to record."""
        return self.trial(task, condition, rng)

    def with_corpus(self, corpus: Source | None) -> Self:
        """The experiment with subjects who have read `corpus`; None for its usual materials."""
        if corpus is not None:
            raise MismatchError(f"{self.name} reads no corpus. Leave out --corpus.")
        return self

    def findings(self, result: Result) -> Mapping[str, pd.DataFrame]:
        """Tables of the study's own statistics, by name, for the terminal and fit.json."""
        return {}

    def cost(self, condition: Condition) -> float:
        """The relative duration of a trial, by which a plain run shares out its time."""
        return 1.0

    def figure(self, result: Result) -> Figure | None:
        """A figure to use in place of the standard one of the headline measure."""
        return None

    def sections(self, result: Result) -> Sequence[Section]:
        """Further sections for the report."""
        return ()

    @property
    def columns(self) -> list[str]:
        """The names of the condition columns."""
        return [factor.name for factor in self.factors]

    def conditions_of(self, table: pd.DataFrame) -> list[Condition]:
        """The distinct conditions of a table, in the order in which they appear."""
        if not self.factors:
            return [{}]
        levels = table[self.columns].drop_duplicates().itertuples(index=False)
        return [dict(zip(self.columns, row, strict=True)) for row in levels]

    def trial_conditions(self, conditions: Sequence[Condition]) -> list[Condition]:
        """One condition for each kind of trial that it takes to cover `conditions`."""
        fixed = {f.name: (f.levels or [0])[0] for f in self.factors if f.within_trial}
        merged = [{**each, **fixed} for each in conditions]
        return list({tuple(each.items()): each for each in merged}.values())

    def within(
        self, table: pd.DataFrame, conditions: Sequence[Condition] | None
    ) -> pd.Series[bool]:
        """Which rows of a table belong to one of `conditions`; all of them for None."""
        if conditions is None or not self.factors:
            return pd.Series(True, table.index)
        wanted = [tuple(condition[name] for name in self.columns) for condition in conditions]
        return pd.Series(pd.MultiIndex.from_frame(table[self.columns]).isin(wanted), table.index)

    def caption(self, condition: Condition) -> str:
        """A condition in words."""
        return ", ".join(
            factor.in_words(condition[factor.name])
            for factor in self.factors
            if condition[factor.name] != factor.usual
        )
