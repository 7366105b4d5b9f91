import pytest

from cogvsa.backends import Subject
from cogvsa.errors import CogvsaError, MismatchError
from cogvsa.language import Model
from cogvsa.tasks import OrderedRecall, RecallSession, SerialRecall, lists

TASK = SerialRecall(["cat", "dog", "hen"], slots=3)


def guesser():
    """Writes "hen" in box 1 and "cat" in box 3, whatever it saw."""
    model = Model(64)
    words = model.vocabulary(TASK.words)
    model.input("word", words)
    slot = model.input("slot", TASK.slots)
    response = model.channel("response", words)
    model.when(slot.matches("1"), response.set(words["hen"]))
    model.when(slot.matches("3"), response.set(words["cat"]))
    return model


@pytest.fixture(scope="module")
def recording():
    with Subject(guesser(), "ideal") as subject:
        return subject.run([TASK.trial(["dog", "cat", "hen"])])[0]


def test_each_box_gets_the_response_to_its_cue_or_an_omission(recording):
    assert recording.result == ["hen", None, "cat"]


def test_words_come_one_a_second_and_boxes_are_cued_only_afterwards(recording):
    words, slots = (recording.similarity(name) > 0.9 for name in ("word", "slot"))
    study = lists.READY + 3
    onsets = [lists.READY + second for second in range(3)]
    assert list(words[["dog", "cat", "hen"]].idxmax()) == pytest.approx(onsets, abs=0.04)
    cues = [study + box * (lists.CUE_ON + lists.CUE_OFF) for box in range(3)]
    assert list(slots[["1", "2", "3"]].idxmax()) == pytest.approx(cues, abs=0.04)
    assert not recording["slot"][recording.t < study - 0.01].any()
    assert not words[words.index > study].any(axis=None)


def test_backward_recall_cues_the_last_box_first_and_keeps_the_boxes_in_order():
    with Subject(guesser(), "ideal") as subject:
        (recording,) = subject.run([TASK.trial(["dog", "cat", "hen"], backward=True)])
    assert recording.result == ["hen", None, "cat"]
    assert (recording.similarity("slot") > 0.9).idxmax().is_monotonic_decreasing


def test_a_session_needs_a_signal_between_lists():
    with pytest.raises(MismatchError, match="needs an input named 'signal'"):
        RecallSession(TASK.words, 3).check(guesser())


def test_a_model_needs_the_ports_and_their_symbols():
    TASK.check(guesser())
    with pytest.raises(MismatchError, match="needs an input named 'word'"):
        TASK.check(Model(16))
    with pytest.raises(MismatchError, match=r"'word' lacks 1 of the symbols.*'fox'"):
        SerialRecall(["cat", "fox"], slots=2).check(guesser())


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: TASK.trial(["cat", "dgo"]), "Did you mean 'dog'"),
        (lambda: TASK.trial(["cat"] * 4), "4 words does not fit"),
        (lambda: TASK.trial([]), "0 words"),
        (lambda: SerialRecall(["cat", "cat"], 2), "twice"),
        (lambda: OrderedRecall(["b", "d"], 2, sounds={"b": "bi"}), "none for 'd'"),
        (lambda: SerialRecall(["cat"], 0), "slots is 0"),
    ],
)
def test_mistakes_are_refused_before_a_trial_starts(mistake, message):
    with pytest.raises(CogvsaError, match=message):
        mistake()
