import pytest

from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.vectors import Automaton, Graph, Record, Sequence, Set, Tree, Vocabulary


@pytest.fixture
def symbols(algebra):
    names = [*"abcdefgh", "agent", "patient", "verb", "loves", "cause", "john", "girl", "flee"]
    return Vocabulary([*names, "locked", "open", "coin", "push"], 10_000, algebra=algebra)


def test_record(symbols):
    record = Record(symbols, {"agent": "john", "verb": "loves"})
    assert (record["agent"], record["verb"], record["patient"]) == ("john", "loves", None)
    assert ("agent" in record, "patient" in record) == (True, False)
    assert record.role_of("loves") == "verb"
    with pytest.raises(UnknownNameError, match="'agent'"):
        record["agnet"]


def test_systematicity(symbols):
    one = Record(symbols, {"verb": "loves", "agent": "john", "patient": "girl"})
    other = Record(symbols, {"verb": "loves", "agent": "girl", "patient": "john"})
    assert one.pointer.similarity(other.pointer) > symbols.noise_threshold()
    assert (one["agent"], other["agent"]) == ("john", "girl")
    cause = Record(symbols, {"verb": "cause", "a": one, "b": other})
    assert cause["verb"] == "cause"
    assert (cause.inner("a")["agent"], cause.inner("b")["agent"]) == ("john", "girl")


def test_set(symbols):
    vowels = Set(symbols, ["a", "e", "e", "e"])
    assert vowels.members() == {"a", "e"}
    assert "a" in vowels
    assert "b" not in vowels


def test_sequence(symbols):
    word = Sequence(symbols, "badge")
    assert list(word) == list("badge")
    assert (word[-1], word.position_of("d"), word.position_of("h")) == ("e", 2, None)


def test_tree(symbols):
    tree = Tree(symbols, (("a", "b"), ("c", ("d", "e", "f"))))
    assert [tree[0, 1], tree[1, 0], tree[1, 1, 2], tree[0], tree[2]] == ["b", "c", "f", None, None]
    assert tree.subtree(1, 1)[0] == "d"


def test_graph(symbols):
    edges = [("a", "b"), ("a", "c"), ("c", "d"), ("d", "a")]
    directed = Graph(symbols, edges, directed=True)
    assert directed.neighbours("a") == {"b", "c"}
    assert directed.predecessors("a") == {"d"}
    assert directed.neighbours("b") == set()
    assert ("b", "a") not in directed
    assert Graph(symbols, edges).neighbours("a") == {"b", "c", "d"}


def test_turnstile(symbols):
    turnstile = Automaton(
        symbols,
        {
            ("locked", "coin"): "open",
            ("locked", "push"): "locked",
            ("open", "coin"): "open",
            ("open", "push"): "locked",
        },
    )
    states = turnstile.run("locked", ["push", "coin", "coin", "push", "flee", "coin"])
    assert states == ["locked", "open", "open", "locked", None, None]


def test_refusals():
    symbols = Vocabulary(["a", "b", "c"], 64)
    with pytest.raises(InvalidValueError, match="empty bundle"):
        Record(symbols, {})
    with pytest.raises(InvalidValueError, match="both a role and a filler"):
        Record(symbols, {"a": "b", "b": "c"})
    endless = []
    endless.append(endless)
    with pytest.raises(InvalidValueError, match="100 levels"):
        Tree(symbols, endless)
