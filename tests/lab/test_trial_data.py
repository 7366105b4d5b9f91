import math
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from cogvsa import lab
from cogvsa.cli.data import parse_columns
from cogvsa.errors import CogvsaError
from cogvsa.lab.people import tables
from cogvsa.lab.people.ceilings import split_half

MEMORY = Path(__file__).parents[3] / "shared" / "studies" / "memory"
HEADER = "subject,trial,list_length,position,item,response\n"
# Ann has one perfect list and one with its words swapped. Bo forgets a word, and intrudes one.
ROWS = (
    "ann,1,2,1,cat,cat\nann,1,2,2,none,none\nann,2,2,1,pig,hen\nann,2,2,2,hen,pig\n"
    "bo,1,2,1,cat,cat\nbo,1,2,2,dog,\nbo,2,2,1,pig,pig\nbo,2,2,2,hen,dog\n"
)
CLEAN = HEADER + ROWS
EXPECTED = pd.DataFrame(
    {
        "list_length": 2,
        "measure": ["p_correct", "p_item", "p_whole_list", "spc", "spc"],
        "x": [math.nan, math.nan, math.nan, 1, 2],
        "human": [0.5, 0.75, 0.25, 0.75, 0.25],
        "human_se": [0, 0.25, 0.25, 0.25, 0.25],
    }
)
TABLE = pd.DataFrame([row.split(",") for row in ROWS.split()], columns=HEADER.strip().split(","))
SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "title and gaps": 'Subject data, "pilot\n\n' + CLEAN.replace("\nbo,1,2,1", "\n,,\n\nbo,1,2,1"),
    "other names": "Participant,Trial Number,SetSize,serial.position,Word,RESPONSE\n" + ROWS,
    "typed in capitals": CLEAN.replace("cat,cat", "cat, CAT ").replace("dog,\n", "dog,NA\n"),
    "accents typed two ways": CLEAN.replace("cat,cat", "caf\u00e9,cafe\u0301"),
    "two files joined": CLEAN.replace("bo,1,2,1", HEADER + "bo,1,2,1"),
    "any order": TABLE.sample(frac=1, random_state=0).iloc[:, ::-1].to_csv(),
    "derived length and trial": TABLE.drop(columns=["list_length", "trial"]).to_csv(index=False),
    "from R": TABLE.set_axis(range(1, 9)).to_csv(sep=" ", quoting=1, index_label=False),
    "boxes": TABLE.iloc[:, :4].assign(box=[1, 2, 2, 1, 1, -1, 1, ""]).to_csv(index=False),
    "scored": TABLE.iloc[:, :4]
    .assign(correct=["TRUE", 1, 0, "no", 1, 0, "1.0", 0], recalled=[1, 1, 1, 1, 1, 0, 1, 0])
    .to_csv(index=False),
}


@pytest.fixture
def read(tmp_path):
    def read(content, columns=None, experiment="serial-recall"):
        path = tmp_path / "mine.csv"
        path.write_bytes(content.encode())
        return lab.read_people(lab.find_experiment(experiment), path, columns)

    return read


@pytest.mark.parametrize("form", SAVED)
def test_trials_as_people_save_them_are_scored_alike(read, form):
    pd.testing.assert_frame_equal(read(SAVED[form]).figures, EXPECTED)


