"""The kernels of the exact scan.

A term is one descriptor's distance to one example. Its share of a row's score is a whole number of
2⁻³⁰ths, so a score is the same in whatever order the terms are added, and on every peer.
"""

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import kernel
from vizir.kernels.memory import array_at
from vizir.kernels.vectors import vector_at
from vizir.measures.block import call_block_kernel

WHOLE = 2**30
# A `column` of 0 stands for a descriptor that the rows lack, and costs the term's full weight.
TERM = np.dtype([("kernel", "i8"), ("query", "i8"), ("column", "i8"), ("typical", "f4"), ("weight", "f4")])
_CHUNK = 4096
_LANES = 16
_ROW_BITS = 2**31 - 1
_FARTHEST = np.float32(1e30)


@kernel
def best_rows(
    terms: Array, mask_at: int, first: int, end: int, pinned: Array, limit: Array, heap: Array
) -> int:
    """Fills `heap` with the keys of the best rows from `first` to `end`, and returns their number.

    Keys sort by score, then `pinned` rows before others, then by row. No row scores above `limit[0]`,
    which falls as good rows are found, and which scans of other blocks and threads may share.
    """
    rows, scores, raw = np.empty(_CHUNK, np.uint32), np.empty(_CHUNK, np.int32), np.empty(_CHUNK, np.float32)
    found = 0
    for start in range(first, end, _CHUNK):
        count = _list_rows(mask_at, start, min(start + _CHUNK, end), rows, scores)
        for term in range(len(terms)):
            _add_term(terms[term], rows, count, raw, scores)
            count = _drop_hopeless(rows, scores, count, np.int32(limit[0]))
        for position in range(count):
            key = np.int64(scores[position]) << 32 | 1 << 31 | np.int64(rows[position])
            for row in pinned:
                if row == rows[position]:
                    key &= ~(1 << 31)
            found = _offer(heap, found, key)
        if found == len(heap) and heap[0] >> 32 < limit[0]:
            limit[0] = heap[0] >> 32
    return found


def split_keys(keys: Array) -> tuple[Array, Array]:
    """The rank (score and pinning) and the row of each key."""
    return keys >> 31, (keys & _ROW_BITS).astype(np.uint32)


@kernel
def term_shares(terms: Array, rows: Array) -> Array:
    """The share of every term, in rows of the result, for the given rows of a block."""
    shares, raw = np.empty((len(terms), len(rows)), np.int32), np.empty(len(rows), np.float32)
    for term in range(len(terms)):
        for position in range(len(rows)):
            shares[term, position] = 0
        _add_term(terms[term], rows, len(rows), raw, shares[term])
    return shares


@kernel(inline=True)
def _list_rows(mask_at: int, start: int, end: int, rows: Array, scores: Array) -> int:
    count = end - start
    for position in range(count):
        rows[position] = start + position
        scores[position] = 0
    if mask_at:
        mask, kept = array_at(mask_at + start, count, np.uint8), np.uintp(0)
        for position in range(count):
            rows[kept] = start + position
            kept += np.uintp(mask[position])
        count = np.intp(kept)  # type: ignore[assignment]
    return count


@kernel(inline=True)
def _add_term(term: Array, rows: Array, count: int, raw: Array, scores: Array) -> None:
    weight, typical = term["weight"], term["typical"]
    if term["column"] == 0:
        for position in range(count):
            scores[position] += np.int32(np.ceil(weight))
    elif count:
        call_block_kernel(
            term["kernel"], term["query"], term["column"], rows.ctypes.data, count, raw.ctypes.data
        )
        for position in range(count):
            # A plugin's NaN counts as far away. Rounding up keeps 0 for equal rows alone.
            distance = max(raw[position], np.float32(0)) if raw[position] < _FARTHEST else _FARTHEST
            scores[position] += np.int32(np.ceil(weight * (distance / (distance + typical))))


@kernel(inline=True)
def _drop_hopeless(rows: Array, scores: Array, count: int, limit: int) -> int:
    kept, whole = 0, count - count % _LANES
    for position in range(0, whole, _LANES):
        some_rows, some_scores = vector_at(rows, position, _LANES), vector_at(scores, position, _LANES)
        hopeful = some_scores <= limit
        some_rows.compress(hopeful).store(rows, kept)
        some_scores.compress(hopeful).store(scores, kept)
        kept += hopeful.count()
    for position in range(whole, count):
        score = scores[position]
        rows[kept], scores[kept] = rows[position], score
        kept += score <= limit
    return kept


@kernel(inline=True)
def _offer(heap: Array, size: int, key: int) -> int:
    """`heap[:size]` keeps the smallest keys, with the largest of them first."""
    if size < len(heap):
        position = size
        while position and heap[(position - 1) // 2] < key:
            heap[position] = heap[(position - 1) // 2]
            position = (position - 1) // 2
        heap[position] = key
        return size + 1
    if key < heap[0]:
        position = 0
        while 2 * position + 1 < size:
            child = 2 * position + 1
            if child + 1 < size and heap[child + 1] > heap[child]:
                child += 1
            if heap[child] <= key:
                break
            heap[position] = heap[child]
            position = child
        heap[position] = key
    return size
