import pytest

from cogvsa.vectors import Record, Vocabulary, learn_transformation, mapping

COUNTRIES = {
    "france": {"name": "france", "capital": "paris", "money": "euro"},
    "sweden": {"name": "sweden", "capital": "stockholm", "money": "krona"},
    "usa": {"name": "usa", "capital": "washington", "money": "dollar"},
    "mexico": {"name": "mexico", "capital": "mexico city", "money": "peso"},
}
NAMES = ["name", "capital", "money", *(x for fields in COUNTRIES.values() for x in fields.values())]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("algebra", "d"), [("bsc", 10_000), ("hrr", 1024)])
@pytest.mark.parametrize(
    ("what", "source", "target", "answer"),
    [
        ("paris", "france", "sweden", "stockholm"),
        ("krona", "sweden", "france", "euro"),
        ("dollar", "usa", "mexico", "peso"),
    ],
)
def test_the_dollar_of_mexico(algebra, d, seed, what, source, target, answer):
    symbols = Vocabulary(NAMES, d, algebra=algebra, seed=seed)
    a, b = (Record(symbols, COUNTRIES[country]).pointer for country in (source, target))
    assert symbols.cleanup(symbols[what] * mapping(a, b)).name == answer


def test_a_field_of_three_comes_back_at_three_quarters():
    symbols = Vocabulary(NAMES, 10_000, algebra="bsc")
    capital = Record(symbols, COUNTRIES["france"]).field("capital")
    assert symbols.cleanup(capital) == ("paris", pytest.approx(0.75, abs=0.015))


def test_a_learned_transformation_generalises_to_new_fillers(algebra):
    people = [f"person {i}" for i in range(44)]
    symbols = Vocabulary([*people, "agent", "patient", "subject", "by"], 10_000, algebra=algebra)
    pairs = list(zip(people[::2], people[1::2], strict=True))
    active = [Record(symbols, {"agent": x, "patient": y}) for x, y in pairs]
    passive = [Record(symbols, {"by": x, "subject": y}) for x, y in pairs]
    rule = learn_transformation([r.pointer for r in active[:20]], [r.pointer for r in passive[:20]])
    for sentence, (x, y) in zip(active[20:], pairs[20:], strict=True):
        changed = sentence.holding(sentence.pointer * rule)
        assert (sentence["by"], changed["by"], changed["subject"]) == (None, x, y)
