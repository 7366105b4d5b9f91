"""The kernels' entry points, compiled on first use and cached on disk."""

import contextlib
import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
from numba.core import event

from .machine import Function
from .program import work
from .solver import solve_all


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the wait. Numba reports a compilation only when its cache has no answer."""

    def __init__(self, subject: str) -> None:
        self._message = f"cogvsa: compiling the {subject}. This takes a few seconds, once.\n"

    def on_start(self, _: Any) -> None:
        sys.stderr.write(self._message)
        self._message = ""

    def on_end(self, _: Any) -> None:
        pass


def _source_digest() -> int:
    """Numba watches only an entry point's own file; closing over this covers the others."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return int.from_bytes(hashlib.blake2b(sources, digest_size=4).digest())


def _compile(function: Function, signature: str, subject: str) -> Function:
    dispatcher = numba.njit(nogil=True)(function)
    # Numba tries the package's folder, then the user's; with neither, each process compiles.
    with contextlib.suppress(RuntimeError):
        dispatcher.enable_caching()
    with event.install_listener("numba:compile", _Announcer(subject)):
        return cast(Function, dispatcher.compile(signature))


@functools.cache
def simulation() -> Callable[[int, int], int]:
    """`program.work`, callable from Python and releasing the GIL."""
    digest = _source_digest()

    def simulate(frame: int, thread: int) -> int:
        return work(frame, thread) if thread >= 0 else digest

    return _compile(simulate, "int64(int64, int64)", "simulator")


@functools.cache
def solver() -> Callable[[int, int, int], int]:
    """`solver.solve_all`, callable from Python and releasing the GIL."""
    digest = _source_digest()

    def solve(tasks: int, count: int, scratch: int) -> int:
        solve_all(tasks, count, scratch)
        return digest

    return _compile(solve, "int64(int64, int64, int64)", "decoder solver")
