import json
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from cogvsa import Lesion, lab
from cogvsa.cli import main
from cogvsa.errors import InvalidValueError

RELEASED = Path(__file__).with_name("released")

pytestmark = pytest.mark.usefixtures("undrawn")


def test_a_folder_loads_as_it_was_saved_without_running_its_code(study):
    result = study.run(out="out", parameters={"gain": 0.7})
    shutil.rmtree(study.home)
    for path in Path("out").rglob("*.py"):
        path.write_text("raise SystemExit")
    loaded = lab.load("out")
    pd.testing.assert_frame_equal(loaded.trials, result.trials, check_dtype=False)
    pd.testing.assert_frame_equal(loaded.summary, result.summary, rtol=1e-9)
    assert set(loaded.trials["label"]) == {"007", "null", "NA"}
    assert (loaded.measures, loaded.parameters) == (result.measures, result.parameters)
    assert loaded.measures["rating"].ceiling.people == 4
    assert loaded.to_dict() == result.to_dict()
    assert "Rating" in [text.get_text() for text in lab.main_figure(loaded).texts]


def test_a_folder_of_the_first_release_loads(tmp_path):
    loaded = lab.load(RELEASED)
    assert (loaded.experiment.name, loaded.subjects, len(loaded.trials)) == ("hanoi", 1, 15)
    stored = json.loads((RELEASED / "fit.json").read_text())
    assert loaded.measures["latency"].rmse == stored["measures"]["latency"]["rmse"]
    assert set(loaded.summary.query("fitted")["measure"]) == {"latency"}
    assert sum(each.free for each in loaded.parameters.values()) == 3
    assert lab.load(lab.save(loaded, tmp_path / "copy")).measures == loaded.measures


def test_a_folder_of_the_first_release_runs_again_but_is_not_resumed(recwarn):
    again = lab.rerun(RELEASED, workers=1)
    assert list(again.trials["latency"]) == pytest.approx(
        list(lab.load(RELEASED).trials["latency"]), abs=0.02
    )
    with pytest.raises(InvalidValueError, match="no record of its settings"):
        lab.run("hanoi", backend="ideal", subjects=1, trials=1, out=RELEASED, resume=True)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("fit.json", None, "Cannot read .*fit.json"),
        ("fit.json", "[", "fit.json is damaged"),
        ("fit.json", '{"format": 9}', "format 9"),
        ("fit.json", '{"format": 1}', "does not hold the files of a run"),
        ("summary.csv", "a,b", "does not hold the files of a run"),
        ("trials.csv", None, "Cannot read .*trials.csv"),
    ],
)
def test_a_damaged_folder_gets_a_message(tmp_path, name, content, message):
    path = shutil.copytree(RELEASED, tmp_path / "out") / name
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(InvalidValueError, match=message):
        lab.load(path.parent)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_rerun_needs_nothing_but_the_folder(study, tables):
    Path("mine.csv").write_text("level,measure,mean\n0.5,rating,0.41\n0.2,rating,0.3\n")
    study.run(out="out", human="mine.csv", seed=7, trials=3, parameters={"gain": 1 / 3})
    study.edit("slope.py", "gain * level", "0.5 * level")
    lab.rerun("out", workers=1, out="changed")
    shutil.rmtree(study.home)
    Path("mine.csv").unlink()
    lab.rerun(shutil.move("out", "moved"), workers=1, out="gone")
    assert tables("moved") == tables("changed") == tables("gone")


def test_peoples_trials_stay_out_of_the_folder_and_a_rerun_says_when_it_lacks_them(study, tables):
    shutil.copy(study.home / "people.csv", "theirs.csv")
    study.run(out="out", human="theirs.csv")
    assert not any(b"person" in each.read_bytes() for each in Path("out").rglob("*.*"))
    assert tables(lab.rerun("out", workers=1, out="again").folder) == tables("out")
    Path("theirs.csv").unlink()
    with pytest.warns(UserWarning, match="the people's trials changed.*stand in for theirs.csv"):
        lab.rerun("out", workers=1, out="means")
    assert tables("means")[:2] == tables("out")[:2]


