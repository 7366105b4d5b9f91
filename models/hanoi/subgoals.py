"""Simon's subgoal strategy, after the spiking model of Stewart & Eliasmith (2011).

Aim to put the largest misplaced disk where it belongs. If a smaller disk is in the way, remember
that aim and instead aim to put the smaller one on the spare peg. After a move, recall the last aim.
"""

from itertools import pairwise

import numpy as np

from cogvsa import Model, Pointer, Vocabulary
from cogvsa.tasks import Hanoi, Parameter, Parameters, Theory

#: The strengths at which a goal counts as stored, as still recallable, and as gone.
STORED, RECALLED, GONE = 0.9, 0.45, 0.15
#: Seconds to erase a goal that has been reached, and to take in what the eyes have landed on.
ERASING, SEEING = 0.2, 0.02


def codes(m: Model, task: Hanoi) -> tuple[Vocabulary, Vocabulary]:
    """Disks and pegs as powers of one step, which makes every ``disk * peg`` orthogonal."""
    step = Pointer(np.eye(m.dimensions)[1])
    disk, peg = m.vocabulary(["disk", "peg"], unitary=True).pointers
    return (
        Vocabulary.from_pointers(
            {name: disk * step ** (3 * i) for i, name in enumerate(task.disks)}
        ),
        Vocabulary.from_pointers({name: peg * step**i for i, name in enumerate(task.pegs)}),
    )


def build(task: Hanoi, p: Parameters, seed: int) -> Model:
    m = Model(int(p["dimensions"]), seed=seed)
    disks, pegs = codes(m, task)
    smaller = {above: below for below, above in pairwise(task.disks)}
    larger = dict(pairwise(task.disks))

    disk = m.input("disk", disks)
    location = m.input("location", pegs)
    destination = m.input("destination", pegs)

    state = m.buffer("state", ["choose", "check", "store", "move", "recall"], initial="choose")
    focus = m.buffer("focus", disks, initial=task.disks[-1])
    # The disk that is being put in its final place; then the present aim, from source to target.
    plan = m.buffer("plan", disks)
    goal = m.buffer("goal", disks)
    source = m.buffer("source", pegs)
    target = m.buffer("target", pegs)
    spare = m.cleanup("spare", sum(pegs.pointers) - source - target, among=pegs, threshold=0.5)
    goals = m.memory("goals", disks * pegs, decay=p["decay"], load=len(disks))
    recalled = m.cleanup("recalled", goals * ~goal, among=pegs, threshold=RECALLED)
    lift = m.channel("lift", disks)
    place = m.channel("place", pegs)

    choosing, checking, storing, moving, recalling = map(state.matches, state.vocabulary or ())
    looking = disk.matches(focus)
    seen = looking.lasted(SEEING)
    strength = (goals * ~goal) @ target
    m.when(storing, goals.integrate(goal * target, over=p["storing"]))
    m.when(moving & (strength > GONE), goals.integrate(-(goal * target), over=ERASING))

    look_down = focus.set(focus.lookup(smaller))
    check_above = [source.set(location), look_down, state.set("check")]
    go_up = [goal.set(goal.lookup(larger)), focus.set(goal.lookup(larger)), state.set("recall")]

    # Only a disk's final place has to be read from the picture of the finished puzzle.
    read = choosing & (choosing & looking).lasted(p["reading"])
    m.rule("in place", read & location.matches(destination), look_down)
    m.rule("adopt", read, [plan.set(focus), goal.set(focus), target.set(destination), *check_above])

    m.rule("lost", checking & ~target.present(), [focus.set(plan), state.set("choose")])
    m.rule("free", checking & ~focus.present(), [focus.set(goal), state.set("move")])
    in_the_way = location.matches(source) | location.matches(target)
    m.rule("blocked", checking & seen & in_the_way, state.set("store"))
    m.rule("clear", checking & seen, look_down)
    m.rule(
        "subgoal", storing & (strength > STORED), [goal.set(focus), target.set(spare), *check_above]
    )

    arrived = moving & seen & location.matches(target)
    m.rule("placed", arrived & goal.matches(plan), [look_down, state.set("choose")])
    m.rule("moved", arrived, go_up)
    ready = moving.lasted(p["moving"]) & (strength < 2 * GONE)
    m.rule("move", ready, [lift.set(goal), place.set(target)])

    m.rule("resume", recalling & seen & recalled.present(), [target.set(recalled), *check_above])
    m.rule("forgotten", recalling & seen & goal.matches(plan), state.set("choose"))
    m.rule("no goal", recalling & seen, go_up)
    return m


theory = Theory(
    "subgoals",
    "The Tower of Hanoi by subgoals, with a goal memory that fades",
    (
        Parameter("moving", 1.524, 0.1, 5, "seconds to prepare and make a move"),
        Parameter("storing", 1.34, 0.2, 5, "seconds to store a goal at full strength"),
        Parameter("reading", 2.452, 0.02, 5, "seconds to read a disk's final place"),
        Parameter("decay", 60, 10, 600, "seconds in which a goal fades to 1/e", free=False),
        Parameter("dimensions", 64, 32, 512, "of every pointer", free=False, integer=True),
    ),
    {Hanoi: build},
    unlimited={"moving": 0.1, "storing": 0.4, "reading": 0.04},
)
