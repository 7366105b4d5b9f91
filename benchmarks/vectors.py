"""Time cogvsa.vectors against torchhd (CPU) and nengo-spa, in one run.

    pip install torch torch-hd
    python benchmarks/vectors.py [--algebras hrr bsc] [--operations bind] [--seconds 0.1]

Every library is called through its public interface with its default precision and threads. Where
a peer offers two ways to do a job, both are timed and the faster counts. Run it on an idle
machine: PyTorch's threads slow down a hundredfold when they have to share a core.
"""

import argparse
import math
import time
import timeit
from collections.abc import Callable
from functools import reduce
from operator import add, mul
from statistics import geometric_mean
from typing import Any

import nengo_spa as spa
import numpy as np
import torch
import torchhd

from cogvsa.vectors import ALGEBRAS, BlockAlgebra, NGrams, Tokens, Vocabulary, bundle, to_spa

SYMBOLS = 1000  #: The size of the vocabulary that cleanup searches.
TEXTS, TEXT_LENGTH = 10, 300  #: Texts in a batch of 3-gram profiles, and their characters.
ALPHABET = "abcdefghijklmnopqrstuvwxyz "
OPERATIONS = ("bind", "bundle", "ngrams", "cleanup")
TORCHHD = {"hrr": "HRR", "fhrr": "FHRR", "map": "MAP", "bsc": "BSC", "vtb": "VTB", "block": "BSBC"}

#: For an operation and "single" or "batch", the ways in which a library can do it.
Jobs = dict[tuple[str, str], list[Callable[[], Any]]]


def cogvsa_jobs(symbols: Vocabulary, texts: list[str], batch: int) -> Jobs:
    left, right = symbols.pointers[:batch], symbols.pointers[batch : 2 * batch]
    a, b = left[0], right[0]
    trigrams = NGrams(Tokens(symbols.dimensions, algebra=symbols.algebra), 3)
    return {
        ("bind", "single"): [lambda: a * b],
        ("bind", "batch"): [lambda: left * right],
        ("bundle", "single"): [lambda: a + b],
        ("bundle", "batch"): [lambda: bundle(left)],
        ("ngrams", "single"): [lambda: trigrams.encode(texts[0])],
        ("ngrams", "batch"): [lambda: trigrams.encode_each(texts)],
        ("cleanup", "single"): [lambda: symbols.cleanup(a)],
        ("cleanup", "batch"): [lambda: symbols.cleanup_each(left)],
    }


def torchhd_jobs(symbols: Vocabulary, texts: list[str], batch: int) -> Jobs:
    algebra, d = symbols.algebra, symbols.dimensions
    if algebra.name not in TORCHHD:
        return {}
    # torchhd counts a block code's dimensions in blocks.
    options = {"block_size": algebra.block_size} if isinstance(algebra, BlockAlgebra) else {}
    keys = torchhd.random(SYMBOLS, algebra.parts(d), TORCHHD[algebra.name], **options)
    left, right, letters = keys[:batch], keys[batch : 2 * batch], keys[: len(ALPHABET)]
    a, b = left[0], right[0]
    places = {letter: row for row, letter in enumerate(ALPHABET)}

    def trigrams(some: list[str]) -> Any:
        return torchhd.ngrams(letters[torch.tensor([[places[c] for c in t] for t in some])], 3)

    jobs: Jobs = {
        ("bind", "single"): [lambda: a.bind(b)],
        ("bind", "batch"): [lambda: left.bind(right)],
        ("bundle", "single"): [lambda: a.bundle(b)],
        ("bundle", "batch"): [left.multibundle],
        ("ngrams", "single"): [lambda: trigrams(texts[:1])],
        ("ngrams", "batch"): [lambda: trigrams(texts), lambda: [trigrams([t]) for t in texts]],
        # Its own `cleanup` measures every key's length on each call; the dot product does not.
        ("cleanup", "single"): [
            lambda: torchhd.cleanup(a, keys),
            lambda: a.dot_similarity(keys).argmax(-1).item(),
        ],
        ("cleanup", "batch"): [lambda: left.dot_similarity(keys).argmax(-1).tolist()],
    }
    # Its VTB copies a matrix for each row of it, and this job would take most of the run.
    if not algebra.commutative and d > 1000:
        del jobs["ngrams", "batch"]
    return jobs


