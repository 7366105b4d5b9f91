"""The backends ``loihi`` and ``loihi-chip``: a layout run through nengo-loihi."""

from collections.abc import Mapping, Sequence

import numpy as np

from cogvsa.backends.loihi.boards import Emulation, Hardware
from cogvsa.backends.loihi.chip import DT, Bank
from cogvsa.backends.loihi.host import Decoder, Hosted, Reader, Sender
from cogvsa.backends.loihi.layouts import lay_out
from cogvsa.backends.loihi.signals import Signal
from cogvsa.backends.machine import GAUGE_EVERY, READOUT, Readings, Request
from cogvsa.backends.steps import TICK
from cogvsa.compiler.graph import Node
from cogvsa.language.space import Array

_STEPS = round(TICK / DT)


class Emulated:
    """One trial at a time. Making it only checks that the model fits; the first trial loads it."""

    batch = 1
    _kind = Emulation

    def __init__(self, request: Request) -> None:
        self._request, self._board = request, self._kind()
        self._circuit, self.layout = lay_out(
            request.graph, request.seed, request.watch, request.lesions, self._board.chips
        )
        self._board.take(self.layout)
        self._is_loaded = False
        self._hosted: Hosted | None = None

    def _load(self) -> None:
        request, circuit, probe = self._request, self._circuit, self._board.loaded.probe
        sums = [circuit.values[name] for name in request.watch]
        sums += [each for arriving in circuit.needs.values() for each in arriving.values()]
        wanted = dict.fromkeys([circuit.one, *(signal for each in sums for signal in each.terms)])
        self._decoder = Decoder(each for each in wanted if each not in circuit.sent.values())
        banks = [each.bank for each in self._decoder.signals]
        self._spikes = probe([(bank, np.arange(bank.biases.size)) for bank in banks], "spiked")
        if request.gauged:
            banks = [circuit.ensembles[units].neurons for units in request.gauged]
            self._gauges = probe([(bank, _opposites(bank)) for bank in banks], "current")
        self._rasters = {
            name: probe(chosen, "spiked")
            for name in request.watch
            if request.spikes and (chosen := self._sample(name))
        }
        self._hosted = Hosted(circuit, request.seed) if circuit.hosted else None
        self._is_loaded = True

    def _sample(self, part: str) -> list[tuple[Bank, Array]]:
        ensembles = self._circuit.ensembles
        banks = [each.neurons for units, each in ensembles.items() if units.part == part]
        units = [(bank, group) for bank in banks for group in range(bank.groups)]
        chosen = units[:: max(1, -(-len(units) // self._request.spikes))]
        return [
            (
                bank,
                group * bank.width
                + np.arange(min(self._request.spikes // len(chosen), bank.width)),
            )
            for bank, group in chosen
        ]

    def start(self, seeds: Sequence[int]) -> None:
        if not self._is_loaded:
            self._load()
        self._board.reset(seeds[0])
        circuit = self._circuit
        self._senders = {node: Sender(signal) for node, signal in circuit.sent.items()}
        self._readouts = {
            name: Reader(circuit.values[name].size, {READOUT: circuit.values[name]})
            for name in self._request.watch
        }
        self._needs = {node: Reader(node.size, sums) for node, sums in circuit.needs.items()}
        self._computed: dict[Node, Array] = {node: np.zeros(node.size) for node in circuit.hosted}
        if self._hosted:
            self._hosted.start(seeds[0])

    def advance(self, ticks: int, inputs: Mapping[str, Array]) -> Readings:
        shown: dict[Node, Array] = {
            port: inputs[name][0] for name, port in self._request.graph.inputs.items()
        }
        steps = ticks * _STEPS
        # What the host computes closes a loop, so it must then take turns with the chip.
        stride = 1 if self._hosted else steps
        stretches = []
        for _ in range(0, steps, stride):
            values = self._run(stride, shown | self._computed)
            stretches.append(values)
            if self._hosted:
                given = {node: read(values, 1)[0] for node, read in self._needs.items()}
                self._computed = self._hosted.step(given)
        values = {each: np.hstack([part[each] for part in stretches]) for each in stretches[0]}
        collect = self._board.collect
        return Readings(
            {
                name: read(values, steps)[None, _STEPS - 1 :: _STEPS].astype(np.float32)
                for name, read in self._readouts.items()
            },
            self._peaks(collect(self._gauges)) if self._request.gauged else np.zeros(0),
            {name: collect(probe)[None] > 0 for name, probe in self._rasters.items()},
        )

    def _run(self, steps: int, held: Mapping[Node, Array]) -> dict[Signal, Array]:
        """Run on with these values held, and give every signal that the host reads."""
        sent = self._circuit.sent
        trains = {sent[node].bank: self._senders[node].train(value) for node, value in held.items()}
        self._board.run(steps, trains)
        values = self._decoder(self._board.collect(self._spikes))
        return values | {sent[node]: np.tile(value[:, None], steps) for node, value in held.items()}

    def _peaks(self, currents: Array) -> Array:
        gauged, ensembles = self._request.gauged, self._circuit.ensembles
        sampled = currents[_STEPS - 1 :: _STEPS * GAUGE_EVERY]
        halves = (sampled[:, ::2] - sampled[:, 1::2]) / 2
        columns = np.split(halves, np.cumsum([units.size for units in gauged]), axis=1)
        return np.sqrt(
            [
                np.square(each / ensembles[units].scale + units.bias).mean(axis=1).max()
                for units, each in zip(gauged, columns, strict=False)
            ]
        )

    def keep(self, trials: Sequence[int]) -> None:
        """The one trial goes on."""

    def close(self) -> None:
        self._board.close()
        if self._hosted:
            self._hosted.close()


class Physical(Emulated):
    _kind = Hardware


def _opposites(bank: Bank) -> Array:
    """A living neuron of each sign in each unit. Inhibition cancels in their difference."""
    assert bank.lost is not None
    firsts = [(~bank.lost & (bank.signs == sign)).argmax(axis=1) for sign in (1, -1)]
    return np.ravel(np.arange(bank.groups)[:, None] * bank.width + np.column_stack(firsts))
