from collections import Counter

import numpy as np
import pandas as pd
import pytest
from cogvsa.experiments.fan_effect import measures as fan
from cogvsa.experiments.fan_effect.materials import sentences, study_list
from cogvsa.experiments.n_back import measures as load

from cogvsa import Model, Step, simulate
from cogvsa.errors import CogvsaError
from cogvsa.tasks import FactRecognition, NBack
from cogvsa.tasks.keys import KEYS, first_press

LETTERS = NBack(list("BCDFG"), deepest=3, longest=48)
FACTS = FactRecognition(["baker"], ["barn"])


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ([None, None, "no", "yes"], ("no", pytest.approx(0.11, abs=0.006))),
        (["yes", "yes", "yes", None], (None, None)),
        (["yes", "yes", None, "yes"], ("yes", pytest.approx(0.21, abs=0.006))),
        (["yes", "yes", "no", "no"], ("no", pytest.approx(0.11, abs=0.006))),
    ],
)
def test_a_press_is_timed_from_the_stimulus_and_a_key_left_down_is_none(keys, expected):
    def trial():
        steps = []
        for key in keys:
            steps.append((yield Step(0.1, response=key)))
        return first_press(steps[1:])

    m = Model(32)
    m.input("response", KEYS)
    assert simulate(m, trial(), "ideal").result == expected


def test_a_sentence_is_taken_away_when_no_answer_comes():
    m = Model(32)
    for name, symbols in {**FACTS.inputs, **FACTS.outputs}.items():
        m.input(name, symbols)
    fact = [("baker", "barn")]
    assert simulate(m, FACTS.trial(fact, fact * 2), "ideal").result == [(None, None)] * 2


@pytest.mark.parametrize("n", [1, 2, 3])
def test_a_third_of_a_block_matches(n):
    letters = LETTERS.block(n, n + 45, np.random.default_rng(n))
    assert len(letters) == n + 45
    assert sum(a == b for a, b in zip(letters, letters[n:], strict=False)) == 15


def test_the_study_list_has_26_facts_and_targets_and_foils_at_every_pair_of_fans():
    facts = study_list(np.random.default_rng(0))
    people, places = (Counter(words) for words in zip(*facts, strict=True))
    cells = Counter((people[person], places[place]) for person, place in facts)
    assert len(set(facts)) == 26
    assert cells == {(i, j): 2 if i == j == 2 else 3 for i in (1, 2, 3) for j in (1, 2, 3)}
    for (i, j), targets in cells.items():
        possible = sentences(facts, i, j)
        assert {(people[person], places[place]) for person, place in possible} == {(i, j)}
        assert len(possible) - targets >= 3


def test_only_correct_answers_are_timed_and_no_answer_is_an_error():
    rows = pd.DataFrame(
        {
            "response": ["no", "no", "yes", None],
            "correct": [1, 1, 0, 0],
            "rt_s": [1.0, 2.0, 9.0, np.nan],
        }
    ).assign(subject=1, n=2, probe="foil")
    scores = [each.score(rows, ["subject"]).item() for each in (*fan.MEASURES, *load.MEASURES)]
    assert scores == [1.5, 0.5, 1.5]
    assert fan.accuracy(rows).to_numpy().tolist() == [["foil", 4, 0.5, 0.25]]


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: LETTERS.trial(4, "BCDFG"), "goes to 3"),
        (lambda: LETTERS.trial(0, "BCDFG"), "at least 1"),
        (lambda: LETTERS.trial(2, "BC"), "Give 3 to 48"),
        (lambda: LETTERS.trial(1, "BA"), "letter.*'A'"),
        (lambda: NBack("BB", 1, 5), "each given once"),
        (lambda: FACTS.trial([("baker", "barm")], [("baker", "barn")]), "barn"),
        (lambda: FACTS.trial(("baker", "barn"), []), "pair of names"),
        (lambda: FACTS.trial([("baker", "in", "barn")], []), "pair of names"),
        (lambda: FACTS.trial([("baker", "barn")], []), "no probes"),
    ],
)
def test_mistakes_are_refused_before_the_trial_starts(mistake, advice):
    with pytest.raises(CogvsaError, match=advice):
        mistake()
