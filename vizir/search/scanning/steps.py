"""What a step of a scan does with a chunk of rows.

A step may measure one dimension, and then calls its `finish` by address. So a process compiles and loads only
the kinds of step that its queries use. No arithmetic here may be reordered: every row must round alike.
"""

from functools import cache

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import kernel
from vizir.kernels.memory import array_at
from vizir.kernels.vectors import Vector, vector_at
from vizir.measures.block import MOST_ROWS, call_block_kernel

# `column` is a place in a block's table of addresses, where 0 stands for a descriptor that its rows lack.
AXIS_FIELDS = [("kernel", "i8"), ("query", "i8"), ("column", "i8"), ("typical", "f4")]
AXIS = np.dtype(AXIS_FIELDS, align=True)
# A group that is added in several rounds keeps its sums at `saved` in the workspace. `unseen` is the most
# that later rounds can add to them, and `unseen_before` is that of the previous round, if there was one.
STEP = np.dtype(
    [
        *AXIS_FIELDS,
        *((name, "f4") for name in ("weight", "low", "high", "gamma")),
        ("prunes", "i4"),
        *((name, "i8") for name in ("finish", "tests", "test_count")),
        *((name, "i4") for name in ("saved", "unseen_before", "unseen")),
    ],
    align=True,
)
# A condition is a list of tests, read from its end. Each sends a row on to an earlier one, or to a verdict.
TEST = np.dtype(
    [*AXIS_FIELDS, ("low", "f4"), ("high", "f4"), ("slot", "i4"), ("inside", "i4"), ("outside", "i4")],
    align=True,
)
ACCEPT, REJECT = -1, -2
NO_LIMIT = 2**31 - 2

LANES = 16
CHUNK = MOST_ROWS
SHARED_CHUNK = 1024  # Rows that stay in the cache while several steps read them.
# The workspace of a scan, in 32-bit words. Its parts are padded, and do not share cache sets.
_PART = CHUNK + 17 * LANES
ROWS, SCORES, RAW, GROUP, KEPT, WORKSPACE = 0, _PART, 2 * _PART, 3 * _PART, 4 * _PART, 4 * _PART + LANES

FINISH = "void(intp, intp, intp, intp, intp)"
_FARTHEST = 1e30
_LANE_NUMBERS = np.arange(LANES, dtype=np.int32)
_TESTED_TOGETHER = 256
_WOBBLE = 1e-5  # Rounding keeps `_decayed` from falling steadily, by less than this.
_UNIT = 2.0**-30
_FULL_RISE = 1 - 1 / np.e
_LOG2_E, _LN_2 = float(np.log2(np.e)), float(np.log(2))


@kernel(inline=True)
def measure(
    kernel_at: int, query_at: int, column: int, columns_at: int, rows_at: int, count: int, raw_at: int
) -> None:
    column_at = array_at(columns_at, column + 1, np.int64)[column]
    if column_at:
        call_block_kernel(kernel_at, query_at, column_at, rows_at, count, raw_at)
    else:
        raw = array_at(raw_at, count, np.float32)
        for position in range(len(raw)):
            raw[position] = _FARTHEST


@kernel(inline=True)
def scaled(raw: Array, position: int, typical: float) -> Vector:
    scaled_distances: Vector = scale(vector_at(raw, position, LANES), typical)
    return scaled_distances


@kernel(inline=True)
def scale(raw: Vector, typical: float) -> Vector:
    # In this order, a plugin's NaN counts as far away.
    distance = raw.minimum(_FARTHEST).maximum(0)
    return distance / (distance + typical).maximum(1.0 if typical == 0 else 0.0)


@cache
def adding(exponential: bool, bounded: bool) -> int:
    """Adds a dimension's share to the scores, and keeps the hopeful rows that lie within its bounds."""

    @kernel
    def add_share(step_at: int, work_at: int, count: int, limit: int, _: int) -> None:
        step, work = array_at(step_at, 1, STEP)[0], array_at(work_at, WORKSPACE, np.int32)
        raw = array_at(work_at + 4 * RAW, CHUNK, np.float32)
        typical, weight, low, high, kept = step["typical"], step["weight"], step["low"], step["high"], 0
        for position in range(0, count, LANES):
            distance = scaled(raw, position, typical)
            share = _rounded_up((risen(distance) if exponential else distance) * weight)
            scores = vector_at(work, SCORES + position, LANES) + share
            wanted = scores <= limit
            if bounded:
                wanted = wanted & (distance >= low) & (distance <= high)
            kept += keep(work, position, count, scores, wanted, kept)
        work[KEPT] = kept

    return add_share.address(FINISH)


@cache
def gathering(exponential: bool, only_repels: bool) -> int:
    """Adds a dimension's share to the sum of the current group. `KernelSum` explains `only_repels`."""

    @kernel
    def gather_share(step_at: int, work_at: int, count: int, _: int, __: int) -> None:
        step, work = array_at(step_at, 1, STEP)[0], array_at(work_at, WORKSPACE, np.int32)
        raw = array_at(work_at + 4 * RAW, CHUNK, np.float32)
        typical, weight = step["typical"], step["weight"]
        for position in range(0, count, LANES):
            distance = scaled(raw, position, typical)
            if only_repels:
                distance = (vector_at(raw, position, LANES) < _FARTHEST).where(distance, 0)
            share = _rounded_up((risen(distance) if exponential else distance) * weight)
            (vector_at(work, GROUP + position, LANES) + share).store(work, GROUP + position)
        work[KEPT] = count

    return gather_share.address(FINISH)


