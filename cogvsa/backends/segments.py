"""A recording in Neo's data model, which Elephant analyses and Neo writes to NIX, NWB or MATLAB."""

from typing import TYPE_CHECKING

from cogvsa.backends.recording import NO_SPIKES, Recording
from cogvsa.backends.steps import TICK
from cogvsa.errors import MismatchError
from cogvsa.extras import import_extra

if TYPE_CHECKING:
    from neo import Segment


def segment(recording: Recording) -> "Segment":
    """A spike train for each sampled neuron, a signal for each part, and an epoch of the rules."""
    neo, units = import_extra("neo", "neo"), import_extra("quantities", "neo")
    if not recording.spikes:
        raise MismatchError(NO_SPIKES)
    first, last = recording.t[[0, -1]] * units.s
    tick = TICK * units.s
    trial = neo.Segment(name="trial")
    # Copied, so that shifting or scaling them in Neo leaves the recording as it was.
    trial.spiketrains.extend(
        [
            neo.SpikeTrain(
                times.copy(),
                units="s",
                t_start=first - tick,
                t_stop=last,
                sampling_rate=len(recording.rasters[part]) / (last - first + tick),
                name=f"{part} {neuron}",
                part=part,
                neuron=neuron,
            )
            for part, trains in recording.spikes.items()
            for neuron, times in enumerate(trains)
        ]
    )
    for part in recording.parts:
        values = recording[part].copy()
        trial.analogsignals.append(
            neo.AnalogSignal(
                values, "dimensionless", t_start=first, sampling_period=tick, name=part, part=part
            )
        )
    if firings := recording.firings:
        rules, starts, ends = zip(*firings, strict=True)
        durations = ends * units.s - starts * units.s
        trial.epochs.append(neo.Epoch(starts * units.s, durations, list(rules), name="rules"))
    return trial
