"""Serial recall, after Ordinal Serial Encoding (Choo & Eliasmith 2010) and Spaun's memory."""

from itertools import pairwise

from cogvsa import Model
from cogvsa.tasks import Parameter, Parameters, SerialRecall, Theory

#: Seconds for which a new word is encoded.
ENCODING = 0.2


def build(task: SerialRecall, p: Parameters, seed: int) -> Model:
    """One subject: the seed draws its words and positions."""
    m = Model(int(p["dimensions"]), seed=seed)
    words = m.vocabulary(task.words)
    # Unitary, so that unbinding a position gives back its word at full strength.
    positions = m.vocabulary(task.slots, unitary=True)
    word = m.input("word", words)
    slot = m.input("slot", positions)

    position = m.buffer("position", positions, initial=task.slots[0])
    attention = m.memory("attention", range=(0, 1), initial=1)
    primacy = m.memory("primacy")
    recency = m.memory("recency")

    item = word * position
    encoding = word.present().onset(ENCODING)
    m.when(
        encoding,
        # The more attention a word gets, the more it pushes out what came before.
        primacy.set(primacy + attention * (item - p["displacement"] * primacy)),
        recency.set(p["retention"] * recency + item),
        attention.set(p["attention"] * attention),
        position.set(position.lookup(dict(pairwise(task.slots)))),
    )

    recalled = (primacy + p["recency"] * recency) * ~slot
    m.cleanup("response", recalled, among=words, threshold=p["threshold"], repeats=False)
    return m


theory = Theory(
    "working-memory",
    "Items bound to positions, held in a primacy store and a recency store",
    (
        Parameter("attention", 0.4858, 0.1, 0.9, "share of attention left after each word"),
        Parameter(
            "displacement", 0.6042, 0, 1, "share of the primacy store lost to full attention"
        ),
        Parameter("retention", 0.828, 0.3, 0.95, "share of the recency store kept at each word"),
        Parameter("recency", 0.7322, 0, 1.5, "weight of the recency store at recall"),
        Parameter("threshold", 0.6305, 0.05, 1.2, "least evidence for a response"),
        Parameter("dimensions", 64, 16, 512, "of every pointer", free=False, integer=True),
    ),
    {SerialRecall: build},
)