def test_columns_can_be_named_joined_and_filled_in(read):
    theirs = TABLE.drop(columns=["subject", "list_length"]).rename(columns={"response": "typed"})
    theirs = theirs.assign(group=[*"aaaabbbb"], id=1).to_csv(index=False)
    columns = {"subject": "group+id", "response": "Typed", "list_length": "always:2"}
    pd.testing.assert_frame_equal(read(theirs, columns).figures, EXPECTED)
    with pytest.raises(CogvsaError, match=r"line 6: line 2 has the same .*subject=GROUP\+SUBJECT"):
        read(theirs, columns | {"subject": "id"})
    with pytest.raises(CogvsaError, match="Did you mean 'typed'"):
        read(theirs, columns | {"response": "typd"})
    with pytest.raises(CogvsaError, match="OURS=YOURS"):
        read(theirs, {"typed": "response"})


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on each subject"])
    sheet = book.create_sheet("Data")
    sheet["B2"] = "My study"
    for row, cells in enumerate([list(TABLE), *TABLE.to_numpy()], 4):
        for column, cell in enumerate(cells, 2):
            sheet.cell(row, column, int(cell) if cell.isdigit() else cell)
    sheet.merge_cells("B5:B8")
    book.save(path := tmp_path / "mine.xlsx")
    experiment = lab.find_experiment("serial-recall")
    pd.testing.assert_frame_equal(lab.read_human(experiment, path), EXPECTED)
    for change, message in (
        (lambda: sheet.cell(7, 5, 1.5), "row 7: position is 1.5"),
        (lambda: sheet.cell(6, 5, "#DIV/0!"), "row 6: position is '#DIV/0!'"),
        (lambda: book.copy_worksheet(sheet), "sheets 'Data' and 'Data Copy'"),
        (lambda: sheet.cell(1_000_000, 9000, "stray"), "more than 30,000,000 cells"),
    ):
        change()
        book.save(path)
        with pytest.raises(CogvsaError, match=message):
            lab.read_human(experiment, path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("bo,1,2,2,", "bo,1,2,0,", "line 7: position is 0"),
        ("bo,1,2,2,", "bo,1,2,3,", "line 7: position is greater than list_length"),
        ("bo,1,2,2,", "bo,1,2,two,", "line 7: position is 'two'"),
        ("bo,1,2,2,", "bo,1,2,1,", "line 7: line 6 has the same subject, trial and position"),
        ("bo,1,2,2,", "bo,1,40,2,", "line 7: list_length is 40"),
        ("bo,1,2,2,", ",1,2,2,", "line 7: subject is blank"),
        ("bo,1,2,2,dog,\n", "", "line 6: this list has fewer rows than items"),
        ("2,dog,", '2,dog,"', "line 7: a quote is never closed"),
        ("response", "correct", "line 2: correct is 'cat'. Give 1 or 0"),
        ("response", "typed", r"no column 'correct' \(nor item and response.*has: subject, trial"),
        ("subject", "who", "no column 'subject'.*--column subject=YOURS"),
        (ROWS, "", "no trials"),
    ],
)
def test_a_fault_is_named_with_its_line(read, old, new, message):
    with pytest.raises(CogvsaError, match=message):
        read(CLEAN.replace(old, new))


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 7)
    with pytest.raises(CogvsaError, match="more than 7 rows"):
        read(CLEAN)


def test_a_measure_that_the_columns_cannot_give_is_left_out_aloud(read):
    scored = TABLE.iloc[:, :4].assign(correct=[1, 1, 0, 0, 1, 0, 1, 0]).to_csv()
    with pytest.warns(UserWarning, match="no column 'recalled', so p_item is left out"):
        figures = read(scored).figures
    pd.testing.assert_frame_equal(figures, EXPECTED.drop(1).reset_index(drop=True))


def test_milliseconds_are_never_taken_for_seconds(read):
    trials = "subject,n,match,response,RT\n1,2,1,yes,500\n1,2,0,no,700\n1,2,1,no,100\n1,2,0,,\n"
    with pytest.raises(CogvsaError, match=r"line 2: rt_s is 500.*--column rt_ms="):
        read(trials, experiment="n-back")
    assert list(read(trials, {"rt_ms": "RT"}, "n-back").figures["human"]) == [0.5, 0.6]
    with pytest.raises(CogvsaError, match=r"line 3: .*thousands or decimals"):
        read(trials.replace("700", '"1,700"'), {"rt_ms": "RT"}, "n-back")


