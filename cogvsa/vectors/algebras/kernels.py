"""Compiled loops for the discrete codes. Imported on first use, as Numba is slow to start."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import njit, types, vectorize
from numba.extending import intrinsic

from cogvsa.vectors.algebras.base import Array

_Decorator = Callable[[Callable[..., Any]], Callable[..., Array]]
_compiled = cast(_Decorator, njit(cache=True, nogil=True, error_model="numpy"))
_ufunc = cast(_Decorator, vectorize(cache=True))

#: 2**64 over the golden ratio: an odd multiplier that spreads each bit over the higher ones.
_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


@cast(_Decorator, intrinsic)
def _count_ones(context: Any, word: Any = None) -> Any:
    return types.int64(word), lambda context, builder, signature, args: builder.ctpop(args[0])


@_compiled
def _scramble(word: Any) -> Any:
    """A hash that settles ties.

    Coins that depend on the tie itself make a bundle repeatable and free of the order of its
    terms. One fixed tie-breaking vector would do that too, but would make all bundles alike.
    """
    word = (word + _MIX) * _MIX
    word = (word ^ word >> _HALF) * _MIX
    return word ^ word >> _HALF


@_ufunc
def settle_bits(won: Any, tied: Any) -> Any:
    """The bits that won, and about half of those that tied."""
    return won | tied & _scramble(tied)


@_ufunc
def majority_of_two(a: Any, b: Any) -> Any:
    return settle_bits(a & b, a ^ b)


@_ufunc
def distance(a: Any, b: Any) -> Any:
    """The number of bits in which two words differ."""
    return _count_ones(a ^ b)


@_compiled
def _add_bits(a: Any, b: Any, c: Any) -> Any:
    """64 full adders side by side: the sums and the carries."""
    return a ^ b ^ c, a & b | (a ^ b) & c


@_compiled
def _planes(n: int, width: int) -> Array:
    """Bit-sliced counts up to `n`: row p holds binary digit p of the count of every bit."""
    return np.zeros((int(np.log2(n)) + 2, width), np.uint64)


@_compiled
def _count_rows(planes: Array, rows: Array) -> None:
    n, width = rows.shape
    carry = np.empty(width, np.uint64)
    ones, twos = planes[0], planes[1]
    done = 0
    while done < n:
        # Four rows go through the two lowest digits together and leave one carry to pass up.
        if done + 4 <= n:
            for w in range(width):
                low, first = _add_bits(ones[w], rows[done, w], rows[done + 1, w])
                ones[w], second = _add_bits(low, rows[done + 2, w], rows[done + 3, w])
                twos[w], carry[w] = _add_bits(twos[w], first, second)
            lowest, done = 2, done + 4
        else:
            for w in range(width):
                carry[w] = rows[done, w]
            lowest, done = 0, done + 1
        for p in range(lowest, len(planes) - 1):
            for w in range(width):
                planes[p, w], carry[w] = planes[p, w] ^ carry[w], planes[p, w] & carry[w]


@_compiled
def _elect_bits(planes: Array, n: int) -> Array:
    """The bits that more than half of `n` rows had."""
    winners = np.empty(planes.shape[1], np.uint64)
    for w in range(len(winners)):
        above, equal = np.uint64(0), ~np.uint64(0)
        for p in range(len(planes) - 1, -1, -1):
            if n // 2 >> p & 1:
                equal &= planes[p, w]
            else:
                above |= equal & planes[p, w]
                equal &= ~planes[p, w]
        winners[w] = above if n % 2 else settle_bits(above, equal)
    return winners


@_compiled
def majority(rows: Array) -> Array:
    """The majority of each bit over the rows."""
    planes = _planes(len(rows), rows.shape[1])
    _count_rows(planes, rows)
    return _elect_bits(planes, len(rows))


@_compiled
def majority_of_ngrams(tables: Array, rows: Array) -> Array:
    """`Algebra.ngrams`, a few n-grams at a time."""
    n, _, width = tables.shape
    count = len(rows) - n + 1
    planes, bound = _planes(count, width), np.empty((16, width), np.uint64)
    for start in range(0, count, len(bound)):
        piece = bound[: count - start]
        piece[:] = 0
        for place in range(n):
            for i in range(len(piece)):
                row = rows[start + i + place]
                for w in range(width):
                    piece[i, w] ^= tables[place, row, w]
        _count_rows(planes, piece)
    return _elect_bits(planes, count)


@_compiled
def share_of_equal_bits(queries: Array, columns: Array, d: int) -> Array:
    """Each query against each key; the keys are columns, so that vector lanes run across them."""
    width, n = columns.shape
    shares = np.empty((len(queries), n))
    differing = np.empty(n, np.int64)
    for q in range(len(queries)):
        differing[:] = 0
        for w in range(width):
            word = queries[q, w]
            for key in range(n):
                differing[key] += _count_ones(word ^ columns[w, key])
        for key in range(n):
            shares[q, key] = (d - differing[key]) / d
    return shares


@_compiled
def share_of_equal_blocks(queries: Array, columns: Array) -> Array:
    """As `share_of_equal_bits`, for offsets."""
    blocks, n = columns.shape
    shares = np.zeros((len(queries), n))
    # Counting in bytes fills the vector lanes best; the counts are emptied before they overflow.
    equal = np.empty(n, np.uint8)
    for q in range(len(queries)):
        for start in range(0, blocks, 255):
            equal[:] = 0
            for block in range(start, min(start + 255, blocks)):
                offset = queries[q, block]
                for key in range(n):
                    equal[key] += offset == columns[block, key]
            for key in range(n):
                shares[q, key] += equal[key]
    shares /= blocks
    return shares


@_compiled
def _pick(block: Any, sum_of_tied: Any, count: Any) -> Any:
    """Which of a block's `count` tied offsets wins, counting from the lowest."""
    coin = _scramble(np.uint64(block * 65536 + sum_of_tied)) >> _HALF
    return np.int64(coin * np.uint64(count) >> _HALF)


@_ufunc
def mode_of_two(a: Any, b: Any, block: Any) -> Any:
    return np.uint8(max(a, b) if _pick(block, np.int64(a) + np.int64(b), 2) else min(a, b))


@_compiled
def count_offsets(rows: Array, weights: Array, block_size: int) -> Array:
    """The weight that the rows give to each offset of each block."""
    votes = np.zeros((rows.shape[1], block_size))
    for row in range(len(rows)):
        weight = weights[row]
        for block in range(rows.shape[1]):
            votes[block, rows[row, block]] += weight
    return votes


@_compiled
def elect_offsets(votes: Array, blocks_per_vector: int) -> Array:
    """The offset with the most votes in each row."""
    winners = np.zeros(len(votes), np.uint8)
    tied = np.zeros(votes.shape[1] + 1, np.uint8)
    for block in range(len(votes)):
        most = votes[block, 0]
        for offset in range(votes.shape[1]):
            most = max(most, votes[block, offset])
        count = sum_of_tied = 0
        for offset in range(votes.shape[1]):
            level = votes[block, offset] == most
            tied[count] = offset
            count += level
            sum_of_tied += level * offset
        winners[block] = tied[_pick(block % blocks_per_vector, sum_of_tied, count)]
    return winners
