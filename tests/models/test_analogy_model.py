import csv
from pathlib import Path

import numpy as np
import pytest
from cogvsa.models.analogy import theory

from cogvsa import Subject, lab
from cogvsa.tasks.episodes import (
    Analogy,
    Episode,
    EpisodeEncoder,
    Proposition,
    parse_episode,
    retell,
    story,
    variant,
)

STUDY = Path(__file__).parents[3] / "shared/studies/analogy"
SOLAR = """yellow(sun); cause(and(greater(mass(sun), mass(planet)), attracts(sun, planet)),
           revolves(planet, sun))"""
ATOM = "greater(mass(nucleus), mass(electron)); attracts(nucleus, electron)"
BOTH = pytest.mark.parametrize("backend", ["ideal", "spiking"])


def published():
    found = {}
    with (STUDY / "stimuli/expected_mappings.csv").open() as file:
        for row in csv.DictReader(file):
            pair = [row[side].replace("1989:", "1989.dgr:") for side in ("base", "target")]
            files = tuple(f"{STUDY}/raw/sme/{each}" for each in pair)
            found.setdefault(files, {})[row["base_entity"]] = row["target_entity"]
    return found


@pytest.mark.skipif(not STUDY.is_dir(), reason="needs the files of the Structure-Mapping Engine")
@pytest.mark.parametrize(("backend", "seeds", "least"), [("ideal", 3, 1), ("spiking", 1, 0.9)])
def test_the_published_correspondences(backend, seeds, least):
    found = []
    for seed in range(seeds):
        for files, wanted in published().items():
            entities = lab.map_analogy(*files, backend=backend, seed=seed).entities
            found += [entities.get(old) == new for old, new in wanted.items()]
    assert len(found) == 23 * seeds
    assert np.mean(found) >= least


CASES = {
    "look-alikes swap roles": (
        "dog(a); big(a); cat(b); small(b); chase(a, b)",
        "dog(a); big(a); cat(b); small(b); chase(b, a)",
        "ab ba",
    ),
    "only a higher relation differs": (
        "cause(love(a, b), love(c, d)); tall(a); red(b)",
        "tall(w); red(x); cause(love(y, z), love(w, x))",
        "ay bz cw dx",
    ),
    "only a far higher relation differs": (
        "c(n(n(n(n(n(l(a, b)))))), n(n(n(n(n(l(c, d)))))))",
        "c(n(n(n(n(n(l(y, z)))))), n(n(n(n(n(l(w, x)))))))",
        "ay bz cw dx",
    ),
    "attributes break a tie": ("l(a, b); l(b, a); tall(a)", "l(x, y); l(y, x); tall(y)", "ay bx"),
    "predicates break a tie": ("love(a, b); hate(b, a)", "hate(x, y); love(y, x)", "ay bx"),
    "attributes alone": ("tall(a); red(b)", "red(x); tall(y)", "ay bx"),
    "an attribute is part of a cause": ("cause(hot(a), wet(b))", "wet(x); hot(y)", "ay bx"),
    "no word is shared": ("c(p(a, b), q(b, c))", "d(r(z, y), s(y, x))", "az by cx"),
    "a system beats a look-alike": (
        "cause(p(a, b), q(a, b)); big(a); red(b)",
        "cause(p(y, z), q(y, z)); cause(q(w, x), p(w, x)); big(w); red(x)",
        "ay bz",
    ),
    "one to one": ("cause(p(a, b), q(a, b)); p(c, b)", "cause(p(x, y), q(x, y))", "ax by"),
}


@BOTH
@pytest.mark.parametrize("case", CASES)
def test_mapping(case, backend):
    base, target, wanted = CASES[case]
    assert lab.map_analogy(base, target, backend=backend).entities == dict(wanted.split())


@BOTH
def test_a_tie_is_broken_consistently(backend):
    found = lab.map_analogy("l(a,b); l(c,d); l(e,f)", "l(u,v); l(w,x); l(y,z)", backend=backend)
    assert {found.entities[a] + found.entities[b] for a, b in ("ab", "cd", "ef")} == {
        "uv",
        "wx",
        "yz",
    }


