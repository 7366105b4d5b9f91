"""The Tower of Hanoi."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cogvsa.backends import Recording, Step
from cogvsa.displayed import Displayed
from cogvsa.errors import InvalidValueError
from cogvsa.tasks.theory import Ports, Task

#: The peg of each disk, smallest first.
State = tuple[int, ...]

#: Each further disk doubles the moves; 8 take up to 255.
MAX_DISKS = 8
PEGS = ("peg 0", "peg 1", "peg 2")
#: The world looks at the model, and updates what it shows, every this many seconds.
GLANCE = 0.025
#: A model that makes no move for this many seconds is stuck.
PATIENCE = 120.0


class Move(NamedTuple):
    """One disk, taken from one peg to another."""

    disk: int  #: 1 is the smallest.
    source: int
    target: int
    time: float  #: Seconds since the start.


@dataclass(frozen=True)
class Attempt(Displayed):
    """What a model did with one problem."""

    start: State
    goal: State
    #: The legal moves that it made.
    moves: tuple[Move, ...]
    outcome: Literal["solved", "stuck", "illegal move", "too many moves"]
    #: The move that ended the attempt, if it was illegal. It was not carried out.
    illegal: Move | None = None

    @property
    def solved(self) -> bool:
        """Whether the goal was reached."""
        return self.outcome == "solved"

    @property
    def optimal(self) -> bool:
        """Whether it was reached in the fewest moves."""
        return self.solved and len(self.moves) == fewest_moves(self.start, self.goal)


def read_problem(start: str, goal: str) -> tuple[State, State]:
    """Two states from text such as ``"000"``: a peg from 0 to 2 for each disk, smallest first."""
    for role, text in (("start", start), ("goal", goal)):
        if not isinstance(text, str) or not text or set(text) - set("012"):
            raise InvalidValueError(
                f"The {role} {text!r:.40} is not a state. Give one digit from 0 to 2 for each "
                "disk, smallest first, such as '000'."
            )
    if len(start) != len(goal):
        raise InvalidValueError(
            f"The start has {len(start)} disks and the goal has {len(goal)}. Give the same number."
        )
    return tuple(map(int, start)), tuple(map(int, goal))


def fewest_moves(start: State, goal: State) -> int:
    """The length of a shortest solution, for scoring. No model sees it."""
    while start and start[-1] == goal[-1]:
        start, goal = start[:-1], goal[:-1]
    if not start:
        return 0
    (*before, source), (*after, target) = start, goal
    spare = 3 - source - target
    once = _to_tower(before, spare) + 1 + _to_tower(after, spare)
    # From a scattered start it can be shorter to move the largest disk twice.
    twice = _to_tower(before, target) + 2 ** len(before) + 1 + _to_tower(after, source)
    return min(once, twice)


def _to_tower(state: list[int], peg: int) -> int:
    moves = 0
    for disk, place in reversed(list(enumerate(state))):
        if place != peg:
            moves, peg = moves + 2**disk, 3 - place - peg
    return moves


class Hanoi(Task):
    """Three pegs and some disks. No disk may be put on a smaller one.

    The world reports on whichever disk the model's part ``focus`` holds: ``disk`` says which it
    is, ``location`` which peg it is on, and ``destination`` where it should end. When the parts
    ``lift`` and ``place`` come to hold a disk and a peg, the world carries out that move.
    """

    def __init__(self, disks: int) -> None:
        if not 1 <= disks <= MAX_DISKS:
            raise InvalidValueError(f"The puzzle takes 1 to {MAX_DISKS} disks, not {disks}.")
        #: Their names, smallest first.
        self.disks = tuple(f"disk {size}" for size in range(1, disks + 1))
        self.pegs = PEGS

    @property
    def inputs(self) -> Ports:
        return {"disk": self.disks, "location": PEGS, "destination": PEGS}

    @property
    def outputs(self) -> Ports:
        return {"focus": self.disks, "lift": self.disks, "place": PEGS}

    def trial(self, start: State, goal: State) -> Generator[Step, Recording, Attempt]:
        """A trial on one problem. It ends when that is solved, or at the first sign of failure."""
        for state in (start, goal):
            if len(state) != len(self.disks) or set(state) - {0, 1, 2}:
                raise InvalidValueError(
                    f"{state} is not a peg from 0 to 2 for each of {len(self.disks)} disks."
                )
        return self._play(tuple(start), tuple(goal))

    def _play(self, start: State, goal: State) -> Generator[Step, Recording, Attempt]:
        state, moves, asked = list(start), list[Move](), None
        seen = yield Step(GLANCE)
        while tuple(state) != goal:
            now = round(float(seen.t[-1]), 3)
            if now - (moves[-1].time if moves else 0) > PATIENCE:
                return Attempt(start, goal, tuple(moves), "stuck")
            # No problem needs as many as 2 ** disks.
            if len(moves) > 2 ** (len(state) + 1):
                return Attempt(start, goal, tuple(moves), "too many moves")
            held, asked = asked, (seen.symbol("lift"), seen.symbol("place"))
            if asked != held and asked[0] in self.disks and asked[1] in PEGS:
                disk = self.disks.index(asked[0])
                move = Move(disk + 1, state[disk], PEGS.index(asked[1]), now)
                if move.source == move.target or {move.source, move.target} & set(state[:disk]):
                    return Attempt(start, goal, tuple(moves), "illegal move", move)
                state[disk] = move.target
                moves.append(move)
            seen = yield self._report(seen.symbol("focus"), state, goal)
        return Attempt(start, goal, tuple(moves), "solved")

    def _report(self, focus: str | None, state: list[int], goal: State) -> Step:
        if focus not in self.disks:
            return Step(GLANCE)
        disk = self.disks.index(focus)
        return Step(GLANCE, disk=focus, location=PEGS[state[disk]], destination=PEGS[goal[disk]])
