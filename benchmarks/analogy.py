"""Speed and accuracy of analogy: ``python benchmarks/analogy.py probe|large|published``."""

import argparse
import csv
import time
from pathlib import Path

import numpy as np

from cogvsa import lab
from cogvsa.tasks.episodes import EpisodeMemory, retell, story, variant

STUDY = Path(__file__).parents[2] / "shared/studies/analogy"


def probe(size: int = 10_000) -> None:
    """One probe of `size` stories without neurons, with the time to encode it."""
    rng = np.random.default_rng(0)
    stories = {f"s{n}": story(rng, f"s{n % 100}") for n in range(size)}
    start = time.process_time()
    memory = EpisodeMemory(stories)
    print(f"Encoded {size:,} stories in {time.process_time() - start:.1f} s of CPU")
    seconds, found = [], 0
    for name in list(stories)[:20]:
        cue = variant(stories[name], "LS", rng)
        start = time.perf_counter()
        found += memory.probe(cue)[0].name == name
        seconds.append(time.perf_counter() - start)
    print(f"A probe takes {1000 * np.median(seconds):.1f} ms; {found} of 20 find their base")


def large(size: int = 100) -> None:
    """Analogs of `size` relations in spikes, with look-alikes in swapped roles."""
    rng = np.random.default_rng(0)
    events = round(0.65 * size)
    base = story(rng, characters=size // 5, events=events, links=size - events, predicates=8)
    retold, parts = retell(base, "crossed", rng)
    wall, cpu = time.perf_counter(), time.process_time()
    found = lab.map_analogy(base, retold).entities
    print(
        f"{size} relations: {len(found.items() & parts.items())} of {len(parts)} entities right in "
        f"{time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.1f} s of CPU)"
    )


def published(size: int = 10) -> None:
    """The correspondences published for the Structure-Mapping Engine, over `size` seeds."""
    wanted: dict[tuple[str, ...], set[tuple[str, str]]] = {}
    with (STUDY / "stimuli/expected_mappings.csv").open() as file:
        for row in csv.DictReader(file):
            names = (row[side].replace("1989:", "1989.dgr:") for side in ("base", "target"))
            files = tuple(f"{STUDY}/raw/sme/{name}" for name in names)
            wanted.setdefault(files, set()).add((row["base_entity"], row["target_entity"]))
    for backend in ("ideal", "spiking"):
        found = sum(
            len(lab.map_analogy(*files, backend=backend, seed=seed).entities.items() & pairs)
            for files, pairs in wanted.items()
            for seed in range(size)
        )
        print(f"{backend}: {found} of {size * sum(map(len, wanted.values()))}")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (probe, large, published)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("size", type=int, nargs="*")
    arguments = parser.parse_args()
    parts[arguments.part](*arguments.size[:1])
