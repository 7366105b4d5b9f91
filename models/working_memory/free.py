"""Free recall, by a drifting context and learned links, after CUE (Gosmann & Eliasmith 2021)."""

import math

from cogvsa import Model
from cogvsa.tasks import FreeRecall, Parameter, Parameters

from . import encoding

#: Seconds for which a word is said, and of fruitless search after which the model gives up.
SPEAKING, PATIENCE = 0.15, 0.4
#: The time constant with which evidence builds up.
RISE = 0.04
#: The noise's time constants. It is smooth, since spikes would miss its briefest peaks.
FLUCTUATION, SMOOTHING = 0.3, 0.05
#: The part of every cue that stays the same throughout a list.
LIST = "this list"

PARAMETERS = tuple(
    Parameter(name, value, low, high, meaning, free=False, task=FreeRecall)
    for name, value, low, high, meaning in (
        ("distraction", 0.3904, 0, 0.8, "share of the context's variance lost to a problem"),
        ("reinstatement", 0.2362, 0, 0.6, "weight of a recalled word's old context in the new one"),
        ("membership", 0.5195, 0, 1, "weight of the list as a whole in every cue"),
        ("primacy", 1.243, 0, 3, "what full attention adds to that weight"),
        ("noise", 0.2447, 0, 0.5, "standard deviation of the evidence for each word"),
    )
)


def build(task: FreeRecall, p: Parameters, seed: int) -> Model:
    """One subject: the seed draws its words."""
    m = Model(int(p["dimensions"]), seed=seed)
    symbols = m.vocabulary([*task.words, *task.distractors, LIST], orthogonal=True)
    words = symbols.subset(task.words)
    word = m.input("word", words)
    distractor = m.input("distractor", symbols.subset(task.distractors))
    signal = m.input("signal", ["recall"])

    attention = m.memory("attention", range=(0, 1), initial=1)
    # The recency store of serial recall, with no positions. What enters it keeps its length near 1.
    context = m.memory("context", length=1.25)
    entering = math.sqrt(1 - p["retention"] ** 2)
    to_words = m.associations("context to word", among=words, length=1.5)
    to_context = m.associations("word to context", words, length=1.0)
    search = m.channel("search", words)
    # Evidence builds up gradually, so that the strongest word reaches the threshold first.
    leader = m.cleanup(
        "leader", search.filtered(RISE), among=words, threshold=p["threshold"], repeats=False
    )
    # What is said. A lead that lasts only a moment does not get this far.
    response = m.buffer("response", words)
    m.always(response.set(leader.filtered(RISE / 2)))
    finished = m.buffer("finished", ["done"])

    cue = context + (p["membership"] + p["primacy"] * attention) * symbols[LIST]
    item = word + response
    m.when(
        encoding.noticing(word),
        encoding.keep_recent(context, entering * word, p),
        encoding.wane(attention, p),
        to_context.learn(item, context, over=encoding.ENCODING),
    )
    # A gate of its own, so that the word is linked to the context that it has just joined.
    m.when(encoding.noticing(word), to_words.learn(cue, word, over=encoding.ENCODING))
    kept, replaced = math.sqrt(1 - p["distraction"]), math.sqrt(p["distraction"])
    m.when(encoding.noticing(distractor), context.set(kept * context + replaced * distractor))

    # A winner holds itself on while it is said. The search then pauses, which lets it be barred.
    recalling, saying = signal.matches("recall") & ~finished.present(), response.present()
    noise = m.noise("fluctuation", p["noise"], timescale=FLUCTUATION).filtered(SMOOTHING)
    evidence = to_words.recall(cue) + noise
    m.when(recalling & ~saying.lasted(SPEAKING), search.set(evidence + response))
    old = p["reinstatement"]
    retrieved = math.sqrt(1 - old**2) * response + old * to_context.recall(item)
    m.when(saying.onset(SPEAKING), encoding.keep_recent(context, entering * retrieved, p))
    m.when((recalling & ~saying).lasted(PATIENCE), finished.set("done"))
    return m
