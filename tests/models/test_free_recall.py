import numpy as np
import pandas as pd
import pytest
from cogvsa.experiments.free_recall import experiment
from cogvsa.models.working_memory import theory

import cogvsa
from cogvsa import Model, lab
from cogvsa.errors import InvalidValueError
from cogvsa.tasks import FreeRecall

TASK = experiment.task([], 0)
FITTED = {name: each.value for name, each in theory.settings("free-recall").items()}


@pytest.fixture(scope="module")
def result():
    return lab.run("free-recall", backend="ideal", subjects=4, trials=20, example=False, workers=1)


def curves(result, measure):
    rows = result.rows(measure).pivot(index="x", columns="delay_s", values="model")
    return rows[0], rows[10]


def test_a_delay_removes_most_of_the_recency(result):
    immediate, delayed = curves(result, "spc")
    assert immediate[12] > immediate.loc[3:7].mean() + 0.6
    assert delayed.loc[10:].mean() < immediate.loc[10:].mean() - 0.25
    lost = immediate - delayed
    assert lost.loc[10:].mean() > 2 * lost.loc[:7].mean()
    immediate, delayed = curves(result, "pfr")
    assert immediate.idxmax() == 12
    assert delayed[1] > immediate[1]


def test_recall_moves_to_near_neighbours_and_mostly_forward(result):
    for crp in curves(result, "lag_crp"):
        assert crp[1] > crp[-1] + 0.1
        assert crp[1] > crp.loc[3:].mean() + 0.15


def test_it_has_five_parameters_of_its_own_and_refits_two(result):
    free = {name for name, each in result.parameters.items() if each.free}
    shared = {each.name for each in theory.parameters if each.free}
    assert (len(free - shared), len(free & shared)) == (5, 2)
    assert result.neurons <= 200_000


def test_the_folder_of_results_has_the_table_for_psifr(result, tmp_path):
    table = lab.psifr_table(result)
    written = pd.read_csv(lab.save(result, tmp_path / "out") / "psifr.csv")
    pd.testing.assert_frame_equal(written, table, check_dtype=False)
    assert written["trial_type"].value_counts()["study"] == 4 * 40 * 12


def recalled(lists, parameters=(), backend="spiking", **options):
    """For each list of six words, the positions of the words that were said; None for others."""
    rng = np.random.default_rng(0)
    items = [rng.permutation(TASK.words)[:6].tolist() for _ in range(lists)]
    model = theory.build(TASK, FITTED | dict(parameters))
    with cogvsa.Subject(model, backend, watch=TASK.outputs, threads=1, **options) as subject:
        recordings = subject.run([TASK.trial(each, word_s=0.6) for each in items])
    assert not subject.saturated
    assert all(each.symbol("finished") == "done" for each in recordings)
    return [
        [shown.index(word) + 1 if word in shown else None for word in each.result]
        for shown, each in zip(items, recordings, strict=True)
    ]


def test_words_are_recalled_in_spikes_each_once_and_the_model_stops_itself():
    lists = recalled(8)
    right = [[position for position in each if position] for each in lists]
    assert np.mean([len(each) for each in right]) > 2.5
    assert sum(map(len, right)) > 0.85 * sum(map(len, lists))
    assert all(len(each) == len(set(each)) for each in right)


@pytest.mark.parametrize("silenced", ["context to word", "leader"])
def test_recall_collapses_when_its_neurons_are_silenced(silenced):
    # Noise alone can still bring out a word now and then.
    assert sum(any(each) for each in recalled(4, lesions={silenced: 1.0})) <= 1


def test_primacy_comes_from_the_attention_that_serial_recall_has():
    lasting, fleeting = (
        np.mean([1 in each for each in recalled(60, {"attention": left}, "ideal")])
        for left in (FITTED["attention"], 0.1)
    )
    assert lasting > fleeting + 0.1


def test_the_world_notes_what_is_said_until_the_model_has_finished():
    m = Model(32)
    task = FreeRecall(["a", "b"])
    m.input("word", task.words), m.input("distractor", task.distractors)
    asked = m.input("signal", ["recall"]).matches("recall")
    response, finished = m.channel("response", task.words), m.buffer("finished", ["done"])
    # One word across several looks, one that is too brief, and the first again.
    for word, start, end in (("a", 0.05, 0.5), ("b", 0.6, 0.63), ("a", 0.7, 0.9)):
        m.when(asked.lasted(start) & ~asked.lasted(end), response.set(word))
    m.when(asked.lasted(1.0), finished.set("done"))
    recording = cogvsa.simulate(m, task.trial(["a", "b"], 1.2, gap_s=2, delay_s=5), "ideal")
    assert recording.result == ["a", "a"]
    assert recording.t[-1] == pytest.approx(0.1 + 2 * 1.2 + 2 + 5 + 1.2)
    assert len(recording.responses("distractor")) == 3


@pytest.mark.parametrize("times", [{"word_s": 0.1}, {"gap_s": -1}, {"delay_s": 0.1}])
def test_times_that_nobody_could_follow_are_refused(times):
    with pytest.raises(InvalidValueError, match=next(iter(times))):
        TASK.trial(TASK.words[:3], **times)


def test_noise_near_the_threshold_never_lights_every_word_on_ideal():
    model, watch = theory.build(TASK, FITTED, 1), ["leader", *TASK.outputs]
    with cogvsa.Subject(model, "ideal", seed=1, watch=watch) as subject:
        recordings = subject.run([TASK.trial(TASK.words[:12], 1, 0, 0) for _ in range(12)])
    assert max(each.similarity("leader").median(axis=1).max() for each in recordings) < 0.05
