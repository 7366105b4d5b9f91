from itertools import pairwise
from string import ascii_lowercase

import numpy as np
import pytest

from cogvsa import Model, Step

LETTERS = list(ascii_lowercase)


def fired(recording):
    return [firing.rule for firing in recording.firings]


@pytest.mark.parametrize("kind", ["buffer", "memory"])
def test_a_sequence_among_fifty_rules(run, kind):
    names = [str(i) for i in range(51)]
    m = Model(32)
    state = getattr(m, kind)("state", names, initial="24")
    for name, following in pairwise(names):
        m.rule(name, state.matches(name), state.set(following))
    recording = run(m, Step(2.6))
    assert fired(recording) == names[24:50]
    assert recording.symbol("state") == "50"


def test_one_rule_takes_one_step_at_each_firing(run):
    m = Model(64)
    base, step = m.vocabulary(["base", "step"], unitary=True).pointers
    count = m.memory("count", initial=base)
    m.rule("count", ~count.matches(base * step**5), count.set(count * step))
    recording = run(m, Step(1.2))
    assert fired(recording) == ["count"] * 5
    assert recording.value("count").similarity(base * step**5) > 0.9


def test_nothing_fires_without_a_match_and_no_route_leaks(run):
    m = Model(32)
    task, x = m.input("task", ["left", "right", "other"]), m.input("x", LETTERS[:5])
    for side in ("left", "right"):
        m.rule(side, task.matches(side), m.channel(side, LETTERS[:5]).set(x))
    steps = [Step(0.3, x="a"), Step(0.5, task="left", x="b"), Step(0.3, task="other", x="c")]
    recording = run(m, *steps)
    assert fired(recording) == ["left"]
    assert recording.symbol("left", 0.8) == "b"
    assert np.abs(recording["right"][6:]).max() < 0.01
    assert np.abs(recording["left"][6:60]).max() < 0.01
    assert recording.value("left").length < 0.01


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("x", "x", "both"),
        ("x", "y", "first only"),
        ("y", "y", "same"),
        ("y", "z", "either"),
        ("y", None, None),
    ],
)
@pytest.mark.parametrize("run", [("ideal", 0), ("spiking", 0)], indirect=True, ids=str)
def test_and_or_not_and_priority(run, a, b, expected):
    m = Model(32)
    first, second = m.input("a", list("xyz")), m.input("b", list("xyz"))
    m.rule("both", first.matches("x") & second.matches("x"))
    m.rule("first only", first.matches("x") & ~second.matches("x"))
    m.rule("same", first.matches(second))
    m.rule("either", first.matches("z") | second.matches("z"))
    assert fired(run(m, Step(0.4, a=a, b=b))) == [expected] * bool(expected)


@pytest.mark.parametrize("kind", ["buffer", "memory"])
def test_rules_route_compare_and_clear(run, kind):
    m = Model(32)
    state = m.buffer("state", ["copy", "test", "same", "different"], initial="copy")
    first = getattr(m, kind)("first", LETTERS[:8], initial="a")
    second = getattr(m, kind)("second", LETTERS[:8], initial="b")
    m.rule(
        "copy",
        state.matches("copy") & ~first.matches(second),
        [second.set(first), state.set("test")],
    )
    m.rule(
        "same", state.matches("test") & first.matches(second), [first.clear(), state.set("same")]
    )
    m.rule("different", state.matches("test"), state.set("different"))
    recording = run(m, Step(0.6))
    assert fired(recording) == ["copy", "same"]
    assert [recording.symbol(name) for name in ("first", "second")] == [None, "a"]
    assert recording.value("first").length < 0.15


@pytest.mark.parametrize("kind", ["buffer", "memory"])
def test_a_routed_value_survives_the_end_of_its_input(run, kind):
    m = Model(32)
    task, x = m.input("task", ["store"]), m.input("x", LETTERS[:5])
    m.rule("store", task.matches("store"), getattr(m, kind)("held", LETTERS[:5]).set(x))
    held = run(m, Step(0.3, task="store", x="c"), Step(0.2, x="d")).similarity("held").iloc[-1]
    assert held["c"] == pytest.approx(1, abs=0.12)


