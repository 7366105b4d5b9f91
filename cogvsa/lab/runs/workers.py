"""Spreads jobs over this machine's cores or a Dask cluster."""

import pickle
from collections import Counter, deque
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from typing import Any, TypeVar

import loky

from cogvsa.errors import CogvsaError
from cogvsa.lab.runs.cluster import Cluster
from cogvsa.lab.runs.cores import Cores
from cogvsa.lab.runs.shipping import pack
from cogvsa.lab.runs.subjects import Progress, at_least_one
from cogvsa.lab.storage.pieces import Pieces

T = TypeVar("T")

#: Deaths of a local process that one job may meet before the work is given up.
DEATHS = 3
#: Bytes of packed jobs past which no more are sent ahead, as each may hold a whole corpus.
IN_FLIGHT = 2**30


def spread(
    jobs: Sequence[Callable[[], T]] | Mapping[str, Callable[[], T]],
    workers: int | None = None,
    progress: Progress | None = None,
    *,
    cluster: str | None = None,
    kept: Pieces | None = None,
) -> list[T]:
    """The results of `jobs`, in their order. The job of a worker that dies is run again.

    Parameters
    ----------
    jobs
        Functions of no arguments, each of which depends on nothing but itself. Give them by name
        if several calls share `kept`.
    workers
        Local processes to use; by default one for each core. One stands for this process.
    progress
        Called with the number of jobs that are done, and their total.
    cluster
        The address of a Dask scheduler, whose workers are used in place of local processes.
    kept
        Where each result is stored as it arrives. A job whose result is there is not run.
    """
    workers = loky.cpu_count() if workers is None else workers
    at_least_one(workers=workers)
    named = jobs if isinstance(jobs, Mapping) else {str(n): job for n, job in enumerate(jobs)}
    results = kept.among(named) if kept else {}
    left = {name: job for name, job in named.items() if name not in results}
    finishing: Generator[tuple[str, Any], None, None]
    if cluster is not None and left:
        finishing = _finish(Cluster(cluster), left)
    elif min(workers, len(left)) > 1:
        finishing = _finish(Cores(min(workers, len(left))), left)
    else:
        finishing = ((name, job()) for name, job in left.items())
    report = progress or (lambda done, total: None)
    report(len(results), len(named))
    with closing(finishing):
        for name, result in finishing:
            results[name] = result
            if kept:
                kept.keep(name, result)
            report(len(results), len(named))
    return [results[name] for name in named]


def _finish(
    pool: Cores | Cluster, jobs: Mapping[str, Callable[[], Any]]
) -> Generator[tuple[str, Any], None, None]:
    """Each job's name and result, as it finishes."""
    waiting, deaths = deque(jobs), Counter[str]()
    running: dict[Future[bytes], tuple[str, int]] = {}
    try:
        while waiting or running:
            sent = sum(size for _, size in running.values())
            while waiting and len(running) < pool.places and sent < IN_FLIGHT:
                parcel = pack(jobs[name := waiting.popleft()])
                running[pool.submit(parcel)] = name, len(parcel)
                sent += len(parcel)
            done = wait(running, 1, FIRST_COMPLETED).done
            # Results come first, so that a failure beside them does not cost them.
            for future in sorted(done, key=lambda each: each.cancelled() or bool(each.exception())):
                name, _ = running.pop(future)
                if (outcome := pool.outcome(future)) is not None:
                    yield name, pickle.loads(outcome)
                    continue
                deaths[name] += 1
                if deaths[name] == DEATHS:
                    raise CogvsaError(
                        f"A worker process died {DEATHS} times, perhaps for lack of memory. "
                        "Give fewer --workers."
                    )
                waiting.append(name)
            pool.watch()
    finally:
        pool.close(abandon=bool(running))
