"""The finished plan: addresses for the elements that survive, and instructions in stages."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import nengo
import numpy as np
from nengo.builder import Model, Signal

from ..kernels.tables import INSTRUCTION_SIZE, ONE, Code, Neuron
from .draft import At, Draft, HostCall, Instruction, padded
from .graph import Array, Graph, Role, Unit, as_array
from .operators import Lowering
from .packing import Packer
from .populations import Population
from .rows import row_instructions

_FILTER_PART = 2048
_CACHED_WEIGHTS = 5_000_000  # more than these come from main memory, and are worth prefetching


class Stage(NamedTuple):
    """Instructions that do not depend on each other, and the Python calls that follow them."""

    start: int
    stop: int
    calls: list[HostCall]


class Channel(NamedTuple):
    """Probes that are sampled together, side by side in one row."""

    period: float  #: in steps
    width: int
    #: Each probe's first column and shape.
    probes: dict[nengo.Probe, tuple[int, tuple[int, ...]]]


@dataclass(frozen=True)
class Plan:
    """Everything needed to run a model, for any number of trials and threads.

    `kernels.tables` describes the arrays. `values` and `cells` are one trial's initial state.
    """

    instructions: Array
    costs: Array
    stages: list[Stage]
    #: Whether two learning rules change the same weights, in the first stage.
    shares_weights: bool
    weights: Array
    coefficients: Array
    indices: Array
    values: Array
    cells: Array
    scratch_size: int
    channels: list[Channel]
    #: Where the signals that have memory of their own start among the values.
    addresses: dict[Signal, int]
    #: Those among them that are not float64.
    native: frozenset[Signal]
    cell_views: dict[Signal, list[tuple[int, range, float]]]
    #: Voltages whose cells are negative while the neuron is refractory.
    packed_voltages: frozenset[Signal]
    #: Base signals that change.
    variable: frozenset[Signal]


def make_plan(model: Model, fed: list[Signal]) -> Plan:
    """Lower a built model. The signals in `fed` are set from outside, not by their operators."""
    lowering = Lowering(model, fed)
    draft, graph, populations = lowering.draft, lowering.draft.graph, lowering.populations
    channels, recorded = _channels(model, lowering)
    others: list[Unit] = [*draft.instructions, *draft.host_calls]
    costs = np.repeat([1, 0], [len(populations.units), len(others)])
    _, depths = graph.depths([*populations.units, *others], 0, costs)
    graph.fold()
    lowering.add_host_calls(Packer(draft).pack(populations.units, depths[: len(populations.units)]))
    graph.fold()

    graph.matrix.sort_indices()
    address = _addresses(graph)
    stages = _stages(draft, address)
    for number, (channel, elements) in enumerate(zip(channels, recorded, strict=True)):
        sources, period = (
            draft.indices.add(address[elements]),
            draft.coefficients.add(channel.period),
        )
        operands = (sources, channel.width, period, number)
        stages[-1][0].append(
            Instruction(code=Code.RECORD, operands=operands, cost=channel.width / 2)
        )
    ordered = [instruction for instructions, _ in stages for instruction in instructions]
    table = np.zeros((len(ordered), INSTRUCTION_SIZE), np.int64)
    for row, instruction in zip(table, ordered, strict=True):
        words = [address[o.element] if isinstance(o, At) else o for o in instruction.operands]
        row[: 1 + len(words)] = [instruction.code, *words]
    table[table[:, 0] == Code.BLOCK, 10] = draft.weights.size > _CACHED_WEIGHTS
    ends = np.cumsum([len(instructions) for instructions, _ in stages]).tolist()

    values = np.zeros(padded(int(address.max()) + 1))
    values[ONE] = 1
    for signal, stored in draft.stored.items():
        if stored and signal not in fed:
            memory = values[address[stored.start] :][: len(stored)]
            memory = memory.view(signal.dtype) if signal in draft.native else memory
            memory[: signal.size] = signal.initial_value.ravel()
    read = {s.base for call in draft.host_calls for s in call.operator.reads}
    pinned = {base: draft.bases[base] for base in read if not draft.is_constant(base)}
    return Plan(
        instructions=table,
        costs=np.array([instruction.cost for instruction in ordered]),
        shares_weights=draft.shares_weights,
        stages=[
            Stage(end - len(instructions), end, calls)
            for end, (instructions, calls) in zip(ends, stages, strict=True)
        ],
        weights=_without_denormals(draft.weights.join()),
        coefficients=draft.coefficients.join(),
        indices=draft.indices.join(),
        values=values,
        cells=draft.cells.join(),
        scratch_size=draft.scratch_size,
        channels=channels,
        addresses={
            signal: int(address[elements.start])
            for signal, elements in (pinned | draft.stored | draft.parts).items()
            if elements
        },
        native=frozenset(draft.native),
        cell_views=draft.cell_views,
        packed_voltages=frozenset(
            unit.states["voltage"]
            for unit in populations.units
            if isinstance(unit, Population) and unit.model.code == Neuron.LIF
        ),
        variable=frozenset(draft.writers),
    )


def _channels(model: Model, lowering: Lowering) -> tuple[list[Channel], list[Array]]:
    by_period = defaultdict(list)
    for probe in model.probes:
        period = 1.0 if probe.sample_every is None else max(probe.sample_every / model.dt, 1.0)
        by_period[period].append(probe)
    channels, recorded = [], []
    for period, probes in by_period.items():
        places, parts, width = {}, [], 0
        for probe in probes:
            signal = model.sig[probe]["in"]
            places[probe] = (width, signal.shape)
            parts.append(as_array(lowering.probed(signal)))
            width += len(parts[-1])
        channels.append(Channel(period, width, places))
        recorded.append(np.concatenate(parts))
    return channels, recorded


def _addresses(graph: Graph) -> Array:
    """Each element's place among a trial's values, or -1. States come last, then their drives."""
    kept = np.isin(graph.roles, (Role.PINNED, Role.SOURCE))
    kept[graph.matrix.indices] = True
    kept[graph.states] = False
    order = np.concatenate([np.flatnonzero(kept), graph.states, graph.drives])
    address = np.full(graph.size, -1)
    address[order] = np.arange(len(order))
    return address


def _stages(draft: Draft, address: Array) -> list[tuple[list[Instruction], list[HostCall]]]:
    graph = draft.graph
    units: list[Instruction | HostCall] = [*draft.instructions, *draft.host_calls]
    costs = np.array([isinstance(unit, HostCall) or bool(unit.writes) for unit in units], int)
    row_levels, unit_levels = graph.depths(list(units), 1, costs)
    rows = np.flatnonzero(
        (address >= 0) & np.isin(graph.roles, (Role.FREE, Role.PINNED, Role.DRIVE))
    )
    rows = rows[np.diff(graph.matrix.indptr)[rows] > 0]  # an empty row stays zero
    rows = rows[np.argsort(address[rows])]
    levels = row_levels[rows]
    count = max(levels.max(initial=0), unit_levels.max(initial=0)) + 2
    stages: list[tuple[list[Instruction], list[HostCall]]] = [([], []) for _ in range(count)]
    stages[0][0].append(Instruction(operands=(draft.coefficients.add(draft.dt),)))
    for level in np.unique(levels):
        stages[level][0].extend(row_instructions(draft, rows[levels == level], address))
    for unit, level in zip(units, unit_levels.tolist(), strict=True):
        if isinstance(unit, HostCall):
            stages[level][1].append(unit)
        else:
            stages[level][0].append(unit)
    decays = draft.coefficients.add(graph.decays)
    for first in range(0, len(graph.states), _FILTER_PART):
        size = min(_FILTER_PART, len(graph.states) - first)
        operands = (At(graph.states[first]), At(graph.drives[first]), size, decays + first)
        stages[-1][0].append(Instruction(code=Code.FILTER, operands=operands, cost=0.15 * size))
    return stages


def _without_denormals(weights: Array) -> Array:
    """The far tails of a Gaussian profile would otherwise slow every step on some processors."""
    for first in range(0, len(weights), 2**16):
        part = weights[first : first + 2**16]
        part[np.abs(part) < 1e-30] = 0
    return weights
