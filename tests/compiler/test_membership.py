import pytest

from cogvsa import Model, Step


def test_members_give_union_intersection_and_difference(run):
    m = Model(32)
    letters = m.vocabulary(list("abcdef"), orthogonal=True)
    x, y = m.input("x", letters, load=3), m.input("y", letters, load=3)
    m.signal("union", (x + y).members(letters))
    m.signal("both", (x + y).members(letters, above=1.5))
    m.signal("difference", (x - y).members(letters))
    shared = m.channel("shared", range=(0, 1))
    m.when((x + y).members(letters, above=1.5).present(), shared.set(1))

    recording = run(m, Step(0.15, x="a + b + c", y="c + d"), Step(0.15, x="a", y="b"))
    for part, expected in {"union": "abcd", "both": "c", "difference": "ab"}.items():
        held = recording.similarity(part, letters).loc[0.1:0.15].mean()
        assert held.tolist() == pytest.approx([int(n in expected) for n in letters], abs=0.1)
    assert [round(recording.value("shared", at)) for at in (0.15, 0.3)] == [1, 0]
