import pytest
from cogvsa.models.working_memory import theory

import cogvsa
from cogvsa import lab
from cogvsa.tasks import NBack

TASK = NBack(list("BCDFGHJK"), deepest=2, longest=6)
LETTERS = "BCBDDG"


def answers(ns, letters=LETTERS, **options):
    """One spiking subject's keys under each instruction."""
    model = theory.build(TASK, {"wavering": 0})
    with cogvsa.Subject(model, watch=TASK.outputs, **options) as subject:
        recordings = subject.run([TASK.trial(n, letters) for n in ns])
    assert not subject.saturated
    return [[press.key for press in each.result] for each in recordings]


def test_in_spikes_the_instruction_alone_decides_which_letters_match():
    assert answers([1, 2]) == [["no", "no", "no", "yes", "no"], ["yes", "no", "no", "no"]]


@pytest.mark.parametrize("silenced", ["recency", "recalled"])
def test_no_match_is_found_when_its_neurons_are_silenced(silenced):
    (keys,) = answers([1], "BBBB", lesions={silenced: 1.0})
    assert "yes" not in keys


def test_load_costs_accuracy_and_time():
    result = lab.run("n-back", backend="ideal", subjects=6, trials=2, example=False, workers=1)
    correct, seconds = (result.rows(name)["model"].to_numpy() for name in ("p_correct", "rt_s"))
    assert correct[0] > correct[2] + 0.03 > 0.85
    assert seconds[0] + 0.05 < seconds[1] < seconds[2] - 0.03
    assert sum(each.free for each in result.parameters.values()) == 2
