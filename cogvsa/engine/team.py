"""Dividing a plan's work into jobs, and the threads that help with them."""

import ctypes
import sys
import threading
import weakref
from itertools import pairwise

import numpy as np

from .kernels import compiled
from .kernels.tables import DISMISSED, LINE, MAX_CHUNKS, Frame
from .plan import Plan
from .plan.draft import aligned_zeros
from .plan.graph import Array

_WORTH_SHARING = 1500  # nanoseconds of work that pay for one more thread
_CHUNKS_PER_THREAD = 4  # so that a thread that finishes early can take over some work
_CACHE_BYTES = 600_000  # a model this small stays in one core's cache by itself
_TRIALS_TOGETHER = 8

Chunk = tuple[int, int, int, int]


def schedule(plan: Plan, pauses: list[bool], trials: int, threads: int) -> tuple[Array, Array]:
    """The tables of jobs and of chunks. `pauses` marks the stages that end in Python.

    Each thread takes its own trials, unless they are too few and splitting each stage is quicker.
    """
    costs = np.array([plan.costs[stage.start : stage.stop].sum() for stage in plan.stages])
    by_stage = np.minimum(trials * costs, trials * costs / threads + _WORTH_SHARING).sum()
    by_trial = trials > 1 and -(-trials // threads) * costs.sum() <= by_stage
    jobs: list[tuple[list[Chunk], int]] = []
    start = 0
    for number, (stage, pause) in enumerate(zip(plan.stages, pauses, strict=True)):
        # Rules that change the same weights must take turns.
        whole = by_trial or (number == 0 and plan.shares_weights)
        parts = [] if whole else _split(plan.costs, stage.start, stage.stop, trials, threads)
        if len(parts) > 1:
            if start < stage.start:
                jobs.append(([(start, stage.start, 0, trials)], -1))
            jobs.append((parts, number if pause else -1))
        elif pause or number == len(pauses) - 1:
            # Without pauses a job runs many steps, and is always worth sharing.
            cost = plan.costs[start : stage.stop].sum() * trials if any(pauses) else np.inf
            shared = by_trial and cost > 2 * _WORTH_SHARING
            groups = _groups(plan, trials, threads) if shared else [(0, trials)]
            jobs.append(
                ([(start, stage.stop, *group) for group in groups], number if pause else -1)
            )
        else:
            continue
        start = stage.stop
    firsts = np.cumsum([0] + [len(chunks) for chunks, _ in jobs])
    table = [(first, len(job[0]), job[1]) for first, job in zip(firsts, jobs, strict=False)]
    return np.array(table, np.int64), np.array([c for chunks, _ in jobs for c in chunks], np.int64)


def _split(costs: Array, start: int, stop: int, trials: int, threads: int) -> list[Chunk]:
    work = np.cumsum(costs[start:stop]) * trials
    worth = int(work[-1] // _WORTH_SHARING) if stop > start else 0
    if min(worth, threads) < 2:
        return []
    each = min(_CHUNKS_PER_THREAD, max(worth // (2 * threads), 1))
    count = min(each * threads, worth, MAX_CHUNKS)
    middles = work - costs[start:stop] * trials / 2
    cuts = np.unique(start + np.searchsorted(middles, np.linspace(0, work[-1], count + 1)))
    return [(first, end, 0, trials) for first, end in pairwise(cuts.tolist())]


def _groups(plan: Plan, trials: int, threads: int) -> list[tuple[int, int]]:
    shared = plan.weights.nbytes + plan.coefficients.nbytes + plan.indices.nbytes
    together = 1 if shared + plan.cells.nbytes < _CACHE_BYTES else _TRIALS_TOGETHER
    count = min(-(-trials // (together * threads)) * threads, trials, MAX_CHUNKS)
    return list(pairwise(trials * i // count for i in range(count + 1)))


class Team:
    """The frame that kernels work from, and helper threads that sleep until there is work."""

    def __init__(self, threads: int) -> None:
        self.frame = aligned_zeros((Frame.CLAIMS + MAX_CHUNKS * LINE,), np.int64)
        windows = sys.platform == "win32"
        call = ctypes.CDLL("kernel32").SwitchToThread if windows else ctypes.CDLL(None).sched_yield
        self.frame[Frame.YIELD] = ctypes.cast(call, ctypes.c_void_p).value
        self.frame[Frame.THREADS] = self.threads = threads
        self._helpers: list[tuple[threading.Thread, threading.Lock]] = []
        #: Ends the helpers. It also runs when the team is forgotten, and at exit.
        self.dismiss = weakref.finalize(self, _dismiss, self.frame, self._helpers)

    def wake(self) -> None:
        while len(self._helpers) < self.threads - 1:
            alarm = threading.Lock()
            arguments = (self.frame, len(self._helpers) + 1, alarm)
            helper = threading.Thread(target=_help, args=arguments, name="cogvsa", daemon=True)
            helper.start()
            self._helpers.append((helper, alarm))
        for _, alarm in self._helpers:
            if alarm.locked():
                alarm.release()


def _dismiss(frame: Array, helpers: list[tuple[threading.Thread, threading.Lock]]) -> None:
    frame[Frame.TICKET] = DISMISSED
    for helper, alarm in helpers:
        if alarm.locked():
            alarm.release()
        if helper is not threading.current_thread():
            helper.join()


def _help(frame: Array, thread: int, alarm: threading.Lock) -> None:
    work, address = compiled.simulation(), frame.ctypes.data
    while frame[Frame.TICKET] != DISMISSED and alarm.acquire():
        work(address, thread)
