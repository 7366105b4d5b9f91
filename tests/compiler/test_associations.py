import nengo
import numpy as np
import pytest

import cogvsa
from cogvsa import Model, Step, Subject
from cogvsa.errors import InvalidValueError, MismatchError

CUES, WORDS = ["a", "b", "c"], ["x", "y", "z"]
#: The seconds of each pairing that go by while its gate opens.
LOST = 0.04
both = pytest.mark.parametrize("backend", ["ideal", "spiking"])


def paired(dimensions=32, algebra="hrr", over=0.3, cues=CUES, words=WORDS, **options):
    m = Model(dimensions, algebra=algebra)
    symbols = m.vocabulary([*cues, *words], orthogonal=algebra == "hrr")
    cue, word = m.input("cue", symbols.subset(cues)), m.input("word", symbols.subset(words))
    links = m.associations("links", cues, among=words, **options)
    m.when(word.present(), links.learn(cue, word, over=over))
    m.signal("recalled", links.recall(cue))
    return m


def evidence(recording, name="recalled"):
    return recording.similarity(name).iloc[-10:].mean().to_numpy()


def study(cue, word, seconds=0.3):
    return [Step(seconds + LOST, cue=cue, word=word), Step(0.1)]


@both
def test_a_recall_sums_the_targets_by_the_likeness_of_their_cues(backend):
    m = paired()
    lessons = [Step(0.1), *study("a", "x"), *study("b", "y"), *study("b", "z", 0.15)]
    probes = {
        "a": [1, 0, 0],
        "b": [0, 1, 0.5],
        "c": [0, 0, 0],
        "0.6 * a - 0.8 * b": [0.6, -0.8, -0.4],
    }
    with Subject(m, backend) as subject:
        recordings = subject.run([[*lessons, Step(0.15, cue=cue)] for cue in probes])
    for recording, expected in zip(recordings, probes.values(), strict=True):
        assert evidence(recording) == pytest.approx(expected, abs=0.1)
        assert evidence(recording, "links") == pytest.approx(expected, abs=0.1)


@both
def test_pairs_that_follow_with_no_gap_are_kept_apart(backend):
    lessons = [Step(0.3, cue=cue, word=word) for cue, word in zip(CUES, WORDS, strict=True)]
    recording = cogvsa.simulate(paired(), [*lessons, Step(0.1), Step(0.15, cue="b")], backend)
    assert evidence(recording) == pytest.approx([0, 1, 0], abs=0.12)


@both
def test_each_trial_starts_afresh_and_learns_alone(backend):
    ask = Step(0.15, cue="a")
    with Subject(paired(), backend) as subject:
        x, y = subject.run([[*study("a", "x"), ask], [*study("a", "y"), ask]])
        (none,) = subject.run([[ask]])
    assert evidence(x) == pytest.approx([1, 0, 0], abs=0.1)
    assert evidence(y) == pytest.approx([0, 1, 0], abs=0.1)
    assert evidence(none) == pytest.approx([0, 0, 0], abs=0.01)


@both
@pytest.mark.parametrize("decay", [1.0, 20.0])
def test_what_was_learned_fades_with_its_decay(backend, decay):
    trial = [*study("a", "x"), Step(0.15, cue="a")]
    with Subject(paired(16, decay=decay), backend) as subject:
        early, late = subject.run([trial, [*trial, Step(decay, cue="a")]])
    assert evidence(late)[0] / evidence(early)[0] == pytest.approx(np.exp(-1), rel=0.04)


@both
def test_four_hundred_slow_pairings_follow_the_rule_for_500_seconds(backend):
    cues, words = list("12345678"), list("BDFHJKLNQRSX")
    m = paired(20, over=10, cues=cues, words=words, decay=200, length=2)
    rng, repeated = np.random.default_rng(0), np.arange(8)
    trial, expected = [], np.zeros((8, 12))
    for turn in range(50):
        for cue, word in enumerate(repeated if turn % 3 == 2 else rng.permutation(12)[:8]):
            trial += [Step(0.5, cue=cues[cue], word=words[word]), Step(0.75, cue=cues[cue - 1])]
            expected *= np.exp(-1.25 / 200)
            expected[cue, word] += (0.5 - LOST) / 10
    trial += [Step(0.15, cue=cue) for cue in cues]
    dots = cogvsa.simulate(m, trial, backend, watch="recalled").similarity("recalled").to_numpy()
    recalled = dots[-240:].reshape(8, 30, 12)[:, 15:].mean(axis=1)
    assert expected.max() > 0.3
    assert recalled == pytest.approx(expected, abs=0.015)


