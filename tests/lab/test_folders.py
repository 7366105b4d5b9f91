import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cogvsa import lab
from cogvsa.errors import InvalidValueError
from cogvsa.lab.runs.example import Example, Trace
from cogvsa.lab.storage.folders import FILES


@pytest.fixture
def result(magnitudes, rater):
    named = replace(rater, name="<script>$\\bad$")
    return lab.run(magnitudes, named, backend="ideal", subjects=1, workers=1)


def test_saving_never_replaces_results_and_the_report_stands_alone(result, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "fit.json").write_text("earlier")
    folder = lab.save(result, out)
    assert [path.read_text() for path in out.iterdir()] == ["earlier"]
    assert folder == tmp_path / "out-2"
    assert {path.name for path in folder.iterdir()} == set(FILES)
    assert json.loads((folder / "fit.json").read_text())["measures"]["rt_s"]["r"] is None

    page = (folder / "report.html").read_text(encoding="utf-8")
    assert set(re.findall(r'(?:src|href)="(\w+):?', page)) == {"data"}
    assert "<script" not in page
    for text in ("&lt;b&gt;Extra", "Inside one trial", "a rival", "no value for 1 of the points"):
        assert text in page


def test_the_numbers_survive_a_figure_that_fails(result, tmp_path):
    result.experiment.figure = lambda result: 1 / 0
    with pytest.raises(ZeroDivisionError):
        lab.save(result, tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == set(FILES[:4])


def test_only_a_folder_with_results_or_one_that_cannot_be_made_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    lab.check_folder(tmp_path)
    lab.check_folder(tmp_path / "new" / "deep")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
    with pytest.raises(InvalidValueError, match="Cannot write results"):
        lab.check_folder(tmp_path / "notes.txt" / "out")
    (tmp_path / "summary.csv").touch()
    with pytest.raises(InvalidValueError, match=r"already holds results \(summary.csv\)"):
        lab.check_folder(tmp_path)


def test_a_figure_has_a_panel_for_each_condition_with_its_own_numbers(result):
    panels = {axes.get_title(): axes for axes in lab.plot_measure(result, "rating").axes}
    assert list(panels) == ["faint", "strong", "medium"]
    for band, role in (("strong", "fitted"), ("medium", "predicted")):
        rows = result.rows("rating").query(f"band == '{band}'")
        lines = {line.get_label(): line.get_ydata() for line in panels[band].lines}
        np.testing.assert_allclose(lines[f"Model, {role}"], rows["model"])
        np.testing.assert_allclose(lines["a rival"], rows["human"] + 0.25)
        np.testing.assert_allclose(list(panels[band].containers[0][0].get_ydata()), rows["human"])


def test_a_trials_figure_names_what_was_held_and_shows_spikes_and_rules():
    t = np.arange(1, 201) * 0.005
    content = pd.DataFrame({"red": 1.0 * (t < 0.4), "blue": 1.0 * (t > 0.6), "green": 0.1}, t)
    trace = Trace("similarity", content, [np.array([0.1, 0.2]), np.array([]), np.array([0.7])])
    example = Example("", pd.DataFrame(), {"colour": trace}, [("swap", 0.4, 0.6)])
    raster, decoded, log = lab.plot_trial(example).axes
    assert raster.lines[0].get_xydata().tolist() == [[0.1, 0], [0.2, 0], [0.7, 2]]
    assert [text.get_text() for text in decoded.texts] == ["red", "blue"]
    assert [label.get_text() for label in log.get_yticklabels()] == ["swap"]
