"""Lowering of the linear operators and of synapses."""

from typing import Any

import numpy as np
from nengo.builder import Operator
from nengo.builder.neurons import SimNeurons
from nengo.builder.operator import Copy, DotInc, ElementwiseInc, Reset, SparseDotInc
from nengo.synapses import LinearFilter
from nengo.transforms import SparseMatrix
from scipy import sparse

from ..kernels.tables import WIDTH, Code
from .draft import At, Draft, Instruction, finite, padded
from .graph import Array, Elements, Role, as_array, proportional_rows

_SMALL = 512  # a matrix with fewer terms is cheaper as rows than as a stage of its own
_THIN = 4  # with this few columns, a matrix into neurons should stay visible as extra encoders
_DENSE_SPEEDUP = 12  # time for a term of a row over time for an entry of a dense matrix
_PART = 16384  # entries in one instruction: they stay in the cache while all trials use them


def is_linear(op: Operator, draft: Draft) -> bool:
    """Whether `op` is one of Nengo's linear operators in a form that `lower_linear` knows."""
    kind = type(op)
    if kind is Reset:
        return True
    if kind is Copy:
        if op.src_slice is None and op.dst_slice is None:
            return bool(op.src.shape == op.dst.shape)
        return bool(op.src.ndim == op.dst.ndim == 1 and (op.inc or op.dst_slice is None))
    if kind is ElementwiseInc:
        fits = op.X.shape == op.Y.shape and (op.A.shape == op.Y.shape or op.A.size == 1)
        return fits and draft.is_constant(op.A)
    if kind is DotInc or kind is SparseDotInc:
        matrix = op.A
        fits = matrix.shape == (op.Y.size, op.X.size)
        return fits and (draft.is_constant(matrix) or not (matrix.is_view or matrix.sparse))
    return False


def lower_linear(op: Operator, draft: Draft) -> None:
    kind, graph = type(op), draft.graph
    if kind is Reset:
        if op.value:
            draft.add_constant(draft.elements(op.dst), op.value)
    elif kind is Copy:
        targets, sources = draft.elements(op.dst), draft.read(op.src)
        if op.dst_slice is not None:
            targets = as_array(targets)[op.dst_slice]
        if op.src_slice is not None:
            sources = as_array(sources)[op.src_slice]
        graph.link(targets, sources)
    elif kind is ElementwiseInc:
        gains = finite(op.A)
        graph.link(
            draft.elements(op.Y), draft.read(op.X), gains if gains.size > 1 else gains.item()
        )
    elif not draft.is_constant(op.A):
        _lower_learned(op, draft)
    elif op.A.sparse:
        _lower_sparse(op, draft)
    else:
        matrix = finite(op.A).reshape(op.A.shape)
        _lower_matrix(draft, draft.elements(op.Y), matrix, draft.read(op.X))


def distinct_rows(draft: Draft, targets: Elements, matrix: Array) -> tuple[Elements, Array]:
    """Drop rows that are multiples of others, and feed their targets from the rows that remain."""
    leaders, factors = proportional_rows(matrix)
    kept, numbers = np.unique(leaders, return_inverse=True)
    if len(kept) == len(matrix):
        return targets, matrix
    distinct = draft.graph.add(len(kept))
    draft.graph.link(targets, distinct.start + numbers, factors)
    return distinct, matrix[kept]


def _suits_rows(matrix: Array) -> bool:
    terms, (rows, columns) = np.count_nonzero(matrix), matrix.shape
    return bool(
        terms < _SMALL or columns <= _THIN or terms * _DENSE_SPEEDUP < padded(rows) * columns
    )


