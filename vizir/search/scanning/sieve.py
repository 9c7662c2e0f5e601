"""The first step of a scan in a batch: it drops the rows whose sketches show that they cannot win.

It leaves the scores alone, so the rows that it keeps are measured as they would be without it.
"""

from functools import cache

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import kernel
from vizir.kernels.memory import array_at
from vizir.kernels.vectors import vector_at
from vizir.search.plan import WHOLE
from vizir.search.scanning.axes import Axes
from vizir.search.scanning.steps import (
    FINISH,
    GROUP,
    KEPT,
    LANES,
    NO_LIMIT,
    ROWS,
    SHARED_CHUNK,
    STEP,
    WORKSPACE,
    keep,
    risen,
    scale,
)
from vizir.search.scanning.tiles import least_distances, sketch_of_query

# `seat` is a place in a block's table of addresses.
_PART = np.dtype([("seat", "i8"), *((name, "f4") for name in ("error", "unit", "typical", "weight"))])
_MOST_PARTS = 32
_FEWEST_ROWS = SHARED_CHUNK // 5  # A tile is measured whole, so the exact steps are faster for fewer.
_ROUNDING = 1e-5 * WHOLE  # More than float32 can add to a bound or take from a score.


class Sieve:
    """A seat at a tile for each of its `sketches` must follow the columns in a block's table of addresses."""

    def __init__(self, axes: Axes, weights: dict[int, float]) -> None:
        self.sketches: dict[int, Array] = {}
        parts = []
        for number in list(weights)[:_MOST_PARTS]:
            dimension = axes.dimensions[number]
            if sketch := sketch_of_query(axes.measures[number], dimension.query):
                seat = len(axes.spellings) + len(self.sketches)
                self.sketches[number], error, unit = sketch
                parts.append((seat, error, unit, dimension.typical, weights[number] * WHOLE))
        self.parts = np.array(parts, _PART)


@cache
def sifting(exponential: bool) -> int:
    """The step's `tests` are the parts of a sieve."""

    @kernel
    def sift(step_at: int, work_at: int, count: int, limit: int, columns_at: int) -> None:
        step, work = array_at(step_at, 1, STEP)[0], array_at(work_at, WORKSPACE, np.int32)
        work[KEPT] = count
        if count < _FEWEST_ROWS or limit == NO_LIMIT:
            return
        # It borrows the sums of a group, which are zeros between steps.
        least = array_at(work_at + 4 * GROUP, SHARED_CHUNK, np.float32)
        start, highest = work[ROWS] & -SHARED_CHUNK, limit + _ROUNDING
        parts = array_at(step["tests"], step["test_count"], _PART)
        for number in range(len(parts)):
            part = parts[number]
            seat_at = array_at(columns_at, part["seat"] + 1, np.int64)[part["seat"]]
            if not seat_at:
                continue
            gaps = least_distances(seat_at, start)
            error, unit, typical, weight = part["error"], part["unit"], part["typical"], part["weight"]
            for first in range(0, SHARED_CHUNK, LANES):
                distance = scale((vector_at(gaps, first, LANES) - error) * unit, typical)
                share = (risen(distance) if exponential else distance) * weight
                (vector_at(least, first, LANES) + share).store(least, first)
        if count < SHARED_CHUNK:
            for position in range(count):
                least[position] = least[work[ROWS + position] - start]
        kept, zeros = 0, vector_at(work, ROWS, LANES) & 0
        for position in range(0, count, LANES):
            hopeful = vector_at(least, position, LANES) <= highest
            if hopeful.count():
                kept += keep(work, position, count, zeros, hopeful, kept)
        for position in range(0, SHARED_CHUNK, LANES):
            zeros.store(work, GROUP + position)
        work[KEPT] = kept

    return sift.address(FINISH)
