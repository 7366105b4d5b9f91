import pandas as pd

from cogvsa.lab.serial_scoring import serial_rows, transpositions, whole_lists


def table(**subjects):
    """Each subject's recalls of the list a, b, c, d. A dash is an omission."""
    return pd.DataFrame(
        {"subject": subject, "trial": trial, **row}
        for subject, recalls in subjects.items()
        for trial, recall in enumerate(recalls)
        for row in serial_rows("abcd", [None if each == "-" else each for each in recall])
    )


def test_each_item_is_found_in_its_box():
    rows = table(one=["bbx-", "dcba"])
    assert list(rows["box"]) == [0, 2, 0, 0, 4, 3, 2, 1]
    assert list(rows["correct"]) == [0, 1, 0, 0, 0, 0, 0, 0]
    assert list(rows["recalled"]) == [0, 1, 0, 0, 1, 1, 1, 1]


def test_transpositions_leave_out_omissions_and_intrusions():
    scores = transpositions(table(one=["bacd", "xbda", "a-cd"], two=["abcd", "a-x-"]), ["subject"])
    assert scores.to_dict() == {("one", 1): 0.75, ("one", 2): 0, ("one", 3): 0.25}


def test_a_whole_list_needs_every_item_in_place():
    assert whole_lists(table(one=["abcd", "abc-", "abdc", "abcd"]), ["subject"])["one"] == 0.5