@cache
def closing() -> int:
    """Brings the current group's share of the scores up to date, and keeps the hopeful rows."""

    @kernel
    def close_group(step_at: int, work_at: int, count: int, limit: int, _: int) -> None:
        step, work = array_at(step_at, 1, STEP)[0], array_at(work_at, WORKSPACE, np.int32)
        gamma, weight, kept = step["gamma"], step["weight"], 0
        unseen_before, unseen = step["unseen_before"], step["unseen"]
        saved = array_at(work_at + 4 * step["saved"], SHARED_CHUNK, np.int32)
        earlier = array_at(work_at + 4 * RAW, CHUNK, np.int32)
        if unseen_before:
            for position in range(count):
                earlier[position] = saved[work[ROWS + position] & (SHARED_CHUNK - 1)]
                work[GROUP + position] += earlier[position]
        if unseen:
            for position in range(count):
                saved[work[ROWS + position] & (SHARED_CHUNK - 1)] = work[GROUP + position]
        for position in range(0, count, LANES):
            total = vector_at(work, GROUP + position, LANES)
            (total & 0).store(work, GROUP + position)
            scores = vector_at(work, SCORES + position, LANES) + _least_share(total, unseen, gamma, weight)
            if unseen_before:
                scores = scores - _least_share(
                    vector_at(earlier, position, LANES), unseen_before, gamma, weight
                )
            kept += keep(work, position, count, scores, scores <= limit, kept)
        work[KEPT] = kept

    return close_group.address(FINISH)


@cache
def testing() -> int:
    """Keeps the hopeful rows that pass a condition. A dimension is measured once some row waits for it."""

    @kernel
    def test_condition(step_at: int, work_at: int, count: int, limit: int, columns_at: int) -> None:
        step, work = array_at(step_at, 1, STEP)[0], array_at(work_at, WORKSPACE, np.int32)
        tests, slots, kept = array_at(step["tests"], step["test_count"], TEST), step["column"], 0
        distances = np.empty(slots * _TESTED_TOGETHER, np.float32)
        notes = np.empty(_TESTED_TOGETHER + slots, np.int32)  # Each row's next test, then who is measured.
        for first in range(0, count, _TESTED_TOGETHER):
            size = min(_TESTED_TOGETHER, count - first)
            for place in range(len(notes)):
                notes[place] = len(tests) - 1 if place < size else REJECT
            for number in range(len(tests) - 1, -1, -1):
                test = tests[number]
                start, low, high = test["slot"] * _TESTED_TOGETHER, test["low"], test["high"]
                for position in range(0, size, LANES):
                    upcoming = vector_at(notes, position, LANES)
                    waiting = upcoming >= number
                    if not waiting.count():
                        continue
                    if notes[_TESTED_TOGETHER + test["slot"]] == REJECT:
                        notes[_TESTED_TOGETHER + test["slot"]] = ACCEPT
                        rows_at, out_at = (
                            work_at + 4 * (ROWS + first),
                            np.intp(distances.ctypes.data) + 4 * start,
                        )
                        measure(
                            test["kernel"], test["query"], test["column"], columns_at, rows_at, size, out_at
                        )
                        for place in range(start, start + size, LANES):
                            scaled(distances, place, test["typical"]).store(distances, place)
                    distance = vector_at(distances, start + position, LANES)
                    inside = (distance >= low) & (distance <= high)
                    onward = inside.where((upcoming & 0) + test["inside"], test["outside"])
                    waiting.where(onward, upcoming).store(notes, position)
            for position in range(0, size, LANES):
                scores = vector_at(work, SCORES + first + position, LANES)
                wanted = (scores <= limit) & (vector_at(notes, position, LANES) >= ACCEPT)
                kept += keep(work, first + position, count, scores, wanted, kept)
        work[KEPT] = kept

    return test_condition.address(FINISH)


@kernel(inline=True)
def keep(work: Array, position: int, count: int, scores: Vector, wanted: Vector, kept: int) -> int:
    if kept == position <= count - LANES and wanted.count() == LANES:  # Early steps drop nothing.
        scores.store(work, SCORES + position)
        return LANES
    wanted = wanted & (vector_at(_LANE_NUMBERS, 0, LANES) < count - position)
    vector_at(work, ROWS + position, LANES).compress(wanted).store(work, ROWS + kept)
    scores.compress(wanted).store(work, SCORES + kept)
    return wanted.count()


@kernel(inline=True)
def _least_share(total: Vector, unseen: int, gamma: float, weight: float) -> Vector:
    """A group's share if nothing is `unseen`, and otherwise no more than that share will be."""
    nearness = _decayed((total + (unseen if weight < 0 else 0)).astype(np.float32) * _UNIT * gamma)
    share: Vector = _rounded_up(nearness * -weight + max(weight, np.float32(0)))
    return share - (int(abs(weight) * _WOBBLE) + 2 if unseen else 0)


@kernel(inline=True)
def _rounded_up(values: Vector) -> Vector:
    """Rounding up keeps a score of 0 for equal rows alone."""
    whole = values.astype(np.int32)
    return (whole.astype(np.float32) < values).where(whole + 1, whole)


@kernel(inline=True)
def risen(distance: Vector) -> Vector:
    rest: Vector = _decayed(distance)
    return ((1 - rest) / _FULL_RISE).minimum(1)


@kernel(inline=True)
def _decayed(x: Vector) -> Vector:
    """e^(−x) for x ≥ 0, within 2e-7. The C library's is not vectorised, and differs between machines."""
    x = x.minimum(60)
    halvings = (x * _LOG2_E + 0.5).astype(np.int32)
    r = halvings.astype(np.float32) * _LN_2 - x
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return (series * ((127 - halvings) << 23).reinterpret(np.float32)).minimum(1)