def spa_jobs(symbols: Vocabulary, texts: list[str], batch: int) -> Jobs:
    """nengo-spa has neither batches nor permutations: it loops, and binds to mark positions."""
    if symbols.algebra.name not in ("hrr", "vtb", "tvtb"):
        return {}
    pointers = [to_spa(pointer) for pointer in symbols.pointers]
    left, right, keys = pointers[:batch], pointers[batch : 2 * batch], symbols.vectors.astype(float)
    a, b, queries = left[0], right[0], keys[:batch]
    marked = [dict(zip(ALPHABET, pointers[i * len(ALPHABET) :], strict=False)) for i in range(3)]

    def trigrams(text: str) -> Any:
        runs = zip(text, text[1:], text[2:], strict=False)
        return reduce(add, (marked[0][x] * marked[1][y] * marked[2][z] for x, y, z in runs))

    jobs: Jobs = {
        ("bind", "single"): [lambda: a * b],
        ("bundle", "single"): [lambda: a + b],
        ("bundle", "batch"): [lambda: reduce(add, left)],
        ("cleanup", "single"): [lambda: spa.similarity(a, keys).argmax(-1)],
        ("cleanup", "batch"): [lambda: spa.similarity(queries, keys).argmax(-1)],
    }
    # Its VTB and TVTB build a D by D matrix for each binding, which at 10,000 is 800 MB.
    if symbols.algebra.commutative or symbols.dimensions < 1000:
        jobs["bind", "batch"] = [lambda: list(map(mul, left, right))]
        jobs["ngrams", "single"] = [lambda: trigrams(texts[0])]
        jobs["ngrams", "batch"] = [lambda: list(map(trigrams, texts))]
    return jobs


def best_time(job: Callable[[], Any], seconds: float) -> float:
    """Seconds for one call after a warm-up: the best of ten rounds, or fewer if it is long."""
    # The idle threads of the last library spin for a while, and would slow this one.
    time.sleep(0.05)
    job()
    once = timeit.timeit(job, number=1)
    calls = max(1, int(seconds / 10 / once))
    rounds = min(10, int(3 * seconds / once))
    return min(
        [once, *(total / calls for total in timeit.repeat(job, number=calls, repeat=rounds))]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--algebras", nargs="+", choices=ALGEBRAS, default=list(ALGEBRAS))
    parser.add_argument("--operations", nargs="+", choices=OPERATIONS, default=OPERATIONS)
    parser.add_argument("--seconds", type=float, default=0.1, help="time spent on each figure")
    parser.add_argument("--batch", type=int, default=100, help="pairs, terms or queries; up to 500")
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list(ALPHABET), TEXT_LENGTH)) for _ in range(TEXTS)]
    ratios: dict[str, list[float]] = {name: [] for name in options.algebras}
    print(f"{'microseconds':30}{'cogvsa':>12}{'torchhd':>12}{'nengo-spa':>12}{'speed-up':>10}")
    for name in options.algebras:
        for d in map(ALGEBRAS[name].round_dimensions, (512, 10_000)):
            symbols = Vocabulary(map(str, range(SYMBOLS)), d, algebra=name)
            libraries = [
                jobs(symbols, texts, options.batch)
                for jobs in (cogvsa_jobs, torchhd_jobs, spa_jobs)
            ]
            for case in (case for case in libraries[0] if case[0] in options.operations):
                ours, *peers = times = [
                    min(
                        (best_time(j, options.seconds) for j in jobs.get(case, [])),
                        default=math.inf,
                    )
                    for jobs in libraries
                ]
                cells = "".join(f"{t * 1e6:12,.1f}" if t < math.inf else " " * 12 for t in times)
                if min(peers) < math.inf:
                    ratios[name].append(min(peers) / ours)
                    cells += f"{ratios[name][-1]:10.1f}"
                print(f"{name:6}{d:6} {case[0]:9}{case[1]:8}{cells}", flush=True)
    print("\nSpeed-up over the faster peer: geometric mean, and the least")
    ratios["all"] = [ratio for each in ratios.values() for ratio in each]
    for name, some in ratios.items():
        print(f"{name:6}{geometric_mean(some):8.1f}{min(some):8.1f}")
    for name, d in (("hrr", 512), ("bsc", 10_000)):
        start = time.perf_counter()
        Vocabulary((f"word {i}" for i in range(100_000)), d, algebra=name)
        print(f"100,000 {name} words of {d} dimensions: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
