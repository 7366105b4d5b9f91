import json
import shlex
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cogvsa import lab
from cogvsa.cli import main
from cogvsa.compiler import Lesion
from cogvsa.errors import CogvsaError, InvalidValueError
from cogvsa.lab.fitting import sweeping
from cogvsa.lab.style import png
from cogvsa.tasks import Parameter

IDEAL = {"backend": "ideal", "workers": 1}
GRID = {"gain": np.array([0.3, 0.6, 0.9]), "offset": [0.2, 0]}


def test_each_cell_is_the_run_at_its_values_however_the_work_is_cut(magnitudes, rater, monkeypatch):
    swept = lab.sweep(magnitudes, rater, parameters=GRID, **IDEAL)
    assert " ".join(swept.table) == "gain offset band measure x human human_se model model_se"
    assert len(swept.table) == 6 * 12
    run = lab.run(magnitudes, rater, parameters={"gain": 0.9, "offset": 0.2}, **IDEAL)
    cell = swept.table.query("gain == 0.9 and offset == 0.2").iloc[:, 2:].reset_index(drop=True)
    pd.testing.assert_frame_equal(cell, run.summary.drop(columns="fitted"))
    rows = swept.rows("rating").set_index(["gain", "offset"])
    assert rows.loc[(0.9, 0.2), "rmse"] == run.measures["rating"].rmse
    # The intensities average 0.5.
    assert rows["model"].tolist() == pytest.approx([g / 2 + o for g, o in rows.index], abs=0.02)

    monkeypatch.setattr(sweeping, "AT_ONCE", 8)
    spread = lab.sweep(magnitudes, rater, parameters=GRID, backend="ideal", workers=2)
    pd.testing.assert_frame_equal(spread.table, swept.table)


