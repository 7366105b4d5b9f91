"""Sparse distributed memory, the resonator, the classifier and capacity advice."""

import numpy as np
import pytest

from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.vectors import (
    Pointer,
    PrototypeClassifier,
    RandomProjection,
    SparseDistributedMemory,
    Vocabulary,
    dimensions_needed,
    error_rate,
    factorise,
    simulate_error_rate,
)


def numbered(prefix, count, d, algebra):
    return Vocabulary((f"{prefix}{i}" for i in range(count)), d, algebra=algebra)


def test_sparse_distributed_memory(algebra):
    stored, noise = (numbered(prefix, 20, 1024, algebra).pointers for prefix in "sn")
    memory = SparseDistributedMemory(1024, algebra=algebra)
    memory.write(stored)
    cues = stored + noise
    assert cues.similarity(stored).mean() < 0.8
    assert np.median(memory.read(cues, iterations=3).similarity(stored)) > 0.98
    address, value = noise[:2]
    memory.write(address, value)
    assert memory.read(address).similarity(value) > 0.9


def test_resonator_factors_a_product(algebra):
    books = [numbered(prefix, 12, 4096, algebra) for prefix in "abc"]
    for names in (("a3", "b7", "c1"), ("a11", "b0", "c5"), ("a4", "b4", "c9")):
        a, b, c = (book[name] for book, name in zip(books, names, strict=True))
        found = factorise(a * b * c, books)
        assert found.converged
        assert found.names == names
    assert not factorise(books[0]["a0"], books, iterations=30).converged


def test_retraining_separates_what_prototypes_do_not(algebra):
    points = np.random.default_rng(0).uniform(-1, 1, (600, 2))
    labels = np.where(points.sum(1) > 0.9, "corner", "rest")
    pointers = RandomProjection(2, 1024, algebra=algebra).encode(points)
    classifier = PrototypeClassifier(pointers[:300], labels[:300])
    before = np.mean(classifier.predict(pointers[300:]) == labels[300:])
    mistakes = classifier.retrain(pointers[:300], labels[:300])
    after = np.mean(classifier.predict(pointers[300:]) == labels[300:])
    assert 0.6 < before < after - 0.05
    assert after > 0.93
    assert mistakes[-1] < mistakes[0]
    assert classifier.predict(pointers[0]) == labels[0]


@pytest.mark.parametrize(("load", "vocabulary"), [(8, 300), (20, 40)])
def test_capacity_advice_agrees_with_simulation(algebra, load, vocabulary):
    task = {"load": load, "vocabulary": vocabulary, "algebra": algebra}
    d = dimensions_needed(error=0.05, **task)
    assert error_rate(d, **task) <= 0.05
    # With few fields the prediction for hrr, vtb and tvtb errs on the safe side.
    least = 0.6 if load > 10 else 0.35
    assert least < simulate_error_rate(d, queries=2000, **task) / error_rate(d, **task) < 1.4
    assert error_rate(algebra.round_dimensions(max(64, d * 2 // 3)), **task) > 0.05


def test_refusals():
    one = Pointer(np.ones(8))
    with pytest.raises(InvalidValueError, match="empty memory"):
        SparseDistributedMemory(8, locations=10).read(one)
    with pytest.raises(InvalidValueError, match="two or more"):
        factorise(one, [Vocabulary(["a"], 8)])
    with pytest.raises(MismatchError, match="as many labels"):
        PrototypeClassifier([one, one], ["a"])
    with pytest.raises(InvalidValueError, match="error must be above 0"):
        dimensions_needed(load=3, vocabulary=10, error=0)
