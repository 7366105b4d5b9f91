"""Model-written materials to the study's design: 26 facts, with each word in 1 to 3 of them."""

from collections import Counter
from itertools import product

import numpy as np

from cogvsa.tasks.facts import Fact

#: They only name random vectors, so their meaning plays no part.
PEOPLE = (
    *("actor", "baker", "clerk", "dancer", "farmer", "guard", "hunter", "judge"),
    *("miner", "nurse", "pilot", "poet", "sailor", "singer", "tailor", "weaver"),
)
PLACES = (
    *("attic", "barn", "cellar", "chapel", "garage", "harbour", "hotel", "kitchen"),
    *("library", "market", "museum", "orchard", "school", "stable", "theatre", "tower"),
)
#: For each person, the places that they are in, by number. Words 0 to 8 occur once, 9 to 12 twice
#: and 13 to 15 three times. Each pair of fans has three facts, except that 2 and 2 has two.
_WHERE = (
    *((0,), (1,), (2,), (9,), (10,), (11,), (13,), (14,), (15,)),
    *((3, 9), (4, 13), (5, 14), (12, 15)),
    *((6, 10, 13), (7, 11, 14), (8, 12, 15)),
)


def study_list(rng: np.random.Generator) -> list[Fact]:
    """The facts in a random order, with the words dealt to the design at random."""
    people, places = rng.permutation(PEOPLE).tolist(), rng.permutation(PLACES).tolist()
    facts = [(people[who], places[where]) for who, each in enumerate(_WHERE) for where in each]
    return [facts[index] for index in rng.permutation(len(facts))]


def sentences(facts: list[Fact], person_fan: int, location_fan: int) -> list[Fact]:
    """Every pairing of a person and a place with these fans, whether it was studied or not."""
    people, places = (Counter(words) for words in zip(*facts, strict=True))
    return [
        (person, place)
        for person, place in product(people, places)
        if (people[person], places[place]) == (person_fan, location_fan)
    ]