def test_question_answering(run):
    m = Model(128)
    colours, shapes = m.vocabulary(["red", "blue", "green"]), m.vocabulary(["square", "circle"])
    seen, cue = m.input("seen", colours * shapes), m.input("cue", colours | shapes)
    task = m.input("task", ["learn", "ask"])
    scene = m.memory("scene", decay=3.0)
    answer = m.cleanup("answer", among=colours | shapes)
    m.rule("store", when=task.matches("learn"), do=scene.add(seen))
    m.rule("reply", when=task.matches("ask"), do=answer.set(scene * ~cue))
    study = [Step(0.3, task="learn", seen=pair) for pair in ("red * square", "blue * circle")]
    recording = run(m, *study, *(Step(0.3, task="ask", cue=c) for c in ("red", "circle", "green")))
    assert [recording.symbol("answer", at) for at in (0.6, 0.9, 1.2, 1.5)] == [
        None,
        "square",
        "blue",
        None,
    ]
    assert fired(recording) == ["store", "reply"]


@pytest.mark.parametrize("kind", ["buffer", "memory"])
def test_a_rule_reports_what_a_store_held_before_it_moved_on(run, kind):
    m = Model(64)
    names = LETTERS[:5]
    state, said = getattr(m, kind)("state", names, initial="a"), m.channel("said", names)
    m.rule(
        "say", state.present(), [said.set(state), state.set(state.lookup(dict(pairwise(names))))]
    )
    recording = run(m, Step(1.5))
    assert [recording.symbol("said", firing.start + 0.045) for firing in recording.firings] == names


@pytest.mark.parametrize("seconds", [0.04, 0.25])
def test_an_onset_makes_one_whole_write_however_long_it_is(run, seconds):
    m = Model(32)
    x, names = m.input("x", LETTERS[:3]), LETTERS[3:8]
    count, onset = m.buffer("count", names, initial="d"), x.present().onset(seconds)
    m.rule("count", onset, count.set(count.lookup(dict(pairwise(names)))))
    m.when(onset, m.memory("last", LETTERS[:3]).set(x))
    recording = run(m, Step(0.15), Step(0.4, x="a"), Step(0.15), Step(0.4, x="b"), Step(0.1))
    assert recording.symbol("count") == "f"
    assert recording.similarity("last")["b"].iloc[-1] == pytest.approx(1, abs=0.1)


def test_a_step_waits_for_a_value_that_is_slower_than_its_condition(run):
    m = Model(64)
    words, roles = m.vocabulary(["a", "b"]), m.vocabulary(["role"], unitary=True)
    x, cue = m.input("x", words * roles), m.input("cue", roles)
    state, found = m.buffer("state", ["wait", "done"], initial="wait"), m.buffer("found", words)
    clean = m.cleanup("clean", x / cue, among=words)
    m.rule("read", state.matches("wait") & cue.present(), [found.set(clean), state.set("done")])
    assert run(m, Step(0.3), Step(0.4, x="b * role", cue="role")).symbol("found") == "b"


def test_a_negation_does_not_fire_as_its_input_comes_and_goes(run):
    m = Model(32)
    x = m.input("x", ["a", "b"])
    m.rule("other", x.present() & ~x.matches("a"))
    recording = run(m, *[Step(0.2, x="a"), Step(0.1)] * 3, Step(0.2, x="b"))
    assert [firing.start > 0.9 for firing in recording.firings] == [True]


def test_two_fading_memories_match_for_as_long_as_they_are_present(run):
    m = Model(64)
    x = m.input("x", LETTERS[:4])
    a, b = (m.memory(name, x.vocabulary, decay=1.0) for name in ("first", "second"))
    m.when(x.present(), a.set(x), b.set(x))
    m.rule("differ", a.present() & b.present() & ~(a.matches(b) & a.matches("c")))
    m.rule("same", a.matches(b))
    assert set(fired(run(m, Step(0.2, x="c"), Step(2)))) == {"same"}


def test_equal_numbers_are_not_greater(run):
    m = Model(16)
    x = m.input("x", range=(-1, 1))
    m.rule("strictly", (x > 0) | (x < 0))
    m.rule("equal", (x >= 0) & (x <= 0))
    assert fired(run(m, Step(0.4), Step(0.2, x=0.1))) == ["equal", "strictly"]
