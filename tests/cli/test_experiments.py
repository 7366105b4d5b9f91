import json
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from cogvsa import lab
from cogvsa.cli import main
from cogvsa.lab import Design

MODEL = Path(__file__).parents[1] / "lab" / "last_word.py"
SMALL = ["--backend", "ideal", "--subjects", "2", "--trials", "1", "--workers", "1"]


@pytest.fixture
def cogvsa(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.csv").write_text("list_length,measure,x,mean\n3,spc,1,.9\n3,spc,2,.6\n3,spc,3,.8\n")

    def call(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        return ended.value.code, *capsys.readouterr()

    return call


def test_a_run_writes_the_documented_files_and_prints_only_json(cogvsa):
    Path("loud.py").write_text("print('loading')\n" + MODEL.read_text())
    options = "--model", "loud.py", "--set", "noise=0.02", "--seed", "3", "--out", "a/b", "--json"
    status, out, _ = cogvsa("run", "serial-recall", *SMALL, *options)
    record = json.loads(out)
    assert (status, record) == (0, json.loads(Path("a/b/fit.json").read_text()))
    expected = {
        "format": 1,
        "experiment": "serial-recall",
        "backend": "ideal",
        "seed": 3,
        "subjects": 2,
        "parameters": {"noise": 0.02, "dimensions": 64},
        "free_parameters": ["noise"],
    }
    assert {key: record[key] for key in expected} == expected
    assert record["neurons"] > 0
    assert "nengo" in record["versions"]

    summary = pd.read_csv("a/b/summary.csv")
    assert " ".join(summary) == "list_length measure x human human_se model model_se"
    spc, score = summary.query("measure == 'spc'"), record["measures"]["spc"]
    assert score["points"] == len(spc) == 21
    assert score["r"] == pytest.approx(spc["human"].corr(spc["model"]))
    assert score["rmse"] == pytest.approx(((spc["human"] - spc["model"]) ** 2).mean() ** 0.5)
    assert len(pd.read_csv("a/b/trials.csv")) == 2 * 21
    assert Path("a/b/figure.png").read_bytes().startswith(b"\x89PNG")


def test_a_second_run_gets_a_new_folder_but_a_named_one_is_refused(cogvsa):
    command = "run", "serial-recall", "--model", MODEL, "--human", "mine.csv", *SMALL
    for folder in ("serial-recall", "serial-recall-2"):
        status, out, _ = cogvsa(*command)
        assert status == 0
        assert str(Path("results", folder, "report.html")) in out
        assert "0.635" in out  # The RMSE of 0, 0, 1 against the file's means.
    status, out, err = cogvsa(*command, "--out", "results/serial-recall")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "already holds results" in err


def test_a_spiking_run_reports_spikes(cogvsa):
    options = "--model", MODEL, "--set", "dimensions=32", "--subjects", "1", "--trials", "1"
    status, out, _ = cogvsa("run", "serial-recall", *options, "--human", "mine.csv", "--workers", 1)
    assert (status, "Backend: spiking" in out) == (0, True)
    assert list(pd.read_csv("results/serial-recall/summary.csv")["model"]) == [0, 0, 1]
    assert "the spikes of a sample" in Path("results/serial-recall/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run serial-recal", "Did you mean 'serial-recall'"),
        ("run serial-recall --set noise", "Write NAME=VALUE"),
        ("run serial-recall --set noise=loud", "Write NAME=VALUE"),
        ("run serial-recall --set [zzz]=1", "parameter '[zzz]'"),
        ("run serial-recall --model absent.py", "no Python file absent.py"),
        ("run serial-recall --model absent", "Unknown model 'absent'"),
        ("run serial-recall --backend quantum", "Unknown backend 'quantum'"),
        ("run serial-recall --human .", "Cannot read ."),
        ("run serial-recall --out mine.csv", "Cannot write results in mine.csv"),
        ("fit serial-recall --minutes -1", "minutes is -1"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2_and_leaves_nothing(cogvsa, arguments, message):
    status, out, err = cogvsa(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert [path.name for path in Path().iterdir()] == ["mine.csv"]


def test_the_command_that_a_fit_prints_gives_the_fits_own_figures(cogvsa, monkeypatch):
    experiment = lab.find_experiment("serial-recall")
    for design in ("fitting", "full"):
        monkeypatch.setattr(experiment, design, Design(1, 2, [{"list_length": 2}]))
    options = "--model", MODEL, "--evaluations", "12", "--workers", "1", "--no-confirm"
    status, out, _ = cogvsa("fit", "serial-recall", *options)
    command = shlex.split(out.splitlines()[-1])
    assert (status, command[:2]) == (0, ["cogvsa", "run"])
    rerun = json.loads(cogvsa(*command[1:], "--backend", "ideal", "--workers", "1", "--json")[1])
    fitted = json.loads(cogvsa("fit", "serial-recall", *options, "--json")[1])
    assert fitted.pop("search")["evaluations"] == 12
    assert fitted.pop("confirmation") is None
    assert rerun == fitted


def test_list_shows_which_model_takes_which_experiment(cogvsa):
    listing = json.loads(cogvsa("list", "--json")[1])
    model = next(each for each in listing["models"] if "serial-recall" in each["experiments"])
    status, out, _ = cogvsa("list")
    assert status == 0
    for name in ("serial-recall", model["name"], model["parameters"][0]["name"]):
        assert name in out


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "cogvsa", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "serial-recall" in done.stdout
    assert "typer" in done.stderr
    assert "numpy" not in done.stderr
