"""What a newcomer meets in a study of their own, with two factors and response times."""

import json
import warnings
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from cogvsa import Model, Step, Subject, lab
from cogvsa.cli import main
from cogvsa.errors import CogvsaError
from cogvsa.lab.authoring.stray_draws import warn_of_stray_draws
from cogvsa.tasks import first_press

SMALL = {"backend": "ideal", "subjects": 1, "trials": 1, "workers": 1, "example": False}
STUDY = """
from cogvsa import Step
from cogvsa.lab import Design, Experiment, Factor, Measure
from cogvsa.tasks import Task

class Rating(Task):
    inputs, outputs = {"level": []}, {"rating": []}

class Study(Experiment):
    name, task_type = "study", Rating
    factors = [Factor("size", "Size", [1, 2, 3]), Factor("step", "Step", [1, 2])]
    measures = [Measure("rating", "Rating", lambda rows, by: rows.groupby(by)["rating"].mean())]
    quick = full = fitting = Design(1, 1)

    def trial(self, task, condition, rng):
        seen = yield Step(0.1, level=condition["size"] / 4 + condition["step"] / 20)
        return [{"rating": seen.value("rating")}]

experiment = Study()
"""
MODEL = """
from cogvsa import Model, Parameter, Theory

def build(task, p, seed):
    m = Model(8, seed=seed)
    m.signal("rating", p["gain"] * m.input("level", range=(0, 1)))
    return m

theory = Theory("linear", "", [Parameter("gain", 1.0, 0, 2, "")], {"Rating": build})
"""
TRUE = [size / 4 + step / 20 for size in (1, 2, 3) for step in (1, 2)]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("linear.py").write_text(MODEL)
    Path("study.py").write_text(STUDY)

    def run(old="", new="", **options):
        Path("study.py").write_text(STUDY.replace(old, new))
        return lab.run("study.py", "linear.py", **SMALL | options)

    return run


def test_a_scorer_may_group_in_any_order(run):
    result = run("groupby(by)", 'groupby(["subject", "step", "size"])')
    assert list(result.summary["model"]) == pytest.approx(TRUE, abs=1e-3)


@pytest.mark.parametrize("name", ["size", "subject"])
def test_a_row_cannot_overwrite_what_it_is_grouped_by(run, name):
    with pytest.raises(CogvsaError, match=f"returned {name} = 'K'.*another name"):
        run('[{"rating"', f'[{{"{name}": "K", "rating"')


def test_a_crossed_design_is_drawn_as_curves(run):
    panels = lab.main_figure(run()).axes
    assert [each.get_title() for each in panels] == ["step 1", "step 2"]
    size, rating = panels[1].lines[0].get_data()
    assert (list(size), list(rating)) == ([1, 2, 3], pytest.approx(TRUE[1::2], abs=1e-3))


def test_own_files_are_found_and_drawn(run):
    figure = lab.plot_model("linear.py", experiment="study.py")
    assert any("rating" in text.get_text() for text in figure.axes[0].texts)
    for files, meant in ((["study"], "study.py"), (["study.py", "linear"], "linear.py")):
        with pytest.raises(CogvsaError, match=f"Did you mean '{meant}'"):
            lab.run(*files)


@pytest.mark.parametrize(
    ("code", "stray"),
    [
        ("import random\nrandom.shuffle(x)", True),
        ("from random import choice\nchoice(x)", True),
        ("import numpy as np\nnp.random.permutation(x)", True),
        ("import numpy\nnumpy.random.default_rng()", True),
        ("import numpy as np\nnp.random.default_rng(seed).choice(x)", False),
        ("import numpy as np\nrandom.choice(rng.random())", False),
    ],
)
def test_draws_that_the_seed_does_not_fix_are_named(tmp_path, code, stray):
    (path := tmp_path / "mine.py").write_text(code)
    with warnings.catch_warnings(record=True, action="always") as caught:
        warn_of_stray_draws(path)
    assert [str(each.message)[:15] for each in caught] == ["mine.py, line 2"] * stray


def test_a_response_time_counts_from_its_stimulus():
    m = Model(8)
    motion = m.input("motion", range=(-1, 1))
    m.decision("key", {"left": -1 * motion, "right": motion}, over=0.2)

    def trial(wait):
        yield Step(wait)
        return first_press((yield Step(0.4, motion=1)), "key")

    with Subject(m, "ideal", threads=1) as subject:
        presses = [each.result for each in subject.run([trial(0.05), trial(0.5)])]
    assert presses == [("right", pytest.approx(0.24, abs=0.03))] * 2


def test_models_are_judged_on_the_same_predictions(run):
    means = pd.DataFrame({"size": [1, 2], "step": 1, "measure": "rating", "mean": [0.3, 0.95]})
    means.to_csv("people.csv")
    plain = run(human="people.csv")
    fitted = replace(plain, summary=plain.summary.assign(fitted=[True, False]))
    table = lab.ModelComparison.of([plain, fitted]).table
    assert list(table["predicted_rmse"]) == pytest.approx([0.4, 0.4], abs=1e-3)


def test_a_fit_to_a_named_sheet_is_loaded_and_compared(run, capsys):
    trials = pd.DataFrame({"ID": 1, "size": [1, 1, 2, 2, 3, 3], "step": ["lo", "hi"] * 3})
    with pd.ExcelWriter("people.xlsx") as book:
        for name, gain in (("Pilot", 1), ("Exp. 1", 0.5)):
            trials.assign(rating=gain * pd.Series(TRUE)).to_excel(book, sheet_name=name)
    columns = {"subject": "ID", "step:1": "lo", "step:2": "hi"}
    people = {"human": "people.xlsx#Exp. 1", "columns": columns}
    options = {"evaluations": 24, "bootstrap": 0, "confirm": False, "workers": 1, "out": "fit"}
    found = lab.fit("study.py", "linear.py", hold_out=[{"size": 3}], **people, **options)
    assert lab.load_fit("fit").parameters == found.parameters
    with pytest.raises(CogvsaError, match="load_fit"):
        lab.load("fit")
    with pytest.raises(CogvsaError, match="not a fit"):
        lab.load_fit("fit/ideal")

    run(**people, out="unfitted")
    for status in (0, 2):
        with pytest.raises(SystemExit, match=str(status)):
            main(["compare", "fit", "unfitted", "--out", "both", "--json"])
    assert list(json.loads(capsys.readouterr().out)["models"]) == ["linear", "linear-2"]
    errors = list(pd.read_csv("both/comparison.csv")["predicted_rmse"])
    assert errors == pytest.approx([0, 0.413], abs=0.02)
