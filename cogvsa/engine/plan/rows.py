"""Packing the graph's sparse rows for the kernels."""

import numpy as np

from ..kernels.tables import BAND, GROUP, ONE, Code
from .draft import Draft, Instruction, padded
from .graph import Array, spread

_PART = 1024  # terms and rows, or bands of them, in one instruction


def row_instructions(draft: Draft, rows: Array, address: Array) -> list[Instruction]:
    """Instructions for independent rows, given in the order of their addresses."""
    matrix = draft.graph.matrix
    starts = matrix.indptr[rows].astype(np.int64)
    lengths = matrix.indptr[rows + 1] - starts
    # A row continues the one before if its target and all its sources lie one further on.
    continues = np.zeros(len(rows), bool)
    continues[1:] = (np.diff(address[rows]) == 1) & (np.diff(lengths) == 0)
    alike = np.flatnonzero(continues)
    sources = address[matrix.indices[spread(starts[alike], lengths[alike])]]
    earlier = address[matrix.indices[spread(starts[alike - 1], lengths[alike])]]
    continues[np.repeat(alike, lengths[alike])[sources != earlier + 1]] = False
    firsts = np.flatnonzero(~continues)
    banded = np.zeros(len(rows), bool)
    banded[spread(firsts, np.diff(firsts, append=len(rows)) // BAND * BAND)] = True
    bands = _parts(rows[banded].reshape(-1, BAND), 2 * lengths[banded][::BAND])
    others = _parts(rows[~banded], lengths[~banded])
    return [_bands(draft, part, address) for part in bands] + [
        _groups(draft, part, address) for part in others
    ]


def _parts(rows: Array, lengths: Array) -> list[Array]:
    numbers = np.cumsum(lengths + 1) // _PART
    return np.split(rows, 1 + np.flatnonzero(np.diff(numbers))) if len(rows) else []


def _bands(draft: Draft, rows: Array, address: Array) -> Instruction:
    matrix = draft.graph.matrix
    starts = matrix.indptr[rows].astype(np.int64)
    lengths = matrix.indptr[rows[:, 0] + 1] - starts[:, 0]
    heads = np.cumsum(lengths + 2) - lengths - 2
    terms = np.repeat(starts, lengths, axis=0) + spread(0 * lengths, lengths)[:, None]
    indices = np.empty(len(terms) + 2 * len(rows), np.int64)
    indices[heads], indices[heads + 1] = lengths, address[rows[:, 0]]
    indices[spread(heads + 2, lengths)] = address[matrix.indices[terms[:, 0]]]
    operands = (draft.indices.add(indices), draft.coefficients.add(matrix.data[terms]), len(rows))
    return Instruction(code=Code.BAND, operands=operands, cost=0.8 * len(indices))


def _groups(draft: Draft, rows: Array, address: Array) -> Instruction:
    """Rows of like length go in groups; the last row repeats to fill the last group."""
    matrix = draft.graph.matrix
    rows = rows[np.argsort(matrix.indptr[rows + 1] - matrix.indptr[rows], kind="stable")]
    rows = rows[np.minimum(np.arange(padded(len(rows), GROUP)), len(rows) - 1)]
    starts = matrix.indptr[rows].astype(np.int64)
    lengths = matrix.indptr[rows + 1] - starts
    longest = lengths[GROUP - 1 :: GROUP]
    before = GROUP * (np.cumsum(longest) - longest)
    heads = before + (1 + GROUP) * np.arange(len(longest))
    coefficients = np.zeros(GROUP * longest.sum())
    indices = np.full(len(coefficients) + (1 + GROUP) * len(longest), ONE)
    group, lane = np.divmod(np.arange(len(rows)), GROUP)
    indices[heads] = longest
    indices[heads[group] + 1 + lane] = address[rows]
    terms = spread(starts, lengths)
    within = GROUP * (terms - np.repeat(starts, lengths)) + np.repeat(lane, lengths)
    owner = np.repeat(group, lengths)
    coefficients[before[owner] + within] = matrix.data[terms]
    indices[heads[owner] + 1 + GROUP + within] = address[matrix.indices[terms]]
    operands = (draft.indices.add(indices), draft.coefficients.add(coefficients), len(longest))
    return Instruction(code=Code.SPARSE, operands=operands, cost=0.4 * len(indices))
