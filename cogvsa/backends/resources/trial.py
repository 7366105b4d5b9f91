"""Runs one trial of a description on the engine, and counts what it needed."""

from collections.abc import Iterable
from typing import Any

from cogvsa.backends.loihi import ChipLimitError, layout
from cogvsa.backends.machine import Readings, Request
from cogvsa.backends.outputs import read_parts
from cogvsa.backends.resources.meter import Meter
from cogvsa.backends.resources.report import Resources, Usage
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
        self.outputs = read_parts(self.graph, outputs)

    def _build(self) -> Spiking:
        self.rig = _MeteredRig(self._request, self.outputs)
        return Spiking(self._request, self.rig)


def measure(
    model: Model, trial: Trial, seed: int = 0, outputs: Iterable[str] | None = None
) -> Resources:
    """The resources of `model` in `trial`, with the spikes that `simulate` gives for this seed."""
    with _MeteredSubject(model, seed, outputs) as subject:
        subject.run([trial])
    meter = subject.rig.meter
    usage, seconds = meter.usage(), round(meter.seconds, 3)
    try:
        plan = layout(subject.graph, seed, watch=subject.outputs)
    except ChipLimitError as error:
        return Resources(_used(usage), seconds, note=str(error))
    shares = plan.cores_by_part
    usage = {name: each._replace(cores=shares.get(name, 0.0)) for name, each in usage.items()}
    note = (
        f"Loihi chips: {plan.chips}, which hold {plan.compartments:,} compartments and "
        f"{plan.synapses:,} weights."
    )
    if hosted := dict.fromkeys(repr(signal.part) for signal in plan.host if signal.computed):
        note += f" The host computes {', '.join(hosted)}."
    return Resources(_used(usage), seconds, plan.cores, plan.chips, note)


def _used(usage: dict[str, Usage]) -> dict[str, Usage]:
    return {name: counts for name, counts in usage.items() if any(counts)}
