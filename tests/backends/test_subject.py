import gc

import nengo
import numpy as np
import pytest

import cogvsa
from cogvsa import CogvsaError, Model, Step, Subject

WORDS = ["a", "b", "c"]


def fading(noise=0.0):
    m = Model(16)
    word = m.input("word", m.vocabulary(WORDS, orthogonal=True))
    held = m.memory("held", WORDS, decay=0.5)
    m.when(word.present(), held.set(word))
    m.cleanup("answer", held + m.noise("noise", noise), among=WORDS, threshold=0.5)
    return m


def until_forgotten(word, seconds):
    seen = yield Step(seconds, word=word)
    said = seen.symbol("answer")
    while seen.symbol("answer"):
        seen = yield Step(0.02)
    return said, seen.t[-1] - seconds


@pytest.mark.parametrize("backend", ["spiking", "ideal", "nengo"])
def test_each_trial_of_a_batch_has_its_own_world(backend):
    finished = []
    with Subject(fading(), backend) as subject:
        trials = [until_forgotten("a", 0.2), until_forgotten("c", 0.35)]
        results = [each.result for each in subject.run(trials, progress=finished.append)]
    assert [said for said, _ in results] == ["a", "c"]
    # Half the strength is left after 0.5 ln 2 s, and the cleanup lags a little.
    assert [delay for _, delay in results] == pytest.approx([0.39, 0.39], abs=0.06)
    assert sum(finished) == 2


@pytest.mark.parametrize("backend", ["ideal", "spiking"])
def test_a_trial_depends_on_its_seed_and_not_on_its_batch(backend):
    trial, other = [Step(0.1, word="a"), Step(0.2)], [Step(0.035, word="b")]
    with Subject(fading(noise=0.1), backend) as subject:
        (alone,) = subject.run([trial], [7])
        _, among, reseeded = subject.run([other, trial, trial], [1, 7, 8])
    for name in alone.parts:
        assert np.array_equal(alone[name], among[name])
    assert not np.array_equal(alone["noise"], reseeded["noise"])


def test_the_engine_agrees_with_nengo_far_better_than_another_seed_does():
    def held(backend, seed):
        return cogvsa.simulate(fading(), [Step(0.15, word="a"), Step(0.15)], backend, seed)["held"]

    ours = held("spiking", 0)
    assert np.std(ours - held("nengo", 0)) < 0.5 * np.std(ours - held("spiking", 1))


def test_the_ideal_backend_is_as_noisy_as_the_spikes():
    m = Model(64)
    a, b = m.vocabulary(["a", "b"]).pointers
    m.signal("bound", m.input("a") * m.input("b"))
    ideal, spiking = (
        cogvsa.simulate(m, [Step(1, a=a, b=b)], backend)["bound"][40:].std(axis=0).mean()
        for backend in ("ideal", "spiking")
    )
    assert ideal == pytest.approx(spiking, rel=0.25)


def test_comparison_finds_the_part_that_its_neurons_let_down():
    m = Model(16)
    word = m.input("word", WORDS)
    # Scaled for 60 times what it is given, so its drift is as large as its content.
    for name, length in (("sound", 1), ("coarse", 60)):
        m.when(word.present(), m.memory(name, length=length).set(word))
    table = cogvsa.compare(m, [Step(0.2, word="a"), Step(3)])
    assert table.loc["word", "error"] < 0.05
    assert table.loc["sound", "cosine"] > 0.99
    assert table["parts_at"].dropna().index.tolist() == ["coarse"]


@pytest.mark.parametrize("backend", ["ideal", "spiking"])
def test_a_lesion_silences_a_share_of_a_part(backend):
    m = Model(32)
    m.signal("bound", m.input("a", WORDS) * m.input("b", WORDS))
    whole, half, none = (
        np.linalg.norm(
            cogvsa.simulate(m, [Step(0.2, a="a", b="b")], backend, lesions={"bound": share})[
                "bound"
            ][20:].mean(axis=0)
        )
        for share in (0, 0.5, 1)
    )
    assert half == pytest.approx(whole / 2, rel=0.25)
    assert none < 1e-3


def test_a_closed_subject_frees_its_network():
    def networks():
        gc.collect()
        return sum(type(each) is nengo.Network for each in gc.get_objects())

    before = networks()
    cogvsa.simulate(fading(), [Step(0.01)])
    assert networks() <= before


def test_spikes_are_recorded_by_part():
    trial = [Step(0.1), Step(0.1, word="a")]
    spikes = cogvsa.simulate(fading(), trial, spikes=True, watch=["word", "answer"]).spikes
    assert list(spikes) == ["answer"]
    times = np.concatenate(spikes["answer"])
    assert 0.1 < times.min() < times.max() <= 0.2 + 1e-9


@pytest.mark.parametrize(
    ("trial", "options", "message"),
    [
        ([Step(1), Step(1, wrod="a")], {}, "Did you mean 'word'"),
        ([Step(1, word="d")], {}, "Unknown symbol 'd'"),
        ([Step(1, word="a + b + c")], {}, "Declare its load or length"),
        ([Step(1, word=1.0)], {}, "takes a symbol's name"),
        ([], {}, "no steps"),
        (Step(1), {}, "list of Steps"),
        ([Step(1)], {"backend": "spikes"}, "Did you mean 'spiking'"),
        ([Step(1)], {"watch": ["hled"]}, "Did you mean 'held'"),
        ([Step(1)], {"lesions": {"held": 20}}, "share from 0 to 1"),
    ],
)
def test_a_mistake_is_refused_before_the_build(monkeypatch, trial, options, message):
    monkeypatch.setattr("cogvsa.backends.spiking.Spiking", None)
    with pytest.raises(CogvsaError, match=message):
        cogvsa.simulate(fading(), trial, **options)
