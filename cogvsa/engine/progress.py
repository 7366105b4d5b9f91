"""Nengo's progress bars, driven without the thread that adds a tenth of a second to each call."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

from nengo.utils.progress import Progress, to_progressbar

_INTERVAL = 0.1  # seconds between redraws


@contextlib.contextmanager
def reporting(
    progress_bar: Any, during: str, after: str, total: int
) -> Iterator[Callable[[int], None] | None]:
    """Yields a function to call with each amount of work done, or None if there is no bar."""
    if not progress_bar:
        yield None
        return
    bar, progress, due = to_progressbar(progress_bar), Progress(during, after, max(total, 1)), 0.0

    def report(amount: int) -> None:
        nonlocal due
        progress.step(amount)
        if time.monotonic() > due:
            bar.update(progress)
            due = time.monotonic() + _INTERVAL

    try:
        with progress:
            yield report
    finally:
        bar.update(progress)
        bar.close()
