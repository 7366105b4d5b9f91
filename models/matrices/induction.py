"""Rule induction in matrices, after Rasmussen & Eliasmith (2011, 2014), with neural control.

Take one attribute. Try a rule on each line in turn, and drop it at the first line that refutes it.
When one survives, hold its prediction, write that down, and note which choices differ from it.
Start the next attribute with the same rule. In the end, take the choice with the fewest faults.
"""

from functools import reduce
from itertools import pairwise
from operator import or_

from cogvsa import Model
from cogvsa.language import Condition
from cogvsa.tasks import Parameter, Parameters, Theory
from cogvsa.tasks.matrices import PERIOD, Matrices

from .choosing import choose
from .codes import ordered_codes
from .hypotheses import INDUCED, RULES, differ, hypotheses, see

#: Seconds until a line has been tested, and until a rule's content has been taken from one.
SEEING, INDUCING = 0.125, 0.25


def build(task: Matrices, p: Parameters, seed: int) -> Model:
    m = Model(int(p["dimensions"]), seed=seed)
    values, steps = ordered_codes(m, task, seed)
    lines = m.vocabulary([*task.lines, "away"], orthogonal=True)
    attributes = m.vocabulary(task.attributes, unitary=True)

    looking = m.input("looking", lines)
    rest = m.input("rest", m.vocabulary(task.rest, orthogonal=True))
    gaze = m.buffer("gaze", lines, initial="row 1")
    attention = m.buffer("attention", attributes, initial=task.attributes[0])
    rule = m.buffer("rule", RULES, initial=RULES[0])
    # Whether the rule is only left over from the last attribute; whether any attribute had none.
    habit, puzzled = m.buffer("habit", ["habit"]), m.buffer("puzzled", ["puzzled"])

    def at(*names: str) -> Condition:
        return reduce(or_, map(gaze.matches, names))

    def trying(*names: str) -> Condition:
        return reduce(or_, map(rule.matches, names))

    sight = see(m, attention, values)
    thirds, refutations = hypotheses(m, sight, at("row 1"), values, steps)
    predicted = m.channel("predicted", values)
    for name, third in thirds.items():
        m.when(trying(name), predicted.set(third))

    # Values that are stored together inhibit each other, so that noise loses one of many sooner.
    everything = sum(values.pointers)
    crowding = p["interference"] * (predicted @ everything - 1)
    trace = predicted - crowding * everything + m.noise("noise", p["noise"], timescale=0.3)
    expected = m.memory("expected", values, length=3, saturates=True)
    recalled = m.signal("recalled", expected.members(values))

    compared, forget = choose(m, task, sight, recalled, values)

    steady = looking.matches(gaze)
    complete = at("row 1", "row 2", "column 1", "column 2")
    last = at("row 3", "column 3")
    induced = ~trying(*INDUCED) | ~at("row 1") | steady.lasted(INDUCING)
    judged = steady.lasted(SEEING) & induced
    wrong = complete & differ(predicted, sight.sets[2], values)
    for name, refutation in refutations.items():
        wrong |= trying(name) & refutation
    refuted = judged & (complete | last) & wrong
    restlessness = m.noise("restlessness", 1.0, timescale=p["restlessness"], scalar=True)

    start = {name: "column 1" if name == "same in columns" else "row 1" for name in RULES}
    following = dict(pairwise(RULES))
    onward = {a: b for a, b in pairwise(task.lines) if not b.endswith("1")}
    look_on = gaze.set(gaze.lookup(onward))
    finished = gaze.matches("choices 3") & compared
    more = rest.matches("another") | (rest.matches("whole") & puzzled.present())
    next_attribute = attention.set(attention.lookup(dict(pairwise(task.attributes))))
    start_over = [rule.set(RULES[0]), gaze.set("row 1"), habit.clear()]

    m.rule("give up", refuted & (restlessness > p["patience"]), [*forget, gaze.set("away")])
    m.rule("drop habit", refuted & habit.present() & ~trying(RULES[0]), start_over)
    exhausted = refuted & trying(RULES[-1])
    m.rule(
        "leave attribute",
        exhausted & ~rest.matches("nothing"),
        [*start_over, next_attribute, puzzled.set("puzzled")],
    )
    m.rule("no rule", exhausted, gaze.set("away"))
    first_line = rule.lookup({name: start[after] for name, after in following.items()})
    m.rule(
        "next rule",
        refuted,
        [rule.set(rule.lookup(following)), gaze.set(first_line), habit.clear()],
    )
    m.rule("confirm", judged & complete, look_on)
    m.rule("predict", judged & last, [expected.set(trace), gaze.set("choices 1")])
    m.rule("compare", at("choices 1", "choices 2") & compared, look_on)
    m.rule(
        "next attribute",
        finished & more,
        [next_attribute, gaze.set(rule.lookup(start)), habit.set("habit")],
    )
    m.rule("answer", finished, gaze.set("away"))
    return m


theory = Theory(
    "rule-induction",
    "Matrices by inducing and testing one rule at a time, with limited patience and memory",
    (
        Parameter(
            "patience", 0.7827, 0, 8, "the restlessness, in sds, at which a setback is the last"
        ),
        Parameter(
            "restlessness", 1.122, 0.1, 4, "seconds over which restlessness builds and wanes"
        ),
        Parameter("noise", 0.2053, 0, 0.3, "sd of the noise on each value that is held in mind"),
        Parameter(
            "interference", 0.1135, 0, 0.2, "strength that a held value takes from each other"
        ),
        Parameter("dimensions", PERIOD, 12, 144, "of every pointer", free=False, integer=True),
    ),
    {Matrices: build},
    refits={"sandia-matrices": {}},
    unlimited={"patience": 8, "restlessness": 1, "noise": 0, "interference": 0},
    highlights=(
        *("attention", "gaze", "first value", "second value", "third value"),
        *("rule", "step", "predicted", "recalled", "restlessness"),
    ),
)
