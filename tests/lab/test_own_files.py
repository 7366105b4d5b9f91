import json
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from cogvsa import lab
from cogvsa.cli import main
from cogvsa.errors import CogvsaError
from cogvsa.tasks import Parameter

SMALL = {"backend": "ideal", "subjects": 2, "trials": 2, "workers": 1, "example": False}


@pytest.fixture
def starters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab.new_experiment("study.py")
    lab.new_model("model.py", "study.py")


def edit(file, old, new):
    """Changes a file, and returns the number of the line that was changed."""
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new, 1))
    return text[: text.index(old)].count("\n") + 1


def test_the_starters_meet_and_give_the_same_in_worker_processes(starters):
    # A neighbour that workers cannot import, and a cache that pickle cannot find by name.
    Path("timing.py").write_text("from functools import cache\n@cache\ndef shown():\n return 0.3\n")
    edit("study.py", "from cogvsa import Step", "import timing\nfrom cogvsa import Step")
    edit("study.py", "Step(0.3,", "Step(timing.shown(),")
    here = lab.run("study.py", "model.py", **SMALL)
    there = lab.run("study.py", "model.py", **SMALL | {"workers": 2})
    pd.testing.assert_frame_equal(here.trials, there.trials)
    assert here.summary["model"].iloc[0] > here.summary["model"].iloc[-1]
    assert list(here.summary["fitted"]) == [True, False, True, False, True]
    assert "made-up" in here.people
    assert here.to_dict()["measures"]["accuracy"]["ceiling"]["people"] == 12

    line = edit("study.py", "int(response == word)", "1 / 0")
    with pytest.raises(CogvsaError, match=f"^study.py, line {line}: ZeroDivisionError"):
        lab.run("study.py", "model.py", **SMALL | {"workers": 2})


def test_a_starter_never_overwrites(starters):
    before = Path("study_made_up.csv").read_text()
    Path("study.py").unlink()
    for call in (lambda: lab.new_experiment("study.py"), lambda: lab.new_model("model.py")):
        with pytest.raises(CogvsaError, match="exists already"):
            call()
    assert (Path("study.py").exists(), Path("study_made_up.csv").read_text()) == (False, before)


def test_an_experiment_runs_before_there_are_human_figures(starters):
    text = re.sub(r"    (human|authors|provenance) = .*\n", "", Path("study.py").read_text())
    curve = 'Measure("curve", "Recalled", Mean("correct", "letter"), x_label="First letter")'
    text = text.replace("bounds=(0, 1))]", f"bounds=(0, 1)), {curve}]")
    Path("study.py").write_text(text.replace('[{"word"', '[{"letter": ord(word[0]), "word"'))
    result = lab.run("study.py", "model.py", **SMALL, out="out")
    assert result.rows("accuracy")["delay"].tolist() == [0.5, 1, 2, 4, 8]
    assert len(result.rows("curve")) == len(result.trials.groupby(["delay", "letter"]))
    assert not result.summary["fitted"].any()
    assert "What the model predicts" in Path("out/report.html").read_text("utf-8")
    with pytest.raises(CogvsaError, match="--human"):
        lab.fit("study.py", "model.py")


def test_a_model_may_import_the_task_or_share_its_file(starters):
    expected = lab.run("study.py", "model.py", **SMALL).trials
    edit("model.py", '{"DelayedRecall": build}', "{DelayedRecall: build}")
    Path("both.py").write_text(Path("study.py").read_text() + Path("model.py").read_text())
    edit("model.py", "from cogvsa", "from study import DelayedRecall\nfrom cogvsa")
    for files in (["study.py", "model.py"], ["both.py"]):
        pd.testing.assert_frame_equal(lab.run(*files, **SMALL).trials, expected)


