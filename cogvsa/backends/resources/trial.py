"""Runs one trial of a description on the engine, and counts what it needed."""

from collections.abc import Iterable
from typing import Any

from cogvsa.backends.machine import Readings, Request
from cogvsa.backends.outputs import read_parts
from cogvsa.backends.resources.meter import Meter
from cogvsa.backends.resources.report import Resources
from cogvsa.backends.spiking import Rig, Spiking
from cogvsa.backends.steps import Trial
from cogvsa.backends.subject import Subject
from cogvsa.language import Model


class _MeteredRig(Rig):
    def __init__(self, request: Request, outputs: list[str]) -> None:
        super().__init__(request)
        network = self.network
        parts = {name: network.ensembles_of.get(name, []) for name in network.outputs}
        self.meter = Meter(network, parts, {name: network.outputs[name] for name in outputs})

    def read(self, simulator: Any, trials: int) -> Readings:
        self.meter.take(simulator)
        return super().read(simulator, trials)


class _MeteredSubject(Subject):
    def __init__(self, model: Model, seed: int, outputs: Iterable[str] | None) -> None:
        super().__init__(model, "spiking", seed)
        self.graph = self._request.graph
        self._outputs = read_parts(self.graph, outputs)

    def _build(self) -> Spiking:
        self.rig = _MeteredRig(self._request, self._outputs)
        return Spiking(self._request, self.rig)


def measure(
    model: Model, trial: Trial, seed: int = 0, outputs: Iterable[str] | None = None
) -> Resources:
    """The resources of `model` in `trial`, with the spikes that `simulate` gives for this seed."""
    with _MeteredSubject(model, seed, outputs) as subject:
        subject.run([trial])
    meter = subject.rig.meter
    return Resources(meter.usage(None), round(meter.seconds, 3), None)
