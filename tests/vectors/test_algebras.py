"""The laws of the algebras, on every algebra and on drawn seeds and dimensions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogvsa.errors import CogvsaError, InvalidValueError, UnknownNameError
from cogvsa.vectors import ALGEBRAS, BlockAlgebra, Pointer, Vocabulary, bundle, get_algebra

every_algebra = pytest.mark.parametrize("algebra", ALGEBRAS.values(), ids=ALGEBRAS)
quick = settings(max_examples=12, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 2**31)
any_size = st.integers(1, 300)
large = st.integers(4000, 5000)


def draw(algebra, d, seed, n=3, **options):
    d = algebra.round_dimensions(d)
    return Vocabulary(map(str, range(n)), d, seed=seed, algebra=algebra, **options).pointers


def same(a, b):
    return np.allclose(a.v, b.v, atol=2e-5 * max(1, np.abs(b.v).max()))


def excess(a, b):
    return a.algebra.above_chance(a.similarity(b))


@every_algebra
@quick
@given(seed=seeds, d=any_size, shift=st.integers(-400, 400))
def test_exact_laws(algebra, seed, d, shift):
    a, b, c = draw(algebra, d, seed)
    u = c.unitary()
    assert a.v.shape == (a.dimensions,)
    assert a.length == pytest.approx(algebra.length(a.dimensions), rel=1e-5)
    assert Pointer(a.v, algebra) == a
    assert a.similarity(a) == pytest.approx(1, abs=1e-5)
    assert same(a * Pointer.identity(a.dimensions, algebra), a)
    assert ~~a == a
    assert same(a * u * ~u, a)
    assert same((u * a).unbind_left(u), a)
    assert (a * u).similarity(b * u) == pytest.approx(a.similarity(b), abs=1e-4)
    assert a + b == b + a
    assert same(a + b + c, bundle([c, a, b]))
    assert a.permute(shift).permute(-shift) == a
    assert a.permute(shift).permute(2) == a.permute(shift + 2)
    assert same(a**3, a * a * a)
    assert same(a**-2, ~a * ~a)
    assert same(a**0, Pointer.identity(a.dimensions, algebra))
    assert same((a + b + c) * u, a * u + b * u + c * u) or algebra.name == "block"
    assert same(a * b * c, a * (b * c)) or algebra.name == "vtb"
    assert same(a * b, b * a) or not algebra.commutative


@every_algebra
@quick
@given(seed=seeds, d=large)
def test_approximate_laws(algebra, seed, d):
    a, b, c = draw(algebra, d, seed)
    assert abs(excess(a * b, a)) < 0.12
    assert abs(excess(a.permute(), a)) < 0.12
    assert abs(excess(a.permute() * b, a * b.permute())) < 0.12
    assert (excess(a * b, b * a) > 0.99) == algebra.commutative
    assert excess(a * b / b, a) > 0.6
    assert excess((a * b).unbind_left(a), b) > 0.6
    assert excess(a + b, a) > 0.35
    assert (a * b).length == pytest.approx(a.length, rel=0.1)
    weighted = bundle([a, b, c], [3, 1, 1])
    assert excess(weighted, a) > excess(weighted, b) + 0.4


@every_algebra
@quick
@given(seed=seeds, d=any_size, n=st.integers(1, 40))
def test_every_way_to_bundle_agrees(algebra, seed, d, n):
    batch = draw(algebra, d, seed, n)
    weights = np.arange(n) % 3 + 1
    assert same(bundle(batch), sum(batch))
    assert same(bundle(batch), bundle(batch, np.ones(n)))
    assert same(bundle(batch, weights), sum(w * p for w, p in zip(weights, batch, strict=True)))
    assert same(bundle([bundle(batch), batch[0]]), sum(batch) + batch[0])


def test_batches_act_as_their_members(algebra):
    batch = draw(algebra, 100, 0, 6)
    grid = batch.reshape(2, 3)
    assert same((grid * batch[:3])[1, 2], batch[5] * batch[2])
    assert same((batch[0] + grid)[1, 1], batch[0] + batch[4])
    assert same(bundle(grid)[2], batch[2] + batch[5])
    assert same(bundle(grid[:, ::2], [1, 2])[1], batch[2] + 2 * batch[5])
    assert same((~grid).permute(3)[0, 1], (~batch[1]).permute(3))
    assert grid.similarity(batch[1])[1, 0] == pytest.approx(batch[3].similarity(batch[1]), abs=1e-6)


def test_stated_chance_and_spread_are_measured(algebra):
    batch = draw(algebra, 256, 0, 1000)
    scores = batch[:500].similarity(batch[500:])
    spread = algebra.spread(256)
    assert scores.mean() == pytest.approx(algebra.chance, abs=0.2 * spread)
    assert scores.std() == pytest.approx(spread, rel=0.12)


def test_ties_do_not_make_unrelated_bundles_alike(algebra):
    batch = draw(algebra, 10_000, 0, 8)
    assert abs(excess(batch[0] + batch[1], batch[2] + batch[3])) < 0.05
    assert abs(excess(bundle(batch[:4]), bundle(batch[4:]))) < 0.05


def test_a_weight_survives_binding(algebra):
    a, b, c, d = draw(algebra, 1024, 0, 4)
    assert same(3 * a * b + c * d, bundle([a * b, c * d], [3, 1]))
    assert same(a + b + c - c, a + b)


def test_binary_bundle_is_the_majority():
    bits = np.random.default_rng(0).integers(2, size=(1001, 130))
    assert np.array_equal(bundle(Pointer(bits, "bsc")).v, bits.sum(0) > 500)
    assert Pointer(bits, "bsc").stored.nbytes == 1001 * 24


@pytest.mark.parametrize("size", [2, 256])
def test_other_block_sizes(size):
    a, b, c = draw(BlockAlgebra(size), 300 * size, 0)
    assert a * b / b == a
    assert a.v.sum() == 300
    assert Vocabulary.from_pointers({"a": a, "b": b}).cleanup(a) == ("a", 1)
    assert excess(a + b + c, a) > 0.2


@pytest.mark.parametrize(("name", "d"), [("hrr", 63), ("hrr", 64), ("fhrr", 50)])
def test_fractional_powers_add(name, d):
    base = Vocabulary(["x"], d, algebra=name, unitary=True)["x"]
    assert same(base**0.3 * base**1.2, base**1.5)
    assert same((base ** [0.5, -2.5])[1], ~(base**2.5))
    assert (base**7.7).length == pytest.approx(base.length, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "d", "count"),
    [("hrr", 1, 1), ("hrr", 7, 10), ("hrr", 64, 95), ("map", 5, 5), ("vtb", 9, 27), ("tvtb", 4, 8)],
)
def test_products_compute_the_binding(name, d, count):
    algebra = get_algebra(name)
    a, b = np.random.default_rng(0).standard_normal((2, d))
    left, right, out = algebra.products(d)
    assert left.shape == right.shape == out.T.shape == (count, d)
    assert np.allclose(out @ ((left @ a) * (right @ b)), algebra.bind(a, b))


@pytest.mark.parametrize("name", ["fhrr", "bsc", "block"])
def test_the_others_say_that_they_do_not_compile(name):
    with pytest.raises(CogvsaError, match=f"{name} algebra does not compile to spikes"):
        get_algebra(name).products(64)


def test_refusals():
    with pytest.raises(UnknownNameError, match="Did you mean 'hrr'"):
        get_algebra("hrrr")
    with pytest.raises(InvalidValueError, match="484 or 529"):
        Vocabulary(["a"], 512, algebra="vtb")
    with pytest.raises(InvalidValueError, match="multiple of 16"):
        Vocabulary(["a"], 1000, algebra="block")
    for d in (0, 2.5, True, 10**12):
        with pytest.raises(InvalidValueError, match="dimensions must be"):
            Vocabulary(["a"], d)
    with pytest.raises(InvalidValueError, match="hrr or fhrr"):
        Vocabulary(["a"], 64, algebra="map")["a"] ** 0.5