def test_the_command_scans_dimension_and_lesions(last_word, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("mine.csv").write_text("list_length,measure,x,mean\n2,spc,2,.9\n")
    options = "--set dimensions=32,64 --set noise=0 --lesion response=0:1:2 --human mine.csv --json"
    small = "--backend ideal --subjects 1 --trials 2 --workers 1"
    with pytest.raises(SystemExit, match="0"):
        main(["sweep", "serial-recall", "--model", str(last_word), *f"{options} {small}".split()])
    record, folder = json.loads(capsys.readouterr().out), Path("results/serial-recall-sweep")
    assert record == json.loads((folder / "sweep.json").read_text())
    assert record["axes"] == {"dimensions": [32, 64], "lesion_response": [0, 1]}
    assert record["parameters"] == {"noise": 0}
    cells = pd.read_csv(folder / "agreement.csv")
    assert cells["model"].tolist() == [1, 0, 1, 0]
    assert cells["neurons"][0] < cells["neurons"][2]
    assert (folder / "figure.png").read_bytes().startswith(b"\x89PNG")


def test_an_interrupted_sweep_resumes_and_a_finished_one_is_kept(magnitudes, rater, tmp_path):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    def sweep(gains=(0.3, 0.6), **options):
        magnitudes.seeds.clear()
        return lab.sweep(magnitudes, rater, parameters={"gain": gains}, **IDEAL, **options)

    whole, out = sweep(), tmp_path / "sweep"
    with pytest.raises(KeyboardInterrupt):
        sweep(out=out, progress=interrupt)
    with pytest.raises(InvalidValueError, match=r"gain was \[0.3, 0.6\], not \[0.3, 0.7\]"):
        sweep((0.3, 0.7), out=out, resume=True)
    # Each call also checks the description once.
    for simulated in (1, 0):
        resumed = sweep(out=out, resume=True)
        assert len(magnitudes.seeds) == 1 + simulated
        assert resumed.to_dict() == whole.to_dict()
        pd.testing.assert_frame_equal(resumed.table, whole.table)
    with pytest.raises(InvalidValueError, match="already holds"):
        sweep(out=out)


def test_a_cell_that_cannot_be_run_is_blank_and_costs_no_other(magnitudes, rater):
    ((task, build),) = rater.builders.items()

    def fragile(task, parameters, seed):
        return build(task, {**parameters, "gain": parameters["gain"] or "none"}, seed)

    rater = replace(rater, builders={task: fragile})
    with pytest.warns(UserWarning, match="1 of the cells, which are blank. The first is gain 0:"):
        swept = lab.sweep(magnitudes, rater, parameters={"gain": [1, 0, 0.5]}, **IDEAL)
    assert swept.rows("rating")["model"].isna().tolist() == [False, True, False]


@pytest.mark.parametrize(("levels", "panels"), [(2, 2 * 3), (7, 3 * 2)])
def test_a_third_axis_gives_rows_of_panels_until_they_are_too_many(
    magnitudes, rater, levels, panels
):
    idle = Parameter("x", 0, 0, 9, "Has the name of a column")
    rater = replace(rater, parameters=[*rater.parameters, idle])
    grid = {"gain": [0.5, 1], "offset": [0, 0.1], "x": range(levels)}
    figure = lab.plot_sweep(lab.sweep(magnitudes, rater, parameters=grid, subjects=1, **IDEAL))
    assert len(figure.axes) == panels
    assert png(figure, 20)
    assert "x_" in figure.axes[0].get_title() + figure.axes[-1].get_xlabel()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parameters": {"gain": 1}}, "needs several values"),
        ({"parameters": {"gain": []}}, "from 1 to 2000 values"),
        ({"parameters": {"gain": count()}}, "from 1 to 2000 values"),
        ({"parameters": {"gain": range(50), "offset": range(50)}}, "50 x 50 cells"),
        ({"parameters": {"gain": [1, 1.0]}}, "a value twice"),
        ({"parameters": {"gain": [1, 2]}}, "cannot be 2"),
        ({"parameters": {"gain": "1,2"}}, "finite number"),
        ({"parameters": {"gian": [0, 1]}}, "Did you mean 'gain'"),
        ({"lesions": {"all": [0, Lesion(2)]}}, "from 0 to 1"),
        ({"lesions": {"nothing": [0, 1]}}, "Unknown part"),
    ],
)
def test_a_mistake_is_refused_before_any_work(magnitudes, rater, options, message, tmp_path):
    with pytest.raises(CogvsaError, match=message):
        lab.sweep(magnitudes, rater, out=tmp_path / "sweep", **options)
    assert not (tmp_path / "sweep").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sweep serial-recall --set dimensions=32:64", "FIRST:LAST:COUNT"),
        ("sweep serial-recall --set dimensions=32:64:999999999999", "count from 2 to 2000"),
        ("sweep serial-recall --set dimensions=32 --set dimensions=64", "twice"),
        ("fit serial-recall --hold-out 3", "COLUMN=LEVEL"),
        ("fit serial-recall --hold-out list_length=3,4+x=4", "Unknown x to hold out '4'"),
        ("fit serial-recall --free dimensions,zzz", "parameter 'zzz'"),
    ],
)
def test_a_mistyped_option_gets_one_line(arguments, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(shlex.split(arguments))
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_cell_that_lacks_its_slowest_points_does_not_look_fast(magnitudes, rater):
    # Without an offset, no faint intensity gets a response.
    with pytest.warns(UserWarning, match="no value for some points of rt_s"):
        swept = lab.sweep(magnitudes, rater, parameters={"offset": [0, 0.3]}, **IDEAL)
    times = swept.rows("rt_s").set_index("offset")
    assert times.loc[0, ["model", "model_se", "rmse"]].isna().all()
    assert (times.loc[0, "points"], times.loc[0.3, "points"]) == (2, 3)
    assert times.loc[0.3, "model"] > 0
    assert swept.table.query("offset == 0 and measure == 'rt_s'")["model"].count() == 2
