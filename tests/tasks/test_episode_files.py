from pathlib import Path

import pytest

from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.tasks.episodes import (
    Episode,
    Proposition,
    parse_episode,
    read_episode,
    read_episodes,
    read_folder,
)

SME = Path(__file__).parents[3] / "shared/studies/analogy/raw/sme"
BITE, FLEE = Proposition("bite", "spot", "jane"), Proposition("flee", "jane", "spot")
SPOT = Episode([Proposition("dog", "spot"), Proposition("cause", BITE, FLEE)])
DGR = """;;; a comment (with a bracket
(in-package :sme-data)
#|| (defdescription old
   ((( ||#
(sme:defentity Spot :type animate)
(SME:defDescription bitten
  documentation "a ; and a ) in a string"
  entities (spot jane)
  expressions (((dog spot) :name twice)
               ((flee jane spot) :name twice)   ; the later one is meant
               ((cause :bite twice) :name why)
               ((BITE spot jane) :name :bite)
               (cause (bite spot jane) ((flee jane spot) :name inner))))
"""


def saved(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize(
    "text",
    [
        "dog(spot)\ncause(bite(spot, jane), flee(jane, spot))",
        "# title\r\n\r\nCause( bite(Spot,jane),\r\n\tflee(JANE, spot) ). DOG(spot).",
        "why: cause(b, f); b = bite(spot, jane), f = flee('jane', \"spot\"); dog(spot); dog(spot)",
        "[one]\nbite(spot, jane)  # again\ndog(spot)\ncause(bite(spot,jane),flee(jane,spot))",
    ],
)
def test_ways_of_writing_one_episode(text):
    assert parse_episode(text) == SPOT


def test_an_episode_sorts_its_parts():
    episode = parse_episode("big(sun); greater(mass(sun), mass(Earth)); mass(sun); red(earth)")
    assert episode.entities == ("Earth", "sun")
    assert episode.attributes == {"Earth": ["red"], "sun": ["big"]}
    assert [each.predicate for each in episode.relations] == ["mass", "mass", "greater"]
    assert str(episode.statements) == "(greater(mass(sun), mass(Earth)),)"


def test_an_episode_reads_back_from_its_text():
    odd = Episode([Proposition(">", "ice cube", "a#1", "3.5", "end.", "jane's", "'x'", "été")])
    assert parse_episode(str(odd)) == odd
    assert parse_episode(str(SPOT)) == SPOT


def test_only_a_commutative_predicate_ignores_order():
    assert Proposition("and", BITE, FLEE) == Proposition("and", FLEE, BITE)
    assert Proposition("cause", BITE, FLEE) != Proposition("cause", FLEE, BITE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a(x)\nb(x, y\nc(x)", "line 2: the bracket after 'b' is not closed"),
        ("a(x)\n\nb(x,, y)", "line 3: expected an argument"),
        ("a(x)\nb(x))", r"line 2: expected a statement .* found '\)'"),
        ("The story\na(x)", "line 1: .*title or a comment with #"),
        ("melt(ice cube)", "line 1: .*spaces in quotes"),
        ("a(x)\nb()", "line 2: expected an argument"),
        ("a(x)\np = b(q)\nq = c(p)", "line 2: .*cycle p > q > p"),
        ("p = b(x, p)", "line 1: .*cycle"),
        ("# nothing", "says nothing"),
        ("a(x)\n" + "n(" * 100_000, "line 2: .*more than 100 deep"),
        ("\n".join(f"p{i} = n(p{i + 1})" for i in range(2000)), "more than 100 deep"),
        ("\n".join(f"p{i + 1} = n(p{i})" for i in range(2000)), "line 101: .*more than 100 deep"),
        ("\n".join(f"p{i + 1} = n(p{i}, p{i})" for i in range(60)), "longer than 20,000"),
        ("\n".join(f"r(a, b{i})" for i in range(5001)), "more than 5,000"),
    ],
    ids=lambda value: value[:24],
)
def test_a_fault_in_text_is_named(text, message):
    with pytest.raises(InvalidValueError, match=message):
        parse_episode(text)


def test_nesting_up_to_the_limit_is_read(tmp_path):
    episode = parse_episode("n(" * 100 + "x" + ")" * 100)
    lisp = "(defdescription d expressions (" + "((n " * 100 + "x" + ") :name a)" * 100 + "))"
    assert episode.statements[0].depth == 100
    assert read_episode(saved(tmp_path, "deep.dgr", lisp)) == episode


def test_python_mistakes():
    with pytest.raises(MismatchError, match="parse_episode"):
        Episode("bite(spot, jane)")
    with pytest.raises(MismatchError, match="A name is text"):
        Proposition("bite", ["spot"])


@pytest.mark.parametrize("text", [DGR, "\ufeff" + DGR.upper().replace("\n", "\r\n")])
def test_a_description_group(tmp_path, text):
    assert read_episodes(saved(tmp_path, "a.DGR", text)) == {"bitten": SPOT}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (":name why)", ":name why", "line 11: a '.' here is never closed"),
        ("animate)", "animate))", "line 5: this '.' closes nothing"),
        ("||#", "", "line 3: .*never closed"),
        ("(BITE spot jane)", "(bite spot why)", "line 11: .*cycle why > :bite > why"),
        ("((dog spot) :name twice)", "(dog spot :name twice)", "line 9: expected"),
        ("SME:defDescription", "sme:defpredicate", "there is no .defdescription"),
        ("(dog spot)", "(" * 100_000, "line 9: .*more than 100 deep"),
    ],
    ids=lambda value: value[:24],
)
def test_a_fault_in_a_description_group_is_named(tmp_path, old, new, message):
    with pytest.raises(InvalidValueError, match=f"a.dgr: {message}"):
        read_episode(saved(tmp_path, "a.dgr", DGR.replace(old, new)))


