"""What is seen on a line of three panels, and what each rule makes of it."""

from typing import NamedTuple

from cogvsa import Model, Vocabulary
from cogvsa.language import Condition, Expression

#: In the order in which they are tried.
RULES = (
    *("same in rows", "same in columns", "distribution", "progression"),
    *("union", "first without second", "second without first", "intersection", "xor"),
    *("sum", "difference"),
)
#: The rules whose content is taken from the first row.
INDUCED = ("distribution", "progression")
#: Half the strength of one value in the fullest cell, which has ten.
FAINT = 0.16


class Sight(NamedTuple):
    """A line's three panels, from the eye inwards."""

    #: ``attribute * value``, as shown.
    shown: list[Expression]
    #: With the attribute unbound, at length 1.
    unbound: list[Expression]
    #: Cleaned up, with each value at full strength.
    sets: list[Expression]


def differ(a: Expression, b: Expression, values: Vocabulary) -> Condition:
    """Whether either set has a member that the other lacks."""
    return (a - b).members(values).present() | (b - a).members(values).present()


def see(m: Model, attention: Expression, values: Vocabulary) -> Sight:
    places = ("first", "second", "third")
    # The room to spare is for like panels, whose products are the largest.
    shown: list[Expression] = [m.input(place, length=1.25) for place in places]
    unbound = [panel * ~attention for panel in shown]
    sets: list[Expression] = [
        m.signal(f"{place} value", panel.members(values, FAINT))
        for place, panel in zip(places, unbound, strict=True)
    ]
    return Sight(shown, unbound, sets)


def hypotheses(
    m: Model, sight: Sight, inducing: Condition, values: Vocabulary, steps: Vocabulary
) -> tuple[dict[str, Expression], dict[str, Condition]]:
    """Each rule's third panel, and for some what refutes them from the first two alone."""
    (x, y, z), (a, b, _) = sight.unbound, sight.sets
    zero = values["value 0"]

    # The attribute cancels, which leaves the transformation from one panel to the next.
    change = m.signal("change", ~sight.shown[0] * sight.shown[1])
    likeliest = m.cleanup("likeliest step", change, among=steps, threshold=0.6)
    step = m.buffer("step", steps)
    total = m.memory("total", values, length=2.2, saturates=True)
    opening = m.memory("opening", values, length=3, saturates=True)
    m.when(inducing, step.set(likeliest), total.set(x + y + z), opening.set(a))
    overdrawn = (x + y - total).members(values, 2 * FAINT).present()
    # Two equal rows have the same sum too, but distribute nothing.
    repeated = ~inducing & differ(a, b, values) & ~differ(a, opening, values)

    only_a, only_b = (a - b).members(values), (b - a).members(values)
    thirds = {
        "same in rows": b,
        "same in columns": b,
        "distribution": (total - x - y).members(values, FAINT),
        "progression": (y * step).members(values, FAINT),
        "union": a + only_b,
        "first without second": only_a,
        "second without first": only_b,
        "intersection": (a + b).members(values, 1.5),
        "xor": only_a + only_b,
        "sum": (x * y * ~zero).members(values),
        "difference": (~change * zero).members(values),
    }
    refutations = {
        "same in rows": differ(a, b, values),
        "same in columns": differ(a, b, values),
        "distribution": overdrawn | repeated,
        "progression": change @ step < 0.7,
    }
    return thirds, refutations
