"""Speed of storing a corpus, and of probing WordNet in spikes.

Run: python benchmarks/semantic_memory.py [store|probe]
"""

import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from cogvsa import lab


@contextmanager
def timed(label: str, count: int = 1) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = (time.perf_counter() - wall) / count, (time.process_time() - cpu) / count
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{label}: {wall:.2f} s ({cpu:.2f} s of CPU), peak {peak:.2f} GB so far", flush=True)


def store() -> None:
    """Sentences of 20 words, drawn by Zipf's law from 200,000."""
    rng, words = np.random.default_rng(0), np.array([f"w{rank}" for rank in range(200_000)], object)
    shares = 1 / np.arange(10, len(words) + 10)
    for millions in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            with (path := Path(folder, "corpus.txt")).open("w") as file:
                for _ in range(millions):
                    drawn = rng.choice(words, (50_000, 20), p=shares / shares.sum())
                    file.writelines(" ".join(sentence) + ".\n" for sentence in drawn)
            with timed(f"{millions} million words, stored and probed once"):
                lab.remember(path).meaning("w100")


def probe() -> None:
    with closing(lab.remember("wordnet").on("spiking")) as memory:
        nouns = ["money", "river", "account", "water", "loan", "land", "business", "earth"]
        for kind, probes in (("single", nouns), ("joint", [f"bank {noun}" for noun in nouns])):
            with timed(f"Build for {kind} probes, and the first"):
                memory.meanings(probes[:1])
            with timed(f"Each {kind} probe in {memory.neurons:,} neurons", len(probes)):
                memory.meanings(probes)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["store", "probe"]:
        {"store": store, "probe": probe}[part]()
