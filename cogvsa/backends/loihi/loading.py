"""A layout as a nengo-loihi model, with one block for each core."""

import math
from collections import defaultdict

import nengo_loihi
import numpy as np
from nengo_loihi.block import Axon, LoihiBlock, Synapse, SynapseConfig
from nengo_loihi.builder.validate import validate_model
from nengo_loihi.inputs import SpikeInput
from nengo_loihi.probe import LoihiProbe
from scipy import sparse

from cogvsa.backends.loihi.chip import CORE, DT, GRAIN, MOST_CURRENT, NOISE_EXPONENT, Bank, Link
from cogvsa.backends.loihi.placement import Core, Piece
from cogvsa.language.space import Array

#: One width for every address, since a core has room for few formats of synapse.
_ADDRESS = SynapseConfig.INDEX_BITS_MAP.index(int(math.log2(CORE["compartments"])))


class Loaded:
    """The `model`, in the chip's whole numbers, and the spike `inputs` of the banks on the host."""

    def __init__(self, cores: list[Core]) -> None:
        self.model = nengo_loihi.builder.Model(dt=DT, label="cogvsa")
        #: For each bank, its pieces, each with its block and its first compartment there.
        self._homes: dict[Bank, list[tuple[Piece, LoihiBlock, int]]] = defaultdict(list)
        self.inputs: dict[Bank, SpikeInput] = {}
        for core in cores:
            self._add_block(core)
        for bank, homes in self._homes.items():
            for piece, block, first in homes:
                for link in bank.links:
                    self._add_synapses(link, piece, block, first)
        validate_model(self.model)

    def probe(self, chosen: list[tuple[Bank, Array]], key: str) -> LoihiProbe:
        """Record the ``spiked`` or ``current`` of these compartments, each bank's in order."""
        places: dict[LoihiBlock, list[tuple[int, int]]] = defaultdict(list)
        column = 0
        for bank, compartments in chosen:
            for piece, block, first in self._homes[bank]:
                within = compartments - piece.start * bank.width
                for each in within[(within >= 0) & (within < piece.size)]:
                    places[block].append((first + each, column))
                    column += 1
        tables = [np.array(each) for each in places.values()]
        probe = LoihiProbe(
            list(places),
            key,
            slice=[table[:, 0] for table in tables],
            reindexing=np.argsort(np.concatenate(tables)[:, 1]),
        )
        self.model.add_probe(probe)
        return probe

    def _add_block(self, core: Core) -> None:
        block = LoihiBlock(core.used["compartments"], label=core.pieces[0].bank.part)
        cells, sizes = block.compartment, [piece.size for piece in core.pieces]
        banks = [piece.bank for piece in core.pieces]

        def each(values: list[int]) -> Array:
            return np.repeat(values, sizes).astype(np.int32)

        # The chip adds one to a current's decay, and counts the spike's own step as refractory.
        cells.decay_u = each([bank.current_decay - 1 for bank in banks])
        cells.decay_v = each([bank.voltage_decay for bank in banks])
        cells.refract_delay = each([bank.refractory + 1 for bank in banks])
        cells.vth = each([bank.threshold for bank in banks])
        cells.enable_noise = each([bank.noisy for bank in banks]).astype(bool)
        cells.bias = np.concatenate([bank.biases[a:b].ravel() for bank, a, b in core.pieces])
        cells.scale_u = cells.scale_v = False
        cells.vmin, cells.vmax = 0, MOST_CURRENT - 1
        cells.noise_exp, cells.noise_at_membrane = NOISE_EXPONENT, 1
        self.model.add_block(block)
        for piece, first in zip(core.pieces, np.cumsum([0, *sizes]).tolist(), strict=False):
            self._homes[piece.bank].append((piece, block, first))

    def _add_synapses(self, link: Link, piece: Piece, block: LoihiBlock, first: int) -> None:
        bank, start, stop = piece
        channels, begins, counts = link.runs(start, stop)
        table = link.weights[:, start:stop].tocsr()[channels].toarray()
        weights = np.kron(table, link.signs)
        if bank.lost is not None:
            weights[:, bank.lost[start:stop].ravel()] = 0
        offsets = np.arange(piece.size) // bank.width + start - begins[:, None]
        stored = (offsets >= 0) & (offsets < counts[:, None])
        for spacing in np.unique(link.spacing[channels]):
            rows = link.spacing[channels] == spacing
            kept = stored[rows]
            ends = np.cumsum([0, *kept.sum(axis=1)])
            entries = weights[rows][kept], first + kept.nonzero()[1], ends
            synapse = Synapse(int(rows.sum()), label=bank.role)
            synapse.set_weights(sparse.csr_matrix(entries, shape=(len(kept), block.n_neurons)))
            synapse.weights = [row.astype(np.int32) for row in synapse.weights]
            # The lowest of the 8 bits is spent on the sign.
            synapse.format(weight_exp=int(math.log2(spacing / GRAIN)) - 1, idx_bits=_ADDRESS)
            block.add_synapse(synapse)
            self._add_axons(link.source, channels[rows], synapse)

    def _add_axons(self, source: Bank, channels: Array, synapse: Synapse) -> None:
        by_channel = np.full(source.channels.max() + 1, -1, np.int32)
        by_channel[channels] = np.arange(len(channels))
        targets = by_channel[source.channels]
        if source not in self._homes:
            if source not in self.inputs:
                self.inputs[source] = SpikeInput(len(targets), label=source.part)
                self.model.add_input(self.inputs[source])
            _add_axon(self.inputs[source], targets, synapse)
            return
        for piece, block, first in self._homes[source]:
            own = targets[piece.start * source.width :][: piece.size]
            if (own >= 0).any():
                mapped = np.full(block.n_neurons, -1, np.int32)
                mapped[first : first + piece.size] = own
                _add_axon(block, mapped, synapse)


def _add_axon(source: LoihiBlock | SpikeInput, targets: Array, synapse: Synapse) -> None:
    axon = Axon(int((targets >= 0).sum()))
    axon.target = synapse
    axon.set_compartment_axon_map(targets)
    source.add_axon(axon)
