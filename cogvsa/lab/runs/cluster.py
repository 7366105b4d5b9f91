"""A Dask cluster as a place to run jobs."""

import asyncio
import pickle
import time
import warnings
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from cogvsa.errors import CogvsaError, InvalidValueError
from cogvsa.extras import import_extra

#: Seconds for a scheduler to answer.
PATIENCE = 5
#: Seconds between looks at the scheduler's workers.
LOOK_EVERY = 10


class ClusterError(CogvsaError):
    """A cluster that cannot be reached, or cannot do the work."""


class Cluster:
    """A connection to the scheduler at `address`, which runs a dead worker's job on another."""

    #: Jobs to have there at once: enough for a cluster that grows with its queue to do so.
    places = 2000

    def __init__(self, address: str) -> None:
        distributed = import_extra("distributed", "cluster")
        example = "Give the address that 'dask scheduler' prints, such as tcp://HOST:8786."
        # Given no address, Dask would start a cluster of its own.
        if not isinstance(address, str) or not address.strip():
            raise InvalidValueError(f"The cluster is {address!r}. {example}")
        address = address.strip()
        try:
            # In a thread, as a notebook's own thread already runs an event loop.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _greet(address)).result()
            self._client: Any = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
        except Exception as error:
            why = error if isinstance(error, ValueError) else f"none answered in {PATIENCE} s"
            raise ClusterError(
                f"Cannot reach a Dask scheduler at {address} ({why}). {example}"
            ) from None
        self._address = address
        self._executor = self._client.get_executor(pure=False)
        self._looked, self._idle = time.monotonic(), False
        if any(threads > 1 for threads in self._client.nthreads().values()):
            warnings.warn(
                "A worker process does one job at a time, however many threads it has. To use "
                "every core, start the workers with --nthreads 1 and --nworkers CORES.",
                stacklevel=2,
            )

    def submit(self, parcel: bytes) -> Future[bytes]:
        """Start a job that `pack` made."""
        self._check_connection()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            future: Future[bytes] = self._executor.submit(pickle.loads, parcel)
        return future

    def outcome(self, future: Future[bytes]) -> bytes | None:
        """What a job returned."""
        from distributed import KilledWorker

        if future.cancelled():
            raise self._lost()
        try:
            return future.result()
        except KilledWorker as error:
            raise ClusterError(
                f"{error.allowed_failures + 1} workers at {self._address} died on the same job, "
                "perhaps for lack of memory. Give each a higher --memory-limit."
            ) from None
        except ModuleNotFoundError as error:
            raise ClusterError(
                f"A worker at {self._address} cannot import {error.name}. Install it there; a "
                "module of your own travels with the job if it is imported at the top of a file."
            ) from None

    def watch(self) -> None:
        """Say why nothing is happening, if the scheduler is gone or has no workers."""
        self._check_connection()
        if self._client.status == "running" and time.monotonic() > self._looked + LOOK_EVERY:
            try:
                idle = not self._client.nthreads()
            except OSError:
                raise self._lost() from None
            if idle and not self._idle:
                warnings.warn(f"Waiting: {self._address} has no workers.", stacklevel=2)
            self._looked, self._idle = time.monotonic(), idle

    def close(self, abandon: bool) -> None:
        """Leave the cluster running. Its scheduler drops the jobs of a client that has left."""
        self._client.close()

    def _check_connection(self) -> None:
        if self._client.status not in ("running", "connecting"):
            raise self._lost()

    def _lost(self) -> ClusterError:
        return ClusterError(f"The scheduler at {self._address} went away. Start it again.")


async def _greet(address: str) -> None:
    """Fail unless a scheduler answers. A client would wait for ever on a port that stays silent."""
    from distributed import Security, rpc

    arguments = Security().get_connection_args("client")
    async with asyncio.timeout(PATIENCE), rpc(address, connection_args=arguments) as remote:
        if (kind := (await remote.identity())["type"]) != "Scheduler":
            raise ValueError(f"it is a {kind}")
