import operator

import numpy as np
import pytest
from cogvsa.models.working_memory import theory

import cogvsa
from cogvsa import lab
from cogvsa.tasks import RecallSession, SerialRecall

TASK = SerialRecall([f"word {i}" for i in range(32)], slots=8)


def accuracy(backend, length, lists, seed=0, **options):
    """The share of words recalled in each position."""
    rng = np.random.default_rng(seed)
    items = [rng.permutation(TASK.words)[:length].tolist() for _ in range(lists)]
    with cogvsa.Subject(
        theory.build(TASK, seed=seed), backend, seed, watch=TASK.outputs, **options
    ) as subject:
        responses = [each.result for each in subject.run(map(TASK.trial, items))]
    assert not subject.saturated
    for given in responses:
        said = [word for word in given if word]
        assert len(said) == len(set(said))
    return np.equal(np.array(responses, dtype=object), items).mean(axis=0)


def test_long_lists_show_primacy_and_recency():
    curve = np.mean([accuracy("ideal", 8, 12, seed) for seed in range(3)], axis=0)
    assert min(curve[0], curve[-1]) > curve[3:5].mean() + 0.25


def test_short_lists_are_recalled_in_spikes():
    assert accuracy("spiking", 3, 6).mean() > 0.85


@pytest.mark.parametrize("silenced", [("primacy", "recency"), ("position",), ("response",)])
def test_recall_collapses_when_its_neurons_are_silenced(silenced):
    assert accuracy("spiking", 2, 2, lesions=dict.fromkeys(silenced, 1.0)).max() == 0


def run(experiment, **options):
    return lab.run(experiment, backend="ideal", example=False, workers=1, **options)


def test_letters_that_rhyme_are_confused_and_errors_are_mostly_local():
    result = run("confusable-lists", subjects=10, trials=6)
    spc = result.rows("spc").pivot(index="x", columns="list_type", values="model")
    assert spc["DDDDDD"].mean() > spc["SSSSSS"].mean() + 0.15
    teeth = spc["SDSDSD"][[2, 4]].mean() - spc["SDSDSD"][[1, 3, 3, 5]].mean()
    assert teeth > 0.1
    moved = result.rows("transposition").pivot(index="x", columns="list_type", values="model")
    assert moved["SSSSSS"].idxmax() == 1
    assert moved["DDDDDD"][1] > moved["DDDDDD"][3:].sum()


def test_the_end_that_is_recalled_first_is_recalled_best():
    rows = run("backward-recall", subjects=12, trials=8).rows("spc")
    spc = rows.pivot(index="x", columns="direction", values="model")
    assert spc["forward"][1] > spc["forward"][8] + 0.3
    assert spc["backward"][8] > spc["backward"][1] + 0.2


SESSION = RecallSession(list("BFHJLMQRSWXY"), 8, shown=0.35, blank=0.15)


def gain_from_repetition(backend, seed, **options):
    """Letters in position at the last showings of one list, less those at the first."""
    items = np.random.default_rng(seed).permutation(SESSION.words)[:8].tolist()

    def session():
        scores = []
        for _ in range(6):
            scores.append(sum(map(operator.eq, items, (yield from SESSION.trial(items)))))
        return np.mean(scores[-2:]) - np.mean(scores[:2])

    model = theory.build(SESSION, {"learning": 0.2, "threshold": 0.5}, seed)
    return cogvsa.simulate(model, session(), backend, seed, watch=["response"], **options).result


@pytest.mark.parametrize("backend", ["ideal", "spiking"])
def test_a_repeated_list_is_learned_in_synapses(backend):
    assert gain_from_repetition(backend, 0) >= 2
    assert abs(gain_from_repetition(backend, 0, lesions={"links": 1.0})) <= 1


@pytest.mark.parametrize("name", sorted(theory.refits))
def test_an_experiment_refits_at_most_two_of_the_shared_parameters(name):
    settings = theory.settings(name, task=lab.find_experiment(name).task_type)
    own = 5 if name == "free-recall" else 0
    assert sum(each.free for each in settings.values()) <= 2 + own


def test_a_parameter_of_another_task_is_refused_and_not_listed():
    assert "learning" not in theory.settings(task=SerialRecall)
    with pytest.raises(ValueError, match="'learning' plays no part in serial-recall"):
        run("serial-recall", parameters={"learning": 0.1})
