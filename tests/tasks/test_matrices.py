import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.tasks.matrices import (
    CONFIGURATIONS,
    DIGIT_TYPES,
    digit_problem,
    draw,
    raven_problem,
    read_problems,
    readers,
    sandia_problem,
)
from cogvsa.tasks.matrices.digits import MIXES
from cogvsa.tasks.matrices.problems import VALUES

PUBLISHED = Path(__file__).parents[3] / "shared" / "studies" / "reasoning" / "raw"
published = pytest.mark.skipif(not PUBLISHED.exists(), reason="The published problems are absent")


def grid(problem, attribute):
    return [*attribute.values[:8], attribute.values[8 + problem.answer]]


def family(values):
    """The kind of rule that nine digits follow."""
    g = np.reshape([min(each) for each in values], (3, 3))
    if (g == g[0]).all() or (g[:, :1] == g).all():
        return "constant"
    if len({*np.diff(g).flat, *np.diff(g.T).flat}) == 1:
        return "progression"
    assert all(sorted(line) == sorted(set(g[0])) for line in (*g, *g.T))
    return "dist3"


def structure(problem):
    """The cells and answer as sets, with the digits renamed by where they occur."""
    cells = [*problem.cells, problem.choices[problem.answer]]
    return sorted(tuple(digit in cell for cell in cells) for digit in range(10))


@pytest.mark.parametrize("kind", DIGIT_TYPES)
def test_digit_problems_follow_their_type_and_have_one_right_choice(kind):
    for seed in range(10):
        problem = digit_problem(kind, seed)
        assert len(set(map(frozenset if problem.unordered else tuple, problem.choices))) == 8
        if problem.unordered:
            g = grid(problem, problem.attributes[-1])
            holds = {
                "c1_": lambda a, b, c: a == b | c,
                "c2_": lambda a, b, c: b == a | c,
                "c3_": lambda a, b, c: c == a | b,
                "AND": lambda a, b, c: c == a & b,
                "XOR": lambda a, b, c: c == a ^ b,
            }[kind[:3]]
            assert all(holds(*g[start : start + 3]) for start in (0, 3, 6))
            continue
        found = sorted(family(grid(problem, each)) for each in problem.attributes if not each.whole)
        if kind in MIXES:
            assert found == list(MIXES[kind])
        assert len(found) == {"two": 2, "thr": 3, "fou": 4, "fiv": 5}.get(kind[:3], 1)


@published
def test_generated_types_are_those_of_the_published_problems():
    problems = read_problems(PUBLISHED / "webb2023_digit_matrices_exp1_problems.json")
    firsts = {each.name[:-2]: each for each in problems if each.name.endswith(" 0")}
    assert (len(problems), tuple(firsts)) == (3016, DIGIT_TYPES[:32])
    for kind, theirs in firsts.items():
        if theirs.unordered:
            assert structure(theirs) == structure(digit_problem(kind)), kind
        elif kind in MIXES:
            families = (family(grid(theirs, each)) for each in theirs.attributes[:-1])
            assert sorted(families) == list(MIXES[kind])


def test_sandia_codes_give_the_direction_of_each_attribute():
    problem = sandia_problem("A3B1E5", 3)
    g = {
        each.name[:-2]: np.reshape([min(v) for v in grid(problem, each)], (3, 3))
        for each in problem.attributes
    }
    assert family([{v} for v in g["type"].flat]) == "dist3"
    assert g["type"][0, 2] == g["type"][1, 1] == g["type"][2, 0]
    assert (g["colour"] == g["colour"][:, :1]).all()
    assert (g["number"] - g["number"][0, 0] == np.add.outer(range(3), range(3))).all()
    for seed in range(20):
        problem = sandia_problem("Z", seed)
        a, b, c = grid(problem, problem.attributes[0])[6:]
        assert (c, len(set(problem.choices))) == (a ^ b, 8)


@pytest.mark.parametrize("code", ["", "A5", "B1B2", "F1", "A1B", "XY"])
def test_a_bad_structure_code_is_refused(code):
    with pytest.raises(InvalidValueError, match="not a structure code"):
        sandia_problem(code)


def test_an_unknown_type_gets_a_suggestion():
    with pytest.raises(UnknownNameError, match="'XOR'"):
        digit_problem("xor")
    with pytest.raises(UnknownNameError, match="'distribute_four'"):
        raven_problem("distribute four")


def features(problem):
    """For each choice, what a solver that sees only the choices could use."""
    return [
        [(problem.layout, each.name, each.values[8 + index]) for each in problem.attributes]
        for index in range(8)
    ]


def most_typical(problem):
    seen = features(problem)
    counts = Counter(feature for choice in seen for feature in choice)
    return np.argmax([sum(counts[feature] for feature in choice) for choice in seen])


def test_the_choices_alone_do_not_give_the_answer_away():
    rng = np.random.default_rng(0)
    problems = [raven_problem(kind, rng) for _ in range(200) for kind in CONFIGURATIONS]
    assert all(len(set(each.choices)) == 8 for each in problems)
    assert {v for p in problems for a in p.attributes for cell in a.values for v in cell} == {
        *VALUES
    }
    taught, tested = problems[:700], problems[700:]
    right = Counter(feature for each in taught for feature in features(each)[each.answer])
    offered = Counter(f for each in taught for choice in features(each) for f in choice)

    def likeliest(problem):
        odds = [[(right[f] + 1) / (offered[f] + 8) for f in each] for each in features(problem)]
        return np.argmax(np.prod(odds, axis=1))

    # Three standard errors either side of chance.
    for solver in (most_typical, likeliest):
        score = np.mean([solver(each) == each.answer for each in tested])
        assert score == pytest.approx(1 / 8, abs=0.0375)

    # The original RAVEN changes one attribute of the answer for each distractor, and is caught.
    (shape,) = problems[0].choices[0]
    changes = [
        {"type": shape.type % 5 + 1},
        *({"colour": (shape.colour + i) % 10} for i in (1, 2, 3)),
    ]
    changes += [{"size": (shape.size + i) % 6} for i in (1, 2, 3)]
    biased = (*((shape._replace(**change),) for change in changes), (shape,))
    assert most_typical(replace(problems[0], choices=biased)) == 7


