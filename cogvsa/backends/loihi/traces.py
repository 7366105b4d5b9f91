"""An instance memory on Loihi. Similarity, its power and the vetoes of a joint probe are on the
chip, and the host reads the echo from the trace neurons' spikes."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize, sparse

from cogvsa.backends.loihi.boards import BOARDS
from cogvsa.backends.loihi.chip import DT, GRAIN, WHOLE, Bank, as_bias
from cogvsa.backends.loihi.host import Sender
from cogvsa.backends.loihi.layouts import HostSignal, Layout
from cogvsa.backends.loihi.neurons import REFRACTORY, VOLTAGE_DECAY, spikes_per_step
from cogvsa.backends.loihi.placement import check_room, place
from cogvsa.backends.loihi.signals import Signal, Sum
from cogvsa.backends.steps import TICK
from cogvsa.language.space import Array
from cogvsa.seeds import derive_seed
from cogvsa.vectors.traces import TraceMemory, dense, unit_rows

#: The current for a similarity of 1. It leaves room for four vetoes at once.
_SCALE = 2**17
#: A cue's component is sent as spikes that each stand for this much.
_QUANTUM = 1 / 16
#: The trace neurons' synapse in steps, and the steps that it is given to settle before a reading.
_SYNAPSE, _SETTLING = 4, 15
#: The current, in thresholds, at which a neuron fires as fast as it can.
_FASTEST = WHOLE / VOLTAGE_DECAY
#: The similarity that a veto's spike takes away for one step, so that 100 Hz silences any trace.
_VETO = 10.0


class LoihiTraces:
    """The layout for probes of so many `cues`, each shown for `seconds`.

    Parameters
    ----------
    alive
        Of shape (traces, neurons of a trace).
    watched
        The traces whose spike times are kept.
    """

    def __init__(
        self,
        memory: TraceMemory,
        cues: int,
        alive: Array,
        backend: str,
        seed: int,
        seconds: float,
        watched: Sequence[int] = (),
    ) -> None:
        self._memory, self._seed, self._watched = memory, seed, list(watched)
        self._steps, self._board = round(seconds / DT), BOARDS[backend]()
        self.neurons = alive.size + (cues > 1) * cues * len(memory)
        check_room(self.neurons, self._board.chips)

        threshold, size = memory.threshold or 0.0, memory.dimensions
        weights = sparse.diags(memory.inverse_lengths) @ memory.items
        weights = sparse.csr_array(weights if memory.code is None else weights @ memory.code)
        self._cues = [_cue(size) for _ in range(cues)]
        similarities = [Sum(len(memory), {cue: weights}) for cue in self._cues]

        # Successive neurons start to fire at successive similarities, as on the other backends.
        onsets = np.geomspace(threshold, 1, alive.shape[1] + 1)
        gain = _FASTEST / (onsets[-1] - onsets[-2])
        self._traces = _neurons("trace", _SCALE / gain, (1 - gain * onsets[:-1]) * alive)
        self._traces.current_decay, self._traces.lost = WHOLE // _SYNAPSE, ~alive
        self._decoders = _solve(gain, onsets, memory.power * cues)
        banks = [self._traces]
        for similarity in similarities:
            similarity.drive(self._traces, _SCALE / _SYNAPSE / cues)
            if cues > 1:
                banks.append(_vetoes(similarity, threshold))
                veto = sparse.identity(len(memory)) * (-_VETO * _SCALE / _SYNAPSE)
                self._traces.listen(banks[-1], veto)
        host = [
            HostSignal("probe", "input", cues * size, 0),
            HostSignal("traces", "readout", 0, len(memory)),
        ]
        self.layout = Layout(place(banks, self._board.chips), host)
        self._board.take(self.layout)
        self._probe = self._board.loaded.probe([(self._traces, np.arange(alive.size))], "spiked")

    def run(self, probes: Array) -> Array:
        """The echo in each TICK, of shape (probes, ticks, D)."""
        memory, board, echoes = self._memory, self._board, []
        for probe in probes:
            board.reset(derive_seed(self._seed, "traces"))
            shown = zip(self._cues, unit_rows(probe), strict=True)
            board.run(_SETTLING + self._steps, {c.bank: Sender(c).train(v) for c, v in shown})
            spiked = board.collect(self._probe)[_SETTLING:].reshape(self._steps, len(memory), -1)
            self._kept = spiked[:, self._watched].reshape(self._steps, -1)
            rates = spiked.reshape(-1, round(TICK / DT), *spiked.shape[1:]).mean(axis=1)
            echo = rates @ self._decoders @ memory.items
            echoes.append(dense(echo if memory.code is None else echo @ memory.code))
        return np.array(echoes)

    def spike_times(self) -> list[Array]:
        """Of the watched traces' neurons in the last run, trace by trace."""
        return [(np.flatnonzero(train) + 1) * DT for train in self._kept.T]

    def close(self) -> None:
        self._board.close()


def _cue(size: int) -> Signal:
    bank = Bank("probe", "input", np.array([1, -1]), np.zeros((size, 2)), GRAIN)
    return Signal(bank, np.full(size, _QUANTUM), -np.ones(size), np.ones(size))


def _neurons(role: str, unit: float, currents: Array) -> Bank:
    """LIF neurons with these resting `currents` in thresholds, each of which is `unit`."""
    threshold = round(unit * _FASTEST / GRAIN) * GRAIN
    bank = Bank("traces", role, np.ones(currents.shape[1]), as_bias(unit * currents), threshold)
    bank.voltage_decay, bank.refractory, bank.pooled = VOLTAGE_DECAY, REFRACTORY, False
    return bank


def _vetoes(similarity: Sum, threshold: float) -> Bank:
    """For each trace, a neuron that fires until the cue's similarity reaches `threshold`."""
    resting = 2 * _FASTEST
    gain = (resting - 1) / threshold
    bank = _neurons("veto", 4 * _SCALE / gain, np.full((similarity.size, 1), resting))
    similarity.drive(bank, -4 * _SCALE)
    return bank


def _solve(gain: float, onsets: Array, power: float) -> Array:
    """Decoders for a power of the similarity. Most traces are weak, so relative error counts."""
    points = np.geomspace(onsets[0], 1, 100 * len(onsets))[1:, None]
    relative = spikes_per_step(1 + gain * (points - onsets[:-1])) / points**power
    scales = relative.max(axis=0)
    return np.asarray(optimize.nnls(relative / scales, np.ones(len(points)))[0] / scales)
