from dataclasses import dataclass

import numpy as np
import pytest

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.vectors import (
    Bag,
    Encoder,
    FractionalPower,
    KMers,
    Levels,
    NGrams,
    Ordered,
    RandomProjection,
    Tokens,
    bundle,
)

D = 4096


def excess(a, b):
    return a.algebra.above_chance(a.similarity(b))


def test_equal_tokens_share_a_vector_and_others_do_not():
    @dataclass
    class Card:
        suit: str

    encode = Tokens(64).encode
    assert encode(1) == encode(1.0) == encode(np.int8(1))
    assert encode({"a": 1, "b": 2}) == encode({"b": 2, "a": 1})
    tokens = [1, "1", b"1", "0x1", (1,), {1}, 1.5, None, "None", ("a", "b"), "a,b", Card("a")]
    assert len(set(map(encode, tokens))) == len(tokens)


def test_bags_count_and_ignore_order(algebra):
    tokens = Tokens(D, algebra=algebra)
    bag = Bag(tokens)
    assert bag.encode("aab").similarity(bundle(tokens.encode_each("aba"))) > 0.999
    assert bag.encode({"a": 2, "b": 1}) == bag.encode("aab")
    many = range(600)
    assert bag.encode(many).similarity(bundle(tokens.encode_each(many))) > 0.999


def test_sequences_keep_order(algebra):
    tokens = Tokens(D, algebra=algebra)
    ordered, letters = Ordered(tokens), tokens.vocabulary("abcde")
    word = ordered.encode("cabad")
    assert [letters.cleanup(ordered.item(word, i)).name for i in range(5)] == list("cabad")
    assert abs(excess(ordered.encode("ab"), ordered.encode("ba"))) < 0.1


def test_ngrams_follow_their_definition(algebra):
    tokens = Tokens(D, algebra=algebra)
    trigrams = NGrams(tokens, 3)
    for text in ("abc", "the theme of the thesis, " * 9, "zebra"):
        p = tokens.encode_each(text)
        expected = bundle(p[:-2].permute(2) * p[1:-1].permute(1) * p[2:])
        assert trigrams.encode(text).similarity(expected) > 0.9999
        assert trigrams.encode(list(text)).similarity(expected) > 0.9999
    assert abs(excess(trigrams.encode("abc"), trigrams.encode("cba"))) < 0.1


def test_ngrams_of_a_large_alphabet():
    trigrams = NGrams(Tokens(64), 3)
    wide = "".join(map(chr, range(0x4E00, 0x4F00)))
    first = trigrams.encode(wide)
    trigrams.encode("abc")
    assert trigrams.encode(wide) == first


def test_kmers_are_tokens(algebra):
    tokens = Tokens(D, algebra=algebra)
    expected = bundle(tokens.encode_each(["GAT", "ATT", "TTA"]))
    assert KMers(tokens, 3).encode("GATTA").similarity(expected) > 0.9999


def test_near_levels_are_similar_and_decodable(algebra):
    levels = Levels(0, 100, D, algebra=algebra)
    scores = excess(levels.encode([0, 10, 50, 100]), levels.encode(0))
    assert scores == pytest.approx([1, 0.9, 0.5, 0], abs=0.06)
    assert levels.decode(levels.encode(np.arange(101))) == pytest.approx(np.arange(101))
    role, other = Tokens(D, algebra=algebra).encode_each(["age", "other"])
    assert levels.decode((levels.encode(42) * role + other) / role) == pytest.approx(42, abs=4)


def test_near_colours_are_similar_and_decodable(algebra):
    colours = RandomProjection(3, 10_000, centre=128, scale=128, algebra=algebra)
    values = [(255, 0, 0), (240, 60, 0), (0, 0, 255), (150, 150, 150), (255, 255, 255)]
    red, orange, blue, grey, white = batch = colours.encode_each(values)
    assert excess(red, orange) > excess(red, blue) + 0.4
    assert excess(grey, white) < 0.9
    tolerance = 0.01 if algebra.linear else 20
    assert colours.decode(0.3 * batch) == pytest.approx(np.array(values), abs=tolerance)


@pytest.mark.parametrize("name", ["hrr", "fhrr"])
def test_fractional_powers(name):
    numbers = FractionalPower(D, scale=2, algebra=name)
    distances = np.array([0.5, 1, 2, 7])
    scores = numbers.encode(3 + distances).similarity(numbers.encode(3))
    assert scores == pytest.approx(np.sinc(distances / 2), abs=0.05)
    total = numbers.encode(1e7 + 1.25) * numbers.encode(-1e7 + 2.5)
    assert numbers.decode(total, -20, 20) == pytest.approx(3.75, abs=0.01)

    places = FractionalPower(1024, axes=2, algebra=name)
    cup, key = Tokens(1024, algebra=name).encode_each(["cup", "key"])
    scene = cup * places.encode([1.3, -2.6]) + key * places.encode([-4, 4])
    assert places.decode(scene / cup, -5, 5) == pytest.approx([1.3, -2.6], abs=0.1)


def test_a_new_strategy_composes():
    class Card(Encoder):
        tokens = Tokens(1024)

        def encode(self, value):
            return self.tokens.encode(value["rank"]) * self.tokens.encode(value["suit"])

    hand = Bag(Card()).encode([{"rank": 7, "suit": "clubs"}, {"rank": 2, "suit": "hearts"}])
    ranks = Card.tokens.vocabulary(range(2, 11))
    assert ranks.cleanup(hand / Card.tokens.encode("clubs")).name == "7"


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: Tokens(8).encode(object()), InvalidValueError, "cannot be a token"),
        (lambda: Tokens(8).encode(np.nan), InvalidValueError, "NaN"),
        (lambda: Bag(Tokens(8)).encode([]), InvalidValueError, "empty bundle"),
        (lambda: NGrams(Tokens(8), 3).encode("ab"), InvalidValueError, "at least 3"),
        (lambda: KMers(Tokens(8), 3).encode("ab"), InvalidValueError, "at least 3"),
        (lambda: Levels(0, 1, 64).encode(1.5), InvalidValueError, "1.5 is outside"),
        (lambda: Levels(0, 1, 64).encode(np.nan), InvalidValueError, "NaN"),
        (lambda: Levels(1, 1, 64), InvalidValueError, "low must be below"),
        (lambda: Levels(0, 1, 64, levels=100), InvalidValueError, "65 levels apart"),
        (lambda: RandomProjection(3, 64).encode([1, 2]), MismatchError, "Expected 3"),
        (lambda: FractionalPower(64, algebra="bsc"), InvalidValueError, "no fractional"),
        (lambda: FractionalPower(64, scale=0), InvalidValueError, "above 0"),
        (lambda: (f := FractionalPower(8)).decode(f.encode(1), 0, 1e9), InvalidValueError, "limit"),
    ],
)
def test_mistakes_are_named(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()