def as_xml(problem):
    def layout(panel, index, component):
        entities = "".join(
            f'<Entity Type="{s.type}" Size="{s.size}" Color="{s.colour}" Angle="{s.angle}" '
            f'bbox="{[*component.slots[s.slot], component.width, component.width]}"/>'
            for s in reversed(panel)
            if s.component == index
        )
        return f'<Component><Layout name="{component.name}">{entities}</Layout></Component>'

    parts = list(enumerate(CONFIGURATIONS[problem.layout]))
    panels = "\n".join(
        f"<Panel><Struct>{''.join(layout(panel, *part) for part in parts)}</Struct></Panel>"
        for panel in problem.cells + problem.choices
    )
    key = "".join(f"<Candidate>{'<A/>' * (i != problem.answer)}</Candidate>" for i in range(8))
    return f"<Data><Panels>{panels}</Panels><Modified_attributes>{key}</Modified_attributes></Data>"


@pytest.mark.parametrize("configuration", CONFIGURATIONS)
def test_raven_xml_is_read_back(configuration, tmp_path):
    problem = raven_problem(configuration, 1)
    (tmp_path / "p.XML").write_text(as_xml(problem), encoding="utf-8-sig")
    assert read_problems(tmp_path / "p.XML") == [problem]


ROWS = [[[1], [1], [1]], [[2], [2], [2]], [[3], [3], [3]]]
OFFER = [[digit] for digit in range(8)]


def as_json(rows=ROWS, offer=OFFER):
    return json.dumps({"mine": {"prob": [ROWS, rows], "answer_choices": [OFFER, offer]}})


@pytest.mark.parametrize("last", [[[3], [3]], [[3], [3], [9]], [[3], [3], None], [[3], [3], "?"]])
def test_the_missing_cell_is_never_read(last, tmp_path):
    (tmp_path / "p.json").write_text(as_json([*ROWS[:2], last]))
    first, second = read_problems(tmp_path / "p.json")
    assert (first.attributes, second.answer) == (second.attributes, None)


FOUR = as_xml(raven_problem("distribute_four", 1))
DAMAGED = [
    ("json", as_json()[:-9], "not valid JSON.*line 1 column"),
    ("json", "[" * 100_000, "nested"),
    ("json", "[]", "expected"),
    ("json", "{}", "no problems"),
    ("json", as_json()[:-1] + "," + as_json()[1:], "'mine' is given twice"),
    ("json", as_json(ROWS[:2]), "type 'mine': problem 1: expected 3 rows, but found 2"),
    ("json", as_json([ROWS[0], [[2], [12], [2]], ROWS[2]]), "problem 1: row 1, column 1 has 12"),
    ("json", as_json(offer=OFFER[:7]), "problem 1: expected 8 choices"),
    ("json", as_json(offer=[[1] * 11, *OFFER[1:]]), "choice 0 is not a list of at most 10"),
    ("xml", FOUR[:-20], "not valid XML.*line 16"),
    ("xml", '<!DOCTYPE d [<!ENTITY e "x">]>' + FOUR, "document type"),
    ("xml", "<Data/>", "expected 16"),
    ("xml", FOUR.replace("Distribute_Four", "Ring"), "panel 0: Unknown layout 'Ring'"),
    ("xml", FOUR.replace("Distribute_Four", "Up_Center_Single"), "panel 0: .*none of RAVEN's"),
    ("xml", FOUR.replace('Size="', 'Size="7', 1), "panel 0: Distribute_Four, entity 0: Size is '7"),
    ("xml", FOUR.replace('bbox="[', 'bbox="[9', 1), "entity 0: bbox .* no slot"),
    ("npz", "", "give Digit Matrices as .json"),
]


@pytest.mark.parametrize(("suffix", "text", "message"), DAMAGED, ids=[each[2] for each in DAMAGED])
def test_a_damaged_file_is_refused_with_the_place(suffix, text, message, tmp_path):
    (tmp_path / f"p.{suffix}").write_text(text)
    with pytest.raises(InvalidValueError, match=f"p.{suffix}: .*{message}"):
        read_problems(tmp_path / f"p.{suffix}")


@pytest.mark.parametrize(("limit", "message"), [("MAX_BYTES", "larger"), ("MAX_PROBLEMS", "over")])
def test_an_oversized_file_is_refused(limit, message, tmp_path, monkeypatch):
    monkeypatch.setattr(readers, limit, 1)
    (tmp_path / "p.json").write_text(as_json())
    with pytest.raises(InvalidValueError, match=message):
        read_problems(tmp_path / "p.json")


@pytest.mark.parametrize("problem", [sandia_problem("A1E5"), raven_problem("distribute_nine")])
def test_a_picture_has_every_shape_and_marks_the_choice(problem):
    (axes,) = draw(problem, 2).axes
    panels = [*problem.cells, *problem.choices, problem.choices[2]]
    assert len(axes.patches) == sum(1 + len(panel) for panel in panels)
    assert any(text.get_text().startswith("2, chosen") for text in axes.texts)