def test_a_long_chain_of_one_predicate_is_mapped_from_its_ends():
    chain = Episode(Proposition("next", f"e{i}", f"e{i + 1}") for i in range(25))
    retold, parts = retell(chain, "different", np.random.default_rng(0))
    assert lab.map_analogy(chain, retold, backend="ideal").entities == parts


def test_a_hundred_expressions_with_crossed_look_alikes():
    rng = np.random.default_rng(0)
    base = story(rng, characters=15, events=55, links=45, predicates=6)
    retold, parts = retell(base, "crossed", rng)
    found = lab.map_analogy(base, retold, backend="ideal")
    assert found.entities == parts
    assert len(found.relations) == 100
    assert not found.inferences


def test_analogs_too_large_for_every_pair_to_have_neurons():
    rng = np.random.default_rng(0)
    base = story(rng, characters=25, events=140, links=60, predicates=20)
    retold, parts = retell(base, "crossed", rng)
    assert lab.map_analogy(base, retold, backend="ideal").entities == parts


def test_the_order_of_listing_changes_nothing():
    first, second = (
        lab.map_analogy(SOLAR, ";".join(ATOM.split(";")[::step])).to_dict() for step in (1, -1)
    )
    assert first == second
    assert first["inferences"] == [
        "cause(and(greater(mass(nucleus), mass(electron)), attracts(nucleus, electron)), "
        "revolves(electron, nucleus))"
    ]


@pytest.mark.parametrize("seed", range(8))
def test_the_quantity_that_explains_is_the_one_that_is_mapped(seed):
    water = "cause(more(pressure(a), pressure(b)), flow(a, b)); more(diameter(a), diameter(b))"
    found = lab.map_analogy(water, "more(heat(x), heat(y)); flow(x, y)", backend="ideal", seed=seed)
    assert str(found.inferences[0].proposition) == "cause(more(heat(x), heat(y)), flow(x, y))"


def test_silenced_neurons_map_nothing_and_remind_of_nothing():
    assert lab.map_analogy(SOLAR, ATOM, lesions={"mapping": 1}).pairs == {}
    found = lab.retrieve_analogs(ATOM, {"solar": parse_episode(SOLAR)}, lesions={"reminding": 1})
    assert found.reminding == (None, None)


def test_a_closer_probe_reminds_sooner_and_an_unrelated_one_not_at_all():
    rng = np.random.default_rng(3)
    memory = {f"s{n}": story(rng, f"s{n}") for n in range(16)}
    task = Analogy(memory, encoder=EpisodeEncoder(512))
    model = theory.build(task, {"threshold": 0.45, "access": 0})
    probes = [memory["s5"], variant(memory["s5"], "LS", rng), story(rng, "new")]
    with Subject(model, watch=task.outputs, threads=1) as subject:
        same, alike, new = (each.result for each in subject.run(map(task.remind, probes)))
    assert same.episode == alike.episode == "s5"
    assert 0 < same.latency < alike.latency
    assert new == (None, None)


def test_surface_drives_reminding_and_structure_drives_soundness():
    result = lab.run("analogical-retrieval", subjects=2, example=False, workers=1)
    reminded, sound = (result.rows(each)["model"].tolist() for each in ("p_reminded", "soundness"))
    assert result.measures["p_reminded"].rmse < 0.12
    assert min(reminded[:2]) > max(reminded[2:]) + 0.2
    assert sound[0] + sound[2] > sound[1] + sound[3] + 0.1
    assert len(result.to_dict()["free_parameters"]) == 2


def test_choice_is_imperfect_and_crossed_look_alikes_are_hardest():
    result = lab.run("analogical-mapping", backend="ideal", subjects=6, example=False, workers=1)
    alike, _, crossed, bare_alike, _, bare_crossed = result.rows("p_role")["model"]
    assert 0.72 < result.rows("p_correct")["model"].mean() < 0.97
    assert alike > crossed
    assert bare_alike > bare_crossed
