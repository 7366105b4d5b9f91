import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from cogvsa import lab
from cogvsa.cli import main
from cogvsa.errors import CogvsaError, InvalidValueError
from cogvsa.lab import Criterion

SMALL = {"backend": "ideal", "subjects": 2, "trials": 1, "workers": 1}

pytestmark = pytest.mark.usefixtures("undrawn")


@pytest.fixture
def studies(study, monkeypatch):
    """In place of the built-in ones: a hit, a miss, one that lacks its data and one that breaks."""

    def variant(name, **members):
        experiment = lab.find_experiment(study.experiment)
        vars(experiment).update(name=name, model=str(study.model), **members)
        return experiment

    made = [
        variant("absent", human=Path("no-norms.csv")),
        variant("broken", trial=lambda *_: 1 / 0),
        variant("hit", criteria=[Criterion.r("rating", 0.9)], published="<b>A | B</b>: r 0.5"),
        variant("miss", criteria=[Criterion.r("rating", 0.9), Criterion.within("rating", 0.001)]),
    ]
    known = {each.name: each for each in made}
    monkeypatch.setattr("cogvsa.lab.catalogue.experiments", lambda: known)
    return known


def test_the_page_has_hits_misses_and_what_could_not_run(studies):
    calls = []
    with pytest.warns(UserWarning, match="(absent|broken) is left out"):
        found = lab.reproduce(out="all", progress=lambda *call: calls.append(call), **SMALL)
    assert list(found.table["outcome"]) == ["not run", "not run", "met", "missed"]
    assert calls == sorted(calls)
    assert calls[-1] == (9, 9)
    assert json.loads(Path("all/results.json").read_text()) == found.to_dict()

    score = lab.load("all/hit").measures["rating"]
    figures = [
        f"{each:.3f}" for each in (score.r, score.rmse, score.noise_rmse, score.baseline_rmse)
    ]
    page, table = (
        Path("all/index.html").read_text("utf-8"),
        Path("all/results.md").read_text("utf-8"),
    )
    assert f"| {' | '.join(figures)} | met |" in table
    for text in (*figures, "no-norms.csv", "ZeroDivisionError", "none published", "at most 0.001"):
        assert text in page
        assert text in table
    assert "<b>A" not in page
    assert r"\<b\>A \| B" in table
    links = set(re.findall(r'(?:src|href)="([^",]*)', page))
    assert {each for each in links if not each.startswith(("#", "data:"))} == {
        "./hit/report.html",
        "./miss/report.html",
    }


def test_resuming_adopts_a_finished_run_and_refuses_other_settings_first(studies, study):
    lab.run(studies["miss"], out="all/miss", **SMALL)
    with pytest.raises(InvalidValueError, match="already holds results"):
        lab.reproduce(["hit", "miss"], out="all", **SMALL)
    with pytest.raises(InvalidValueError, match="subjects was 2, not 3"):
        lab.reproduce(["hit", "miss"], out="all", resume=True, **SMALL | {"subjects": 3})
    assert not Path("all/hit").exists()
    study.builds()
    lab.reproduce(["hit", "miss"], out="all", resume=True, **SMALL)
    assert [subject for subject, _ in study.builds()].count(2) == 1


def test_only_our_own_page_is_ever_replaced(studies):
    assert lab.reproduce("hit", **SMALL).folder == Path("results/reproduction")
    assert lab.reproduce("hit", **SMALL).folder == Path("results/reproduction-2")
    assert lab.reproduce("hit", resume=True, **SMALL).folder == Path("results/reproduction-2")
    with pytest.raises(InvalidValueError, match=r"already holds .*add --resume"):
        lab.reproduce("miss", out="results/reproduction", **SMALL)
    Path("index.html").write_text("mine")
    with pytest.raises(InvalidValueError, match=r"already holds index\.html"):
        lab.reproduce("hit", out=".", resume=True, **SMALL)


def test_collecting_simulates_nothing(studies, study, capsys):
    lab.run(studies["hit"], out="all/hit", **SMALL | {"seed": 0, "parameters": {"gain": 0.1}})
    study.builds()
    with pytest.raises(SystemExit) as ended:
        main(["reproduce", "hit", "miss", "--out", "all", "--collect", "--json"])
    hit, miss = json.loads(capsys.readouterr().out)["experiments"]
    assert (ended.value.code, study.builds(), miss["outcome"]) == (0, [], "not run")
    assert "no better than the baseline" in hit["misses"][-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"experiments": ["hti"]}, "Did you mean 'hit'"),
        ({"backend": "idael"}, "Did you mean 'ideal'"),
        ({"subjects": 0}, "subjects is 0"),
    ],
)
def test_a_mistake_is_refused_and_not_reported_as_a_result(studies, options, message):
    with pytest.raises(CogvsaError, match=message):
        lab.reproduce(**SMALL | options)
    assert not Path("results").exists()


def test_a_criterion_is_missed_when_its_figure_is_not_defined(study):
    result = study.run()
    errors = (result.summary["model"] - result.summary["human"]).abs()
    assert Criterion.within("rating", 1).judge(result)[1:] == (errors.max(), "at most 1", True)
    assert not Criterion.rmse("rating", errors.min()).judge(result).met
    assert not Criterion.rmse("absent", 1).judge(result).met
    result.summary.loc[0, "model"] = float("nan")
    assert not Criterion.within("rating", 1).judge(result).met


def test_the_parameters_of_one_task_can_be_recorded(study):
    experiment = lab.find_experiment(study.experiment)
    theory = lab.find_model(study.model, experiment)
    parameters = [replace(each, task=experiment.task_type) for each in theory.parameters]
    lab.run(experiment, replace(theory, parameters=parameters), out="out", **SMALL)
    assert lab.load("out").parameters["gain"].value == 0.9


def test_every_built_in_experiment_has_criteria_on_measures_that_it_has():
    for experiment in lab.experiments().values():
        assert experiment.criteria, experiment.name
        names = [each.name for each in experiment.measures]
        for criterion in experiment.criteria:
            if match := re.fullmatch(r"(\w+) (RMSE|r|largest error)", criterion.name):
                assert match[1] in names
