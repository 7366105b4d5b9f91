import numpy as np
import pandas as pd
import pytest

from cogvsa import lab
from cogvsa.errors import InvalidValueError
from cogvsa.lab.fitting import misfit
from cogvsa.lab.search import Misfit, Search


def test_a_fit_recovers_parameters_and_is_blind_to_held_out_conditions(magnitudes, rater):
    found = lab.fit(magnitudes, rater, evaluations=60, workers=1)
    assert found.parameters == pytest.approx({"gain": 0.6, "offset": 0.2}, abs=0.04)
    rating = found.result.measures["rating"]
    assert rating.fitted.rmse < 0.03
    assert rating.predicted.rmse == pytest.approx(4.5, abs=0.05)
    assert (len(found.history), found.timed_out) == (60, False)


def test_a_held_parameter_stays_and_a_lone_one_is_found(magnitudes, rater):
    found = lab.fit(magnitudes, rater, parameters={"offset": 0.2}, evaluations=36, workers=1)
    assert found.parameters == pytest.approx({"gain": 0.6}, abs=0.04)
    assert found.result.parameters["offset"].value == 0.2


def test_a_fit_repeats_exactly_and_on_subjects_that_no_run_has(magnitudes, rater):
    first = lab.fit(magnitudes, rater, evaluations=12, workers=1)
    searched = set(magnitudes.seeds[: 1 + len(first.history)])
    magnitudes.seeds.clear()
    lab.run(magnitudes, rater, backend="ideal", subjects=10, workers=1)
    assert searched.isdisjoint(magnitudes.seeds)
    assert lab.fit(magnitudes, rater, evaluations=12, workers=1).parameters == first.parameters


def test_a_fit_stops_when_its_time_is_up(magnitudes, rater):
    found = lab.fit(magnitudes, rater, evaluations=10**6, minutes=1e-9, workers=1)
    assert (found.timed_out, set(found.history["generation"])) == (True, {1})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parameters": {"gain": 1, "offset": 0}}, "no free parameter"),
        ({"evaluations": 0}, "evaluations is 0"),
        ({"minutes": 0}, "minutes is 0"),
    ],
)
def test_a_fit_that_cannot_search_is_refused(magnitudes, rater, options, message):
    with pytest.raises(InvalidValueError, match=message):
        lab.fit(magnitudes, rater, **options)


def error_after_the_usual_budget(seed):
    rng, x = np.random.default_rng(seed), np.linspace(0, 1, 30)

    def curve(point):
        level, first, fall, last, rise = point
        evidence = first * np.exp(-8 * fall * x) + last * np.exp(-8 * rise * (1 - x)) - level
        return 1 / (1 + np.exp(-6 * evidence))

    truth, search = curve([0.4, 0.6, 0.7, 0.6, 0.5]), Search([0.7, 0.3, 0.3, 0.9, 0.8], seed)
    for _ in range(18):
        points = search.ask()
        errors = [rng.binomial(16, curve(point)) / 16 - truth for point in points]
        search.tell(points, [Misfit(each @ each, each) for each in errors])
    return np.sqrt(np.mean((curve(search.conclude()[0]) - truth) ** 2))


def test_the_search_follows_a_noisy_valley():
    # One evaluation's noise is about 0.11, and CMA-ES without proposals ends near 0.05.
    assert np.median([error_after_the_usual_budget(seed) for seed in range(7)]) < 0.028


def summary(model, model_se=0.0, measure="a"):
    return pd.DataFrame({"measure": measure, "human": 0.5, "model": model, "model_se": model_se})


def test_the_loss_leaves_out_the_models_own_sampling_error():
    samples = np.random.default_rng(0).binomial(1, 0.6, (5000, 6))
    noisy = summary(samples.mean(axis=1), samples.std(axis=1, ddof=1) / 6**0.5)
    assert misfit(noisy, {"a": 1}).loss == pytest.approx(0.1**2, abs=0.003)


def test_the_loss_weighs_measures_and_never_rewards_silence():
    both = summary([0.6, 0.9], measure=["a", "b"])
    assert misfit(both, {"a": 2, "b": 0}).loss == pytest.approx(0.02)
    assert misfit(summary([np.nan]), {"a": 1}).loss > misfit(summary([0.0]), {"a": 1}).loss
