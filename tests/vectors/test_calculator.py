import io
import json

import pytest

from cogvsa.cli import main
from cogvsa.errors import CogvsaError
from cogvsa.vectors import Calculator, calculate

SWEDEN = (
    "france = capital*paris + money*euro; sweden = capital*stockholm + money*krona;"
    "clean(sweden * ~(france * ~paris))"
)


@pytest.mark.parametrize("name", ["hrr", "fhrr", "map", "bsc", "block"])
def test_the_paris_of_sweden(name):
    (answer,) = calculate(SWEDEN, algebra=name)
    assert list(answer.fields) == ["name", "similarity"]
    assert answer.fields["name"] == "stockholm"
    assert "chance" not in str(answer)


def test_an_answer_at_chance_is_marked():
    assert "no better than chance (in vtb" in str(calculate(SWEDEN, algebra="vtb")[0])


def test_one_answer_for_each_query(algebra):
    text = """
        r = a*x + b*y + 'c; d'*z  # a record
        clean(r * ~z);; similarity(clean(r / x), a)
        r / y; 1 + 2^3
    """
    cleaned, similarity, pointer, number = calculate(text, algebra=algebra)
    assert (cleaned.query, cleaned.fields["name"]) == ("clean(r * ~z)", "c; d")
    assert similarity.fields == {"similarity": pytest.approx(1, abs=1e-5)}
    assert pointer.fields["name"] == pointer.fields["nearest"][0]["name"] == "b"
    assert number.fields == {"value": 9}


def test_clean_searches_symbols_and_a_failure_leaves_none_behind():
    calculator = Calculator(256)
    assert calculator.run("both = a + b") == []
    with pytest.raises(CogvsaError):
        calculator.run("both = typo; both + 1")
    assert calculator.symbols.names == ("a", "b")
    assert calculator.run("clean(both)")[0].fields["name"] in ("a", "b")


def test_long_sums_are_not_nesting():
    assert calculate("clean(" + " + ".join(["a"] * 2000) + ")", 16)[0].fields["name"] == "a"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a *", "unfinished"),
        ("clean(a; b", "unfinished"),
        ("a\nice cream", r"line 2, column 5\): unexpected 'cream'"),
        ("a $ b", r"unexpected '\$'"),
        ("'a", "never closed"),
        ("claen(a)", "Did you mean 'clean'"),
        ("clean(a, b)", r"Write clean\(pointer\)"),
        ("similarity(a, 1)", r"Write similarity\(pointer, pointer\)"),
        ("a + 1", "a pointer and a number"),
        ("a / 0", "by zero"),
        ("1 / 0", "no finite value"),
        ("9 ^ 9 ^ 9 ^ 9", "no finite value"),
        ("1e999 * a", "no finite real value"),
        ("1e30 * a * 1e30", "no finite real value"),
        ("~" * 5000 + "a", "nested more than 100"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(CogvsaError, match=message):
        calculate(text, 64)


def test_command_prints_one_json_list(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["calc", SWEDEN + "; similarity(a, a)", "--json", "--algebra", "bsc"])
    assert json.loads(capsys.readouterr().out) == [
        {"name": "stockholm", "similarity": pytest.approx(0.625, abs=0.02)},
        {"similarity": 1},
    ]


def test_command_prints_nothing_but_the_mistake(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["calc", "clean(a); a + 1"])
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "a pointer and a number" in printed.err


def test_prompt_goes_on_after_a_mistake(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("x = a*b\nx +\nclean(x / b)\nquit\nclean(b)\n"))
    with pytest.raises(SystemExit, match="2"):
        main(["calc"])
    printed = capsys.readouterr()
    assert printed.out.startswith("clean(x / b) = a (0.7")
    assert printed.out.count("\n") == printed.err.count("unfinished") == 1
