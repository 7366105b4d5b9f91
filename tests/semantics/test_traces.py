import numpy as np
import pytest
from scipy import sparse

from cogvsa.backends.traces import SpikingTraces
from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.vectors.traces import Minerva2, TraceMemory, encode_with_expectancy, unit_rows

TRACES = np.array([[3.0, 4, 0], [-1, 0, 0], [0, 0, 0], [0, 3, 4]])


def cosines(first, second):
    return (unit_rows(first) * unit_rows(second)).sum(axis=1)


@pytest.mark.parametrize("power", [2, 3])
def test_the_echo_keeps_the_sign_of_the_similarity(power):
    echo = TraceMemory(TRACES, power=power).echo([2, 0, 0])[0]
    assert echo == pytest.approx(0.6**power * TRACES[0] - TRACES[1], rel=1e-5)


def test_a_threshold_silences_and_joint_cues_multiply():
    assert TraceMemory(TRACES, threshold=0.7).echo([0, 1, 0])[0] == pytest.approx(
        0.512 * TRACES[0], rel=1e-5
    )
    joint = TraceMemory(TRACES).activations([[[1, 0, 0], [0, 1, 0]]])[0]
    assert joint == pytest.approx([0.48**3, 0, 0, 0], rel=1e-5)


def test_factored_traces_are_their_product():
    rng = np.random.default_rng(0)
    items, code, probes = rng.random((9, 5)), rng.normal(size=(5, 7)), rng.normal(size=(3, 7))
    for stored in (code, sparse.csr_array(code)):
        factored = TraceMemory(sparse.csr_array(items), stored).echo(probes)
        assert factored == pytest.approx(TraceMemory(items @ code).echo(probes), abs=1e-4)


def test_subtraction_at_encoding():
    stored = encode_with_expectancy(TraceMemory(np.array([[2.0, 1, 0], [4, 0, 4]])), 0.5)
    assert stored == pytest.approx(np.array([[1, 0.5, 0], [0.5, -0.25, 1]]))
    with pytest.raises(InvalidValueError, match="at retrieval instead"):
        encode_with_expectancy(TraceMemory(sparse.identity(10_000)), 0.5)


def test_minerva_counts_the_features_that_either_has():
    memory = Minerva2([[1, -1, 0, 0], [1, 1, 1, 0]])
    assert memory.activations([1, 0, 0, 0])[0] == pytest.approx([1 / 8, 1 / 27])


def test_minerva_judges_frequency_and_abstracts_a_prototype():
    rng = np.random.default_rng(0)
    events = rng.choice([-1, 1], (4, 200))
    memory = Minerva2(np.repeat(events, [0, 1, 3, 6], axis=0), learning_rate=0.6)
    assert (np.diff(memory.intensity(events)) > 0.1).all()
    members = events[0] * rng.choice([-1, 1], (12, 200), p=[0.2, 0.8])
    echo = Minerva2(members[1:]).echo(members[0])
    assert cosines(echo, events[:1] * 1.0) > 0.85 > cosines(members[:1] * 1.0, events[:1] * 1.0)


def test_bad_probes_and_memories_are_refused():
    with pytest.raises(MismatchError, match=r"\(n, 3\)"):
        TraceMemory(TRACES).echo([1, 0])
    with pytest.raises(InvalidValueError, match="firing threshold"):
        SpikingTraces(TraceMemory(TRACES))


@pytest.mark.parametrize("seed", range(3))
def test_the_tuning_gives_the_power(seed):
    """200 copies of one trace, probed at known cosines."""
    memory = TraceMemory(np.tile([1.0, 0], (200, 1)), threshold=0.12)
    levels = np.array([0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 0.95])
    echoes = SpikingTraces(memory, seed=seed).echo(np.c_[levels, np.sqrt(1 - levels**2)])
    assert echoes[0, 0] == 0
    assert echoes[1:, 0] / 200 == pytest.approx(levels[1:] ** 3, rel=0.3)


@pytest.mark.parametrize("cues", [1, 2, 3])
def test_spikes_give_the_echo_and_nothing_when_silenced(cues):
    items = np.random.default_rng(cues).random((400, 12)) < 0.3
    memory = TraceMemory(sparse.csr_array(items), threshold=0.12)
    probes = np.eye(12).reshape(-1, cues, 12)
    assert cosines(SpikingTraces(memory).echo(probes), memory.echo(probes)).min() > 0.98
    assert not SpikingTraces(memory, silenced=1).echo(probes).any()


def test_one_cue_alone_cannot_wake_a_trace():
    memory = TraceMemory(np.eye(2), threshold=0.12)
    assert not SpikingTraces(memory).echo([np.eye(2)]).any()


def test_nengo_agrees_on_dense_traces():
    rng = np.random.default_rng(0)
    memory = TraceMemory(rng.random((30, 6)) < 0.4, rng.normal(size=(6, 64)), threshold=0.2)
    probes = memory.code.reshape(3, 2, 64)
    ours, theirs = (SpikingTraces(memory, backend=b).echo(probes) for b in ("spiking", "nengo"))
    assert cosines(ours, theirs).min() > 0.995
