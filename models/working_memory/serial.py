"""Serial recall, after Ordinal Serial Encoding (Choo & Eliasmith 2010) and Spaun's memory."""

import math

from cogvsa import Model
from cogvsa.tasks import OrderedRecall, Parameters, RecallSession, SerialRecall

from . import encoding

#: Seconds for which a response disturbs the recency store: long enough for one write.
RESPONDING = 0.08


def build(task: SerialRecall, p: Parameters, seed: int) -> Model:
    """One subject: the seed draws its words and positions."""
    m = Model(int(p["dimensions"]), seed=seed)
    ordered = isinstance(task, OrderedRecall)
    words = encoding.lexicon(
        m, task.words, task.sounds if isinstance(task, OrderedRecall) else None
    )
    positions = encoding.positions(m, task.slots, p)
    word = m.input("word", words)
    slot = m.input("slot", positions)

    position = m.buffer("position", positions, initial=task.slots[0])
    attention = m.memory("attention", range=(0, 1), initial=1)
    primacy = m.memory("primacy")
    # A store that is often cleared looks shorter to the compiler than it gets within a list.
    longest = 1.3 / math.sqrt(1 - p["retention"] ** 2) if isinstance(task, RecallSession) else None
    recency = m.memory("recency", length=longest)

    item = word * position
    effects = [
        encoding.keep_first(primacy, item, attention, p),
        encoding.keep_recent(recency, item, p),
        encoding.wane(attention, p),
        encoding.advance(position, task.slots),
    ]
    trace, ready = primacy + p["recency"] * recency, None

    if ordered:
        # Output interference. Where people choose the order, they write first what fades first.
        m.when((~slot.present()).onset(RESPONDING), encoding.keep_recent(recency, None, p))
    if isinstance(task, RecallSession):
        ready = m.input("signal", ["ready"]).present()
        m.when(
            ready, primacy.clear(), recency.clear(), attention.set(1), position.set(task.slots[0])
        )
        # The start of a list is the cue for the rest of it. The range allows some 20 repetitions.
        links = m.associations("links", length=30 * p["learning"])
        effects.append(links.learn(primacy, item, over=encoding.ENCODING / p["learning"]))
        trace += links.recall(primacy)

    m.when(encoding.noticing(word), *effects)
    m.cleanup(
        "response",
        trace * ~slot,
        among=words,
        threshold=p["threshold"],
        repeats=False,
        primed=word,
        reset=ready,
        when=slot.present(),
        noise=p["fluctuation"],
    )
    return m
