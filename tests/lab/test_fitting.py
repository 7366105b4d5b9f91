import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cogvsa import lab
from cogvsa.errors import CogvsaError, InvalidValueError
from cogvsa.lab.fitting.targets import Target, choose_target

QUICK = {"workers": 1, "confirm": False, "bootstrap": 40}
TINY = {**QUICK, "evaluations": 12}


def test_a_fit_recovers_parameters_and_is_blind_to_held_out_conditions(magnitudes, rater):
    found = lab.fit(magnitudes, rater, evaluations=48, workers=1)
    assert found.parameters == pytest.approx({"gain": 0.6, "offset": 0.2}, abs=0.04)
    for run in (found.result, found.confirmation):
        assert run.measures["rating"].fitted.rmse < 0.04
        assert run.measures["rating"].predicted.rmse == pytest.approx(4.5, abs=0.05)
    assert (found.result.backend, found.confirmation.backend) == ("ideal", "spiking")
    assert (len(found.history), found.timed_out, found.folder) == (48, False, None)
    # Least squares gives the slope a standard error of 0.03 / sqrt(0.58).
    gain = found.estimates.set_index("parameter").loc["gain"]
    assert gain["low"] < 0.6 < gain["high"]
    assert gain["high"] - gain["low"] == pytest.approx(3.92 * 0.03 / 0.58**0.5, rel=0.3)
    assert found.resampled == "standard errors"


def test_a_held_parameter_stays_and_a_fixed_one_can_be_freed(magnitudes, rater):
    rater = replace(rater, parameters=[replace(each, free=False) for each in rater.parameters])
    options = {"parameters": {"offset": 0.2}, "free": ["gain"], "start": {"gain": 0.3}}
    found = lab.fit(magnitudes, rater, evaluations=24, **options, **QUICK)
    assert found.parameters == pytest.approx({"gain": 0.6}, abs=0.04)
    assert found.history["gain"][:12].mean() == pytest.approx(0.3, abs=0.15)
    record = found.to_dict()
    assert (record["parameters"]["offset"], record["free_parameters"]) == (0.2, ["gain"])


def test_a_fit_to_trials_recovers_what_made_them_and_resamples_people(magnitudes, rater, tmp_path):
    truth = {"gain": 0.4, "offset": 0.3}
    trials = lab.run(magnitudes, rater, parameters=truth, backend="ideal", workers=1).trials
    levels = np.linspace(-0.15, 0.15, 12)
    people = [trials.assign(subject=n, rating=trials["rating"] + v) for n, v in enumerate(levels)]
    pd.concat(each[trials["subject"] == 1] for each in people).to_csv(
        tmp_path / "t.csv", index=False
    )
    options = {"human": tmp_path / "t.csv", "hold_out": [{"band": "Strong"}], "evaluations": 48}
    found = lab.fit(magnitudes, rater, **options, **QUICK)
    assert found.parameters == pytest.approx(truth, abs=0.04)
    rows = found.result.rows("rating")
    assert set(rows["band"][rows["fitted"]]) == {"faint", "medium"}
    # These people differ in level alone, which the standard errors could not have told.
    widths = (found.estimates["high"] - found.estimates["low"]).tolist()
    assert (found.resampled, widths[0] < 0.6 * widths[1]) == ("people", True)


def test_a_fit_is_the_same_however_it_is_spread_and_on_subjects_that_no_run_has(magnitudes, rater):
    lab.run(magnitudes, rater, backend="ideal", subjects=10, workers=1)
    usual, magnitudes.seeds = set(magnitudes.seeds), []
    first = lab.fit(magnitudes, rater, **TINY)
    assert usual.isdisjoint(magnitudes.seeds[1:13])
    second = lab.fit(magnitudes, rater, **TINY | {"workers": 2})
    assert second.to_dict() == first.to_dict()
    pd.testing.assert_frame_equal(second.history, first.history)


def test_a_fit_that_time_ends_is_the_fit_of_fewer_evaluations(magnitudes, rater):
    found = lab.fit(magnitudes, rater, evaluations=10**6, minutes=1e-9, **QUICK)
    assert found.timed_out
    assert "--evaluations 12 repeats" in " ".join(found.notes)
    assert found.parameters == lab.fit(magnitudes, rater, **TINY).parameters


def test_an_interrupted_fit_resumes_to_the_same_files(magnitudes, rater, tmp_path):
    def interrupt(done, total):
        if done == 17:
            raise KeyboardInterrupt

    def fit(**options):
        magnitudes.seeds.clear()
        return lab.fit(magnitudes, rater, evaluations=24, **QUICK, **options)

    folder = tmp_path / "fit"
    whole = fit()
    with pytest.raises(KeyboardInterrupt):
        fit(out=folder, progress=interrupt)
    with pytest.raises(InvalidValueError, match="unfinished"):
        fit(out=folder)
    with pytest.raises(InvalidValueError, match="fitted conditions"):
        fit(out=folder, resume=True, hold_out=[])
    fit(out=folder, resume=True)
    # The check, the seven candidates that were left, two subjects and the example.
    assert len(magnitudes.seeds) == 1 + 7 + 2 + 1
    assert json.loads((folder / "fit.json").read_text()) == whole.to_dict()
    assert "Fitted parameters" in (folder / "report.html").read_text("utf-8")

    loaded = fit(out=folder, resume=True)
    assert loaded.to_dict() == whole.to_dict()
    pd.testing.assert_frame_equal(loaded.refits, whole.refits)
    with pytest.raises(InvalidValueError, match="already holds"):
        fit(out=folder)


