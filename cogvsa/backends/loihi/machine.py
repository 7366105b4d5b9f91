"""The backends ``loihi`` and ``loihi-chip``: a layout run through nengo-loihi."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
from nengo.exceptions import SimulationError

from cogvsa.backends.loihi.chip import DT, Bank, ChipLimitError
from cogvsa.backends.loihi.host import Decoder, Hosted, Reader, Sender
from cogvsa.backends.loihi.layouts import HostWarning, Layout, layout
from cogvsa.backends.machine import GAUGE_EVERY, READOUT, Readings, Request
from cogvsa.backends.steps import TICK
from cogvsa.compiler.graph import Node
from cogvsa.errors import CogvsaError
from cogvsa.language.space import Array

_STEPS = round(TICK / DT)
_INSTALL = 'In a clone of cogvsa, run: pip install ".[loihi]"'


class Emulated:
    """One trial at a time. Making it only checks that the model fits; the first trial loads it."""

    batch = 1

    def __init__(self, request: Request) -> None:
        self._require()
        self._request = request
        self.layout: Layout = layout(
            request.graph, request.seed, watch=request.watch, lesions=request.lesions
        )
        logging.getLogger("cogvsa.loihi").info("%s", self.layout)
        computed = [f"{each.kind} of {each.part!r}" for each in self.layout.host if each.computed]
        if computed:
            message = f"On Loihi the host computes the {' and the '.join(dict.fromkeys(computed))}."
            warnings.warn(message, HostWarning, stacklevel=4)
        self._loaded: Any = None
        self._chip: Any = None
        self._hosted: Hosted | None = None
        self._routes: Any = None

    def _require(self) -> None:
        if not find_spec("nengo_loihi"):
            raise CogvsaError(f"The Loihi backend needs nengo-loihi. {_INSTALL}")
        if np.lib.NumpyVersion(np.__version__) >= "2.0.0":
            raise CogvsaError(f"nengo-loihi needs NumPy 1.26, not {np.__version__}. {_INSTALL}")
        with warnings.catch_warnings():
            # Its classes for blocks, axons and synapses, which are all that we use, suit Nengo 4.
            warnings.filterwarnings("ignore", "This version of `nengo_loihi` has not been tested")
            import nengo_loihi  # noqa: F401

    def _connect(self, seed: int) -> Any:
        """A chip at rest."""
        from cogvsa.backends.loihi.emulator import Emulator, routes_of

        self._routes = self._routes or routes_of(self._loaded.model)
        return Emulator(self._loaded.model, self._routes, seed)

    def _load(self) -> None:
        from cogvsa.backends.loihi.loading import Loaded

        request, circuit = self._request, self.layout.circuit
        self._loaded = loaded = Loaded(self.layout)
        sums = [circuit.values[name] for name in request.watch]
        sums += [each for arriving in circuit.needs.values() for each in arriving.values()]
        wanted = dict.fromkeys([circuit.one, *(signal for each in sums for signal in each.terms)])
        self._decoder = Decoder(each for each in wanted if each not in circuit.sent.values())
        banks = [each.bank for each in self._decoder.signals]
        self._probes = {"": loaded.probe([(b, np.arange(b.biases.size)) for b in banks], "spiked")}
        if request.gauged:
            banks = [circuit.ensembles[units].neurons for units in request.gauged]
            self._gauges = loaded.probe([(bank, _opposites(bank)) for bank in banks], "current")
        self._rasters = {
            name: loaded.probe(chosen, "spiked")
            for name in request.watch
            if request.spikes and (chosen := self._sample(name))
        }
        self._hosted = Hosted(circuit, request.seed) if circuit.hosted else None

    def _sample(self, part: str) -> list[tuple[Bank, Array]]:
        ensembles = self.layout.circuit.ensembles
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
        if self._loaded is None:
            self._load()
        self._disconnect()
        circuit = self.layout.circuit
        for source in self._loaded.inputs.values():
            source.spikes.clear()
        self._chip, self._step = self._connect(seeds[0]), 0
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
        collect = self._chip.collect_probe_output
        return Readings(
            {
                name: read(values, steps)[None, _STEPS - 1 :: _STEPS].astype(np.float32)
                for name, read in self._readouts.items()
            },
            self._peaks(collect(self._gauges)) if self._request.gauged else np.zeros(0),
            {name: collect(probe)[None] > 0 for name, probe in self._rasters.items()},
        )

    def _run(self, steps: int, held: Mapping[Node, Array]) -> dict[Any, Array]:
        """Run on with these values held, and give every signal that the host reads."""
        sent, lines = self.layout.circuit.sent, self._loaded.inputs
        spikes = [
            (lines[sent[node].bank], step, self._senders[node].spikes(value))
            for step in range(self._step + 1, self._step + steps + 1)
            for node, value in held.items()
            if sent[node].bank in lines
        ]
        self._chip.host2chip(spikes, [])
        try:
            self._chip.run_steps(steps)
        except SimulationError as error:
            raise ChipLimitError(
                f"A sum outgrew the chip's 23 bits ({error}), so a part was driven far past its "
                "range. The backend 'ideal' will name it; declare a greater load or length."
            ) from None
        self._step += steps
        values = self._decoder(self._chip.collect_probe_output(self._probes[""]))
        return values | {sent[node]: np.tile(value[:, None], steps) for node, value in held.items()}

    def _peaks(self, currents: Array) -> Array:
        gauged, ensembles = self._request.gauged, self.layout.circuit.ensembles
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

    def _disconnect(self) -> None:
        if self._chip is not None:
            self._chip.close()
        self._chip = None

    def close(self) -> None:
        self._disconnect()
        if self._hosted:
            self._hosted.close()


class Physical(Emulated):
    """The same model on a board, through Intel's NxSDK. Each trial loads it afresh."""

    def _require(self) -> None:
        super()._require()
        from nengo_loihi import hardware

        if not hardware.HAS_NXSDK:
            raise CogvsaError(
                "The backend 'loihi-chip' needs a Loihi board and Intel's NxSDK, which is not "
                "installed. For the emulator, use the backend 'loihi'."
            )

    def _connect(self, seed: int) -> Any:
        from nengo_loihi import hardware

        board = hardware.HardwareInterface(
            self._loaded.model, use_snips=False, seed=seed, n_chips=self.layout.chips
        )
        board.connect()
        return board


def _opposites(bank: Bank) -> Array:
    """A living neuron of each sign in each unit. Inhibition cancels in their difference."""
    assert bank.lost is not None
    firsts = [(~bank.lost & (bank.signs == sign)).argmax(axis=1) for sign in (1, -1)]
    return (np.arange(bank.groups)[:, None] * bank.width + np.column_stack(firsts)).ravel()
