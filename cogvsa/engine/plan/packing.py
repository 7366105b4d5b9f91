"""Packing populations into the lanes of the neuron kernels."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from nengo.builder import Signal
from nengo.builder.neurons import SimNeurons

from ..identity import Identities
from ..kernels.tables import ONE, WIDTH, Code, Neuron
from .draft import At, Draft, Instruction, padded
from .graph import Array, Role
from .linear import in_strips
from .neuron_models import NeuronModel
from .populations import HostPopulation, Population

_LANE_LIMIT = 4  # most inputs, and most outputs, of an ensemble that shares a block
_LANE_HEIGHT = 256  # most neurons in a lane
_WIDE_SIZE = 1024  # most neurons in one instruction


class _Piece(NamedTuple):
    population: Population
    start: int
    stop: int


class Packer:
    """Writes the instructions, weights and initial cells of populations into a draft."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._identities = draft, Identities()

    def pack(self, units: list[Population | HostPopulation], depths: Array) -> list[SimNeurons]:
        """Turn the populations into instructions, and return the merged ones left for Python.

        The graph must be folded. Populations of equal depth do not feed each other within a step.
        """
        graph = self._draft.graph
        blocks: dict[tuple[Any, ...], list[_Piece]] = defaultdict(list)
        hosted: dict[tuple[int, int], list[HostPopulation]] = defaultdict(list)
        for unit, depth in zip(units, depths.tolist(), strict=True):
            for elements in unit.reads + unit.writes:
                assert isinstance(elements, range)
                graph.assign(elements, Role.FREE)
            if isinstance(unit, HostPopulation):
                hosted[depth, self._identities.of(unit.operator.neurons)].append(unit)
                continue
            self._encode_current(unit)
            shape = (max(len(unit.inputs), 1), max(len(unit.outputs), 1))
            if max(shape) <= _LANE_LIMIT and unit.current is None and not unit.exports:
                blocks[depth, unit.model, *shape] += _pieces(unit, _LANE_HEIGHT)
            else:
                for piece in _pieces(unit, _WIDE_SIZE):
                    self._add_wide(piece)
        for (_, _, inputs, outputs), pieces in blocks.items():
            pieces.sort(key=lambda piece: piece.start - piece.stop)
            for first in range(0, len(pieces), WIDTH):
                lanes = pieces[first : first + WIDTH]
                if len(lanes) > 3:
                    self._add_block(lanes, inputs, outputs)
                else:
                    for piece in lanes:
                        self._add_wide(piece)
        return [self._merge(group) for group in hosted.values()]

    def _encode_current(self, population: Population) -> None:
        """A current that comes from a few values, as inhibition does, is a few more encoders."""
        if population.current is None:
            return
        matrix, size = self._draft.graph.matrix, len(population.current)
        bounds = matrix.indptr[population.current.start : population.current.stop + 1]
        terms = slice(bounds[0], bounds[-1])
        sources, columns = np.unique(matrix.indices[terms], return_inverse=True)
        if len(sources) > _LANE_LIMIT and 4 * len(columns) < size * len(sources):
            return
        extra = np.zeros((size, len(sources)))
        extra[np.repeat(np.arange(size), np.diff(bounds)), columns] = matrix.data[terms]
        if len(sources) and sources[0] == ONE:
            population.bias = population.bias + extra[:, 0]
            sources, extra = sources[1:], extra[:, 1:]
        population.encoders = np.hstack([population.encoders, extra])
        population.inputs += sources.tolist()
        population.current = None

    def _place_states(self, piece: _Piece, cells: Array, start: int, stride: int) -> None:
        """Write the piece's initial state to `cells`, which lie at `start` with this stride."""
        population, size = piece.population, piece.stop - piece.start
        for layer, (name, unit) in enumerate(population.model.states):
            if signal := population.states.get(name):
                cells[layer, :size] = signal.initial_value[piece.start : piece.stop] / unit
                first = start + layer * cells.shape[1] * stride
                self._draft.cell_views.setdefault(signal, []).append(
                    (piece.start, range(first, first + size * stride, stride), unit)
                )

    def _add_block(self, lanes: list[_Piece], n_inputs: int, n_outputs: int) -> None:
        draft, graph, model = self._draft, self._draft.graph, lanes[0].population.model
        rows = lanes[0].stop - lanes[0].start
        weights = np.zeros((WIDTH, 1 + n_inputs + n_outputs, rows), np.float32)
        cells = np.zeros((len(model.states), rows, WIDTH), np.float32)
        inputs = graph.add(n_inputs * WIDTH, Role.PINNED)
        outputs = graph.add(n_outputs * WIDTH, Role.SOURCE)
        links: list[tuple[int, int]] = []
        for lane, piece in enumerate(lanes):
            population, start, stop = piece
            own = weights[lane, :, : stop - start]
            own[0] = population.bias[start:stop]
            own[1 : 1 + len(population.inputs)] = population.encoders[start:stop].T
            own[1 + n_inputs :][: len(population.outputs)] = population.decoders[:, start:stop]
            self._place_states(piece, cells[:, :, lane], draft.cells.size + lane, WIDTH)
            links += zip(inputs[lane::WIDTH], population.inputs, strict=False)
            links += zip(population.outputs, outputs[lane::WIDTH], strict=False)
        graph.link(*np.array(links, np.int64).reshape(-1, 2).T)
        weights[:, 1 + n_inputs :] *= model.amplitude
        draft.need_scratch(rows * WIDTH)
        tables = self._tables(model, weights.transpose(2, 1, 0), cells)
        ports = (At(inputs.start), n_inputs, At(outputs.start), n_outputs)
        draft.instructions.append(
            Instruction(
                reads=[inputs],
                writes=[outputs],
                code=Code.BLOCK,
                operands=(*tables, rows, *ports),
                cost=rows * (_row_cost(model) + 0.4 * (n_inputs + n_outputs)),
            )
        )

    def _add_wide(self, piece: _Piece) -> None:
        draft, graph = self._draft, self._draft.graph
        population, start, stop = piece
        model, count, size = population.model, stop - start, padded(stop - start)
        inputs = draft.pinned_copy(np.array(population.inputs, np.int64))
        outputs = graph.add(padded(len(population.outputs)), Role.SOURCE)
        graph.link(population.outputs, outputs[: len(population.outputs)])
        current = exported = range(0)
        if population.current is not None:
            current = graph.add(size, Role.PINNED)
            graph.link(current[:count], population.current[start:stop])
        layers = [("", model.amplitude), *(model.states if any(population.exports) else ())]
        if population.exports:
            exported = graph.add(len(layers) * size, Role.SOURCE)
            for layer, (name, unit) in enumerate(layers):
                if name in population.exports:
                    targets = population.exports[name][start:stop]
                    graph.link(targets, exported[layer * size :][:count], float(unit))
        encoders = np.column_stack([population.bias[start:stop], population.encoders[start:stop]])
        weights = np.zeros(size * (1 + len(inputs) + len(outputs)), np.float32)
        weights[: size * (1 + len(inputs))] = in_strips(encoders).ravel()
        decoders = weights[size * (1 + len(inputs)) :].reshape(size, len(outputs))
        decoders[:count, : len(population.outputs)] = population.decoders[:, start:stop].T
        decoders *= model.amplitude
        cells = np.zeros((len(model.states), size), np.float32)
        self._place_states(piece, cells, draft.cells.size, 1)
        draft.need_scratch(size + max(size, len(inputs)))
        ports = (_at(inputs), len(inputs), _at(outputs), len(outputs), _at(current), _at(exported))
        row_cost = _row_cost(model) + 2 + 0.8 * len(inputs) + 0.1 * len(outputs)
        draft.instructions.append(
            Instruction(
                reads=[inputs, current],
                writes=[outputs, exported],
                code=Code.WIDE,
                operands=(
                    *self._tables(model, weights, cells),
                    size // WIDTH,
                    *ports,
                    len(layers) - 1,
                ),
                cost=20 + size / WIDTH * row_cost,
            )
        )

    def _tables(self, model: NeuronModel, weights: Array, cells: Array) -> tuple[int, ...]:
        pool = self._draft.weights
        return (
            model.code,
            pool.share(model.parameters),
            pool.share(weights),
            self._draft.cells.add(cells),
        )

    def _merge(self, group: list[HostPopulation]) -> SimNeurons:
        draft, first = self._draft, group[0].operator
        merged = [
            Signal(np.concatenate([signal.initial_value for signal in signals]), name="neurons")
            for signals in zip(
                *(unit.operator.reads + unit.operator.sets for unit in group), strict=True
            )
        ]
        current, output = merged[:2]
        draft.writers[current] = []
        currents, results = draft.elements(current), [draft.store(signal) for signal in merged[1:]]
        start = 0
        for unit in group:
            part = slice(start, start + unit.operator.J.size)
            draft.graph.link(currents[part], unit.reads[0])
            for targets, result, signal in zip(
                unit.writes, results, unit.operator.sets, strict=True
            ):
                draft.graph.link(targets, result[part])
                draft.parts[signal] = result[part]
            start = part.stop
        state = {name: merged[1 + index] for name, index in first.state_idxs.items()}
        # As in Nengo's optimiser, merged neurons draw from the first one's generator.
        return SimNeurons(first.neurons, current, output, state=state | first.state_extra)


def _pieces(population: Population, limit: int) -> list[_Piece]:
    size = len(population.bias)
    length = size if size <= limit else padded(-(-size // -(-size // limit)))
    return [_Piece(population, i, min(i + length, size)) for i in range(0, size, length)]


def _row_cost(model: NeuronModel) -> float:
    return 2.7 if model.code in (Neuron.LIF, Neuron.RECTIFIED, Neuron.SPIKING_RECTIFIED) else 8.0


def _at(elements: range) -> At | int:
    return At(elements.start) if elements else 0
