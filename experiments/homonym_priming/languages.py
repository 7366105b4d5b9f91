"""Generated languages whose structure is known. All their words are model-written.

The words only name random vectors: what they mean in English plays no part.
"""

import numpy as np

from cogvsa.language.space import Array
from cogvsa.seeds import derive_seed
from cogvsa.tasks.corpora import Corpus

#: For each homonym, the words of the topic in which it has each sense.
HOMONYMS = {
    homonym: {"dominant": dominant.split(), "rare": rare.split()}
    for homonym, dominant, rare in (
        ("bank", "money save loan cash teller vault", "river shore mud reed stream boat"),
        ("bat", "ball swing inning glove umpire hit", "cave wing moth dusk roost echo"),
        ("pen", "ink write paper letter desk nib", "pig fence straw gate trough sheep"),
        ("bark", "dog growl leash collar puppy kennel", "tree trunk oak moss sap branch"),
        ("organ", "heart liver kidney surgeon blood lung", "church pipe hymn choir chord pedal"),
        ("port", "ship dock cargo harbour crane sailor", "wine glass cork cellar cheese sip"),
    )
}
#: Sentences about each topic, so that a homonym has its dominant sense four times in five.
SENTENCES = {"dominant": 200, "rare": 50}
#: Words that any topic may use.
_COMMON = "big small old new good bad see take give find make keep day night man woman".split()  # noqa: SIM905

#: For each category its members, and what may be said of them.
CATEGORIES = {
    category: (members.split(), features.split())
    for category, members, features in (
        ("animals", "horse cow goat deer fox", "runs eats sleeps furry wild alive"),
        ("birds", "robin crow owl gull hawk", "flies nests sings eats wild alive"),
        ("trees", "pine elm birch maple ash", "grows tall leafy shades rooted alive"),
        ("fruit", "apple pear plum peach cherry", "grows ripe sweet juicy picked sold"),
        ("vehicles", "car bus van truck tram", "stops parks speeds metal breaks sold"),
        ("tools", "saw drill axe file chisel", "cuts sharp gripped metal breaks sold"),
    )
}


def homonym_language(seed: int) -> Corpus:
    """Three words of one topic and two common ones; half of the sentences add the homonym."""
    rng = np.random.default_rng(derive_seed(seed, "homonyms"))
    sentences = [
        [*_some(rng, topic, 3), *_some(rng, _COMMON, 2), *[homonym] * int(rng.integers(2))]
        for homonym, senses in HOMONYMS.items()
        for sense, topic in senses.items()
        for _ in range(SENTENCES[sense])
    ]
    return Corpus.of((_some(rng, words, len(words)) for words in sentences), "homonyms", ())


def category_language(seed: int) -> Corpus:
    """One member, two of its category's features and two common words. Members never meet."""
    rng = np.random.default_rng(derive_seed(seed, "categories"))
    sentences = [
        [member, *_some(rng, features, 2), *_some(rng, _COMMON, 2)]
        for members, features in CATEGORIES.values()
        for member in members
        for _ in range(20)
    ]
    return Corpus.of(sentences, "categories", ())


def topic_language(seed: int, sentences: int = 5000) -> tuple[Corpus, list[str], Array]:
    """The language of Crump et al. (2020), its words, and each word's probability in each topic.

    Ten topics have 15 of the 100 words each, and share five with each neighbour.
    """
    rng = np.random.default_rng(derive_seed(seed, "topics"))
    words, profiles = [f"w{number}" for number in range(100)], np.zeros((100, 10))
    for topic in range(10):
        profiles[(10 * topic + np.arange(15)) % 100, topic] = rng.random(15)
    profiles /= profiles.sum(axis=0)
    drawn = [
        rng.choice(100, rng.integers(10, 21), p=profiles[:, topic])
        for topic in rng.integers(10, size=sentences)
    ]
    corpus = Corpus.of(([words[word] for word in each] for each in drawn), "topics", ())
    used = [number for number, word in enumerate(words) if word in corpus.index]
    return corpus, [words[number] for number in used], profiles[used]


def _some(rng: np.random.Generator, words: list[str], count: int) -> list[str]:
    return [words[index] for index in rng.permutation(len(words))[:count]]
