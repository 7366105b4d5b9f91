from itertools import pairwise

import numpy as np
import pytest

import cogvsa
from cogvsa import Model, Step

NAMES = list("abcdefgh")


def storing(**options):
    m = Model(64)
    x = m.input("x", NAMES)
    m.when(x.present(), m.memory("held", NAMES, **options).set(x))
    return m, x.vocabulary


def test_a_memory_holds_a_pointer_for_ten_seconds(run):
    m, v = storing()
    held = run(m, Step(0.15, x="a"), Step(10)).value("held")
    assert held.similarity(v["a"]) > 0.98
    assert held.length == pytest.approx(1, abs=0.1)


def test_a_write_replaces(run):
    m, v = storing()
    assert (
        run(m, Step(0.2, x="a"), Step(0.2, x="b"), Step(0.1)).value("held").similarity(v["b"])
        > 0.98
    )


def test_a_leaky_memory_fades_at_its_rate(run):
    m, _ = storing(decay=1.0)
    recording = run(m, Step(0.2, x="a"), Step(1.1))
    before, after = (recording.value("held", at).length for at in (0.3, 1.3))
    assert after / before == pytest.approx(np.exp(-1), abs=0.04)


def test_adding_stores_each_pointer_once_however_long_it_is_shown(run):
    m = Model(64)
    x = m.input("x", m.vocabulary(NAMES, orthogonal=True))
    m.always(m.memory("held", NAMES).add(x))
    held = run(m, Step(0.2, x="a"), Step(1, x="b"), Step(0.3, x="a"), Step(0.2)).similarity("held")
    assert held.iloc[-1].to_numpy() == pytest.approx([1, 1, 0, 0, 0, 0, 0, 0], abs=0.15)


def test_integration(run):
    m = Model(16)
    m.always(m.memory("total", range=(0, 2)).integrate(m.input("x", range=(0, 1)), over=0.5))
    assert run(m, Step(1, x=0.75), Step(0.2)).value("total") == pytest.approx(1.5, abs=0.1)


def test_a_write_that_reads_its_target_happens_once_at_each_onset(run):
    m = Model(64)
    base, step = m.vocabulary(["base", "step"], unitary=True).pointers
    count = m.memory("count", initial=base)
    m.when(m.input("go", range=(0, 1)) > 0.5, count.set(count * step))
    steps = [Step(0.2, go=1), Step(0.1), Step(0.6, go=1), Step(0.1), Step(0.1, go=1), Step(0.1)]
    assert run(m, *steps).value("count").similarity(base * step**3) > 0.95


@pytest.mark.parametrize("kind", ["memory", "buffer"])
def test_two_stores_swap(run, kind):
    m = Model(32)
    first, second = (getattr(m, kind)(name, NAMES, initial=name) for name in "ab")
    m.when(m.input("go", range=(0, 1)) > 0.5, first.set(second), second.set(first))
    recording = run(m, Step(0.15), Step(0.3, go=1), Step(0.1))
    assert (recording.symbol("a"), recording.symbol("b")) == ("b", "a")


def test_a_buffer_steps_through_more_symbols_than_dimensions(run):
    names = [str(i) for i in range(40)]
    m = Model(16)
    place = m.buffer("place", names, initial="36")
    m.when(m.input("go", range=(0, 1)) > 0.5, place.set(place.lookup(dict(pairwise(names)))))
    recording = run(m, Step(0.1), *[Step(0.06, go=1), Step(0.06)] * 4)
    assert [recording.symbol("place", 0.1 + 0.12 * i) for i in range(5)] == [*names[36:], None]


def test_a_buffer_cleans_up_what_is_written(run):
    m = Model(64)
    x = m.input("x", NAMES, load=3)
    m.when(x.present(), m.buffer("held", NAMES).set(x))
    held = run(m, Step(0.3, x="1.2 * c + 0.7 * a + 0.7 * b"), Step(0.5)).value("held")
    assert held.similarity(x.vocabulary["c"]) > 0.999


@pytest.mark.parametrize("negation", ["match", "number"])
def test_a_negation_does_not_write_before_its_input_has_arrived(run, negation):
    m = Model(32)
    x, level = m.input("x", NAMES), m.input("level", range=(0, 1))
    condition = ~x.matches("a") if negation == "match" else level < 0.5
    m.when(condition, m.buffer("held", ["yes"]).set("yes"))
    recording = run(m, Step(0.2, x="a", level=1), Step(0.2, x="b"))
    assert [recording.symbol("held", at) for at in (0.2, 0.4)] == [None, "yes"]


def test_a_timer_starts_again_after_a_break(run):
    m = Model(16)
    m.when((m.input("go", range=(0, 1)) > 0.5).lasted(0.5), m.channel("due", range=(0, 1)).set(1))
    recording = run(m, Step(0.4, go=1), Step(0.05), Step(0.7, go=1))
    assert recording.t[(recording["due"][:, 0] > 0.5).argmax()] == pytest.approx(0.97, abs=0.04)


@pytest.mark.parametrize("backend", ["ideal", "spiking"])
def test_saturation_is_reported_by_name_unless_it_was_asked_for(backend):
    m = Model(32)
    x = m.input("x", NAMES)
    m.always(m.memory("small", length=1).integrate(x, over=0.2))
    m.always(m.memory("meant", length=1, saturates=True).integrate(x, over=0.2))
    m.always(m.memory("large", length=4).integrate(x, over=0.2), m.memory("set").set(x))
    assert cogvsa.describe(m).saturating == ["small", "meant", "large"]
    with pytest.warns(cogvsa.SaturationWarning, match="'small'") as caught:
        cogvsa.simulate(m, [Step(0.6, x="a")], backend)
    assert len(caught) == 1


def test_a_conjunction_is_false_at_the_start(run):
    m = Model(16)
    x, y = m.input("x", range=(0, 1)), m.input("y", range=(0, 1))
    m.when((x > 0.5) & (y > 0.5), m.buffer("held", ["yes"]).set("yes"))
    assert run(m, Step(0.1, x=1)).symbol("held") is None


def test_a_short_pointer_is_read_as_its_symbol(run):
    m = Model(32)
    x = m.input("x", NAMES, length=0.3)
    m.when(x.present(), m.memory("held", NAMES).set(x))
    assert run(m, Step(0.2, x="0.3 * c"), Step(0.1)).symbol("held") == "c"


@pytest.mark.parametrize("backend", ["ideal", "spiking"])
def test_an_accumulator_that_runs_out_of_range_is_reported(backend):
    m = Model(16)
    m.always(m.memory("total", range=(0, 3)).integrate(m.input("x", range=(0, 1)), over=0.1))
    with pytest.warns(cogvsa.SaturationWarning, match="'total'"):
        cogvsa.simulate(m, [Step(0.6, x=1)], backend)


def test_a_brief_write_of_a_slowly_cleaned_input_is_whole(run):
    m = Model(32)
    words = m.vocabulary(["x", "y"], orthogonal=True)
    read = m.cleanup("read", m.cleanup("shape", m.input("seen", words), among=words), among=words)
    m.when(read.present().onset(0.2), m.memory("held", words).set(read))
    recording = run(m, Step(0.4, seen="x"), Step(0.2), Step(0.4, seen="y"), Step(0.6))
    assert list(recording.similarity("held").iloc[-1]) == pytest.approx([0, 1], abs=0.1)
