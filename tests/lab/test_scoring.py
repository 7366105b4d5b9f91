from pathlib import Path

import pandas as pd
import pytest

from cogvsa import lab
from cogvsa.lab.scoring import compare, summarise

EXPERIMENT = lab.find_experiment("serial-recall")
RAW = Path(__file__).parents[3] / "shared/studies/memory/raw/grenfell_essam_ward2012"


def test_each_subject_counts_once_and_errors_are_between_subjects():
    columns = ["subject", "trial", "position", "correct", "recalled"]
    rows = [(1, 1, 1, 1, 1), (1, 1, 2, 1, 1), (1, 2, 1, 1, 1), (1, 2, 2, 0, 1)]
    rows += [(2, 1, 1, 0, 1), (2, 1, 2, 0, 0)]
    responses = pd.DataFrame(rows, columns=columns).assign(list_length=2)
    summary = summarise(EXPERIMENT, responses, lab.read_human(EXPERIMENT).query("list_length == 2"))
    assert list(summary["measure"]) == ["p_correct", "p_item", "p_whole_list", "spc", "spc"]
    assert list(summary["model"]) == pytest.approx([0.375, 0.75, 0.25, 0.5, 0.25])
    assert list(summary["model_se"]) == pytest.approx([0.375, 0.25, 0.25, 0.5, 0.25])


def points(model):
    table = {"list_length": [2, 2, 3, 3], "human": [0.8, 0.6, 0.4, 0.2], "human_se": 0.05}
    return pd.DataFrame({**table, "model": model, "fitted": [True, True, True, False]})


def test_a_shifted_curve_has_a_perfect_r_but_not_a_perfect_rmse():
    score = compare(EXPERIMENT.measures[0], points([1.0, 0.8, 0.6, 0.4]))
    assert (score.r, score.rmse, score.points) == pytest.approx((1, 0.2, 4))
    assert (score.noise_rmse, score.baseline_rmse) == pytest.approx((0.05, 0.1))
    assert (score.fitted.points, score.predicted.points, score.predicted.r) == (3, 1, None)


def test_a_flat_model_has_no_correlation():
    score = compare(EXPERIMENT.measures[0], points(0.0))
    assert (score.r, score.rmse) == (None, pytest.approx(0.3**0.5))


@pytest.mark.skipif(not RAW.exists(), reason="the study's raw trials are not distributed")
def test_scoring_peoples_raw_trials_gives_the_human_figures():
    raw = pd.read_csv(RAW / "GEW.2012.E2.txt", sep=r"\s+")
    responses = pd.DataFrame(
        {
            "subject": raw.groupby(["TaskType", "subj"]).ngroup(),
            "trial": raw.groupby(["block", "list", "trialnumber"]).ngroup(),
            "list_length": raw["length"],
            "position": raw["serpos"],
            "correct": raw["writtenSP"] == raw["serpos"],
            "recalled": raw["writtenSP"] > 0,
        }
    )
    summary = summarise(EXPERIMENT, responses, lab.read_human(EXPERIMENT))
    assert list(summary["model"]) == pytest.approx(list(summary["human"]), abs=1e-4)
    assert list(summary["model_se"]) == pytest.approx(list(summary["human_se"]), abs=1e-4)
