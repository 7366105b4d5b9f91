"""How well cosines order the pairs, as a number and as a picture."""

import math
from typing import Any

from matplotlib.figure import Figure

from cogvsa.canvas import Canvas
from cogvsa.lab import Result
from cogvsa.lab.result import shown
from cogvsa.lab.style import MUTED, PREDICTED, WIDTH


def rank_correlation(result: Result) -> dict[str, Any]:
    """Spearman's rho, as the mean over subjects, and the pairs that it rests on."""
    rated = result.trials.merge(result.summary[["word1", "word2", "human"]])
    rhos = [
        rows[["similarity", "human"]].corr("spearman", min_periods=3).to_numpy()[0, 1]
        for _, rows in rated.groupby("subject")
    ]
    return {
        "model": result.model,
        "backend": result.backend,
        "corpus": result.experiment.task([], result.seed).corpus.name,
        "rho": sum(rhos) / len(rhos),
        "covered": int(result.summary["model"].count()),
        "pairs": len(result.summary),
    }


def scatter(result: Result) -> Figure:
    """Each pair's cosine against its rating, beside every model's rho."""
    table, rows = result.findings["rank_correlations"], result.summary.dropna(subset="model")
    figure = Canvas(figsize=(WIDTH, 4.6), layout="constrained")
    pairs, models = figure.subplots(1, 2, width_ratios=(3, 2))
    size = 4.5 if len(rows) < 200 else 2.5
    pairs.errorbar(
        rows["human"], rows["model"], rows["model_se"].fillna(0), fmt="o", ms=size, c=PREDICTED
    )
    # The pairs that the model most overrates and most underrates are named.
    misses = (rows["model"].rank() - rows["human"].rank()).sort_values().index
    for row in rows.loc[misses[:1].union(misses[-1:])].to_dict("records"):
        pairs.annotate(
            f"{row['word1']}, {row['word2']}",
            (row["human"], row["model"]),
            (5, 3),
            textcoords="offset points",
            size=8.5,
            color=MUTED,
        )
    pairs.set(xlabel=f"Rating: {result.people}", ylabel="Cosine of the two meanings")
    pairs.grid(axis="y")

    labels = [
        f"{row['model']}{', in spikes' * (row['backend'] != 'ideal')}\n{row['corpus']}"
        for row in table.to_dict("records")
    ]
    colours = [PREDICTED] + ["#b6bdcb"] * (len(table) - 1)
    bars = models.barh(range(len(table)), table["rho"].fillna(0), color=colours, tick_label=labels)
    figures = [shown(None if math.isnan(rho) else rho) for rho in table["rho"]]
    models.bar_label(bars, figures, padding=3, size=8.5)
    models.set(xlabel="Spearman's rho", xlim=(-1.3 if (table["rho"] < 0).any() else 0, 1.15))
    models.invert_yaxis()

    figure.suptitle(result.experiment.summary, x=0.01, ha="left", size=14, weight="bold")
    neurons = "without neurons" if result.backend == "ideal" else f"in {result.neurons:,} neurons"
    pairs.set_title(
        f"{result.model} {neurons}, n = {result.subjects}.  "
        f"rho = {figures[0]} over {len(rows)} of {len(result.summary)} pairs",
        loc="left",
        size=9,
        color=MUTED,
    )
    return figure
