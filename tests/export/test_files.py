import json

import nengo
import nir
import numpy as np
import pytest

from cogvsa import CogvsaError, Model, lab, simulate
from cogvsa.backends.export import layout
from cogvsa.cli import main
from cogvsa.lab.inspection.specimens import find_specimen

PLAIN = """
from cogvsa import Model, Step
m = Model(8)
m.cleanup("answer", m.input("cue", ["red", "blue"]), among=["red", "blue"])
trial = [Step(0.05, cue="red")]
"""
THEORY = """
from cogvsa import Model, Parameter, Theory
from cogvsa.tasks import SerialRecall

def build(task, p, seed):
    m = Model(int(p["size"]), seed=seed)
    m.input("slot", task.slots)
    m.cleanup("response", m.input("word", task.words), among=task.words)
    return m

theory = Theory("echo", "Repeats", [Parameter("size", 16, 8, 64, "D")], {SerialRecall: build})
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plain.py").write_text(PLAIN)
    (tmp_path / "echo.py").write_text(THEORY)
    return tmp_path


def command(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    return stop.value.code


def test_the_file_describes_itself_whatever_the_names(load):
    m = Model(8, algebra="map")
    words = m.vocabulary(["a/b", "metadata", "größe"])
    m.signal("out/put", m.input("type", words) * m.input("gain", range=(-1, 2)))
    lab.export(m, "odd.nir", dt=0.0005)
    file = load("odd.nir")
    assert [file.meta[key] for key in ("format", "dt", "algebra")] == [1, 0.0005, "map"]
    assert file.meta["symbol_length"] == pytest.approx(np.linalg.norm(words["a/b"].v))
    for name in words:
        np.testing.assert_allclose(file.symbols[name], words[name].v)
    pointer, number = file.inputs
    assert (pointer["name"], pointer["start"], pointer["symbols"]) == ("type", 0, list(words))
    assert number == {"name": "gain", "start": 8, "size": 1, "holds": "number", "range": [-1, 2]}
    assert [port["name"] for port in file.outputs] == ["out/put"]


def test_the_command_takes_a_model_or_a_theory(capsys):
    assert command("export", "plain.py", "plain.nir") == 0
    assert "128 neurons" in capsys.readouterr().out
    assert command("export", "echo.py", "echo.nir", "--set", "size=32", "--json") == 0
    made = json.loads(capsys.readouterr().out)
    assert [(port["name"], port["size"]) for port in made["outputs"]] == [("response", 32)]
    assert nir.read("echo.nir").metadata["model"] == "echo"


def test_a_built_in_model_is_written_small():
    made = lab.export("hanoi", "hanoi.nir")
    assert (made["model"], made["experiment"]) == ("subgoals", "hanoi")
    assert made["bytes"] < 60 * made["neurons"]


def test_a_theory_gives_the_first_subject_of_a_run():
    options = {"subjects": 1, "trials": 1, "example": False, "workers": 1, "seed": 3}
    rows = lab.run("serial-recall", "echo.py", backend="ideal", **options).trials
    specimen = find_specimen("echo.py", "serial-recall", seed=3, condition={"list_length": "4"})
    own = simulate(specimen.model, specimen.trial(), "ideal", specimen.seed).result
    assert [row["item"] for row in own] == list(rows[rows["list_length"] == 4]["item"])


def test_nothing_is_overwritten_unasked(folder):
    (folder / "old.nir").write_text("mine")
    for name, overwrite in ("old.nir", False), ("echo.py", True):
        with pytest.raises(CogvsaError, match=f"{name} exists"):
            lab.export("plain.py", name, overwrite=overwrite)
    assert ((folder / "old.nir").read_text(), (folder / "echo.py").read_text()) == ("mine", THEORY)
    lab.export("plain.py", "old.nir", overwrite=True)
    assert nir.read("old.nir").metadata["model"] == "plain.py"


def test_what_nir_cannot_express_is_refused_by_name(folder):
    m = Model(8)
    cue = m.input("cue", ["a"])
    m.noise("whim", 0.1)
    m.network("mine", lambda: nengo.networks.EnsembleArray(5, 8), cue)
    links = m.associations("links", among=["a"])
    m.always(links.learn(cue, cue))
    m.signal("recalled", links.recall(cue))
    named = "the noise of 'whim', the Nengo network 'mine', the learning synapses of 'links'"
    with pytest.raises(CogvsaError, match=named):
        lab.export(m, "m.nir")
    with pytest.raises(CogvsaError, match="express the Nengo network 'mine', the learning"):
        lab.export(m, "m.nir", noise_as_input=True)
    assert not (folder / "m.nir").exists()


def test_too_many_weights_are_refused(monkeypatch):
    monkeypatch.setattr(layout, "MOST_WEIGHTS", 100)
    with pytest.raises(CogvsaError, match="the limit is 100"):
        lab.export("plain.py", "m.nir")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("export instances m.nir", "instances is a semantic memory"),
        ("export subgaols m.nir", "Did you mean 'subgoals'"),
        ("export absent.py m.nir", "no Python file"),
        ("export two.py m.nir", "the models a, b"),
        ("export plain.py nowhere/m.nir", "no folder"),
        ("export plain.py m.nir --dt 0.01", "0.0001 to 0.001"),
        ("export plain.py m.nir --output anser", "Did you mean 'answer'"),
        ("export plain.py m.nir --set size=3", "takes no parameters"),
        ("resources plain.py --step cue=red", "seconds and then inputs"),
        ("resources plain.py --probe red", "made of steps"),
        ("resources echo.py --experiment serial-recall --condition list_length=99", "'99'"),
    ],
)
def test_mistakes(arguments, message, folder, capsys):
    (folder / "two.py").write_text("from cogvsa import Model\na, b = Model(), Model()")
    assert command(*arguments.split()) == 2
    assert message in capsys.readouterr().err
    assert not list(folder.glob("*.nir"))


def test_resources_run_the_trial_of_the_file_or_of_the_steps(capsys):
    assert command("resources", "plain.py", "--json") == 0
    own = json.loads(capsys.readouterr().out)
    assert (own["seconds"], own["neurons"]) == (0.05, 128)
    assert command("resources", "plain.py", "--step", "0.05 cue=red") == 0
    assert f"{own['synaptic_operations']:,}" in capsys.readouterr().out


def test_a_step_gives_numbers_and_symbols_to_a_model_with_no_neurons(folder, capsys):
    (folder / "sum.py").write_text(
        "from cogvsa import Model\nm = Model(8)\n"
        "m.signal('twice', 2 * m.input('x', range=(0, 3)))\nm.input('digit', ['1', '2'])"
    )
    assert command("resources", "sum.py", "--step", "0.02 x=2 digit=2", "--json") == 0
    assert json.loads(capsys.readouterr().out)["synapses"] == 0
    assert command("export", "sum.py", "sum.nir") == 0


def test_a_theory_is_built_for_the_task_in_its_file(folder):
    (folder / "own.py").write_text(
        THEORY + "from cogvsa import Step\ntask = SerialRecall(['up', 'down'], 2)\n"
        "def trial():\n    yield Step(0.05, word='up')\n"
    )
    assert lab.export("own.py", "own.nir")["inputs"][1]["symbols"] == ["up", "down"]
    assert lab.resources("own.py").total.neurons == 2 * 64
