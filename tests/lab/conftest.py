"""A small study unlike serial recall: named levels, a latency, a closed loop, its own section."""

import math
from pathlib import Path

import pandas as pd
import pytest

from cogvsa.backends import Step
from cogvsa.lab import Baseline, Design, Experiment, Factor, Measure, Section
from cogvsa.language import Model
from cogvsa.tasks import Parameter, Task, Theory

INTENSITIES = {"faint": (0.1, 0.2, 0.3), "strong": (0.7, 0.8, 0.9), "medium": (0.4, 0.5, 0.6)}

# Faint and strong follow 0.6 * intensity + 0.2. Medium, which no fit may see, does not.
HUMAN = """band,measure,x,mean,se
faint,rating,1,0.26,0.03
faint,rating,2,0.32,0.03
faint,rating,3,0.38,0.03
strong,rating,1,0.62,0.03
strong,rating,2,0.68,0.03
strong,rating,3,0.74,0.03
medium,rating,1,5,0.03
medium,rating,2,5,0.03
medium,rating,3,5,0.03
faint,rt_s,,0.9,
strong,rt_s,,0.3,
medium,rt_s,,0.6,
"""


class Rating(Task):
    @property
    def inputs(self):
        return {"intensity": ()}

    @property
    def outputs(self):
        return {"rating": ()}


class Magnitudes(Experiment):
    name = "magnitudes"
    summary = "Rating a rising intensity"
    authors = citation = provenance = "Made up for the tests"
    task_type = Rating
    factors = (Factor("band", "Band", tuple(INTENSITIES)),)
    measures = (
        Measure(
            "rating",
            "Rating",
            lambda rows, by: rows.groupby([*by, "step"])["rating"].mean(),
            x_label="Step",
            baselines=(
                Baseline("zero", lambda rows: 0 * rows["human"]),
                Baseline("a rival", lambda rows: rows["human"] + 0.25, drawn=True),
            ),
        ),
        Measure("rt_s", "Time (s)", lambda rows, by: rows.groupby(by)["rt"].min(), fitted=False),
    )
    quick = full = Design(subjects=2, trials=1)
    fitting = Design(subjects=1, trials=1, conditions=[{"band": "faint"}, {"band": "strong"}])

    def __init__(self, human):
        self.human = human
        self.seeds = []

    def task(self, conditions, seed):
        self.seeds.append(seed)
        return Rating()

    def trial(self, task, condition, rng):
        rows = []
        for step, intensity in enumerate(INTENSITIES[condition["band"]], start=1):
            rating = (yield Step(0.2, intensity=intensity))["rating"][-1, 0]
            rt = 0.2 * step if rating > 0.45 else math.nan
            rows.append({"step": step, "rating": rating, "rt": rt})
        return rows

    def sections(self, result):
        return [Section("<b>Extra</b>", table=pd.DataFrame({"rows": [len(result.trials)]}))]


def linear(task, parameters, seed):
    model = Model(16, seed=seed)
    intensity = model.input("intensity", range=(0, 1))
    model.signal("rating", parameters["gain"] * intensity + parameters["offset"])
    return model


@pytest.fixture
def magnitudes(tmp_path):
    (tmp_path / "magnitudes.csv").write_text(HUMAN)
    return Magnitudes(tmp_path / "magnitudes.csv")


@pytest.fixture
def rater():
    parameters = (
        Parameter("gain", 1.0, 0, 1.5, "Slope"),
        Parameter("offset", 0.0, -0.5, 0.5, "At 0"),
    )
    return Theory("rater", "Rates linearly", parameters, {Rating: linear})


@pytest.fixture(scope="session")
def last_word():
    return Path(__file__).with_name("last_word.py")
