import pytest

import cogvsa
from cogvsa import Step

#: Markup, mathematics and separators, for names that must stay text.
ODD = r"<img src=x> $\oops$; &amp;"


@pytest.fixture(scope="session")
def odd():
    return ODD


@pytest.fixture(scope="session")
def model():
    m = cogvsa.Model(dimensions=32)
    word = m.input("word", ["red", "ice cream", ODD])
    level = m.input("level", range=(0, 2))
    held = m.buffer(ODD, word.vocabulary)
    m.signal("twice", 2 * level)
    m.rule(ODD, when=word.present(), do=held.set(word))
    m.rule("never", when=level > 1.5, do=held.clear())
    return m


@pytest.fixture(scope="session")
def recording(model):
    trial = [Step(0.1), Step(0.2, word="red", level=1), Step(0.2, word=ODD), Step(0.1)]
    return cogvsa.simulate(model, trial, spikes=True, threads=1)
