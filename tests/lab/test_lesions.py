import json

import pytest

import cogvsa
from cogvsa import Step, lab
from cogvsa.cli import main
from cogvsa.compiler import Lesion
from cogvsa.errors import InvalidValueError, UnknownNameError


def strengths(backend, lesions):
    m = cogvsa.Model(32)
    word = m.input("word", ["a", "b"])
    for name in ("left", "right"):
        m.always(m.channel(name, word.vocabulary).set(word))
    recording = cogvsa.simulate(m, [Step(0.2, word="a")], backend, lesions=lesions, threads=1)
    return [recording.similarity(name)["a"].loc[0.1:].mean() for name in ("left", "right")]


@pytest.mark.parametrize("backend", ["ideal", "spiking"])
@pytest.mark.parametrize(
    ("lesions", "expected"),
    [
        ({"left": 0.5}, [0.5, 1]),
        ({"left": Lesion(0.5, retrained=True)}, [1, 1]),
        ({"all": 0.5, "right": Lesion(1, retrained=True)}, [0.5, 0]),
    ],
)
def test_retraining_restores_what_a_lesion_weakens(backend, lesions, expected):
    assert strengths(backend, lesions) == pytest.approx(expected, abs=0.16)


def test_a_retrained_part_has_fewer_neurons():
    m = cogvsa.Model(16)
    m.memory("held", initial=m.vocabulary(["a"])["a"])
    whole, aged = (cogvsa.compile(m, lesions={"all": Lesion(share, True)}) for share in (0, 0.25))
    assert aged.n_neurons == 0.75 * whole.n_neurons


def test_a_run_takes_a_lesion_and_reports_it(last_word, tmp_path, capsys):
    command = ["run", "serial-recall", "--model", str(last_word), "--backend", "ideal", "--json"]
    small = ["--subjects", "1", "--trials", "1", "--workers", "1", "--out", str(tmp_path)]
    with pytest.raises(SystemExit, match="0"):
        main([*command, *small, "--lesion", "last=1"])
    assert json.loads(capsys.readouterr().out)["lesions"] == {
        "last": {"share": 1, "retrained": False}
    }
    assert "Neurons lost: 100% of last." in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_lesion_changes_behaviour_and_a_bad_one_is_refused(last_word):
    def recalled(lesions):
        options = {"backend": "ideal", "subjects": 1, "trials": 1, "workers": 1, "example": False}
        return (
            lab.run("serial-recall", last_word, lesions=lesions, **options).trials["correct"].sum()
        )

    assert (recalled(None), recalled({"last": 1})) == (3, 0)
    with pytest.raises(UnknownNameError, match="Did you mean 'last'"):
        recalled({"lats": 0.5})
    with pytest.raises(InvalidValueError, match="share from 0 to 1"):
        recalled({"last": 20})