def test_transpositions_are_scored_from_the_letters_that_were_typed(read):
    rows = zip("1234", "HKMQ", "MKHX", strict=True)
    trials = "subject,list_type,position,item,response\n"
    trials += "".join(f"1,dddd,{','.join(row)}\n" for row in rows)
    figures = read(trials, experiment="confusable-lists").figures.groupby("measure")["human"]
    assert figures.agg(list).to_dict() == {"spc": [0, 1, 0, 0], "transposition": [0, 1, 0]}


def test_an_experiment_that_declares_no_columns_reads_its_own_trials(magnitudes, rater, tmp_path):
    result = lab.run(magnitudes, rater, backend="ideal", workers=1, example=False)
    theirs = result.trials.rename(columns={"subject": "ID", "rating": "Rating", "rt": "time"})
    theirs.to_csv(path := tmp_path / "trials.csv", index=False)
    figures = lab.read_human(magnitudes, path, {"subject": "ID", "rt": "time"})
    both = figures.merge(result.summary, on=["band", "measure", "x"])
    assert len(both) == result.summary["model"].count() > 9
    assert list(both["human_x"]) == pytest.approx(list(both["model"]))


def test_the_ceiling_is_what_the_true_means_would_score():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=400)
    # Two groups of ten, each with its own points, and so noisy that the ceiling is far from 1.
    scores = pd.DataFrame(
        {"subject": person, "x": x, "score": truth[x] + rng.normal(0, 3)}
        for person in range(20)
        for x in range(person % 2, 400, 2)
    )
    ceiling, means = split_half(scores, ["x"]), scores.groupby("x")["score"].mean()
    assert ceiling.r == pytest.approx(np.corrcoef(truth, means)[0, 1], abs=0.06)
    assert ceiling.rmse == pytest.approx(3 / 10**0.5, rel=0.04)
    assert split_half(scores.sample(frac=1, random_state=0), ["x"]).r == pytest.approx(ceiling.r)


def test_only_trials_of_several_people_give_a_ceiling_or_a_resample(read):
    assert lab.read_people(lab.find_experiment("serial-recall")).ceilings == {}
    assert read(CLEAN[: CLEAN.index("bo,")]).ceilings == {}
    people, rng = read(CLEAN), np.random.default_rng(0)
    assert people.ceilings["spc"].rmse == pytest.approx(0.25)
    assert {people.resampled(rng)["human"][3] for _ in range(12)} == {0.5, 0.75, 1}


@pytest.mark.skipif(not (MEMORY / "raw").is_dir(), reason="needs the study's own files")
@pytest.mark.parametrize(
    ("kind", "file", "columns"),
    [
        ("serial", "GEW.2012.E2.txt", {"subject": "TaskType+subj", "box": "writtenSP"}),
        ("free", "GEW.2012.E1.txt", {"subject": "Knownlength+subj"}),
    ],
)
def test_the_real_trial_files_give_the_studys_figures(kind, file, columns):
    path = MEMORY / "raw" / "grenfell_essam_ward2012" / file
    figures = lab.read_human(lab.find_experiment(f"{kind}-recall"), path, columns)
    known = pd.read_csv(MEMORY / "data" / f"grenfell_essam_ward2012_{kind}.csv")
    both = known.merge(figures, how="left")
    assert list(both["human"]) == pytest.approx(list(both["mean"]), abs=5.1e-5)
    assert list(both["human_se"]) == pytest.approx(list(both["se"]), abs=5.1e-5)


def test_a_sheet_can_be_named_and_is_never_guessed(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "mine.xlsx") as book:
        TABLE.head(2).to_excel(book, sheet_name="Pilot")
        TABLE.drop(columns="list_length").to_excel(book, sheet_name="Exp. 1")
    experiment = lab.find_experiment("serial-recall")
    pd.testing.assert_frame_equal(lab.read_human(experiment, f"{path}#exp. 1"), EXPECTED)
    with pytest.raises(CogvsaError, match=r"'Pilot' and 'Exp. 1' .*mine.xlsx#Pilot"):
        lab.read_human(experiment, path)
    with pytest.raises(CogvsaError, match="Did you mean 'Pilot'"):
        lab.read_human(experiment, f"{path}#Pilto")


