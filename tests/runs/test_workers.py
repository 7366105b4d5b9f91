import os
import threading
from functools import partial

import numpy as np
import pandas as pd
import pytest

from cogvsa.errors import CogvsaError, InvalidValueError
from cogvsa.lab.runs.subjects import Session
from cogvsa.lab.runs.workers import spread
from cogvsa.lab.storage.pieces import Pieces


def test_a_dead_local_worker_costs_only_the_subjects_that_were_running(study):
    alone = study.run(subjects=6)
    study.builds()
    study.die_in(5)
    spread_out = study.run(subjects=6, workers=2)
    built = [subject for subject, process in study.builds() if process != os.getpid()]
    assert built.count(5) == 2
    assert len(built) <= 6 + 2
    pd.testing.assert_frame_equal(spread_out.trials, alone.trials, check_exact=True)


def test_a_job_that_keeps_killing_its_worker_ends_the_work(monkeypatch):
    monkeypatch.setattr("cogvsa.lab.runs.workers.DEATHS", 1)
    with pytest.raises(CogvsaError, match="worker process died"):
        spread([partial(os._exit, 1)] * 2, workers=2)


def test_a_job_that_cannot_travel_is_named():
    with pytest.raises(InvalidValueError, match=r"cannot be sent to a worker .*lock"):
        spread([threading.Lock().locked] * 2, workers=2)


def test_a_kept_piece_comes_back_exactly(tmp_path):
    cells = {
        "whole": [1, 2**60],
        "narrow": np.float32([0.1, np.inf]),
        "text": ["007", None],
        "blank": [None, None],
        "gaps": [0.1 + 0.2, None],
        "mixed": [(1, "a"), np.float32(0.1)],
        "flags": [True, None],
        "nullable": pd.array([1, None]),
        0: [{"a": {1}}, [np.str_("b")]],
    }
    tables = [pd.DataFrame(cells), pd.DataFrame(cells, [0.5, 1.5]), pd.DataFrame([])]
    with Pieces(tmp_path, {}, records=[Session]) as kept:
        for table in tables:
            kept.keep("../a", Session(table, 5, ["part"]))
            back = kept.among(["../a", "b"])["../a"]
            pd.testing.assert_frame_equal(back.responses, table, check_exact=True)
            assert back.responses.to_csv() == table.to_csv()
            assert (back.neurons, back.saturated) == (5, ["part"])
    assert not os.listdir(tmp_path)


def test_a_result_that_cannot_be_kept_is_still_returned(tmp_path):
    with Pieces(tmp_path, {}) as kept, pytest.warns(UserWarning, match="type complex"):
        assert spread([complex], kept=kept) == [0j]


def test_workers_follow_a_change_of_folder(tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        assert spread([os.getcwd, os.getcwd], workers=2) == [os.getcwd()] * 2