def test_a_model_from_a_script_is_asked_for(study, tables):
    theory = replace(lab.find_model(study.model, None), source=None)
    lab.save(lab.run(study.experiment, theory, backend="ideal", workers=1), "out")
    with pytest.raises(InvalidValueError, match="The model 'rater' is not built in"):
        lab.rerun("out")
    assert tables(lab.rerun("out", model=theory, workers=1, out="again").folder) == tables("out")


@pytest.mark.parametrize(("status", "verdict"), [(0, "are identical to"), (1, "differ from")])
def test_the_command_says_whether_the_tables_are_the_same(study, capsys, status, verdict):
    study.run(out="out")
    if status:
        Path("out/trials.csv").write_text(Path("out/trials.csv").read_text().replace("007", "7"))
    with pytest.raises(SystemExit) as ended:
        main(["rerun", "out", "--workers", "1"])
    assert ended.value.code == status
    assert f"The tables {verdict} those of out." in capsys.readouterr().out


def test_a_rerun_never_takes_the_first_folder_for_its_own(study):
    first = study.run(out=True).folder
    assert lab.rerun(first, workers=1, out=True, resume=True).folder != first
    with pytest.raises(InvalidValueError, match="needs another folder"):
        lab.rerun(first, out=first, resume=True)


def test_people_are_left_out_of_the_copies_though_the_code_names_their_file(study):
    theirs = shutil.copy(study.home / "people.csv", study.home / "wave2.csv")
    code = Path(study.experiment)
    code.write_text(code.read_text() + '\nWAVES = ["wave2.csv"]\n')
    study.run(out="out", human=theirs)
    assert not any(b"person" in each.read_bytes() for each in Path("out").rglob("*.csv"))


def test_each_model_file_gets_the_package_that_lies_beside_it(tmp_path):
    for name in "ab":
        (tmp_path / name / "parts").mkdir(parents=True)
        (tmp_path / name / "parts" / "__init__.py").write_text("")
        (tmp_path / name / "parts" / "names.py").write_text(f"NAME = {name!r}")
        (tmp_path / name / "model.py").write_text(
            "from cogvsa import Theory\nfrom parts.names import NAME\n"
            "theory = Theory(NAME, '', [], {})"
        )
    assert [lab.find_model(tmp_path / name / "model.py", None).name for name in "ab"] == ["a", "b"]


def again(folder, capsys):
    with pytest.raises(SystemExit) as ended:
        main(["rerun", folder, "--workers", "1", "--out", "again"])
    printed = capsys.readouterr()
    assert "may differ" not in printed.err
    assert ended.value.code == 0
    return printed.out


def test_a_fit_is_repeated_with_its_old_model_as_far_as_its_time_let_it_go(study, capsys):
    study.edit("model.py", "1e999", "2")
    first = lab.fit(
        study.experiment,
        study.model,
        start={"gain": 0.6},
        hold_out=[{"level": 0.5}],
        subjects=2,
        trials=1,
        minutes=1e-9,
        bootstrap=40,
        confirm=False,
        seed=3,
        workers=1,
        out="out",
    )
    assert first.timed_out
    study.edit("slope.py", "gain * level", "0.5 * level")
    assert "The tables are identical" in again("out", capsys)
    second = lab.load_fit("again")
    assert (second.parameters, len(second.history)) == (first.parameters, len(first.history))
    assert second.result.measures["rating"].predicted.points == 1
    closing = lab.rerun("out/ideal", workers=1)
    assert list(closing.summary["fitted"]) == [True, False, True]


def test_a_sweep_is_loaded_and_repeated_without_its_model_file(study, capsys):
    first = lab.sweep(
        study.experiment,
        study.model,
        parameters={"gain": [0.5, 1]},
        lesions={"all": [Lesion(0, True), Lesion(0.5, True)]},
        backend="ideal",
        subjects=2,
        seed=3,
        workers=1,
        out="out",
    )
    study.model.unlink()
    loaded = lab.load_sweep("out")
    pd.testing.assert_frame_equal(loaded.table, first.table, check_dtype=False)
    assert lab.plot_sweep(loaded).axes
    assert "The tables are identical" in again("out", capsys)
    assert lab.load_sweep("again").to_dict() == first.to_dict()
    with pytest.raises(InvalidValueError, match=r"holds a sweep, and not a run.*load_sweep"):
        lab.load("out")
