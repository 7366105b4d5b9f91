"""Probe samples, and the `data` of a simulator."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import nengo
import numpy as np
import psutil

from ..errors import CogvsaError
from .plan.assembly import Channel
from .plan.graph import Array

_ASK_ABOVE = 2**26  # bytes; smaller requests are not worth a look at the free memory


class OutOfMemoryError(CogvsaError, MemoryError):
    """A run or a batch that needs more memory than the machine has free."""


def require_memory(size: int, purpose: str, remedy: str) -> None:
    if size > _ASK_ABOVE and size > (free := psutil.virtual_memory().available):
        raise OutOfMemoryError(
            f"{purpose} would take {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is "
            f"free. {remedy}"
        )


class Recording:
    """One buffer of shape (trials, capacity, width) for each channel, which kernels fill."""

    def __init__(self, channels: list[Channel]) -> None:
        self._channels = channels
        self._channel_of = {p: i for i, channel in enumerate(channels) for p in channel.probes}
        self._buffers: list[Array] = []
        self._skipped: list[int] = []  # samples taken before each buffer's first row
        self.table = np.zeros((len(channels), 3), np.int64)

    def __contains__(self, probe: Any) -> bool:
        return probe in self._channel_of

    def clear(self, trials: int, step: int) -> None:
        """Start new buffers; arrays that were handed out keep their contents."""
        self.load([np.empty((trials, 0, channel.width)) for channel in self._channels], step)

    def load(self, samples: list[Array], step: int) -> None:
        """Continue from these samples, the last ones taken up to `step`."""
        self._buffers = list(samples)
        self._skipped = [
            int(step // channel.period) - taken.shape[1]
            for channel, taken in zip(self._channels, samples, strict=True)
        ]

    def samples(self, step: int) -> list[Array]:
        return [self._taken(number, step) for number in range(len(self._channels))]

    def _count(self, number: int, step: int) -> int:
        return int(step // self._channels[number].period) - self._skipped[number]

    def _taken(self, number: int, step: int) -> Array:
        return self._buffers[number][:, : self._count(number, step)]

    def reserve(self, step: int, stop: int) -> None:
        """Make room for the samples up to step `stop`."""
        shapes, size = {}, 0
        for number, buffer in enumerate(self._buffers):
            trials, capacity, width = buffer.shape
            if (needed := self._count(number, stop)) > capacity:
                # Growing by half keeps many short runs linear in time.
                shapes[number] = (trials, max(needed, capacity * 3 // 2), width)
                size += 8 * math.prod(shapes[number])
        if size > _ASK_ABOVE:
            require_memory(
                size,
                f"The probes (the largest is {self._largest()})",
                "Set sample_every, probe less, or run in parts and call clear_probes between them.",
            )
        for number, shape in shapes.items():
            taken = self._taken(number, step)
            buffer = self._buffers[number] = np.empty(shape)
            buffer[:, : taken.shape[1]] = taken
            self.table[number] = buffer.ctypes.data, shape[1], self._skipped[number]

    def _largest(self) -> nengo.Probe:
        rates = {
            probe: math.prod(shape) / channel.period
            for channel in self._channels
            for probe, (_, shape) in channel.probes.items()
        }
        return max(rates, key=rates.__getitem__)

    def read(self, probe: nengo.Probe, step: int) -> Array:
        """The probe's samples, of shape (trials, samples, ...)."""
        number = self._channel_of[probe]
        first, shape = self._channels[number].probes[probe]
        taken = self._taken(number, step)[:, :, first : first + math.prod(shape)]
        return taken.reshape(taken.shape[:2] + shape)


class SimulationData(Mapping[Any, Any]):
    """Samples by probe, and what was built by Nengo object."""

    def __init__(self, built: dict[Any, Any], recording: Recording, clock: Array) -> None:
        self._built, self._recording, self._clock = built, recording, clock
        self._dtype = nengo.rc.float_dtype
        self.batched = False

    def __getitem__(self, key: Any) -> Any:
        if key not in self._recording:
            return self._built[key]
        samples = self._recording.read(key, self._clock.item()).astype(self._dtype, copy=False)
        samples.flags.writeable = False
        return samples if self.batched else samples[0]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._built)

    def __len__(self) -> int:
        return len(self._built)
