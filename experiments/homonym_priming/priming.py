"""Whether a model's cosines fall in people's order."""

import pandas as pd
from matplotlib.figure import Figure

from cogvsa.canvas import Canvas
from cogvsa.lab import Result, Section
from cogvsa.lab.style import FITTED, MUTED, PREDICTED, WIDTH

SENSES = ("dominant", "rare")
CONTEXTS = ("concordant", "discordant", "control")
_COLOURS = (PREDICTED, FITTED, "#b6bdcb")


def ordering(result: Result) -> pd.DataFrame:
    """For each sense, the mean cosine in each context, and how it compares with people's order.

    ``leak`` is the discordant context's gain over control, as a share of the concordant one's;
    people's is not reliably above 0. ``ordered`` is the share of subjects whose concordant
    cosine is highest, with the discordant one nearer to control than to it.
    """
    means = result.trials.groupby(["sense", "subject", "context"])["similarity"].mean()
    cells = means.unstack().reindex(columns=list(CONTEXTS))
    gain, leaked = (cells[context] - cells["control"] for context in CONTEXTS[:2])
    table = cells.assign(ordered=leaked.abs() < gain / 2).groupby("sense").mean()
    table.insert(3, "leak", leaked.groupby("sense").mean() / gain.groupby("sense").mean())
    name = result.model + " (spikes)" * (result.backend != "ideal")
    table = table.rename_axis(columns=None).reset_index()
    table.insert(0, "model", name)
    return table


def figure(result: Result) -> Figure:
    """A panel of the six cells for this run, and for each other model."""
    table = result.findings["ordering"]
    models = list(table.groupby("model", sort=False))
    drawn = Canvas(figsize=(WIDTH, 4.2), layout="constrained")
    panels = drawn.subplots(1, len(models), sharey=True, squeeze=False)[0]
    errors = result.summary.set_index(["sense", "context"])["model_se"].fillna(0)
    for axes, (name, rows) in zip(panels, models, strict=True):
        own = axes is panels[0]
        for place, (context, colour) in enumerate(zip(CONTEXTS, _COLOURS, strict=True)):
            axes.bar(
                [number + 0.27 * (place - 1) for number in range(len(rows))],
                rows[context],
                0.25,
                yerr=[errors.get((sense, context), 0) for sense in rows["sense"]] if own else None,
                color=colour,
                label=context if own else None,
            )
        axes.set_xticks(range(len(rows)), [f"{sense}\ntarget" for sense in rows["sense"]])
        axes.set_title(str(name), size=10, weight="bold" if own else "normal")
        axes.grid(axis="y")
    panels[0].set_ylabel("Cosine of target and primes")
    drawn.suptitle(result.experiment.summary, x=0.01, ha="left", size=14, weight="bold")
    legend = drawn.legend(
        loc="outside lower center",
        ncols=3,
        title="People are fastest when the context is concordant; discordant is like control. "
        f"Model subjects: {result.subjects}.",
    )
    legend.get_title().set(color=MUTED, size=9)
    return drawn


def section(result: Result) -> Section:
    """The table behind the figure."""
    text = (
        "SAVE, BANK, MONEY is concordant; RIVER, BANK, MONEY is discordant; and INK, PEN, MONEY "
        "is a control. A homonym has its dominant sense four times in five. We hold only "
        "people's ordering, so there is no r or RMSE. 'leak' is the discordant gain over control "
        "as a share of the concordant gain, which in people is not reliably above 0. 'ordered' "
        "is the share of subjects with concordant highest, and discordant nearer to control "
        "than to it. An instance memory makes the meaning from the sentences that hold both "
        "primes; a prototype memory can only average their two vectors."
    )
    return Section("The ordering, for each model", text, table=result.findings["ordering"])
