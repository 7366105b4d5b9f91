import json

import numpy as np
import pytest
from cogvsa.models.hanoi import theory

import cogvsa
from cogvsa import lab
from cogvsa.cli import main
from cogvsa.tasks import Hanoi


def attempts(backend, problems, parameters=theory.unlimited, **options):
    task = Hanoi(len(problems[0][0]))
    model = theory.build(task, parameters, seed=5)
    with cogvsa.Subject(model, backend, seed=5, watch=task.outputs, **options) as subject:
        return subject.run([task.trial(*problem) for problem in problems])


@pytest.mark.parametrize("backend", ["ideal", "spiking"])
def test_it_solves_any_problem_and_a_tower_in_the_fewest_moves(backend):
    states = np.random.default_rng(0).integers(3, size=(5, 4)).tolist()
    problems = [((1, 1, 1, 1), states[0]), (states[1], states[2]), (states[3], states[4])]
    results = [each.result for each in attempts(backend, problems)]
    assert [each.outcome for each in results] == ["solved"] * 3
    assert results[0].optimal


def test_a_forgotten_goal_costs_time_but_no_moves():
    (recording,) = attempts("ideal", [((0,) * 4, (2,) * 4)], {"decay": 10})
    assert "forgotten" in {firing.rule for firing in recording.firings}
    assert recording.result.optimal


def test_without_its_goal_memory_it_gets_stuck(monkeypatch):
    monkeypatch.setattr("cogvsa.tasks.towers.PATIENCE", 4)
    (recording,) = attempts("spiking", [((0, 0), (2, 2))], lesions={"goals": 1})
    assert (recording.result.outcome, recording.result.moves) == ("stuck", ())


def test_it_stays_within_its_neurons_at_any_size():
    for disks in (1, 4, 8):
        assert cogvsa.describe(theory.build(Hanoi(disks))).neurons <= 75_000


def test_move_times_follow_peoples():
    result = lab.run("hanoi", backend="ideal", subjects=1, trials=1, example=False, workers=1)
    latency = result.measures["latency"]
    assert latency.points == 14
    assert latency.rmse < 0.6
    assert latency.baselines["Stewart & Eliasmith (2011)"]["rmse"] == pytest.approx(0.87, abs=0.01)
    assert latency.baselines["A line in new goals"]["r"] == pytest.approx(0.93, abs=0.01)
    assert result.measures["median_latency"].fitted is None


def test_the_command_prints_its_moves(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["hanoi", "01", "22", "--json", "--backend", "ideal"])
    printed = json.loads(capsys.readouterr().out)
    assert printed["solved"] is True
    assert [(move["disk"], move["from"], move["to"]) for move in printed["moves"]] == [
        (2, 1, 2),
        (1, 0, 2),
    ]


def test_too_many_disks_are_refused():
    with pytest.raises(cogvsa.CogvsaError, match="1 to 8 disks"):
        lab.solve_hanoi("0" * 9, "2" * 9)
