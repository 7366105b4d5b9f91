import gzip
import zipfile

import pytest

from cogvsa import lab
from cogvsa.errors import InvalidValueError
from cogvsa.tasks.corpora import Corpus, read_corpus, text

CATS = [["the", "cat", "sat"], ["dogs", "run", "far"], ["birds", "fly"]]
SYNSET = "00001 00 s 02 handy 0 to_hand(p) 0 000 | easy reach\n"


def sentences(corpus):
    ends = zip(corpus.bounds, corpus.bounds[1:], strict=False)
    return [[corpus.words[word] for word in corpus.tokens[start:end]] for start, end in ends]


@pytest.fixture
def read(tmp_path):
    def from_text(content):
        (path := tmp_path / "corpus.txt").write_bytes(content.encode())
        return read_corpus(path)

    return from_text


@pytest.mark.parametrize(
    "content",
    [
        "The cat sat. Dogs run 3.5 far! Birds fly?",
        "the cat sat\ndogs run far\nbirds fly",
        "\ufeffTHE CAT SAT.\r\n\r\nDogs run far.\r\nBirds fly.\r\n",
        "The cat\nsat. Dogs run\nfar. Birds\nfly.\n",
        "The cat\nsat\n \nDogs run\nfar. Birds\nfly.\n",
    ],
)
def test_the_layout_of_a_text_does_not_matter(read, content):
    assert sentences(read(content)) == CATS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Кошка спит. Собака лает.", [["кошка", "спит"], ["собака", "лает"]]),
        ("बिल्ली सोती है। कुत्ता", [["बिल्ली", "सोती", "है"], ["कुत्ता"]]),
        ("Cafe\u0301 CAFÉ Straße", [["café", "café", "strasse"]]),
        ("银行有钱。河岸h2o", [list("银行有钱"), ["河", "岸", "h2o"]]),
        ("银行 有 钱。河岸 很 长", [["银行", "有", "钱"], ["河岸", "很", "长"]]),
    ],
)
def test_any_script(read, content, expected):
    assert sentences(read(content)) == expected


def test_a_word_of_undivided_chinese_probes_by_its_characters(read):
    memory = lab.remember(read("银行有钱。行人走路。"))
    assert memory.similarity("银行", "钱") > 0.9 > memory.similarity("行", "钱")


def test_blocks_divide_no_word(read, monkeypatch):
    content = "The cat sat. Dogs run far. Birds fly. " * 9
    monkeypatch.setattr(text, "_BLOCK", 17)
    assert sentences(read(content)) == CATS * 9


def test_text_without_punctuation_is_cut(read):
    assert [len(each) for each in sentences(read("word " * 130))] == [60, 60, 10]


def test_a_folder_with_gzip_and_hidden_files(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "a.txt").write_text("the cat sat")
    (tmp_path / "b" / "c.TXT.GZ").write_bytes(gzip.compress(b"Dogs run far. Birds fly."))
    (tmp_path / ".DS_Store").write_bytes(b"\0\xff")
    assert sentences(read_corpus(tmp_path)) == CATS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "café".encode("latin-1"), "not UTF-8"),
        ("a.txt", "cat".encode("utf-16-le"), "binary data"),
        ("a.txt", b"", "no words"),
        ("a.txt", b"the of and", "only stop words"),
        ("a.gz", b"plain", "Not a gzipped file"),
        ("a.gz", gzip.compress(b"cat " * 99, mtime=0)[:-9], "Cannot read"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InvalidValueError, match=cause):
        read_corpus(tmp_path / name)


def test_stop_words_keep_their_place_but_do_not_count():
    corpus = Corpus.of([["La", "casa", "casa"]], stop_words=["LA"])
    assert corpus.counts.toarray().tolist() == [[0, 2]]
    assert sentences(corpus) == [["la", "casa", "casa"]]


def test_wordnet_in_a_zip_as_nltk_keeps_it(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "wordnet.zip", "w") as archive:
        for part in ("noun", "verb", "adj", "adv"):
            archive.writestr(f"wordnet/data.{part}", "  1 Licence\n" + SYNSET * (part == "adj"))
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path / "wordnet"))
    assert sentences(read_corpus("wordnet")) == [["handy", "to", "hand", "easy", "reach"]]
    assert sentences(read_corpus("wordnet-glosses")) == [["easy", "reach"]]


def test_absent_wordnet_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    with pytest.raises(InvalidValueError, match="apt-get install wordnet-base"):
        read_corpus("wordnet")
