import pytest
from cogvsa.models.declarative_memory import theory

import cogvsa
from cogvsa import lab
from cogvsa.errors import InvalidValueError
from cogvsa.tasks import FactRecognition

FACTS = [
    *(("poet", "barn"), ("judge", "attic")),
    *(("baker", "hotel"), ("baker", "tower"), ("baker", "school")),
    *(("nurse", "hotel"), ("nurse", "tower"), ("pilot", "hotel")),
    *(("nurse", "market"), ("pilot", "school"), ("miner", "school")),
]
#: A target and a foil with fans of 1, and then with fans of 3.
PROBES = [("poet", "barn"), ("poet", "attic"), ("baker", "hotel"), ("nurse", "school")]


def test_in_spikes_shared_words_slow_both_answers():
    answers = lab.recognise(FACTS, PROBES)
    assert answers["studied"].tolist() == [True, False, True, False]
    assert answers["response"].tolist() == ["yes", "no", "yes", "no"]
    times = answers["rt_s"].to_numpy()
    assert (times[2:] > times[:2] + 0.08).all()


def test_studying_a_fact_again_speeds_it_and_slows_its_rival():
    facts = [("baker", "barn"), ("baker", "attic")]
    once, twice = (lab.recognise(x, facts, backend="ideal") for x in (facts, [*facts, facts[0]]))
    assert twice["rt_s"][0] < once["rt_s"][0] - 0.05
    assert twice["rt_s"][1] > once["rt_s"][1] + 0.03


def test_order_matters_and_any_name_will_do():
    facts = [("yes", "study"), ("the cat", "a*b"), ("a*b", "a*b")]
    probes = [*facts, ("study", "yes"), ("a*b", "the cat"), ("stranger", "nowhere")]
    answers = lab.recognise(facts, probes, backend="ideal")
    assert answers["response"].tolist() == ["yes"] * 3 + ["no"] * 3


def test_there_may_be_more_names_than_the_usual_dimensions():
    facts = [(f"person {i}", f"place {i}") for i in range(40)]
    probes = [facts[0], facts[-1], ("person 0", "place 32"), ("person 32", "place 0")]
    answers = lab.recognise(facts, probes, backend="ideal")
    assert answers["response"].tolist() == ["yes", "yes", "no", "no"]
    with pytest.raises(InvalidValueError, match="at most 512"):
        lab.recognise([(f"person {i}", "barn") for i in range(512)], probes)


@pytest.mark.parametrize(
    ("silenced", "answer"),
    [(("person facts", "place facts"), "no"), (("response",), None)],
)
def test_recognition_collapses_when_its_neurons_are_silenced(silenced, answer):
    task = FactRecognition(*zip(*FACTS[:2], strict=True))
    recording = cogvsa.simulate(
        theory.build(task),
        task.trial(FACTS[:2], PROBES[:2]),
        watch=task.outputs,
        lesions=dict.fromkeys(silenced, 1.0),
    )
    assert [press.key for press in recording.result] == [answer, answer]


def test_the_experiment_follows_people_in_all_18_cells():
    result = lab.run("fan-effect", backend="ideal", subjects=4, example=False, workers=1)
    assert result.measures["rt_s"].points == 18
    assert result.measures["rt_s"].r > 0.75
    assert result.findings["model accuracy"]["p_correct"].min() > 0.95
