"""Retrieval after Plate (1994), and mapping after DRAMA (Eliasmith & Thagard 2001)."""

from collections import Counter
from collections.abc import Set

import numpy as np

from cogvsa import Model, Pointer, Vocabulary
from cogvsa.language import Analog
from cogvsa.tasks import Parameter, Parameters, Theory
from cogvsa.tasks.episodes import Analogy, Element, Episode, key

#: The share of two relations' similarity that comes from their predicates.
PREDICATE = 0.5
#: Seconds for which the accessibility of a memory stays about the same.
MOOD = 0.2
#: More possible pairs than this take over 20 s to build.
CROWDED = 8_000


def build(task: Analogy, p: Parameters, seed: int) -> Model:
    m = Model(task.encoder.dimensions, seed=seed)
    if task.memory:
        add_retrieval(m, task, p)
    if task.pairs:
        add_mapping(m, task, p)
    return m


def add_retrieval(m: Model, task: Analogy, p: Parameters) -> None:
    """The probe drives every trace by their dot product, and the traces compete."""
    names = m.vocabulary(task.memory)
    traces = Vocabulary.from_pointers(
        {f"trace of {name}": task.encoder.encode(episode) for name, episode in task.memory.items()}
    )
    probe = m.input("probe")
    cue = probe + m.noise("access", p["access"], timescale=MOOD) if p["access"] else probe
    labels = dict(zip(traces, names, strict=True))
    m.cleanup("reminding", cue, among=traces, threshold=p["threshold"], to=labels)


def add_mapping(m: Model, task: Analogy, p: Parameters) -> None:
    """A competition for each pair. Soundness is its strength, and the sounder of two is chosen."""
    names = m.vocabulary(task.pairs, orthogonal=True)
    attended = m.input("attended", names, load=min(2, len(names)))
    shown = m.display("base", max(len(base.elements) for base, _ in task.pairs.values()))
    strengths = {
        name: m.mapping(
            name,
            shown,
            weighed(task, target, p["surface"]),
            *forms(base, target),
            when=attended @ name > 0.5,
            noise=p["confusion"],
        ).strength.filtered(0.1)
        for name, (base, target) in task.pairs.items()
    }
    m.signal("soundness", sum(strengths.values()))
    if len(names) > 1:
        asked = m.input("choose", range=(0, 1)) > 0.5
        votes = sum(each.only_if(asked) * names[name] for name, each in strengths.items())
        m.cleanup("choice", votes, among=names, threshold=0.1)


def weighed(task: Analogy, episode: Episode, surface: float) -> Pointer:
    """The pointers of an episode's elements, with meaning weighed against structure."""
    meaning, structure = task.encoder.elements(episode)
    share = np.where([isinstance(each, str) for each in episode.elements], surface, PREDICATE)
    # An entity that is in no relation has nothing but its attributes to go by.
    share[[not episode.places[each] and isinstance(each, str) for each in episode.elements]] = 1
    return Pointer(share[:, None] * meaning.v + (1 - share[:, None]) * structure.v)


def forms(base: Episode, target: Episode) -> tuple[Analog, Analog]:
    """Any two elements of one shape get neurons, unless that would be too many.

    Then a predicate that both episodes use is offered only its own instances to compete for.
    """
    offered = Counter(map(shape, target.elements))
    crowded = sum(offered[shape(each)] for each in base.elements) > CROWDED
    used = [{word(each) for each in episode.relations} for episode in (base, target)]
    apart = used[0] & used[1] if crowded else set()
    return form(base, apart), form(target, apart)


def form(episode: Episode, apart: Set[str]) -> Analog:
    """Which element fills which role. The predicates in `apart` are kinds of their own."""
    rows = {element: row for row, element in enumerate(episode.elements)}
    links = [
        (rows[each], role, rows[filler])
        for each in episode.relations
        for role, filler in each.roles
    ]
    kinds = [(shape(each), word(each) if word(each) in apart else "") for each in rows]
    return Analog([*map(key, rows)], kinds, links)


def word(element: Element) -> str:
    return "" if isinstance(element, str) else element.predicate.casefold()


def shape(element: Element) -> frozenset[tuple[int, bool]]:
    """An element's roles, and which of them entities fill."""
    roles = () if isinstance(element, str) else element.roles
    return frozenset((role, isinstance(filler, str)) for role, filler in roles)


theory = Theory(
    "analogy",
    "Reminding by the similarity of whole episodes, and mapping by competition between pairs",
    (
        Parameter("threshold", 0.7127, 0.05, 1.5, "least similarity that reminds"),
        Parameter("access", 0.2442, 0, 0.6, "sd of the noise in a probe's similarity to a memory"),
        Parameter(
            "confusion", 0.757, 0, 1.5, "sd of the noise in two elements' similarity", free=False
        ),
        Parameter("surface", 0.5, 0, 1, "share of attributes in entities' similarity", free=False),
    ),
    {Analogy: build},
    refits={"analogical-mapping": {"confusion": 0.757}},
    unlimited={"threshold": 0.15, "access": 0, "confusion": 0, "surface": 0.15},
)