@pytest.mark.skipif(not SME.is_dir(), reason="needs the files of the Structure-Mapping Engine")
def test_the_engines_own_files():
    episodes = read_folder(SME)
    sizes = {name: (len(each.propositions), len(each.entities)) for name, each in episodes.items()}
    karla = [sizes[f"karla_1989.dgr:{name}"] for name in ("base-5", "ta-5", "ma-5")]
    assert karla == [(26, 6), (24, 6), (24, 5)]
    assert (sizes["swater.dgr"], sizes["base-5.dgr"]) == ((11, 4), (55, 8))


def test_naming_one_of_a_files_episodes(tmp_path):
    path = saved(tmp_path, "two.txt", f"[first]\na(x, y)\n[second one]\n{SPOT}")
    assert read_episode(f"{path}:Second one") == SPOT
    with pytest.raises(InvalidValueError, match="holds 2 episodes"):
        read_episode(path)
    with pytest.raises(UnknownNameError, match="Did you mean 'first'"):
        read_episode(f"{path}:frist")
    with pytest.raises(InvalidValueError, match="2 episodes named 'a'"):
        read_episodes(saved(tmp_path, "same.txt", "[a]\nb(c)\n[a]\nd(e)"))


def test_a_folder_is_read_by_endings(tmp_path):
    (tmp_path / "sub").mkdir()
    for name, text in {
        "a.txt": str(SPOT),
        "sub/a.dgr": DGR,
        "LICENSE": "?",
        "._a.txt": "?",
    }.items():
        saved(tmp_path, name, text)
    assert read_folder(tmp_path) == {"a.txt": SPOT, "sub/a.dgr": SPOT}


def test_files_that_cannot_be_read(tmp_path):
    with pytest.raises(InvalidValueError, match="Cannot read"):
        read_episode("copy (1).txt")
    (tmp_path / "wide.txt").write_text("a(b)", encoding="utf-16")
    with pytest.raises(InvalidValueError, match="not UTF-8"):
        read_episode(tmp_path / "wide.txt")
    with pytest.raises(InvalidValueError, match="larger than 5 MB"):
        read_episode(saved(tmp_path, "big.txt", " " * 5_000_001))
