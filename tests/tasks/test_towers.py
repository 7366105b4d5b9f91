from itertools import product
from types import SimpleNamespace

import pytest

from cogvsa import CogvsaError
from cogvsa.backends import TICK
from cogvsa.tasks import Hanoi
from cogvsa.tasks.towers import PEGS, fewest_moves, read_problem


def neighbours(state):
    for disk, peg in product(range(len(state)), range(3)):
        if peg != state[disk] and not {peg, state[disk]} & set(state[:disk]):
            yield (*state[:disk], peg, *state[disk + 1 :])


def test_the_fewest_moves_are_those_that_a_search_finds():
    for start in product(range(3), repeat=4):
        distances, frontier = {start: 0}, [start]
        for state in frontier:
            for following in set(neighbours(state)) - set(distances):
                distances[following] = distances[state] + 1
                frontier.append(following)
        assert {goal: fewest_moves(start, goal) for goal in distances} == distances


def play(start, goal, hands):
    """Holds each (disk, peg) for two glances, and then nothing for ever."""
    world = Hanoi(len(start)).trial(*read_problem(start, goal))
    held = [{"lift": f"disk {disk}", "place": PEGS[peg]} for disk, peg in hands for _ in range(2)]
    now, step = 0.0, next(world)
    try:
        while True:
            now += step.ticks * TICK
            step = world.send(SimpleNamespace(t=[now], symbol=(held.pop(0) if held else {}).get))
    except StopIteration as end:
        return end.value


def test_each_request_is_one_move():
    attempt = play("00", "22", [(1, 1), (2, 2), (1, 2)])
    assert [move[:3] for move in attempt.moves] == [(1, 0, 1), (2, 0, 2), (1, 1, 2)]
    assert attempt.optimal


@pytest.mark.parametrize(
    "hands", [[(2, 2)], [(1, 2), (2, 2)], [(1, 0)]], ids=["covered", "on smaller", "same peg"]
)
def test_an_illegal_move_ends_the_attempt_and_is_not_made(hands):
    attempt = play("00", "22", hands)
    assert attempt.outcome == "illegal move"
    assert len(attempt.moves) == len(hands) - 1
    assert (attempt.illegal.disk, attempt.illegal.target) == hands[-1]


def test_a_model_is_not_left_running():
    assert play("00", "22", [(1, 1)]).outcome == "stuck"
    assert play("00", "22", [(1, 1), (1, 0)] * 20).outcome == "too many moves"


def test_the_world_reports_only_on_the_disk_in_focus():
    world = Hanoi(2).trial((0, 1), (2, 0))
    assert next(world).inputs == {}
    step = world.send(SimpleNamespace(t=[0.025], symbol={"focus": "disk 2"}.get))
    assert step.inputs == {"disk": "disk 2", "location": "peg 1", "destination": "peg 0"}


@pytest.mark.parametrize(
    ("start", "goal"), [("003", "222"), ("", ""), ("00", "222"), ("0 0", "2 2")]
)
def test_a_malformed_problem_is_refused(start, goal):
    with pytest.raises(CogvsaError):
        read_problem(start, goal)
