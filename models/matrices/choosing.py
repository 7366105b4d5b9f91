"""From a predicted set of values to a written answer and a choice."""

from functools import reduce
from itertools import pairwise
from operator import or_
from typing import NamedTuple

from cogvsa import Model, Vocabulary
from cogvsa.language import Condition, Effect, Expression
from cogvsa.tasks.matrices import Matrices

from .hypotheses import Sight, differ

#: How many faults have been found with a choice.
COUNTS = ("none", "one", "two", "many")
#: Seconds to take in a line of choices, and then to count their faults.
READING, COUNTING = 0.1, 0.045


class Choosing(NamedTuple):
    #: Whether the choices in view have been compared with what is recalled.
    compared: Condition
    #: The effects that leave every choice as good as any other.
    forget: list[Effect]


def choose(
    m: Model, task: Matrices, sight: Sight, recalled: Expression, values: Vocabulary
) -> Choosing:
    """Count each choice's faults, and take the one with fewest once the gaze leaves the page."""
    gaze, looking = m.parts["gaze"], m.parts["looking"]
    choices = m.vocabulary(task.choices, orthogonal=True)
    viewing = {
        line: gaze.matches(line) & looking.matches(line).lasted(READING)
        for line in task.lines
        if any(task.choices_on(line))
    }
    m.when(viewing["choices 1"], m.channel("written", values).set(recalled))

    merits, forget = [], []
    for line, viewed in viewing.items():
        for choice, panel in zip(task.choices_on(line), sight.sets, strict=True):
            if choice:
                faults = m.buffer(f"faults of {choice}", COUNTS, initial=COUNTS[0])
                one_more = faults.lookup(dict(pairwise((*COUNTS, COUNTS[-1]))))
                m.when(viewed & differ(recalled, panel, values), faults.set(one_more))
                worth = {n: choices[choice] * (1 - i / len(COUNTS)) for i, n in enumerate(COUNTS)}
                merits.append(faults.lookup(worth))
                forget.append(faults.set(COUNTS[0]))
    # The whim is far smaller than a fault, so it only settles ties.
    merit = m.noise("whim", 0.02) + sum(merits)
    m.cleanup("choice", merit.only_if(gaze.matches("away")), among=choices, threshold=0.12)
    return Choosing(reduce(or_, viewing.values()).lasted(COUNTING), forget)
