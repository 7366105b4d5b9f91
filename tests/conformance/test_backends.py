"""The same small models on every backend, held to the algebra and to the ideal backend."""

from importlib.util import find_spec

import nengo_spa as spa
import numpy as np
import pytest

import cogvsa
from cogvsa import Model, Step, Subject
from cogvsa.compiler import Lesion
from cogvsa.language import Analog

D, WORDS = 16, ["a", "b", "c", "d"]
needs_loihi = pytest.mark.skipif(not find_spec("nengo_loihi"), reason="needs the extra 'loihi'")
NEURAL = ["spiking", "nengo", pytest.param("loihi", marks=needs_loihi)]


@pytest.fixture(params=["ideal", *NEURAL])
def run(request):
    def simulate(model, *steps, **options):
        with Subject(model, request.param, seed=1, threads=1, **options) as subject:
            recording = subject.run([steps])[0]
        assert not subject.saturated
        return recording

    return simulate


def settled(recording, part, until=None):
    """The mean over 50 ms."""
    return recording[part][recording.t <= (until or np.inf)][-10:].mean(axis=0)


def assert_close(actual, expected):
    lengths = np.linalg.norm(actual), np.linalg.norm(expected)
    assert actual @ expected / np.prod(lengths) > 0.95
    assert 0.85 < lengths[0] / lengths[1] < 1.15


def assert_conforms(recording, steps, part, exact, until=None):
    ideal = cogvsa.simulate(recording.model, steps, "ideal")
    assert_close(settled(recording, part, until), settled(ideal, part, until))
    assert_close(settled(recording, part, until), exact.v)


def with_words():
    m = Model(D)
    words = m.vocabulary(WORDS, orthogonal=True)
    return m, words, m.input("word", words)


def test_a_chain_of_bindings(run):
    m, words, word = with_words()
    second, third = m.input("second", words), m.input("third", words)
    m.signal("chain", word * second * ~third)
    steps = [Step(0.15, word="a", second="b", third="c")]
    assert_conforms(run(m, *steps), steps, "chain", words["a"] * words["b"] * ~words["c"])


def test_a_memory_holds_replaces_and_fades(run):
    m, words, word = with_words()
    held, fading = m.memory("held", words), m.memory("fading", words, decay=1.0)
    m.when(word.present(), held.set(word), fading.set(word))
    steps = [Step(0.15, word="a"), Step(0.2, word="b"), Step(0.5)]
    recording = run(m, *steps)
    assert_conforms(recording, steps, "held", words["b"])
    assert_conforms(recording, steps, "fading", words["b"] * np.exp(-0.45))


def test_a_cleanup_picks_the_best_or_nothing(run):
    m = Model(D)
    words = m.vocabulary(WORDS, orthogonal=True)
    m.cleanup("answer", m.input("blend", words, load=2), among=words, threshold=0.4)
    steps = [Step(0.2, blend="0.9 * c + 0.6 * a"), Step(0.15, blend="0.25 * b")]
    recording = run(m, *steps)
    assert_conforms(recording, steps, "answer", words["c"], until=0.2)
    assert np.linalg.norm(settled(recording, "answer")) < 0.05


def test_rules_fire_in_order_and_route(run):
    m, words, word = with_words()
    state = m.buffer("state", ["wait", "ready", "speak"], initial="wait")
    said = m.channel("said", words)
    m.rule("see", state.matches("wait") & word.matches("d"), state.set("ready"))
    m.rule("prepare", state.matches("ready"), state.set("speak"))
    m.rule("say", state.matches("speak"), said.set(word))
    steps = [Step(0.15, word="a"), Step(0.3, word="d")]
    recording, ideal = run(m, *steps), cogvsa.simulate(m, steps, "ideal")
    assert [firing.rule for firing in recording.firings] == ["see", "prepare", "say"]
    starts = [[firing.start for firing in each.firings] for each in (recording, ideal)]
    assert starts[0] == pytest.approx(starts[1], abs=0.021)
    assert np.linalg.norm(settled(recording, "said", until=0.15)) < 0.05
    assert_conforms(recording, steps, "said", words["d"])


def test_numbers_are_multiplied_compared_and_timed(run):
    m = Model(D)
    x, y = m.input("x", range=(0, 2)), m.input("y", range=(-1, 1))
    m.signal("product", x * y)
    m.signal("late", x.only_if((x > 1).lasted(0.1)))
    recording = run(m, Step(0.15, x=0.9, y=0.5), Step(0.25, x=1.5, y=-0.8))
    assert settled(recording, "product", 0.15) == pytest.approx(0.45, abs=0.06)
    assert settled(recording, "product") == pytest.approx(-1.2, abs=0.06)
    assert settled(recording, "late") == pytest.approx(1.5, abs=0.06)
    assert recording.t[(recording["late"] > 0.75).argmax()] == pytest.approx(0.29, abs=0.025)


