import numpy as np
import pytest

from cogvsa.errors import InvalidValueError
from cogvsa.tasks.episodes import (
    MATCH_TYPES,
    EpisodeEncoder,
    EpisodeMemory,
    infer,
    parse_episode,
    retell,
    story,
    variant,
)

PROBE = "dog(spot); person(jane); cause(bite(spot, jane), flee(jane, spot))"
#: Table 2 of Plate (1994): plain, memory contextualised, and both contextualised.
PLATE = {
    "dog(fido); person(john); cause(bite(fido, john), flee(john, fido))": (0.70, 0.63, 0.81),
    "dog(rover); person(fred); cause(bite(fred, rover), flee(rover, fred))": (0.47, 0.47, 0.69),
    "cat(felix); mouse(mort); cause(bite(felix, mort), flee(mort, felix))": (0.39, 0.39, 0.61),
    "dog(fido); person(john); cause(flee(john, fido), bite(fido, john))": (0.47, 0.44, 0.53),
    "cat(felix); mouse(mort); cause(bite(mort, felix), flee(mort, felix))": (0.39, 0.39, 0.39),
}


def test_plates_table_of_dot_products():
    probe, episodes = parse_episode(PROBE), [parse_episode(text) for text in PLATE]
    runs = []
    for seed in range(100):
        plain, rich = (EpisodeEncoder(2048, seed, contextualised=each) for each in (False, True))
        runs.append(
            [
                [
                    one.encode(probe).similarity(other.encode(episode))
                    for one, other in ((plain, plain), (plain, rich), (rich, rich))
                ]
                for episode in episodes
            ]
        )
    assert np.mean(runs, axis=0) == pytest.approx(np.array([*PLATE.values()]), abs=0.02)


def test_memory_finds_the_source_of_each_kind_of_match():
    rng = np.random.default_rng(0)
    stories = {f"s{n}": story(rng, f"s{n}") for n in range(100)}
    memory = EpisodeMemory(stories, EpisodeEncoder(contextualised=True))
    for kind in MATCH_TYPES:
        best, second = memory.probe(variant(stories["s7"], kind, rng), 2)
        assert best.name == "s7"
        assert best.similarity > second.similarity


def test_structure_codes_ignore_what_entities_are_but_not_their_roles():
    encoder, rng = EpisodeEncoder(), np.random.default_rng(1)
    base = story(rng)
    retold, parts = retell(base, "crossed", rng)
    old, new = (encoder.elements(each) for each in (base, retold))
    for row, entity in enumerate(base.entities):
        partner = retold.entities.index(parts[entity])
        assert old.structure[row].similarity(new.structure[partner]) == pytest.approx(1)
        assert old.structure[row].similarity(new.structure[(partner + 1) % 3]) < 0.8
        assert old.meaning[row].similarity(new.meaning[:3]).argmax() != partner


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("kind", MATCH_TYPES)
def test_variants_keep_what_their_match_type_says(kind, seed):
    def summary(episode):
        looks = {each for many in episode.attributes.values() for each in many}
        events = sorted(each.predicate for each in episode.relations)
        return looks, events

    rng = np.random.default_rng(seed)
    base = story(rng, predicates=10_000)
    other = variant(base, kind, rng)
    (looks, events), (other_looks, other_events) = summary(base), summary(other)
    plots = [
        {(x.predicate, *(y.predicate for y in x.arguments)) for x in each.relations if x.depth > 1}
        for each in (base, other)
    ]
    same_objects, same_plot = MATCH_TYPES[kind]
    assert events == other_events
    assert not set(base.entities) & set(other.entities)
    assert looks & other_looks == (looks if same_objects else set())
    assert len(plots[0] & plots[1]) == (4 if same_plot else 2)


def test_an_impossible_story_is_refused():
    with pytest.raises(InvalidValueError, match="cannot have"):
        story(np.random.default_rng(0), characters=2, events=5, predicates=1)


def inferred(base, target, pairs):
    base, target = parse_episode(base), parse_episode(target)
    old, new = ({str(each): each for each in episode.elements} for episode in (base, target))
    found = infer(base, target, {old[a]: new[b] for a, b in pairs.items()})
    return [(str(each.proposition), each.support) for each in found]


def test_inference_carries_over_relations_that_the_target_lacks():
    base = "hot(s); sees(p, s); cause(pulls(s, p), orbits(p, s)); has(p, m); near(q, r); big(s, p)"
    assert inferred(base, "pulls(n, e); big(n, e)", {"s": "n", "p": "e"}) == [
        ("cause(pulls(n, e), orbits(e, n))", 1),
        ("has(e, ?m)", 0),
        ("sees(e, n)", 0),
    ]


def test_inference_swaps_compared_quantities_but_no_other_predicate():
    pairs = {"a": "x", "b": "y", "p(a)": "t(x)", "p(b)": "t(y)", "r(a, b)": "s(x, y)"}
    pairs["more(p(a), p(b))"] = "more(t(x), t(y))"
    assert inferred("cause(more(p(a), p(b)), r(a, b))", "more(t(x), t(y)); s(x, y)", pairs) == [
        ("cause(more(t(x), t(y)), r(x, y))", 3)
    ]
