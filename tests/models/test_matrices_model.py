import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from cogvsa.experiments.digit_matrices.design import typed
from cogvsa.experiments.sandia_matrices import experiment as sandia
from cogvsa.experiments.sandia_matrices.design import ITEMS
from cogvsa.models.matrices import theory
from cogvsa.models.matrices.codes import ordered_codes

import cogvsa
from cogvsa import lab
from cogvsa.cli import main
from cogvsa.tasks.matrices import (
    Matrices,
    Problem,
    Response,
    digit_problem,
    raven_problem,
    sandia_problem,
)

PUBLISHED = Path(__file__).parents[3] / "shared" / "studies" / "reasoning" / "raw"
TASK = Matrices()


def digits(*cells):
    """One digit in each of nine cells, and the choices 0 to 7."""
    return Problem(
        "digits", tuple((d,) for d in cells[:8]), tuple((d,) for d in range(8)), cells[8]
    )


BY_RULE = {
    "same in rows": digit_problem("row_constant"),
    "same in columns": digit_problem("col_constant"),
    "distribution": digit_problem("dist3_diag2"),
    # Its first two rows are equal, so they also have equal sums.
    "progression": digits(1, 2, 3, 1, 2, 3, 2, 3, 4),
    "union": digit_problem("c3_set_union_permuted"),
    "first without second": digit_problem("c1_set_union"),
    "second without first": digit_problem("c2_set_union"),
    "intersection": digit_problem("AND_permuted"),
    "xor": sandia_problem("Z"),
    "sum": digits(1, 3, 4, 2, 7, 9, 5, 1, 6),
    "difference": digits(9, 2, 7, 4, 1, 3, 8, 6, 2),
}


def test_values_are_powers_of_a_base_and_blur_in_fewer_dimensions():
    values, steps = ordered_codes(cogvsa.Model(36), TASK, 3)
    assert values.vectors @ values.vectors.T == pytest.approx(np.eye(len(values)), abs=1e-5)
    assert (~values["value 2"] * values["value 5"]).v == pytest.approx(steps["step 3"].v, abs=1e-5)
    # One place on from the last of four is the first.
    assert (values["value 27"] * steps["step 9"]).v == pytest.approx(values["value 0"].v, abs=1e-5)
    blurred = ordered_codes(cogvsa.Model(21), TASK, 3)[0].vectors
    assert np.abs(blurred @ blurred.T - np.eye(len(values))).max() > 0.15


@pytest.mark.parametrize("backend", ["ideal", "spiking"])
def test_every_rule_is_found_and_applied(backend):
    several = [digit_problem("five_rule"), raven_problem("in_distribute_four_out_center_single")]
    problems = [*BY_RULE.values(), *several]
    model = theory.build(TASK, theory.unlimited, 5)
    with cogvsa.Subject(model, backend, 5, watch=[*TASK.outputs, "rule"], threads=1) as subject:
        recordings = subject.run(TASK.trial(replace(each, answer=None)) for each in problems)
    assert not subject.saturated
    assert [each.result.choice for each in recordings] == [each.answer for each in problems]
    assert [each.symbol("rule") for each in recordings[: len(BY_RULE)]] == list(BY_RULE)
    assert tuple(typed(several[0], recordings[-2].result)) == several[0].choices[several[0].answer]


def test_without_the_neurons_that_bind_a_change_only_progression_is_lost():
    problems = [BY_RULE["distribution"], digit_problem("prog_size2")]
    responses = lab.solve_matrices(problems, backend="ideal", lesions={"change": 1})
    assert [bool(each.written) for each in responses] == [True, False]


def test_silent_neurons_give_no_answer():
    (response,) = lab.solve_matrices([BY_RULE["sum"]], lesions={"rules": 1}, threads=1)
    assert (response.choice, response.written) == (None, {})


def test_the_fitted_limits_make_a_long_search_harder(tmp_path):
    rows = "problem_type,measure,mean\nrow_constant,generative,1\nXOR,generative,0\n"
    (tmp_path / "two.csv").write_text(rows)
    small = {"backend": "ideal", "subjects": 1, "trials": 16, "workers": 1, "example": False}
    easy, hard = lab.run("digit-matrices", human=tmp_path / "two.csv", **small).summary["model"]
    assert easy > 0.7 > 0.4 > hard


def test_a_set_of_digits_is_no_answer_where_order_matters():
    as_set = Response(None, {"digit 1": frozenset({7}), "digits": frozenset({7, 2})}, 1.0)
    assert typed(digit_problem("XOR"), as_set) == [2, 7]
    assert typed(digit_problem("two_rule_comb0"), as_set) == [7]


def test_each_sandia_condition_has_the_studys_items():
    rows = [line.split(",") for line in sandia.human.read_text().splitlines()[1:]]
    assert {key: len(codes) for key, codes in ITEMS.items()} == {
        (row[0], row[1]): int(row[-1]) for row in rows
    }


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["raven", *map(str, arguments), "--backend", "ideal"])
    return ended.value.code, *capsys.readouterr()


def test_the_command_ignores_the_answer_in_a_file_and_draws(capsys, tmp_path):
    rows = [[[1], [2], [3]], [[2], [3], [4]], [[3], [4], [0]]]
    entry = {"prob": [rows], "answer_choices": [[[d] for d in range(8)]], "correct_ind": [0]}
    (tmp_path / "p.json").write_text(json.dumps({"b": entry, "a": entry}))
    arguments = tmp_path / "p.json", "--json", "--draw", tmp_path / "pictures"
    status, out, _ = command(capsys, *arguments)
    assert (status, json.loads(out)) == (0, [{"choice": 5}, {"choice": 5}])
    assert len(list((tmp_path / "pictures").glob("*.png"))) == 2
    status, out, error = command(capsys, *arguments)
    assert (status, out, "already holds pictures" in error) == (2, "", True)


@pytest.mark.skipif(not PUBLISHED.exists(), reason="The published problems are absent")
def test_the_published_raven_examples_are_solved(capsys):
    files = "iraven_example_center_single.xml", "raven_example_out_in_center.xml"
    _, out, _ = command(capsys, *(PUBLISHED / name for name in files), "--json")
    assert json.loads(out) == [{"choice": 5}, {"choice": 7}]
