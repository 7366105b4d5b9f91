"""Recall trials in the table format of psifr, the library for analysing free recall."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from cogvsa.errors import MismatchError
from cogvsa.lab.result import Result
from cogvsa.tasks import FreeRecall, SerialRecall

#: The table's name in a folder of results.
PSIFR = "psifr.csv"


def has_recalls(result: Result) -> bool:
    """Whether a run's trials are of free or serial recall, and say which words were reported."""
    of_lists = issubclass(result.experiment.task_type, FreeRecall | SerialRecall)
    return of_lists and _names_words(result.trials)


def psifr_table(trials: Result | pd.DataFrame, keep: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each word studied and each word reported, for ``psifr.fr.merge_free_recall``.

    Parameters
    ----------
    trials
        A run, or rows like its ``trials``: ``subject``, ``trial``, ``position``, ``item``, and
        either the item's ``output`` position or the ``response`` that was given in its place.
    keep
        Further columns to carry along. A run's condition columns always are.

    Returns
    -------
    pandas.DataFrame
        ``subject``, ``list`` (from 1 for each subject), ``trial_type`` (``"study"`` or
        ``"recall"``), ``position`` and ``item``. In serial recall an omission leaves a gap in the
        positions, which are counted from the last box where ``direction`` is ``"backward"``.
    """
    if isinstance(trials, Result):
        trials, keep = trials.trials, [*dict.fromkeys([*trials.experiment.columns, *keep])]
    if not _names_words(trials):
        raise MismatchError(
            "These are not trials of recall. They need the columns subject, trial, position, item "
            f"and output or response, but have {', '.join(map(str, trials))}."
        )
    # A trial may hold a session of lists, in which each position comes round again.
    again = trials.groupby(["subject", "trial", "position"]).cumcount().fillna(0)
    lists = trials.groupby(["subject", "trial", again], sort=False).ngroup()
    rows = trials.assign(list=lists.groupby(trials["subject"]).rank(method="dense").astype(int))
    if "output" in rows:
        said = rows.assign(position=rows["output"])[rows["output"].astype(float) > 0]
    else:
        from_end = rows["position"].groupby(lists).transform("max") + 1 - rows["position"]
        backward = rows.get("direction", pd.Series("", rows.index)) == "backward"
        said = rows.assign(position=rows["position"].mask(backward, from_end))
        said = said.assign(item=rows["response"]).dropna(subset="item")
    studied = rows.dropna(subset="position")
    table = pd.concat([studied.assign(trial_type="study"), said.assign(trial_type="recall")])
    order = ["subject", "list", "trial_type", "position"]
    table = table.astype({"position": int})[[*order, "item", *keep]]
    return table.sort_values(order, ascending=[True, True, False, True], ignore_index=True)


def _names_words(trials: pd.DataFrame) -> bool:
    columns = set(trials)
    return {"subject", "trial", "position", "item"} <= columns and bool(
        columns & {"output", "response"}
    )
