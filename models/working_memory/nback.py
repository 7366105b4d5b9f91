"""The n-back task as cued recall: the letter n places back is recalled, and then compared.

Later letters have weakened it, so the further back it lies, the slower and less sure its recall.
"""

from cogvsa import Model
from cogvsa.tasks import NBack, Parameter, Parameters
from cogvsa.tasks.keys import KEYS, NO, YES

from . import encoding

#: Seconds for which a comparison must stand. A letter is there just before it is seen to match.
COMPARING = 0.03

PARAMETERS = (
    Parameter(
        "recalling",
        0.5474,
        0.2,
        1,
        "seconds to recall a letter at full strength",
        False,
        task=NBack,
    ),
    Parameter(
        "wavering",
        0.238,
        0,
        0.6,
        "noise of each letter's accumulator, in bounds",
        False,
        task=NBack,
    ),
)


def build(task: NBack, p: Parameters, seed: int) -> Model:
    """One subject, for every n: the seed draws its letters and positions."""
    m = Model(int(p["dimensions"]), seed=seed)
    letters = encoding.lexicon(m, task.letters)
    places = [f"place {i}" for i in range(task.longest + len(task.instructions) + 1)]
    positions = encoding.positions(m, places, p)
    letter = m.input("letter", letters)
    instruction = m.input("instruction", task.instructions.values())

    # Two counters advance together. All that the instruction does is to set them n apart.
    position, back = m.buffer("position", positions), m.buffer("back", positions)
    m.when(instruction.present(), back.set(places[0]))
    for n, name in task.instructions.items():
        m.when(instruction.matches(name), position.set(places[n]))

    recency = m.memory("recency")
    seen = m.buffer("seen", letters)
    earlier = m.memory("earlier", letters)
    noticing = encoding.noticing(letter)
    m.when(
        noticing,
        # This reads the store as it was before the new letter, which cannot then recall itself.
        earlier.set(recency * ~back),
        seen.set(letter),
        encoding.keep_recent(recency, letter * position, p),
        encoding.advance(position, places),
        encoding.advance(back, places),
    )

    recalled = m.decision(
        "recalled", earlier, when=~noticing, over=p["recalling"], noise=p["wavering"]
    )
    same = recalled.matches(seen)
    response = m.channel("response", KEYS)
    m.when(same.lasted(COMPARING), response.set(YES))
    m.when((recalled.present() & ~same).lasted(COMPARING), response.set(NO))
    return m