def test_normalisation(run):
    m, words, word = with_words()
    m.signal("unit", word.normalised())
    recording = run(m, Step(0.3, word="0.5 * a"))
    assert_close(settled(recording, "unit"), words["a"].v)
    assert np.linalg.norm(settled(recording, "unit")) == pytest.approx(1, abs=0.1)


def test_filters_and_noise_have_their_time_constants(run):
    m = Model(64)
    m.signal("slow", m.input("x", range=(0, 1)).filtered(0.2))
    m.noise("noise", 0.2, timescale=0.1)
    recording = run(m, Step(1.2, x=1))
    assert settled(recording, "slow", 0.235) == pytest.approx(1 - np.exp(-1), abs=0.03)
    noise = recording["noise"][60:]
    assert noise.std() == pytest.approx(0.2, rel=0.12)
    assert np.mean(noise[20:] * noise[:-20]) / noise.var() == pytest.approx(0.4, abs=0.12)


def test_a_race_takes_its_bound_over_its_evidence(run):
    m = Model(D)
    left, right = m.input("left", range=(0, 1)), m.input("right", range=(0, 1))
    m.decision("choice", {"L": left, "R": right}, over=0.2)
    (response,) = run(m, Step(0.45, left=0.4, right=0.7)).responses("choice")
    assert response.symbol == "R"
    assert response.start == pytest.approx(0.2 / 0.7 + 0.04, abs=0.025)


def test_an_association_is_learned(run):
    m, words, word = with_words()
    cue, links = m.input("cue", words), m.associations("links", words, among=words)
    m.when(word.present(), links.learn(cue, word, over=0.2))
    m.signal("recalled", links.recall(cue))
    steps = [Step(0.05), Step(0.24, cue="a", word="c"), Step(0.1), Step(0.12, cue="a")]
    assert_conforms(run(m, *steps), steps, "recalled", words["c"])


def test_structure_outweighs_a_weak_likeness_in_a_mapping(run):
    kinds = ["thing", "thing", "relation"]
    base = Analog(["a", "b", "r"], kinds, [(2, 1, 0), (2, 2, 1)])
    target = Analog(["x", "y", "s"], kinds, [(2, 1, 1), (2, 2, 0)])
    m = Model(D)
    codes = m.vocabulary(WORDS[:3], orthogonal=True)
    pairs = m.mapping("pairs", m.display("shown", 3), codes.pointers, base, target)
    recording = run(m, Step(1.2, shown=cogvsa.Pointer(codes.vectors * [[0.3], [0.3], [1]])))
    assert pairs.chosen(settled(recording, "pairs")) == {"a": "y", "b": "x", "r": "s"}


def test_a_network_of_ones_own_sits_between_neurons(run):
    m, words, word = with_words()
    gated = word.only_if(word.matches("b"))
    own = m.network("own", lambda: spa.State(D), gated, among=words, ideal=lambda x: x)
    m.cleanup("answer", own, among=words)
    recording = run(m, Step(0.1, word="a"), Step(0.2, word="b"))
    assert (recording.symbol("answer", 0.1), recording.symbol("answer")) == (None, "b")


@pytest.mark.parametrize(
    ("lesion", "left"), [(1.0, 0.0), (0.5, 0.5), (Lesion(0.5, retrained=True), 1.0)], ids=str
)
def test_lost_neurons_take_their_share_of_a_signal(run, lesion, left):
    m, words, word = with_words()
    m.signal("passed", word.only_if(m.input("go", range=(0, 1)) > 0.5))
    recording = run(m, Step(0.12, word="a", go=1), lesions={"passed": lesion})
    assert settled(recording, "passed") @ words["a"].v == pytest.approx(left, abs=0.12)


@pytest.mark.parametrize("backend", NEURAL)
def test_spikes_are_recorded_and_each_trial_starts_from_rest(backend):
    m, words, word = with_words()
    m.cleanup("answer", word, among=words)
    trial = [Step(0.05), Step(0.1, word="a")]
    with Subject(m, backend, spikes=True, threads=1) as subject:
        first, again = subject.run([trial, trial], [3, 3])
    fired = first.rasters["answer"]
    assert fired.shape == (150, 48)
    assert not fired[20:50].any()
    assert fired[100:].any()
    assert np.array_equal(fired, again.rasters["answer"])


@pytest.mark.parametrize("backend", ["ideal", *NEURAL])
def test_saturation_is_reported_by_name(backend):
    m, words, word = with_words()
    total = m.memory("total", words, load=1)
    m.always(total.integrate(word, over=0.1))
    with pytest.warns(cogvsa.backends.SaturationWarning, match="'total'"):
        cogvsa.simulate(m, [Step(0.4, word="a")], backend, threads=1)