def _lower_matrix(draft: Draft, targets: Elements, matrix: Array, sources: Elements) -> None:
    graph = draft.graph
    if not _suits_rows(matrix):
        # Mutual inhibition is one value nearly everywhere: a sum, and a few corrections.
        common = float(np.median(matrix[-1]))
        if common and np.count_nonzero(matrix != common) * _DENSE_SPEEDUP < matrix.size:
            total = graph.add(1).start
            graph.link(np.full(len(sources), total), sources)
            graph.link(targets, np.full(len(targets), total), common)
            matrix = matrix - common
    if not _suits_rows(matrix):
        # The Fourier transforms around a binding network repeat each row or column.
        targets, matrix = distinct_rows(draft, targets, matrix)
        leaders, factors = proportional_rows(matrix.T)
        kept, numbers = np.unique(leaders, return_inverse=True)
        merged = graph.add(len(kept))
        graph.link(merged.start + numbers, sources, factors)
        sources, matrix = merged, matrix[:, kept]
    if _suits_rows(matrix):
        i, j = np.nonzero(matrix)
        graph.link(as_array(targets)[i], as_array(sources)[j], matrix[i, j])
        return
    rows, columns = matrix.shape
    inputs, outputs = draft.pinned_copy(sources), graph.add(padded(rows), Role.SOURCE)
    graph.link(targets, outputs[:rows])
    start = draft.weights.share(in_strips(matrix))
    draft.need_scratch(columns)
    height = padded(max(_PART // columns, 2 * WIDTH))
    for row in range(0, rows, height):
        part = outputs[row : row + height]
        operands = (start + row * columns, At(inputs.start), columns, At(part.start))
        draft.instructions.append(
            Instruction(
                reads=[inputs],
                writes=[part],
                code=Code.DENSE,
                operands=(*operands, len(part) // WIDTH),
                cost=0.045 * len(part) * columns,
            )
        )


def in_strips(matrix: Array) -> Array:
    """`matrix` as float32 strips of sixteen rows, each stored column by column."""
    rows, columns = matrix.shape
    full = np.zeros((padded(rows), columns), np.float32)
    full[:rows] = matrix
    return full.reshape(-1, WIDTH, columns).transpose(0, 2, 1)


def _lower_sparse(op: DotInc, draft: Draft) -> None:
    graph, given = draft.graph, op.A.initial_value
    matrix = sparse.csr_array(given.allocate() if isinstance(given, SparseMatrix) else given)
    targets, sources = draft.elements(op.Y), draft.read(op.X)
    writers = draft.writers.get(op.X.base, ())
    spikes = any(type(writer) is SimNeurons and writer.neurons.spiking for writer in writers)
    if not spikes or matrix.nnz < _PART:
        terms = matrix.tocoo()
        graph.link(
            as_array(targets)[terms.row], as_array(sources)[terms.col], terms.data.astype(float)
        )
        return
    rows, columns = matrix.shape
    inputs, outputs = graph.add(padded(columns), Role.PINNED), graph.add(rows, Role.SOURCE)
    graph.link(inputs[:columns], sources)
    graph.link(targets, outputs)
    # Each part scans all the spikes, so it should find some terms for each.
    height = padded(rows // int(np.clip(matrix.nnz // (16 * columns), 1, 8)) + 1)
    for row in range(0, rows, height):
        part, block = outputs[row : row + height], matrix[row : row + height].tocsc()
        block.resize(len(part), len(inputs))
        indices = draft.indices.add(np.concatenate([block.indptr, block.indices]))
        ports = (At(inputs.start), len(inputs), At(part.start), len(part))
        draft.instructions.append(
            Instruction(
                reads=[inputs],
                writes=[part],
                code=Code.SCATTER,
                operands=(indices, draft.coefficients.add(block.data), *ports),
                cost=0.1 * block.nnz + columns,
            )
        )


def _lower_learned(op: DotInc, draft: Draft) -> None:
    rows, columns = op.A.shape
    matrix = draft.read(op.A)
    assert isinstance(matrix, range)
    if op.A not in draft.stored:
        matrix = draft.pinned_copy(matrix)
    inputs, outputs = draft.pinned_copy(draft.read(op.X)), draft.graph.add(rows, Role.SOURCE)
    draft.graph.link(draft.elements(op.Y), outputs)
    height = max(_PART // columns, 1)
    for row in range(0, rows, height):
        part, entries = outputs[row : row + height], matrix[row * columns :][: height * columns]
        draft.instructions.append(
            Instruction(
                reads=[inputs] if op.A in draft.learned else [inputs, entries],
                writes=[part],
                code=Code.PRODUCT,
                operands=(At(entries.start), At(inputs.start), columns, At(part.start), len(part)),
                cost=0.1 * len(entries) + len(part),
            )
        )


def is_linear_filter(process: Any) -> bool:
    kind = type(process)
    return (
        isinstance(process, LinearFilter)
        and kind.make_step is LinearFilter.make_step
        and kind.make_state is LinearFilter.make_state
    )


def filter_key(synapse: LinearFilter) -> tuple[Any, ...]:
    """Equal for synapses that filter alike, and far quicker than comparing the synapses."""
    return (
        type(synapse),
        synapse.num.tobytes(),
        synapse.den.tobytes(),
        synapse.analog,
        synapse.method,
    )


class Filters:
    """Lowers linear synapses to states of the graph."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._systems: dict[tuple[Any, ...], tuple[Array, ...]] = {}

    def lower(
        self, synapse: LinearFilter, inputs: Elements, old: Elements | None, new: Elements | None
    ) -> None:
        """Add the output before this step's input to `old`, and the output after it to `new`."""
        graph, size, key = self._draft.graph, len(inputs), filter_key(synapse)
        if key not in self._systems:
            self._systems[key] = tuple(map(np.asarray, synapse._get_ss(self._draft.dt)))
        a, b, c, d = self._systems[key]
        through = float(d.item())
        if len(a) == 1 and not through:
            decay, gain = a.item(), b.item() * c.item()
            state, drive = graph.add_states(size, decay)
            graph.link(drive, inputs, gain)
            if old is not None:
                graph.link(old, state)
            if new is not None:
                graph.link(new, state, decay)
                graph.link(new, inputs, gain)
            return
        layers = [graph.add_states(size, 0.0) for _ in a]
        output = graph.add(size)
        graph.link(output, inputs, through)
        for i, (state, drive) in enumerate(layers):
            following = graph.add(size)
            graph.link(following, inputs, float(b[i, 0]))
            for j, (other, _) in enumerate(layers):
                graph.link(following, other, float(a[i, j]))
            graph.link(drive, following)
            # Nengo reads a filter without feedthrough after advancing it, and any other before.
            graph.link(output, state if through else following, float(c[0, i]))
        if old is not None:
            state, drive = graph.add_states(size, 0.0)
            graph.link(drive, output)
            graph.link(old, state)
        if new is not None:
            graph.link(new, output)
