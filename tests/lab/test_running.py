from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cogvsa import lab
from cogvsa.backends import SaturationWarning
from cogvsa.errors import CogvsaError, MismatchError

SMALL = {"backend": "ideal", "subjects": 2, "trials": 2, "workers": 1, "example": False}


def test_a_model_that_keeps_the_last_word_scores_only_at_the_last_position(last_word):
    result = lab.run("serial-recall", last_word, **SMALL)
    spc, items = result.rows("spc"), result.rows("p_item")
    assert list(spc["model"]) == list(1.0 * (spc["x"] == spc["list_length"]))
    assert list(items["model"]) == pytest.approx([1 / 4, 1 / 7, 1 / 10])
    assert len(result.trials) == 2 * 2 * (4 + 7 + 10)
    assert not result.trials.duplicated(["subject", "trial", "item"]).any()


def test_the_full_design_has_73_points_of_which_the_even_lengths_to_10_are_fitted(last_word):
    result = lab.run("serial-recall", last_word, full=True, **SMALL | {"subjects": 1, "trials": 1})
    spc = result.measures["spc"]
    assert (spc.points, spc.fitted.points, spc.predicted.points) == (73, 30, 43)
    assert (spc.noise_rmse, spc.baseline_rmse) == pytest.approx((0.032, 0.171), abs=5e-4)
    assert set(result.summary.query("fitted")["list_length"]) == {2, 4, 6, 8, 10}
    assert result.measures["p_item"].fitted is None


def test_results_depend_on_the_seed_but_not_on_how_the_work_is_spread(last_word):
    def trials(**changes):
        options = SMALL | changes
        return lab.run("serial-recall", last_word, parameters={"noise": 0.5}, **options).trials

    alone = trials()
    assert 0 < alone["recalled"].mean() < 1
    pd.testing.assert_frame_equal(trials(workers=2), alone)
    assert not trials(seed=1)["item"].equals(alone["item"])
    first, second = (list(rows["item"]) for _, rows in alone.groupby("subject"))
    assert first != second


def test_a_quick_run_is_part_of_the_full_one(last_word):
    options = SMALL | {"subjects": 1, "trials": 1, "parameters": {"noise": 0.5}}
    quick = lab.run("serial-recall", last_word, **options).trials.drop(columns="trial")
    full = lab.run("serial-recall", last_word, full=True, **options).trials.drop(columns="trial")
    shared = full.query("list_length in (4, 7, 10)").reset_index(drop=True)
    pd.testing.assert_frame_equal(quick, shared)


def test_a_users_figures_set_the_conditions_and_are_all_predictions(last_word, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("list_length,measure,x,mean\n4,spc,1,0.9\n4,spc,4,0.7\n18,spc,18,0.6\n")
    result = lab.run("serial-recall", last_word, human=path, **SMALL)
    assert set(result.trials["list_length"]) == {4, 18}
    assert list(result.summary["model"]) == [0, 1, 1]
    assert list(result.measures) == ["spc"]
    assert (result.measures["spc"].fitted, result.measures["spc"].noise_rmse) == (None, None)


def test_a_plain_run_of_many_conditions_takes_fewer_trials(last_word):
    experiment = lab.find_experiment("serial-recall")
    options = SMALL | {"subjects": 1, "trials": None}
    result = lab.run(experiment, last_word, human=experiment.human, **options)
    assert result.trials_per_condition < experiment.quick.trials / 2
    assert result.measures["spc"].fitted.points == 30


def test_named_levels_a_blank_x_and_points_without_a_value(magnitudes, rater):
    result = lab.run(magnitudes, rater, **SMALL)
    assert list(result.rows("rating")["model"][:3]) == pytest.approx([0.1, 0.2, 0.3], abs=0.03)
    np.testing.assert_allclose(result.rows("rt_s")["model"], [np.nan, 0.2, 0.4])
    assert (result.measures["rt_s"].points, result.measures["rt_s"].missing) == (2, 1)
    assert result.measures["rating"].baselines["a rival"] == pytest.approx({"r": 1, "rmse": 0.25})


def test_an_experiment_uses_its_refitted_values_and_counts_only_those(magnitudes, rater):
    result = lab.run(magnitudes, replace(rater, refits={"magnitudes": {"gain": 0.5}}), **SMALL)
    assert result.to_dict()["free_parameters"] == ["gain"]
    assert result.rows("rating")["model"].max() == pytest.approx(0.45, abs=0.03)
    untouched = lab.run(magnitudes, replace(rater, refits={"magnitudes": {}}), **SMALL)
    assert not untouched.summary["fitted"].any()


def test_a_part_that_saturates_is_named_once_for_the_cohort(last_word, tmp_path):
    path = tmp_path / "hoarder.py"
    source = last_word.read_text().replace("last.set(word)", "last.add(word)")
    path.write_text(source.replace('"last", among=words', '"last", among=words, load=1'))
    with pytest.warns(SaturationWarning, match="of last-word .* in 2 of 2") as caught:
        result = lab.run("serial-recall", path, **SMALL)
    assert len(caught) == len(result.saturated)
    assert "last" in result.to_dict()["saturated"]


def test_the_example_is_a_trial_of_the_run_with_bindings_decoded(last_word, tmp_path):
    path = tmp_path / "binder.py"
    parts = 'model.signal("pair", last * slot); model.signal("blur", ~last); return model'
    path.write_text(last_word.read_text().replace("return model", parts))
    result = lab.run("serial-recall", path, **SMALL | {"example": True})
    first = result.trials.query("subject == 1 and list_length == 7")[:7]
    assert list(result.example.responses["item"]) == list(first["item"])
    traces = result.example.traces
    strongest = set(traces["pair"].content.max().nlargest(7).index)
    assert strongest == {f"{box}*{first['item'].iloc[-1]}" for box in range(1, 8)}
    assert traces["blur"].quantity == "length"


def test_progress_counts_every_build(magnitudes, rater):
    calls = []
    lab.run(magnitudes, rater, progress=lambda *call: calls.append(call), **SMALL)
    assert calls == [(0, 2), (1, 2), (2, 2)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parameters": {"nois": 0.1}}, "Did you mean 'noise'"),
        ({"parameters": {"noise": 2}}, "'noise' cannot be 2. Give a number from 0 to 1"),
        ({"parameters": {"noise": float("nan")}}, "'noise' cannot be nan"),
        ({"parameters": {"dimensions": 64.5}}, "whole number"),
        ({"backend": "spikng"}, "Did you mean 'spiking'"),
        ({"subjects": 0}, "subjects is 0"),
        ({"trials": -1}, "trials is -1"),
        ({"workers": 0}, "workers is 0"),
        ({"human": "absent.csv"}, "Cannot read absent.csv"),
    ],
)
def test_mistakes_are_refused_before_anything_is_built(last_word, monkeypatch, options, message):
    monkeypatch.setattr("cogvsa.backends.Subject.run", None)
    with pytest.raises(CogvsaError, match=message):
        lab.run("serial-recall", last_word, **SMALL | options)


def test_a_model_of_another_task_is_refused(rater):
    with pytest.raises(MismatchError, match="'rater' cannot take the task SerialRecall"):
        lab.run("serial-recall", rater)
