import numpy as np
import pytest

import cogvsa
from cogvsa import Model, Step
from cogvsa.errors import CogvsaError

#: Seconds that the circuit adds to the race itself.
LATENCY = 0.04


def racing(**options):
    m = Model(32)
    left, right = m.input("left", range=(-2, 2)), m.input("right", range=(-2, 2))
    go = m.input("go", range=(0, 1))
    choice = m.decision("choice", {"L": left, "R": right}, when=go > 0.5, **options)
    m.signal("way", choice.progress("L"))
    return m


@pytest.mark.parametrize("evidence", [2, 0.4])
def test_time_is_the_bound_over_the_evidence_from_when_the_race_starts(run, evidence):
    shown = {"left": 0.8 * evidence, "right": evidence}
    recording = run(racing(over=0.4), Step(0.3, **shown), Step(1.2, go=1, **shown))
    (response,) = recording.responses("choice")
    assert response.symbol == "R"
    assert response.start - 0.3 - LATENCY == pytest.approx(0.4 / evidence, rel=0.04, abs=0.015)
    assert recording.value("way", 0.3 + 0.2 / evidence) == pytest.approx(0.4, abs=0.06)


def test_constant_evidence_has_no_head_start(run):
    m = Model(32)
    m.decision("choice", {"L": 1, "R": 1.2 * m.input("right", range=(0, 1))}, over=0.3)
    (response,) = run(m, Step(0.5, right=1)).responses("choice")
    assert response[:2] == ("R", pytest.approx(0.25 + LATENCY, abs=0.02))


def test_a_choice_is_final_and_the_next_race_starts_afresh(run):
    steps = [Step(0.3, go=1, left=1, right=0.7), Step(0.4, go=1, left=-2, right=2), Step(0.1)]
    first, second = run(racing(over=0.2), *steps, Step(0.4, go=1, right=1)).responses("choice")
    assert (first.symbol, second.symbol) == ("L", "R")
    assert first.end == pytest.approx(0.72, abs=0.02)
    assert second.start - 0.8 == pytest.approx(first.start, abs=0.02)


def test_evidence_against_an_option_takes_it_no_lower_than_zero(run):
    steps = Step(1.0, go=1, left=-1), Step(0.5, go=1, left=1)
    (response,) = run(racing(over=0.3), *steps).responses("choice")
    assert response.start == pytest.approx(1.3 + LATENCY, abs=0.03)


@pytest.mark.parametrize("backend", ["ideal", "spiking"])
def test_a_dead_heat_has_one_winner(backend):
    trials = [[Step(0.7, go=1, left=x, right=x)] for x in np.linspace(0.8, 2, 40)]
    with cogvsa.Subject(racing(over=0.2), backend, threads=1, watch="choice") as subject:
        assert {len(each.responses("choice")) for each in subject.run(trials)} == {1}


@pytest.mark.parametrize("backend", ["ideal", "spiking"])
def test_noisy_choices_and_times_are_those_of_a_race_of_diffusions(backend):
    rng, level, ends = np.random.default_rng(0), np.zeros((4000, 2)), np.full((4000, 2), np.inf)
    for t in np.arange(1, 1000) * 0.001:
        level = np.maximum(level + rng.normal([0.0025, 0.0018], 0.4 * 0.001**0.5, level.shape), 0)
        ends = np.where(level > 1, np.minimum(ends, t), ends)
    model = racing(over=0.4, noise=0.4)
    with cogvsa.Subject(model, backend, threads=1, watch="choice") as subject:
        recordings = subject.run([[Step(1.0, go=1, left=1, right=0.72)]] * 256)
    symbols, times, _ = zip(*(each.responses("choice")[0] for each in recordings), strict=True)
    assert symbols.count("R") / 256 == pytest.approx(ends.argmin(axis=1).mean(), abs=0.08)
    assert np.mean(times) == pytest.approx(ends.min(axis=1).mean() + LATENCY, abs=0.03)
    assert np.std(times) == pytest.approx(ends.min(axis=1).std(), rel=0.25)


@pytest.mark.parametrize("algebra", ["hrr", "map"])
def test_a_pointer_supports_the_symbols_that_it_is_like(run, algebra):
    m = Model(64, algebra=algebra)
    m.decision("choice", m.input("x", ["a", "b", "c"]), over=0.2)
    (response,) = run(m, Step(0.6, x="0.5 * b")).responses("choice")
    assert response[:2] == ("b", pytest.approx(0.4 + LATENCY, abs=0.03))


@pytest.mark.parametrize("backend", ["ideal", "spiking"])
def test_a_rule_stores_the_very_choice_that_fired_it(backend):
    m = Model(32)
    state = m.buffer("state", ["ask", "heads", "tails"], initial="ask")
    even = {"heads": 1, "tails": 1}
    coin = m.decision("coin", even, when=state.matches("ask"), over=0.2, noise=0.5)
    m.rule("answer", coin.present(), state.set(coin))
    with cogvsa.Subject(m, backend, threads=1) as subject:
        recordings = subject.run([[Step(0.7)]] * 16)
    tossed = [[response.symbol for response in each.responses("coin")] for each in recordings]
    assert tossed == [[each.symbol("state")] for each in recordings]
    assert {"heads", "tails"} == {each[0] for each in tossed}


def test_silenced_accumulators_choose_nothing(run):
    recording = run(racing(over=0.1), Step(0.4, go=1, left=2), lesions={"choice": 1.0})
    assert recording.responses("choice") == []


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda m, x, p: m.decision("d", x, among=["a"]), "one number. Give a table"),
        (lambda m, x, p: m.decision("d", x), "no options"),
        (lambda m, x, p: m.decision("d", {"yes": p}), "'yes'.*must be a number"),
        (lambda m, x, p: m.decision("d", {}), "empty"),
        (lambda m, x, p: m.decision("d", {"a": x}, among=["a"]), "Drop `among`"),
        (lambda m, x, p: m.decision("d", p, among=["z"]), "no symbol in common"),
        (lambda m, x, p: m.decision("d", p, over=0), "at least 0.02"),
        (lambda m, x, p: m.decision("d", p, noise=-1), "noise of 'd'"),
        (lambda m, x, p: m.decision("d", p, when=x), "Expected a condition"),
        (lambda m, x, p: m.decision("d", p).progress("gren"), "green"),
        (lambda m, x, p: m.decision("d", p).set("red"), "cannot be written to"),
    ],
)
def test_mistakes_are_refused_with_advice(mistake, advice):
    m = Model(64)
    with pytest.raises(CogvsaError, match=advice):
        mistake(m, m.input("x", range=(0, 1)), m.input("p", ["red", "green"]))