@pytest.mark.parametrize(
    ("file", "old", "new", "at", "message"),
    [
        ("study.py", "class Study(Experiment):", "class Study(Experiment)", "", "SyntaxError"),
        (
            "study.py",
            'condition["delay"]',
            'condition["dealy"]',
            "",
            "Did you mean 'delay'?",
        ),
        ("study.py", 'prompt="recall"', 'promt="recall"', "", "Did you mean 'prompt'"),
        ("study.py", 'symbol("response")', 'symbol("respons")', "", "Did you mean 'response'"),
        ("study.py", 'Mean("correct")', 'Mean("corect")', "human =", "no column 'corect'"),
        ("study.py", 'Mean("correct")', "lambda rows, by: 0.5", "", "a Series indexed by"),
        ("study.py", "= DelayedRecall", "= DelayedRecall()", "", "task_type to a Task class"),
        ("study.py", '{"delay": each}', '{"dealy": each}', "", "a level for every factor"),
        ("study.py", "        return [", "        [", "def trial", "returned None"),
        ("study.py", 'name = "study"', "pass", "class Study", "name to a name"),
        ("study.py", '["recall"]}', '"recall"}', "", "a list of symbols"),
        ("study.py", '["recall"]}', '["recall", 7]}', "", "a list of symbols"),
        ("model.py", 'p["decay"]', 'p["decai"]', "", "'decai'. Did you mean 'decay'?"),
        ("model.py", '"decay", 4.0', '"decay", 40.0', "", "'decay' cannot be 40"),
        ("model.py", 'cleanup("response"', 'cleanup("answer"', "def build", "needs a part named"),
        ("model.py", "trace.set(word)", "trace.set(2 * trace + word)", "def build", "length"),
        ("model.py", '{"DelayedRecall"', '{"DelayRecall"', "theory =", '{"DelayedRecall": build}'),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(starters, file, old, new, at, message):
    line = edit(file, old, new)
    line = edit(file, at, at) if at else line
    with pytest.raises(CogvsaError, match=f"^{file}, line {line}: .*{re.escape(message)}"):
        lab.run("study.py", "model.py", **SMALL)


@pytest.mark.parametrize(
    "name",
    # The others take seconds to build or need a corpus.
    sorted(set(lab.experiments()) - {"digit-matrices", "sandia-matrices", "word-similarity"}),
)
def test_a_starter_takes_each_experiment_and_its_trials_read_back(name, tmp_path):
    experiment = lab.find_experiment(name)
    lab.new_model(model := tmp_path / "mine.py", name)
    result = lab.run(name, model, **SMALL | {"subjects": 1, "trials": 1})
    result.trials.to_csv(path := tmp_path / "trials.csv", index=False)
    both = result.summary.dropna(subset="model").drop(columns=["human", "human_se"])
    both = both.merge(lab.read_human(experiment, path), how="left")
    assert len(both) > 1
    assert list(both["human"]) == pytest.approx(list(both["model"]))


@pytest.mark.parametrize("name", lab.models())
def test_the_copy_of_a_built_in_model_has_its_parameters_and_mechanism(name, tmp_path):
    experiment = lab.find_experiment(lab.new_model(tmp_path / "mine.py", start_from=name))
    theory, copy = lab.models()[name], lab.find_model(tmp_path / "mine.py", experiment)
    settings, needed = copy.settings(experiment.name), {"task": experiment.task_type}
    assert settings.keys() >= theory.settings(experiment.name, **needed).keys()
    for key, each in settings.items():
        assert each == replace(theory.settings(experiment.name)[key], task=None)
    assert "reinstatement" not in settings
    original, copied = (each.builder(experiment.task_type) for each in (theory, copy))
    assert (copied.__name__, copied is original) == (original.__name__, False)


def test_a_variant_fixes_adds_and_extends_in_every_experiment():
    theory, experiment = lab.models()["working-memory"], lab.find_experiment("backward-recall")
    variant = theory.variant(
        "changed",
        fixed={"recency": 0},
        parameters=[Parameter("hum", 0.1, 0, 1, "New")],
        extend=lambda model, task, p: model.noise("hum", p["hum"]),
    )
    for name in ("serial-recall", "backward-recall"):
        recency, hum = (variant.settings(name)[each] for each in ("recency", "hum"))
        assert (recency.value, recency.free, hum.free) == (0, False, True)
    task = experiment.task([], 0)
    assert set(variant.build(task).parts) - set(theory.build(task).parts) == {"hum"}


def test_models_are_compared_on_the_same_trials_in_one_report(starters, capsys):
    command = "run study.py --model model.py --model model.py --set model-2.decay=0.5 --out out"
    command += " --backend ideal --subjects 2 --trials 2 --workers 1"

    def cogvsa(more=""):
        with pytest.raises(SystemExit) as ended:
            main((command + more).split())
        return ended.value.code, *capsys.readouterr()

    status, out, _ = cogvsa()
    assert (status, "Noise ceiling for accuracy" in out) == (0, True)
    table = pd.read_csv("out/comparison.csv", index_col="model")
    assert table["free_parameters"].to_dict() == {"model": 2, "model-2": 2}
    assert table["rmse"]["model"] == pytest.approx(
        lab.run("study.py", "model.py", **SMALL).measures["accuracy"].rmse
    )
    assert table["rmse"]["model"] < table["rmse"]["model-2"]
    page = Path("out/report.html").read_text("utf-8")
    assert 'href="model-2/report.html"' in page
    assert "Split-half r" in page
    assert "already holds a comparison" in cogvsa()[2]
    assert "Did you mean 'model-2.decay'" in cogvsa(" --set model-2.decai=1")[2]
    written = json.loads(Path("out/comparison.json").read_text())
    assert json.loads(cogvsa(" --resume --json")[1]) == written


def test_runs_beside_other_people_are_not_compared(starters):
    Path("other.csv").write_text("delay,measure,mean\n1,accuracy,0.5\n")
    runs = [lab.run("study.py", "model.py", human=file, **SMALL) for file in (None, "other.csv")]
    with pytest.raises(CogvsaError, match="not set beside the same human figures"):
        lab.ModelComparison.of(runs)