def test_the_weights_of_a_nengo_connection_change_only_while_the_gate_is_open():
    m = paired(16)
    network, symbols = cogvsa.compile(m), m.space.symbols
    (connection,) = (c for c in network.all_connections if c.label == "links")
    with network:
        word = nengo.Node(lambda t: symbols["x"].v * (0.05 < t < 0.35))
        nengo.Connection(word, network.inputs["word"], synapse=None)
        nengo.Connection(nengo.Node(symbols["a"].v), network.inputs["cue"], synapse=None)
        probe = nengo.Probe(connection, "weights", sample_every=0.7)
    with cogvsa.Simulator(network, progress_bar=False) as sim:
        sim.run(7)
    learned, *_, kept = sim.data[probe]
    assert learned == pytest.approx(np.outer(symbols["x"].v, symbols["a"].v), abs=0.04)
    assert kept == pytest.approx(learned, abs=1e-9)


def test_stock_nengo_learns_the_same():
    m, trial = paired(8, decay=1.0), [*study("a", "x"), Step(0.1, cue="a")]
    ours, stock = (evidence(cogvsa.simulate(m, trial, name)) for name in ("spiking", "nengo"))
    assert ours[0] > 0.6
    assert stock == pytest.approx(ours, abs=0.01)


def test_two_lessons_with_decay_stay_on_the_compiled_path():
    from cogvsa.engine.building.builder import build_model
    from cogvsa.engine.plan.assembly import make_plan

    m = paired(8, decay=5.0)
    cue, word, links = (m.parts[name] for name in ("cue", "word", "links"))
    m.when(cue.matches("b"), links.learn(cue, -word))
    plan = make_plan(build_model(cogvsa.compile(m), 0.001, None, False, 1), [])
    assert not any(stage.calls for stage in plan.stages)


@both
def test_a_rule_learns_a_scaled_target_in_both_directions(backend):
    m = Model(32)
    symbols = m.vocabulary(CUES + WORDS, orthogonal=True)
    first, second, probe = (m.input(name, symbols) for name in ("first", "second", "probe"))
    effort = m.input("effort", range=(0, 1))
    links = m.associations("links", symbols, among=symbols)
    lessons = links.learn(first, effort * second, over=0.5), links.learn(second, first, over=0.5)
    m.rule("study", when=first.present(), do=lessons)
    m.signal("recalled", links.recall(probe))
    m.signal("onward", links.recall(links.recall(probe)))
    shown = [Step(0.1), Step(0.5, first="a", second="x", effort=0.5), Step(0.1)]
    with Subject(m, backend) as subject:
        forward, back = subject.run([[*shown, Step(0.2, probe=cue)] for cue in "ax"])
    assert evidence(forward) == pytest.approx([0, 0, 0, 0.5, 0, 0], abs=0.12)
    assert evidence(back) == pytest.approx([1, 0, 0, 0, 0, 0], abs=0.15)
    assert evidence(back, "onward") == pytest.approx([0, 0, 0, 0.5, 0, 0], abs=0.15)


