"""Files that could be misread without a sign: other units, other orders, outliers and blanks."""

import pandas as pd
import pytest

from cogvsa import lab
from cogvsa.errors import CogvsaError
from cogvsa.lab import Experiment, Mean, Measure
from cogvsa.tasks import Task

pytestmark = pytest.mark.filterwarnings("ignore:Every row of")


class Choices(Experiment):
    name = "choices"
    task_type = Task
    measures = (
        Measure("accuracy", "Right", Mean("correct"), bounds=(0, 1)),
        Measure("speed", "Time", Mean("rt", where="correct"), bounds=(0, 10)),
    )

    def trial(self, task, condition, rng):
        raise NotImplementedError


@pytest.fixture
def read(tmp_path):
    def read(experiment, text, columns=None):
        (path := tmp_path / "mine.csv").write_text(text)
        return lab.read_human(lab.find_experiment(experiment), path, columns)

    return read


TIMES = "subject,correct,rt\na,1,0.4\na,1,0.6\na,0,2\na,1,48\n"


@pytest.mark.parametrize(
    ("columns", "means"),
    [
        ({"only:rt": "0.2..3"}, [2 / 3, 0.5]),
        ({"except:rt": "..0.4,10.."}, [1 / 2, 0.6]),
        ({"rt:NA": "..0.1,3.."}, [3 / 4, 0.5]),
    ],
)
def test_a_range_trims_the_times_of_correct_answers(read, columns, means):
    assert list(read(Choices(), TIMES, columns)["human"]) == pytest.approx(means)


def test_an_impossible_time_names_the_option_that_blanks_it(read):
    with pytest.raises(CogvsaError, match="rt:NA=48"):
        read(Choices(), TIMES)


def test_ones_and_blanks_are_not_taken_for_a_perfect_score(read):
    ticks = "subject,correct,rt\na,1,1\na,,1\na,,1\na,1,1\n"
    with pytest.raises(CogvsaError, match="correct:0=NA"):
        read(Choices(), ticks)
    assert read(Choices(), ticks, {"correct:0": "NA"})["human"][0] == 0.5
    assert read(Choices(), ticks, {"except:correct": "NA"})["human"][0] == 1


def test_means_in_milliseconds_are_converted_or_refused(read):
    means = "measure,x,mean,se\nrt_ms,1,800,20\np_correct,1,0.9,0.01\n"
    figures = read("n-back", means)
    assert figures[["measure", "human", "human_se"]].to_numpy().tolist() == [
        ["rt_s", 0.8, 0.02],
        ["p_correct", 0.9, 0.01],
    ]
    mislabelled = means.replace("rt_ms", "rt_s")
    with pytest.raises(CogvsaError, match="measure:rt_ms=rt_s"):
        read("n-back", mislabelled)
    pd.testing.assert_frame_equal(read("n-back", mislabelled, {"measure:rt_ms": "rt_s"}), figures)


def backward(said, items="abcdefgh"):
    rows = (f"a,backward,{n},{item},{said[n - 1]}\n" for n, item in enumerate(items, 1))
    return "subject,direction,position,item,response\n" + "".join(rows)


def test_backward_recall_in_the_order_given_is_scored_by_its_items(read):
    with pytest.raises(CogvsaError, match="said=YOUR_COLUMN"):
        read("backward-recall", backward("hgfedcxx"))
    figures = read("backward-recall", backward("hgfedcxx"), {"said": "response"})
    assert list(figures["human"]) == [0, 0, 1, 1, 1, 1, 1, 1]
    pd.testing.assert_frame_equal(read("backward-recall", backward("xxcdefgh")), figures)


@pytest.mark.parametrize(
    "text",
    [backward("abcde", "abcde"), "direction,list_length,measure,x,mean\nforward,5,spc,1,0.9\n"],
)
def test_lists_of_another_length_are_not_set_beside_lists_of_eight(read, text):
    with pytest.raises(CogvsaError, match=r"list_length is 5\. It can only be 8"):
        read("backward-recall", text)


def test_a_shared_setting_does_not_undo_a_variant():
    usual = lab.models()["working-memory"]
    models = [usual, usual.variant("no-recency", fixed={"recency": 0})]
    with pytest.raises(CogvsaError, match=r"--set working-memory\.recency=0\.5"):
        lab.compare_models("serial-recall", models, parameters={"recency": 0.5}, backend="ideal")
