"""What happens to a new word. Every task of the model is built from these pieces.

Give the effects of one event to one `Model.when`, so that each reads the others' old content.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from cogvsa import Model, Vocabulary, vectors
from cogvsa.language import Buffer, Condition, Effect, Expression, Memory
from cogvsa.tasks import Parameters

#: Seconds for which a new word is encoded.
ENCODING = 0.2


def lexicon(
    m: Model, words: Sequence[str], sounds: Mapping[str, Sequence[str]] | None = None
) -> Vocabulary:
    """Unrelated words; or each the sum of its sounds, so that words which sound alike are alike."""
    if sounds is None:
        return m.vocabulary(words)
    heard = m.vocabulary(sorted({f"/{s}/" for word in words for s in sounds[word]}), unitary=True)
    sums = {word: vectors.bundle(heard[[f"/{s}/" for s in sounds[word]]]) for word in words}
    return Vocabulary.from_pointers({word: total.normalised() for word, total in sums.items()})


def positions(m: Model, names: Sequence[str], p: Parameters) -> Vocabulary:
    """Neighbours overlap. All are unitary, so unbinding one gives its word at full strength."""
    return vectors.positions(names, m.dimensions, p["overlap"], seed=m.space.seed)


def noticing(word: Expression) -> Condition:
    """True while a word that has just appeared is encoded."""
    return word.present().onset(ENCODING)


def advance(position: Buffer, names: Sequence[str]) -> Effect:
    """Moves on to the next of `names`."""
    return position.set(position.lookup(dict(pairwise(names))))


def wane(attention: Memory, p: Parameters) -> Effect:
    """Leaves less attention for the next word."""
    return attention.set(p["attention"] * attention)


def keep_first(primacy: Memory, item: Expression, attention: Memory, p: Parameters) -> Effect:
    """The more attention an item gets, the more it pushes out what came before."""
    return primacy.set(primacy + attention * (item - p["displacement"] * primacy))


def keep_recent(recency: Memory, item: Expression | None, p: Parameters) -> Effect:
    """Each event weakens what came before, whether or not it brings an item."""
    kept = p["retention"] * recency
    return recency.set(kept if item is None else kept + item)
