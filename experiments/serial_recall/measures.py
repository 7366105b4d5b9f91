"""What is scored, and what the fit sees of it."""

from cogvsa.lab import Baseline, Mean, Measure
from cogvsa.lab.serial_scoring import whole_lists

PROPORTION = (0.0, 1.0)

MEASURES = (
    Measure(
        "spc",
        "Recalled in position",
        Mean("correct", "position"),
        x_label="Serial position",
        xs=lambda condition: range(1, condition["list_length"] + 1),
        bounds=PROPORTION,
        baselines=(Baseline.mean_by("list length alone", "list_length"),),
    ),
    # The mean of a fitted curve is no prediction, but it has nothing to add to the fit.
    Measure("p_correct", "Words in position", Mean("correct"), bounds=PROPORTION, weight=0),
    Measure("p_item", "Words in any box", Mean("recalled"), bounds=PROPORTION, fitted=False),
    Measure("p_whole_list", "Perfect lists", whole_lists, bounds=PROPORTION, fitted=False),
)
