from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cogvsa.experiments.free_recall import experiment

from cogvsa import lab
from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.lab.free_recall import lag_crp, n_recalled, pfr, recall_rows, spc

STUDIES = Path(__file__).parents[3] / "shared/studies/memory"
BY = ["subject"]

pytestmark = pytest.mark.filterwarnings("ignore:Every row of .* is taken to have")


def trials(*recalls, items="abcd", subject=1):
    return pd.DataFrame(
        {"subject": subject, "trial": trial, **row}
        for trial, said in enumerate(recalls, 1)
        for row in recall_rows(list(items), list(said))
    )


def test_words_count_once_wherever_they_are_reported():
    rows = trials("dcd", "xad", "")
    assert spc(rows, BY)[1].tolist() == pytest.approx([1 / 3, 0, 1 / 3, 2 / 3])
    assert n_recalled(rows, BY)[1] == pytest.approx(4 / 3)


def test_the_first_recall_passes_over_intrusions_and_empty_lists():
    assert pfr(trials("dc", "xad", "", "x"), BY)[1].tolist() == [0.5, 0, 0, 0.5]


def test_a_lag_is_possible_only_towards_a_word_that_is_still_to_be_recalled():
    # From b: -1, +1 (made), +2. From c: -2 (made), +1. From a: +3 (made).
    crp = lag_crp(trials("bcad"), BY)[1]
    assert crp.to_dict() == {-2: 1, -1: 0, 1: 0.5, 2: 0, 3: 1}


@pytest.mark.parametrize("said", ["axcd", "aacd"])
def test_steps_into_and_out_of_an_intrusion_or_a_repeat_are_skipped(said):
    assert lag_crp(trials(said), BY)[1].to_dict() == {-1: 0, 1: 1}


def test_subjects_are_scored_apart_and_one_who_recalls_nothing_has_no_curve():
    rows = pd.concat([trials("ab"), trials("ba", subject=2), trials("", subject=3)])
    crp = lag_crp(rows, BY)
    assert (crp[1, 1], crp[2, 1], crp[2, -1]) == (1, 0, 1)
    assert set(pfr(rows, BY).index.get_level_values("subject")) == {1, 2}
    assert n_recalled(rows, BY).tolist() == [2, 2, 0]


def test_recall_in_random_order_has_no_contiguity():
    rng, items = np.random.default_rng(0), "abcdefghijkl"
    rows = trials(*(rng.permutation(list(items))[:2] for _ in range(3000)), items=items)
    assert lag_crp(rows, BY).to_numpy() == pytest.approx(np.full(10, 1 / 11), abs=0.025)


def test_a_runs_own_trials_can_be_read_as_peoples(tmp_path):
    rows = trials("dcxa", "bcb", "ad")
    rows.to_csv(tmp_path / "trials.csv", index=False)
    figures = lab.read_human(experiment, tmp_path / "trials.csv").set_index("measure")
    assert figures.loc["lag_crp", "human"].tolist() == lag_crp(rows, BY).tolist()
    assert figures.iloc[0][experiment.columns].tolist() == [4, 1, 0, 0]


def test_two_words_in_one_output_position_are_refused(tmp_path):
    trials("ab").assign(output=[1, 1, -1, -1]).to_csv(tmp_path / "trials.csv", index=False)
    with pytest.raises(InvalidValueError, match="same output position"):
        lab.read_human(experiment, tmp_path / "trials.csv")


@pytest.mark.skipif(not STUDIES.exists(), reason="needs the published trials")
def test_published_trials_give_their_published_means():
    raw = STUDIES / "raw/grenfell_essam_ward2012/GEW.2012.E1.txt"
    names = {"subject": "Knownlength+subj", "trial": "trialnumber"}
    ours = lab.read_human(experiment, raw, names)
    theirs = lab.read_human(experiment, STUDIES / "data/grenfell_essam_ward2012_free.csv")
    both = theirs.merge(ours, on=[*experiment.columns, "measure", "x"])
    assert len(both) == 157
    for column in ("human", "human_se"):
        assert both[f"{column}_x"].tolist() == pytest.approx(both[f"{column}_y"].tolist(), abs=1e-4)


def events(table, kind):
    rows = table[table["trial_type"] == kind]
    return [
        f"{n}.{position} {item}" for n, position, item in rows[["list", "position", "item"]].values
    ]


def test_psifrs_table_has_every_word_studied_and_every_word_said():
    table = lab.psifr_table(trials("bxba", "", items="ab"))
    assert list(table) == ["subject", "list", "trial_type", "position", "item"]
    assert events(table, "study") == ["1.1 a", "1.2 b", "2.1 a", "2.2 b"]
    assert events(table, "recall") == ["1.1 b", "1.2 x", "1.3 b", "1.4 a"]


def test_psifrs_table_follows_the_order_of_output_in_serial_recall():
    one = pd.DataFrame({"position": [1, 2, 3], "item": [*"abc"], "response": ["a", None, "b"]})
    # The first trial is a session of two lists.
    parts = [(1, "forward"), (1, "forward"), (2, "backward")]
    rows = pd.concat(one.assign(subject=1, trial=n, direction=way) for n, way in parts)
    table = lab.psifr_table(rows, keep=["direction"])
    assert events(table, "recall") == ["1.1 a", "1.3 b", "2.1 a", "2.3 b", "3.1 b", "3.3 a"]
    assert table["direction"].iloc[-1] == "backward"


def test_other_trials_have_no_table_for_psifr():
    with pytest.raises(MismatchError, match="not trials of recall"):
        lab.psifr_table(pd.DataFrame({"subject": [1], "rt_s": [0.5]}))
