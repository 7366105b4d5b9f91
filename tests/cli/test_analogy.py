import json

import pytest

from cogvsa import lab
from cogvsa.cli import main

BASE = "dog(spot); cause(bite(spot, jane), flee(jane, spot)); owns(jane, $house$)"
TARGET = "cat(felix); bite(felix, mort)"


def printed(capsys, *arguments):
    with pytest.raises(SystemExit) as ending:
        main([str(each) for each in arguments])
    return ending.value.code, *capsys.readouterr()


@pytest.fixture
def folder(tmp_path):
    stories = {
        "probe.txt": "dog(spot); person(jane); cause(bite(spot, jane), flee(jane, spot))",
        "analog.txt": "cat(felix); mouse(mort); cause(bite(felix, mort), flee(mort, felix))",
        "look-alike.txt": "dog(spot); person(jane); cause(flee(spot, jane), bite(spot, jane))",
        "other.txt": "greater(mass(sun), mass(planet))",
    }
    for name, text in stories.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_json_has_the_entities_and_the_inferences(capsys):
    status, out, _ = printed(capsys, "analogy", BASE, TARGET, "--json")
    found = json.loads(out)
    assert not status
    assert found["entities"] == {"spot": "felix", "jane": "mort"}
    assert found["inferences"] == [
        "cause(bite(felix, mort), flee(mort, felix))",
        "owns(mort, ?$house$)",
    ]
    assert found["unmapped"] == ["$house$"]


def test_a_figure_is_drawn_and_never_overwritten(capsys, tmp_path):
    command = "analogy", BASE, TARGET, "--backend", "ideal", "--figure", tmp_path / "map.png"
    status, out, _ = printed(capsys, *command)
    drawn = (tmp_path / "map.png").read_bytes()
    assert not status
    assert "spot -> felix" in out
    assert drawn.startswith(b"\x89PNG")
    status, _, error = printed(capsys, *command)
    assert (status, "exists" in error) == (2, True)
    assert (tmp_path / "map.png").read_bytes() == drawn


def test_the_figure_joins_each_pair_of_entities():
    (axes,) = lab.plot_alignment(lab.map_analogy(BASE, TARGET, backend="ideal")).axes
    names = {text.get_position(): text.get_text() for text in axes.texts}
    thick = [line.get_xydata() for line in axes.lines if line.get_linewidth() > 1]
    joined = {tuple(names[tuple(end)] for end in line) for line in thick}
    assert joined == {("spot", "felix"), ("jane", "mort")}


@pytest.mark.parametrize(("flags", "best"), [((), "analog.txt"), (["--plain"], "look-alike.txt")])
def test_retrieval_from_a_folder_leaves_the_probe_out(capsys, folder, flags, best):
    _, out, _ = printed(capsys, "retrieve", folder / "probe.txt", folder, "--json", *flags)
    found = json.loads(out)
    assert [each["name"] for each in found["analogs"]][::2] == [best, "other.txt"]
    assert found["reminding"] == best
    assert 0 < found["latency"] < 0.5


def test_an_unrelated_probe_reminds_of_nothing(capsys, folder):
    assert "No reminding." in printed(capsys, "retrieve", "sings(bird, song)", folder)[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analogy", "a(b", TARGET], "line 1"),
        (["analogy", BASE, "missing.dgr"], "Cannot read missing.dgr"),
        (["analogy", BASE, "."], "cogvsa retrieve"),
        (["analogy", BASE, TARGET, "--figure", "map.doc"], "must end in"),
        (["analogy", *[";".join(f"r(a{i}, b{i})" for i in range(300))] * 2], "possible pairs"),
        (["retrieve", BASE, "missing"], "no folder"),
    ],
)
def test_a_mistake_gets_one_message(capsys, arguments, message):
    status, out, error = printed(capsys, *arguments)
    assert (status, out) == (2, "")
    assert message in error


@pytest.mark.parametrize("name", ["analogical-retrieval", "analogical-mapping"])
def test_the_experiments_report_their_orderings_and_their_stimuli(capsys, tmp_path, name):
    options = "--subjects", 1, "--trials", 1, "--workers", 1, "--backend", "ideal", "--json"
    _, out, _ = printed(capsys, "run", name, *options, "--out", tmp_path)
    assert len(json.loads(out)["findings"]["orderings"]) >= 5
    assert "not the original" in (tmp_path / "report.html").read_text()
