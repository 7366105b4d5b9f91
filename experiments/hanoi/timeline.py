"""The report's own sections: how the attempts ended, and one solution over time."""

from dataclasses import replace
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from cogvsa.lab import Result, Section, plot_trial
from cogvsa.lab.plots.timeline import Colours, colour_of

#: The parts to show, of those that a model has.
SHOWN = ("goal", "target", "goals", "focus")


def outcomes(result: Result) -> Section:
    """How many attempts ended in each way."""
    attempts = result.trials.drop_duplicates(["subject", "trial"])
    labels = attempts["outcome"].mask(attempts["optimal"] == 1, "solved in the fewest moves")
    table = labels.value_counts().rename("attempts").reset_index()
    text = "Latencies are taken from the problems that were solved in the fewest moves."
    return Section("Outcomes", text, table=table)


def timeline(result: Result) -> list[Section]:
    """The example trial's goals and rules above the pegs."""
    example = result.example
    if example is None:
        return []
    traces = {name: example.traces[name] for name in SHOWN if name in example.traces}
    end = next(iter(traces.values())).content.index[-1]
    figure = plot_trial(replace(example, traces=traces), partial(_pegs, example.responses, end))
    text = (
        "The disk that the model aims to move and the peg that it is meant for, the memory of "
        "earlier aims, the disk that it looks at, the rules that fire, and the disks on the pegs."
    )
    return [Section("One solution", text, figure)]


def _pegs(moves: pd.DataFrame, end: float, axes: Axes, colours: Colours) -> None:
    """Each disk as a band in its peg's lane, thicker for a larger disk."""
    start = [int(peg) for peg in moves["start"].iloc[0].split("-")]
    made = moves.dropna(subset="move").to_dict("records")
    for index, peg in enumerate(start):
        own = [move for move in made if move["disk"] == index + 1]
        times = [0, *(move["time"] for move in own), end + 0.5]
        lanes = [peg, *(move["target"] for move in own)]
        heights = [lane + 0.8 - 0.7 * index / len(start) for lane in lanes]
        label = f"disk {index + 1}"
        colour = colour_of(label, colours)
        axes.hlines(heights, times[:-1], times[1:], colour, lw=1.5 + 1.2 * index, label=label)
    axes.set_title("pegs", loc="left", fontsize=10, fontweight="bold", pad=3)
    axes.set_yticks([0.5, 1.5, 2.5], ["peg 0", "peg 1", "peg 2"])
    axes.hlines([1.04, 2.04], 0, end + 0.5, "#c3c8d4", lw=0.6)
    axes.set_xlim(0, end + 0.5)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=len(start), fontsize=8)