CODED = "subject,probe,person_fan,location_fan,correct,RT (ms),Block\n" + (
    "1,old,1,1,1,900,main\n1,OLD,1,1,1,-999,main\n1,seen,1,1,2,700,main\n1,new,1,1,1,1200,main\n"
    "1,?,9,9,9,5,practice\n7,old,1,1,1,100,main\n8,old,1,1,1,100,main\n"
)
CODES = ["probe:target=old", "probe:target=seen", "probe:foil=new", "correct:0=2.0"]
CODES += ["rt_ms:NA=-999", "only:block=Main", "except:subject=7", "except:subject=8"]


def test_values_can_be_named_and_rows_chosen(read):
    times = read(CODED, parse_columns(CODES), "fan-effect").figures.query("measure == 'rt_s'")
    # In the factor's order, which is not the alphabet's.
    assert times[["probe", "human"]].to_numpy().tolist() == [["target", 0.9], ["foil", 1.2]]
    means = "probe,person_fan,location_fan,measure,mean\ntarget,1,1,RT,1\nfoil,1,1,RT,2\n"
    swapped = {"probe:target": "foil", "probe:foil": "target", "measure:rt_s": "RT"}
    assert list(read(means, swapped, "fan-effect").figures["probe"]) == ["foil", "target"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"probe:target": "old"}, "line 4: Unknown probe 'seen'.*--column probe:OURS=seen"),
        ({"probe:foil": "nwe"}, "Did you mean 'new'"),
        ({"probe:foil": "new,old"}, "'old' cannot stand for both"),
        ({"only:block": "mian"}, "Did you mean 'main'"),
        ({"only:blokc": "main"}, "Did you mean 'Block'"),
        ({"except:subject": "1,7,8"}, "leave no row"),
        ({"response:yes": "j"}, "no column 'response'"),
    ],
)
def test_a_wrong_name_for_a_value_is_refused(read, change, message):
    with pytest.raises(CogvsaError, match=message):
        read(CODED, parse_columns(CODES) | change, "fan-effect")


def test_all_the_missing_columns_are_named_at_once(read):
    with pytest.raises(CogvsaError, match="no column 'subject', and no 'probe'"):
        read(CODED.replace("subject,probe", "VP,kind"), None, "fan-effect")
    with pytest.raises(CogvsaError, match="not a DataFrame"):
        lab.read_people(lab.find_experiment("serial-recall"), TABLE)


def test_levels_that_differ_only_in_hyphens_or_case_stay_apart():
    column = lab.Column("list", "text", levels=["A-B", "AB", "ab", "C-D"])
    assert [*map(column.parse, ["AB", "ab", "a-b", "cd"])] == ["AB", "ab", "A-B", "C-D"]
    with pytest.raises(CogvsaError, match="Unknown list 'Ab'"):
        column.parse("Ab")


def test_a_title_whose_words_are_column_names_is_not_the_header(read):
    title = "Mean accuracy for each word position and list length\n"
    people = read(f"{title}list_length,measure,x,mean\n2,spc,1,0.9\n2,spc,2,0.8\n")
    assert list(people.figures["human"]) == [0.9, 0.8]


def test_full_rows_that_look_like_comments_are_counted_aloud(read):
    rows = [f"{who},1,{position},1" for who in ("7", "#9") for position in (1, 2)]
    with pytest.warns(UserWarning, match="2 full rows .* start with #"):
        read("\n".join(["subject,trial,position,correct,recalled", *(f"{r},1" for r in rows)]))


def test_conditions_are_not_pooled_without_a_word(read):
    rows = [f"a,{t},{delay},{p},{p}" for t, delay in enumerate((0, 10)) for p in (1, 2)]
    content = "\n".join(["subject,trial,delay,position,output", *rows])
    with pytest.warns(UserWarning, match=r"taken to have word_s=1.0, gap_s=0.0, as"):
        people = read(content, experiment="free-recall")
    assert set(people.figures["delay_s"]) == {0, 10}
