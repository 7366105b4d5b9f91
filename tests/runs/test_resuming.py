import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from cogvsa import lab
from cogvsa.errors import InvalidValueError
from cogvsa.lab.runs.plans import plan
from cogvsa.lab.storage.fingerprints import fingerprint
from cogvsa.lab.storage.folders import FILES

pytestmark = pytest.mark.usefixtures("undrawn")


def test_a_killed_run_goes_on_from_its_finished_subjects_to_the_same_bytes(study, tables):
    study.die_in(3)
    options = "--model", study.model, "--backend", "ideal", "--workers", "1", "--out", "killed"
    command = [sys.executable, "-m", "cogvsa", "run", study.experiment, *options]
    assert subprocess.run(command, capture_output=True).returncode == -9
    assert os.listdir("killed") == ["unfinished"]
    with pytest.raises(InvalidValueError, match=r"killed holds unfinished work\. Add --resume"):
        study.run(out="killed")
    study.builds()

    study.run(out="killed", resume=True)
    assert [subject for subject, _ in study.builds()] == [3, 4]
    study.run(out="whole")
    assert tables("killed") == tables("whole")
    assert set(os.listdir("killed")) == {*FILES, "run-inputs"}


def test_a_finished_folder_is_loaded_and_left_as_it_is(study):
    first = study.run(out="out", resume=True)
    written = {path: path.stat().st_mtime_ns for path in Path("out").rglob("*")}
    study.builds()
    again = study.run(out="out", resume=True)
    assert not study.builds()
    assert again.measures == first.measures
    assert written == {path: path.stat().st_mtime_ns for path in Path("out").rglob("*")}


@pytest.mark.parametrize("finished", [False, True])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "seed was 0, not 1"),
        ({"subjects": 5}, "subjects was 4, not 5"),
        ({"trials": 1}, "trials was 2, not 1"),
        ({"backend": "spiking"}, "backend was ideal, not spiking"),
        ({"parameters": {"gain": 0.91}}, "gain was 0.9, not 0.91"),
        (("model.py", "Model(16", "Model(32"), "the model's code changed"),
        (("slope.py", "gain * level", "level * gain"), "the model's code changed"),
        (("study.py", "Step(0.1", "Step(0.2"), "the experiment's code or materials changed"),
        (("labels.txt", "007", "008"), "the experiment's code or materials changed"),
        (("people.csv", "0.2,0.2\n", "0.2,0.3\n"), "the human figures changed"),
    ],
)
def test_other_settings_are_refused_by_name(study, finished, change, message):
    study.run(out="out") if finished else study.interrupt(1, out="out")
    held = sorted(Path("out").rglob("*"))
    if isinstance(change, tuple):
        study.edit(*change)
    with pytest.raises(InvalidValueError, match=f"out was made with other settings: .*{message}"):
        study.run(out="out", resume=True, **change if isinstance(change, dict) else {})
    assert sorted(Path("out").rglob("*")) == held


def test_an_upgrade_is_refused_only_where_it_would_mix_subjects(study):
    study.run(out="finished")
    study.interrupt(1, out="begun")
    for path in (Path("finished/run.json"), Path("begun/unfinished/settings.json")):
        path.write_text(path.read_text().replace('"numpy": "', '"numpy": "0.'))
    study.run(out="finished", resume=True)
    with pytest.raises(InvalidValueError, match="numpy was 0"):
        study.run(out="begun", resume=True)


def test_without_a_named_folder_the_one_with_these_settings_is_resumed(study):
    study.interrupt(2, out=True)
    study.interrupt(2, out=True, trials=1)
    with pytest.raises(InvalidValueError, match=r"ratings-2 was made .* trials was 1, not 3"):
        study.run(resume=True, trials=3)
    assert study.run(resume=True).folder == Path("results/ratings")
    assert study.run(resume=True, trials=1).folder == Path("results/ratings-2")
    assert study.run(resume=True, trials=3).folder == Path("results/ratings-3")


def test_a_damaged_piece_is_simulated_again(study, tables):
    study.interrupt(3, out="out")
    piece = Path("out/unfinished/piece-subject-2.json")
    piece.write_bytes(piece.read_bytes()[:-40])
    study.builds()
    with pytest.warns(UserWarning, match="subject-2.json is damaged"):
        study.run(out="out", resume=True)
    assert [subject for subject, _ in study.builds()] == [2, 4]
    assert tables("out") == tables(study.run(out="whole").folder)


def test_a_failure_while_the_report_is_written_costs_no_build(study, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr("cogvsa.lab.storage.folders.report", None)
        with pytest.raises(TypeError) as caught:
            study.run(out="out", example=True)
    assert "keeps the finished work (5)" in caught.value.__notes__[0]
    study.builds()
    result = study.run(out="out", example=True, resume=True)
    assert not study.builds()
    assert result.example.traces["rating"].content.iloc[-1, 0] == result.trials["rating"][0]


def test_a_later_format_is_refused(study):
    study.interrupt(1, out="out")
    path = Path("out/unfinished/settings.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    with pytest.raises(InvalidValueError, match=r"format 2.*Upgrade"):
        study.run(out="out", resume=True)


def test_a_run_that_ends_before_its_first_subject_leaves_nothing(study):
    study.interrupt(0, out="new/deep")
    assert not Path("new").exists()


def test_a_model_from_a_script_is_known_by_its_code_and_what_that_reads(study):
    experiment = lab.find_experiment(study.experiment)
    theory = replace(lab.find_model(study.model, experiment), source=None)

    def digest(source):
        script = {"__name__": "__main__", "usual": theory.builders["Rating"]}
        exec(source, script)
        made = replace(theory, builders={"Rating": script["build"]})
        return plan(experiment, made, backend="ideal").settings["the model's code"]

    source = (
        "GAIN = 1\ndef changed(): return {'gain': GAIN}\n"
        "def build(task, _, seed):\n  return usual(task, changed(), seed)\n"
    )
    assert digest(source) == digest("OTHER = 2\n" + source.replace(":\n ", ':\n  "Says."\n '))
    assert digest(source) != digest(source.replace("GAIN = 1", "GAIN = 0.5"))
    assert digest(source) != digest(source.replace(": GAIN", ": GAIN / 2"))
    assert fingerprint(lambda f: f(low=1)) != fingerprint(lambda f: f(high=1))


def test_what_a_built_in_experiment_says_of_itself_is_no_setting(monkeypatch):
    def settings():
        return plan("hanoi", backend="ideal").settings

    before, kind = settings(), type(lab.find_experiment("hanoi"))
    for name, value in (("published", "Someone"), ("criteria", ()), ("sections", lambda *_: ())):
        monkeypatch.setattr(kind, name, value)
    assert settings() == before
    monkeypatch.setattr("cogvsa.experiments.hanoi.design.PROBLEMS", [])
    assert settings() != before
