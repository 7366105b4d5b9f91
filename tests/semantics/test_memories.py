import gzip
import itertools
import json

import numpy as np
import pytest

import cogvsa
from cogvsa import lab
from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.tasks.corpora import Corpus, WordVectors
from cogvsa.vectors import Vocabulary
from cogvsa.vectors.word2vec import read_word2vec

MODELS = ["instances", "instances-exact", "beagle", "random-indexing"]


def test_the_exact_model_by_hand():
    memory = lab.remember(Corpus.of(["cat mouse", "cat dog bone bone"]), "instances-exact")
    short, long = 2**-1.5, 3**-1.5
    echo = np.array([short + long, short, long, long])
    assert memory.meaning("Cat") == pytest.approx(echo / np.linalg.norm(echo), rel=1e-5)


@pytest.mark.parametrize("model", MODELS)
def test_words_in_like_company_are_alike(corpus, model):
    memory = lab.remember(corpus, model)
    assert memory.similarity("cat", "dog") > 0.6 > 0.15 > memory.similarity("cat", "money")
    cosines = memory.similarities([("cat", "dog"), ("cat", "zebra"), ("the", "cat")])
    assert np.isnan(cosines).tolist() == [False, True, True]
    found = memory.neighbours("loan", 100)
    assert {name for name, _ in found} == set(corpus.index) - {"loan"}
    expected = sorted((memory.similarity("loan", name) for name, _ in found), reverse=True)
    assert [value for _, value in found] == pytest.approx(expected, abs=1e-5)
    assert {name for name, _ in memory.neighbours("loan", least=3)} == {"bank", "money"}


@pytest.mark.parametrize("backend", ["ideal", "spiking"])
def test_context_picks_the_rare_sense(corpus, backend):
    memory = lab.remember(corpus).on(backend)
    assert memory.similarity("bank", "cash") > memory.similarity("bank", "shore")
    assert memory.similarity("river bank", "cash") < memory.similarity(["bank", "river"], "shore")
    with pytest.raises(InvalidValueError, match="No sentence holds"):
        memory.meaning("bank mouse")


def test_mistakes_get_advice(corpus):
    memory = lab.remember(corpus, "beagle")
    with pytest.raises(UnknownNameError, match="Did you mean 'money'"):
        memory.neighbours("monney")
    with pytest.raises(InvalidValueError, match="stop word"):
        memory.neighbours("the")
    with pytest.raises(MismatchError, match="beagle has no neurons"):
        memory.on("spiking")


@pytest.mark.parametrize("model", ["beagle", "random-indexing"])
def test_only_order_tells_agents_from_patients(model):
    corpus = Corpus.of(["cat bites man", "man bites dog", "fox bites man"])
    context, order = (lab.remember(corpus, model, parameters={x: 0}) for x in ("order", "context"))
    assert context.similarity("cat", "dog") == pytest.approx(1)
    assert order.similarity("cat", "fox") == pytest.approx(1)
    assert abs(order.similarity("cat", "dog")) < 0.15


def test_beagle_sums_every_ngram_through_the_word():
    words = ["p", "q", "r", "x", "u", "v", "w"]
    memory = lab.remember(Corpus.of([words]), "beagle", parameters={"context": 0, "window": 2})
    forms = Vocabulary(["q", "r", "<the word>", "u", "v"], 1024).vectors
    total = np.zeros(1024)
    for start, end in itertools.product(range(3), range(3, 6)):
        run = forms[start]
        for form in forms[start + 1 : end]:
            run = memory._bind(run, form)
        total += run * (end - start > 1)
    assert memory.meaning("x") == pytest.approx(total / np.linalg.norm(total), abs=1e-5)


@pytest.mark.parametrize("model", MODELS)
def test_a_vocabulary_keeps_the_cosines(corpus, model):
    memory, words = lab.remember(corpus, model), ["cat", "dog", "money", "river"]
    vectors = memory.vocabulary(words, 32).vectors
    assert vectors @ vectors.T == pytest.approx(memory.similarity_matrix(words), abs=1e-4)


def test_a_model_generalises_with_a_learned_vocabulary(corpus):
    words = lab.remember(corpus).vocabulary(["cat", "dog", "money", "river"], 64)
    model = cogvsa.Model(64)
    model.cleanup("like", model.input("word", words), among=words.subset(["dog", "money", "river"]))
    assert cogvsa.simulate(model, [cogvsa.Step(0.2, word="cat")], "ideal").symbol("like") == "dog"


@pytest.mark.parametrize(
    ("model", "parameters"),
    [*((name, {}) for name in MODELS), ("instances", {"encoding_subtraction": 0.2})],
)
def test_saving_and_loading(corpus, tmp_path, model, parameters):
    memory, path = lab.remember(corpus, model, parameters=parameters, seed=3), tmp_path / "memory"
    lab.save_memory(memory, path)
    assert lab.load_memory(path).meaning("bank") == pytest.approx(memory.meaning("bank"), abs=1e-6)
    with pytest.raises(InvalidValueError, match="exists already"):
        lab.save_memory(memory, path)
    assert [each.name for each in tmp_path.iterdir()] == ["memory"]


def test_loading_refuses_other_files(corpus, tmp_path):
    lab.save_memory(lab.remember(corpus), good := tmp_path / "good")
    with np.load(good) as saved:
        arrays = dict(saved)
    newer = json.dumps(json.loads(arrays["header"].tobytes()) | {"format": 2}).encode()
    for change, cause in (
        ({"header": np.frombuffer(newer, np.uint8)}, "format 2"),
        ({"tokens": arrays["tokens"] + 99}, "damaged"),
        ({"tokens": arrays["tokens"].astype(object)}, "damaged"),
    ):
        np.savez(tmp_path / "bad.npz", **arrays | change)
        with pytest.raises(InvalidValueError, match=cause):
            lab.load_memory(tmp_path / "bad.npz")
    good.write_bytes(good.read_bytes()[:-40])
    with pytest.raises(InvalidValueError, match="damaged"):
        lab.load_memory(good)


BINARY = b"2 2\nCat " + np.float32([3, 4]).tobytes() + b"\ndog " + np.float32([0, 2]).tobytes()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.vec", b"2 2\nCat 3 4 \ndog 0 2\n"),
        ("a.txt", b"\xef\xbb\xbfCat\t3\t4\r\n\r\ndog\t0\t2e0\r\n"),
        ("a.bin", BINARY),
        ("a.bin.gz", gzip.compress(BINARY, mtime=0)),
    ],
)
def test_word2vec_formats(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    assert WordVectors(read_word2vec(path)).similarity("cat", "dog") == pytest.approx(0.8)
    assert read_word2vec(path, ["dog"]).vectors.tolist() == [[0, 1]]
    with pytest.raises(UnknownNameError, match="Did you mean 'dog'"):
        read_word2vec(path, ["dogs"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.vec", b"3 2\ncat 3 4\n", "promises 3"),
        ("a.vec", b"cat 3 4\ndog 1\n", "line 2 has 1 numbers"),
        ("a.vec", b"cat 3,5 4\n", "line 1"),
        ("a.vec", b"cat nan 4\n", "NaN"),
        ("a.vec", b"", "no vectors"),
        ("a.bin", BINARY[:-1], "ends after 1"),
    ],
)
def test_bad_word2vec_files(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InvalidValueError, match=cause):
        read_word2vec(tmp_path / name)
