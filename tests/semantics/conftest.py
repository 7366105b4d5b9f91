import pytest

from cogvsa.errors import InvalidValueError
from cogvsa.tasks.corpora import Corpus, read_corpus

SENTENCES = [
    "the bank lends money",
    "a bank keeps money and cash",
    "the bank takes cash for a loan",
    "a loan is money",
    "the river has a muddy bank",
    "the river has a muddy shore",
    "a cat chases the mouse",
    "a dog chases the mouse",
]


@pytest.fixture
def corpus():
    return Corpus.of(SENTENCES)


@pytest.fixture
def text_file(tmp_path):
    path = tmp_path / "story.txt"
    path.write_text(". ".join(SENTENCES), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def wordnet():
    try:
        return read_corpus("wordnet")
    except InvalidValueError:
        pytest.skip("WordNet is not installed")
