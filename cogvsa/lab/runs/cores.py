"""This machine's cores as a place to run jobs."""

import os
import pickle
import threading
from concurrent.futures import Future

import loky
import psutil
from loky.backend.context import ctx_loky

#: Each process has one core, so a pool of threads inside it would only get in the way.
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
#: Seconds for which idle processes stay, to spare the next call their imports.
_LINGER = 300


class Cores:
    """As many worker processes as there are `places`."""

    def __init__(self, places: int) -> None:
        self.places = places

    def submit(self, parcel: bytes) -> Future[bytes]:
        """Start a job that `pack` made."""
        # This gives the running processes, or new ones if one of those has died.
        self._executor = loky.get_reusable_executor(
            self.places,
            # By name, this might be the context of the copy of loky that joblib holds.
            context=ctx_loky,
            timeout=_LINGER,
            initializer=_begin,
            # Other arguments give new processes, so a relative path means the same in all.
            initargs=(os.getpid(), os.getcwd()),
            env=_ONE_THREAD,
        )
        try:
            future: Future[bytes] = self._executor.submit(pickle.loads, parcel)
        except loky.BrokenProcessPool as error:
            future = Future()
            future.set_exception(error)
        return future

    def outcome(self, future: Future[bytes]) -> bytes | None:
        """What a job returned; None if a process died, which ends every job that is running."""
        try:
            return future.result()
        except loky.BrokenProcessPool:
            return None

    def watch(self) -> None:
        """Local processes need no watching: a death shows in `outcome`."""

    def close(self, abandon: bool) -> None:
        """Stop the processes if their jobs are to be abandoned."""
        if abandon:
            self._executor.shutdown(kill_workers=True)


def _begin(parent: int, folder: str) -> None:
    """Work in the run's folder, and do not outlive a run that is killed."""
    os.chdir(folder)

    def wait() -> None:
        try:
            psutil.Process(parent).wait()
        finally:
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
