"""Recognition of facts, after Holographic Declarative Memory (Kelly, Arora, West & Reitter 2020).

Each word of a sentence brings back an echo: itself, and every fact that it was studied in. An
echo has a fixed length, so the more facts share it, the fainter each is, and the slower the race.
"""

import numpy as np

from cogvsa import Model, Pointer, Vocabulary
from cogvsa.errors import InvalidValueError
from cogvsa.tasks import FactRecognition, Parameter, Parameters, Theory
from cogvsa.tasks.facts import PHASES, STUDY
from cogvsa.tasks.keys import NO, YES

#: Each concept takes a dimension, and the weights grow with the square of those.
MAX_CONCEPTS = 512


def codes(m: Model, names: list[str]) -> Vocabulary:
    """Cyclic shifts of one random unitary vector, which are unitary and orthogonal at once.

    So a word calls up no other word's facts, and all facts are equally strong.
    """
    first = m.space.draw(names[:1], unitary=True)[names[0]]
    step = Pointer(np.eye(m.dimensions)[1])
    return Vocabulary.from_pointers({name: first * step**i for i, name in enumerate(names)})


def build(task: FactRecognition, p: Parameters, seed: int) -> Model:
    """One subject, who knows the words and none of the facts."""
    names = list(dict.fromkeys((*task.people, *task.places)))
    if len(names) > MAX_CONCEPTS:
        raise InvalidValueError(
            f"declarative-memory holds at most {MAX_CONCEPTS} different names, not {len(names):,}."
        )
    m = Model(max(int(p["dimensions"]), len(names)), seed=seed)
    concepts = codes(m, names)
    person = m.input("person", concepts.subset(task.people))
    place = m.input("place", concepts.subset(task.places))
    phase = m.input("phase", PHASES)

    sentence = m.signal("sentence", person * place)
    echoes = []
    for word in (person, place):
        facts = m.associations(f"{word} facts", word.vocabulary, load=int(p["load"]))
        m.when(phase.matches("study"), facts.learn(word, sentence, over=STUDY))
        echoes.append(m.signal(f"{word} echo", (word + facts.recall(word)).normalised()))

    found = m.signal("found", (echoes[0] + echoes[1]) @ sentence / 2)
    # A word is in its own echo as strongly as a studied fact would be.
    expected = m.signal("expected", (echoes[0] @ person + echoes[1] @ place) / 2)
    response = m.decision(
        "response",
        {YES: found, NO: p["doubt"] * expected - found},
        when=phase.matches("test").lasted(p["reading"]),
        over=p["deciding"],
    )
    for key in (YES, NO):
        m.signal(f"towards {key}", response.progress(key))
    return m


theory = Theory(
    "declarative-memory",
    "Facts in holographic memory, recognised by a race to a bound",
    (
        Parameter("reading", 0.5106, 0.1, 1.1, "seconds to read a sentence and to press a key"),
        Parameter(
            "deciding", 0.3868, 0.05, 0.8, "seconds in which evidence of 1 reaches the bound"
        ),
        Parameter("doubt", 0.8398, 0.6, 1.2, "weight of an expected fact's absence as evidence"),
        Parameter("load", 4, 1, 32, "facts a word that neurons are scaled for", False, True),
        Parameter("dimensions", 64, 16, 512, "at least; each name needs one", False, True),
    ),
    {FactRecognition: build},
    highlights=("person", "place", "person echo", "found", "expected", "towards yes", "towards no"),
)