def test_a_users_file_with_the_name_of_a_table_is_not_replaced(magnitudes, rater, tmp_path):
    (tmp_path / "parameters.csv").write_text("mine")
    with pytest.raises(InvalidValueError, match=r"already holds parameters\.csv"):
        lab.fit(magnitudes, rater, out=tmp_path, **TINY)


def test_values_at_which_a_model_fails_are_avoided_and_counted(magnitudes, rater):
    ((task, build),) = rater.builders.items()

    def fragile(task, parameters, seed):
        if parameters["gain"] > 1:
            raise InvalidValueError("Too steep.")
        return build(task, parameters, seed)

    found = lab.fit(magnitudes, replace(rater, builders={task: fragile}), evaluations=60, **QUICK)
    assert found.parameters == pytest.approx({"gain": 0.6, "offset": 0.2}, abs=0.08)
    failed = (found.history["gain"] > 1).sum()
    assert any(f"at {failed} candidates" in note and "Too steep" in note for note in found.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parameters": {"gain": 1, "offset": 0}}, "no free parameter"),
        ({"evaluations": 0}, "evaluations is 0"),
        ({"minutes": 0}, "minutes is 0"),
        ({"bootstrap": 3}, "bootstrap is 3"),
        ({"backend": "spikes"}, "Did you mean 'spiking'"),
        ({"free": ["gian"]}, "Did you mean 'gain'"),
        ({"free": ["gain"], "parameters": {"gain": 1}}, "both held"),
        ({"free": ["gain"], "start": {"offset": 0}}, "is not free"),
        ({"start": {"gain": 9}}, "cannot be 9"),
        ({"measures": ["ratings"]}, "Did you mean 'rating'"),
        ({"hold_out": [{"bands": "faint"}]}, "Did you mean 'band'"),
        ({"hold_out": [{"band": "loud"}]}, "Known: 'faint'"),
        ({"hold_out": ["faint"]}, "Give a list of conditions"),
        ({"hold_out": [{"x": 1}, {"x": 2}, {"x": "3"}]}, "Every point"),
    ],
)
def test_a_mistake_is_refused_before_any_work(magnitudes, rater, options, message, tmp_path):
    with pytest.raises(CogvsaError, match=message):
        lab.fit(magnitudes, rater, out=tmp_path / "fit", **options)
    assert len(magnitudes.seeds) <= 1
    assert not (tmp_path / "fit").exists()


@pytest.mark.parametrize(
    ("lengths", "measure", "fitted"),
    [
        ([3, 4, 9], "spc", [4, 9]),
        ([3, 5], "spc", [3, 5]),
        ([4, 5], "p_whole_list", [4]),
    ],
)
def test_other_peoples_data_keep_the_experiments_held_out_conditions(lengths, measure, fitted):
    experiment = lab.find_experiment("serial-recall")
    figures = pd.DataFrame({"list_length": lengths, "measure": measure, "x": 1.0, "human": 0.5})
    target, _ = choose_target(experiment, figures, lab.read_human(experiment), None, None)
    assert target.points["list_length"].tolist() == fitted


def target(measures, human=0.5, **options):
    points = pd.DataFrame({"measure": measures, "human": human})
    return Target(points, **{"weights": {"a": 1}} | options)


def test_the_loss_leaves_out_the_models_own_sampling_error():
    scores = np.random.default_rng(0).binomial(1, 0.6, (6, 5000))
    assert target(["a"] * 5000).misfit(scores).loss == pytest.approx(0.1**2, abs=0.003)


def test_the_loss_weighs_measures_and_never_rewards_silence():
    both = target(["a", "b", "b"], weights={"a": 2, "b": 1})
    assert both.misfit(np.array([[0.6, 0.9, 0.5]])).loss == pytest.approx(2 * 0.01 + 0.16 / 2)
    silent, poor = (target(["a"]).misfit(np.array([[each]])).loss for each in (np.nan, 0))
    assert silent > poor


def test_a_measure_in_other_units_is_fitted_up_to_a_rising_line():
    ratings = target(["a"] * 3, [1.0, 2.0, 4.0], rescaled=["a"])
    assert ratings.misfit(np.array([[0.1, 0.2, 0.4]])).loss == pytest.approx(0)
    assert ratings.misfit(np.array([[0.4, 0.3, 0.1]])).loss > 1
