import numpy as np
import pytest

from cogvsa.vectors import positions

NAMES = [str(place) for place in range(12)]


@pytest.mark.parametrize("dimensions", [127, 256])
@pytest.mark.parametrize("overlap", [0, 0.3, 0.8])
def test_similarity_falls_geometrically_with_distance(dimensions, overlap):
    vectors = positions(NAMES, dimensions, overlap, seed=3).vectors
    distance = abs(np.subtract.outer(range(12), range(12)))
    assert vectors @ vectors.T == pytest.approx(overlap**distance, abs=0.09)


def test_one_step_moves_every_position_on():
    places = positions(NAMES, 64, 0.3)
    moved = places[NAMES[:-1]] * (places["1"] / places["0"])
    assert moved.v == pytest.approx(places[NAMES[1:]].v, abs=1e-5)


def test_a_longer_list_keeps_the_positions_of_a_shorter_one():
    assert positions(NAMES[:4], 64, 0.3)["3"] == positions(NAMES, 64, 0.3)["3"]
    assert positions(NAMES, 64, 0.3, seed=1)["3"] != positions(NAMES, 64, 0.3)["3"]


@pytest.mark.parametrize("overlap", [-0.1, 1, float("nan")])
def test_an_impossible_overlap_is_refused(overlap):
    with pytest.raises(ValueError, match="overlap must be"):
        positions(NAMES, 64, overlap)
