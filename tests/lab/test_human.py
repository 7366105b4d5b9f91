import math

import pandas as pd
import pytest

from cogvsa import lab
from cogvsa.errors import InvalidValueError

HEADER = "list_length,measure,x,mean,se,n\n"
CLEAN = HEADER + "3,spc,1,0.75,0.05,20\n3,spc,3,0.5,,20\n3,p_item,,0.875,0.025,20\n"
EXPECTED = pd.DataFrame(
    {
        "list_length": [3, 3, 3],
        "measure": ["spc", "spc", "p_item"],
        "x": [1, 3, math.nan],
        "human": [0.75, 0.5, 0.875],
        "human_se": [0.05, math.nan, 0.025],
    }
)
SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "european": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "title and gaps": "My study, 2026\n\n" + CLEAN.replace("20\n", "20\n,,,,,\n\n"),
    "capitals and spaces": CLEAN.upper().replace("_", " ").replace(",", " , "),
    "percentages": CLEAN.replace("0.75", "75%").replace("0.05", "5 %"),
    "from R": CLEAN.replace(",,", ",NA,").replace("spc", '"spc"').replace("\n3,", "\n3.0,"),
    "two files joined": CLEAN.replace("3,p_item", HEADER + "3,p_item"),
    "a point without a mean": CLEAN + "3,spc,2,,,\n",
    "a run's summary": CLEAN.replace("mean,se,n", "human,human_se,model"),
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "mine.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return lab.read_human(lab.find_experiment("serial-recall"), path)

    return read


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, form):
    pd.testing.assert_frame_equal(read(SAVED[form]), EXPECTED)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("3,spc,2,75,,", "mean is 75, but 'spc' lies between 0 and 1"),
        ("3,spc,4,0.5,,", "x is 4, but 'spc' has no such serial position"),
        ("3,spc,0,0.5,,", "Give one from 1 to 3"),
        ("3,spc,,0.5,,", "needs the serial position"),
        ("3,p_correct,2,0.5,,", "Leave x blank"),
        ("3,spcs,2,0.5,,", "Did you mean 'spc'"),
        ("33,spc,2,0.5,,", "whole number from 1 to 32"),
        ("3.5,spc,2,0.5,,", "list_length is 3.5"),
        (",spc,2,0.5,,", "list_length is blank"),
        ("3,spc,2,high,,", "'high', which is not a number"),
        ("3,spc,2,0.5,-0.1,", "se is -0.1"),
        ("3,spc,2,0,5,0,1,20", "8 cells under 6 columns"),
        ("3,SPC,1.0,0.5,,", "also on line 2"),
    ],
)
def test_an_impossible_row_is_named_with_its_line(read, row, message):
    with pytest.raises(InvalidValueError, match=f"mine.csv, line 5: .*{message}"):
        read(CLEAN + row)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            CLEAN.replace("list_length", "size"),
            "no column 'list_length'. Its header has: size, measure",
        ),
        (CLEAN.replace(",n\n", ",Mean\n"), "two columns named 'mean'"),
        (HEADER, "no means"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN * 40_000, "more than 100,000 means"),
    ],
    ids=["column missing", "column twice", "empty", "encoding", "size"],
)
def test_an_unusable_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InvalidValueError, match=message):
        read(content)
