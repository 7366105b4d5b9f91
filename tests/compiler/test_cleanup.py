import pytest

import cogvsa
from cogvsa import Model, Step

WORDS = [f"w{i}" for i in range(20)]


def cleaning(**options):
    m = Model(64)
    words = m.vocabulary(WORDS, orthogonal=True)
    m.cleanup("clean", m.input("x", words, load=2), among=words, **options)
    return m


def test_the_stronger_symbol_wins_alone_and_the_answer_follows_the_input(run):
    steps = [Step(0.3, x="w1 + 0.85 * w2"), Step(0.3, x="w3"), Step(0.2, x="0.3 * w3")]
    recording = run(cleaning(), *steps)
    assert [recording.symbol("clean", at) for at in (0.3, 0.6, 0.8)] == ["w1", "w3", None]
    assert recording.similarity("clean").loc[
        0.25:0.3, ["w1", "w2"]
    ].mean().tolist() == pytest.approx([1, 0], abs=0.06)
    assert recording.value("clean").length < 0.01


def test_a_tie_has_one_winner(run):
    clean = run(cleaning(), Step(0.8, x="w1 + w2")).similarity("clean").iloc[-1]
    assert sorted(clean[["w1", "w2"]]) == pytest.approx([0, 1], abs=0.15)


def test_a_given_threshold_is_where_the_answer_changes(run):
    recording = run(cleaning(threshold=0.3), Step(0.3, x="0.26 * w1"), Step(0.3, x="0.34 * w1"))
    assert [recording.symbol("clean", at) for at in (0.3, 0.6)] == [None, "w1"]


def test_what_has_been_reported_is_suppressed(run):
    recording = run(cleaning(repeats=False), *[Step(0.3, x="w1 + 0.8 * w2"), Step(0.1)] * 3)
    assert [recording.symbol("clean", at) for at in (0.3, 0.7, 1.1)] == ["w1", "w2", None]


def test_a_reset_lets_reported_symbols_win_again(run):
    m = Model(64)
    x, new = m.input("x", ["a", "b"]), m.input("new", ["list"])
    m.cleanup("clean", x, among=x.vocabulary, repeats=False, reset=new.present())
    ask = [Step(0.3, x="a"), Step(0.1)]
    recording = run(m, *ask, *ask, Step(0.2, new="list"), *ask, *ask)
    assert [recording.symbol("clean", at) for at in (0.3, 0.7, 1.3, 1.7)] == ["a", None, "a", None]


def test_a_reset_without_suppression_is_refused():
    m = Model(16)
    x = m.input("x", ["a"])
    with pytest.raises(ValueError, match="repeats=False"):
        m.cleanup("clean", x, among=["a"], reset=x.present())


def test_only_symbols_that_were_shown_since_the_reset_can_win(run):
    m = Model(64)
    shown, new = m.input("shown", ["a", "b"]), m.input("new", ["list"])
    x = m.input("x", shown.vocabulary, load=2)
    m.cleanup("clean", x, among=x.vocabulary, threshold=0.3, primed=shown, reset=new.present())
    ask = Step(0.3, x="a + 0.7 * b")
    steps = ask, Step(0.2, shown="b"), ask, Step(0.2, shown="a"), ask, Step(0.2, new="list"), ask
    recording = run(m, *steps)
    assert [recording.symbol("clean", at) for at in (0.3, 0.8, 1.3, 1.8)] == [None, "b", "a", None]


def test_noise_makes_a_choice_vary_and_nothing_wins_until_it_is_asked_for(run):
    m = Model(64)
    x = m.input("x", m.vocabulary(["a", "b"], orthogonal=True), load=2)
    ask = m.input("ask", ["now"])
    m.cleanup("clean", x, among=x.vocabulary, threshold=0.2, when=ask.present(), noise=0.2)
    recording = run(m, *[Step(0.3, x="a + 0.9 * b"), Step(0.2, x="a + 0.9 * b", ask="now")] * 24)
    assert {recording.symbol("clean", 0.3 + 0.5 * n) for n in range(24)} == {None}
    assert {recording.symbol("clean", 0.5 + 0.5 * n) for n in range(24)} >= {"a", "b"}


def test_a_cleanup_can_give_an_associate(run):
    m = Model(32)
    m.vocabulary(["bark", "purr"])
    pets = m.input("pet", ["dog", "cat"])
    m.cleanup("sound", pets, among=pets.vocabulary, to={"dog": "bark", "cat": "purr"})
    assert run(m, Step(0.2, pet="cat")).symbol("sound") == "purr"


def threshold(dimensions, load, words):
    m = Model(dimensions)
    m.cleanup("clean", m.input("x", load=load), among=map(str, range(words)))
    return cogvsa.describe(m).parts["clean"].threshold


def test_the_threshold_rises_with_load_and_vocabulary_and_falls_with_dimension():
    assert 0.5 < threshold(512, 4, 20) < threshold(128, 4, 20) < threshold(128, 8, 20)
    assert threshold(128, 8, 20) < threshold(128, 8, 200) < 0.9
