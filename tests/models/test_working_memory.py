import numpy as np
import pytest
from cogvsa.models.working_memory import theory

import cogvsa
from cogvsa.tasks import SerialRecall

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