@both
def test_a_cue_that_the_same_gate_steps_is_paired_as_it_was(backend):
    m = Model(32)
    symbols = m.vocabulary(CUES + WORDS, orthogonal=True)
    word, probe = m.input("word", WORDS), m.input("probe", CUES)
    place = m.buffer("place", symbols.subset(CUES), initial="a")
    links = m.associations("links", CUES, among=WORDS)
    step = place.set(place.lookup({"a": "b", "b": "c"}))
    m.when(word.present().onset(0.2 + LOST), links.learn(place, word, over=0.2), step)
    m.cleanup("answer", links.recall(probe), among=WORDS)
    shown = [step for name in "zxy" for step in (Step(0.2), Step(0.4, word=name))]
    with Subject(m, backend) as subject:
        recordings = subject.run([[*shown, Step(0.2, probe=cue)] for cue in CUES])
    assert [recording.symbol("answer") for recording in recordings] == list("zxy")
    assert evidence(recordings[1], "links") == pytest.approx([1, 0, 0], abs=0.15)


@both
def test_a_target_that_is_slow_to_compute_is_paired_with_its_own_cue(backend):
    m = Model(32)
    symbols = m.vocabulary(CUES + WORDS, orthogonal=True)
    cue, seen = m.input("cue", CUES), m.input("seen", WORDS)
    read = m.cleanup("read", m.cleanup("shape", seen, among=WORDS), among=WORDS)
    links = m.associations("links", CUES, among=symbols.subset(WORDS))
    m.when(read.present().onset(0.2 + LOST), links.learn(cue, read, over=0.2))
    m.signal("recalled", links.recall(cue))
    trial = [Step(0.4, cue="a", seen="x"), Step(0.2), Step(0.4, cue="b", seen="y"), Step(0.3)]
    recording = cogvsa.simulate(m, [*trial, Step(0.15, cue="b")], backend)
    assert evidence(recording) == pytest.approx([0, 1, 0], abs=0.2)


@both
def test_learning_from_the_error_stops_at_one_copy(backend):
    m = Model(16)
    cue, word = m.input("cue", CUES), m.input("word", WORDS)
    links = m.associations("links", CUES, among=WORDS, length=1)
    m.when(word.present(), links.learn(cue, word - links.recall(cue), over=0.3))
    recording = cogvsa.simulate(m, [*study("a", "x", 2.0), Step(0.2, cue="a")], backend)
    assert evidence(recording, "links")[0] == pytest.approx(1, abs=0.07)


@pytest.mark.parametrize("algebra", ["map", "vtb"])
def test_a_pairing_has_the_same_strength_in_any_algebra(algebra):
    recording = cogvsa.simulate(paired(36, algebra), [*study("a", "x"), Step(0.15, cue="a")])
    assert evidence(recording)[0] == pytest.approx(1, abs=0.12)


@both
def test_a_lesion_weakens_recall_and_a_whole_one_ends_it(backend):
    trial = [*study("a", "x"), Step(0.15, cue="a")]
    some, none = (
        evidence(cogvsa.simulate(paired(), trial, backend, lesions={"links": share}))[0]
        for share in (0.2, 1.0)
    )
    # The cue's neurons count in learning and in recall, and the target's in learning.
    assert some == pytest.approx(0.8**3, abs=0.12)
    assert none == 0


def test_the_summary_counts_the_neurons_and_follows_the_declared_load():
    parts = cogvsa.describe(paired(load=9)).parts
    assert parts["links"].kind == "synapses"
    assert parts["links"].neurons >= 2 * 32 * 32
    assert parts["recalled"].neurons == 0
    assert parts["recalled"].length == pytest.approx(3, rel=0.05)


def test_mistakes_are_named():
    m = Model(64)
    cue, word = m.input("cue", CUES), m.input("word", WORDS)
    links = m.associations("links", CUES, among=WORDS)
    with pytest.raises(MismatchError, match="no symbol in common"):
        links.learn(word, cue)
    with pytest.raises(MismatchError, match="cue of 'links' takes a pointer"):
        links.recall(0.5)
    with pytest.raises(MismatchError, match=r"links\.learn\(cue, target\)"):
        links.clear()
    with pytest.raises(InvalidValueError, match="time of a pairing"):
        links.learn(cue, word, over=0)
    with pytest.raises(InvalidValueError, match="'links' learns nothing"):
        cogvsa.describe(m)
    m.always(links.learn("a", "x"))
    m.signal("wrong", links + word)
    with pytest.raises(MismatchError, match=r"links\.recall\(cue\)"):
        cogvsa.describe(m)
