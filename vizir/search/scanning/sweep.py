"""The pass over a block: chunk by chunk, every scan takes its steps while the rows are in the cache."""

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import kernel
from vizir.kernels.memory import array_at
from vizir.kernels.vectors import vector_at
from vizir.measures.block import call_block_kernel
from vizir.search.scanning.steps import (
    KEPT,
    LANES,
    NO_LIMIT,
    RAW,
    ROWS,
    SCORES,
    STEP,
    WORKSPACE,
    measure,
    scaled,
)

# One scan's part in a pass. All but the counts, the size and `found` are addresses, and `mask` may be 0.
# `tally` has two counters for each step: the rows that it touched and those that it kept.
TASK = np.dtype(
    [
        (name, "i8")
        for name in (
            *("steps", "step_count", "pinned", "pinned_count", "heap", "heap_size"),
            *("columns", "mask", "limit", "tally", "found"),
        )
    ]
)
ROW_BITS = 2**31 - 1
_MEASURED_TOGETHER = 256
_FIRST_CHUNK = 256
_LANE_NUMBERS = np.arange(LANES, dtype=np.int32)


@kernel
def sweep(tasks: Array, spans: Array, chunk: int, workspace: int) -> None:
    """Fills each task's heap with the keys of its best rows, and sets `found` to their number.

    `spans` has the start and stop of each run of rows to be scanned.

    Keys sort by score, then pinned rows before others, then by row. No row scores above the task's limit,
    which falls as good rows are found, and which the passes over other blocks share.
    """
    memory = np.empty(workspace + LANES, np.int32)
    work_at = (np.intp(memory.ctypes.data) + 63) & -64
    work = array_at(work_at, WORKSPACE, np.int32)
    for position in range(WORKSPACE):
        work[position] = 0
    for start, stop in _chunks(spans, chunk):
        for number in range(len(tasks)):
            task = tasks[number]
            steps, limit = (
                array_at(task["steps"], task["step_count"], STEP),
                array_at(task["limit"], 1, np.int64),
            )
            tally = array_at(task["tally"], 2 * len(steps), np.int64)
            count = _list_rows(task["mask"], start, stop - start, work)
            for index in range(len(steps)):
                if not count:
                    break
                step = steps[index]
                if step["kernel"]:
                    rows_at, raw_at = work_at + 4 * ROWS, work_at + 4 * RAW
                    measure(
                        step["kernel"],
                        step["query"],
                        step["column"],
                        task["columns"],
                        rows_at,
                        count,
                        raw_at,
                    )
                step_at, highest = (
                    task["steps"] + index * steps.itemsize,
                    limit[0] if step["prunes"] else NO_LIMIT,
                )
                call_block_kernel(step["finish"], step_at, work_at, count, highest, task["columns"])
                tally[2 * index] += count
                count = np.intp(work[KEPT])
                tally[2 * index + 1] += count
            heap = array_at(task["heap"], task["heap_size"], np.int64)
            pinned = array_at(task["pinned"], task["pinned_count"], np.int64)
            for position in range(count):
                key = np.int64(work[SCORES + position]) << 32 | 1 << 31 | np.int64(work[ROWS + position])
                for place in range(len(pinned)):
                    if pinned[place] == work[ROWS + position]:
                        key &= ~(1 << 31)
                task["found"] = _offer(heap, task["found"], key)
            if task["found"] == len(heap) and heap[0] >> 32 < limit[0]:
                limit[0] = heap[0] >> 32
    memory[0] = 0  # Numba frees an array after its last use.


@kernel
def coordinates(axes: Array, columns_at: int, rows: Array, out: Array) -> None:
    """Gives each of the `uint32` rows a row of `out`, with its scaled distance along every axis."""
    raw = np.empty(_MEASURED_TOGETHER, np.float32)
    for first in range(0, len(rows), _MEASURED_TOGETHER):
        count = min(_MEASURED_TOGETHER, len(rows) - first)
        rows_at, raw_at = np.intp(rows.ctypes.data) + 4 * first, np.intp(raw.ctypes.data)
        for number in range(len(axes)):
            axis = axes[number]
            measure(axis["kernel"], axis["query"], axis["column"], columns_at, rows_at, count, raw_at)
            for position in range(0, count, LANES):
                scaled(raw, position, axis["typical"]).store(raw, position)
            for position in range(count):
                out[first + position, number] = raw[position]


@kernel(inline=True)
def _chunks(spans: Array, chunk: int) -> list[tuple[int, int]]:
    """They grow to `chunk` rows, so that few are measured before there is a limit.

    They are cut at multiples of their size, since tiles and saved sums are laid out by those.
    """
    chunks, size = [], _FIRST_CHUNK
    for span in range(len(spans)):
        start = spans[span, 0]
        while start < spans[span, 1]:
            stop = min((start // size + 1) * size, spans[span, 1])
            chunks.append((start, stop))
            start, size = stop, min(2 * size, chunk)
    return chunks


@kernel(inline=True)
def _list_rows(mask_at: int, start: int, count: int, work: Array) -> int:
    for position in range(0, count, LANES):
        rows = vector_at(_LANE_NUMBERS, 0, LANES) + (start + position)
        rows.store(work, ROWS + position)
        (rows & 0).store(work, SCORES + position)
    if mask_at:
        mask, kept = array_at(mask_at + start, count, np.uint8), np.uintp(ROWS)
        for position in range(count):
            work[kept] = start + position
            kept += np.uintp(mask[position])
        count = np.intp(kept) - ROWS  # type: ignore[assignment]
    return count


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
