"""The first step of a scan: it drops the rows whose sketches show that they cannot win.

It leaves the scores alone, so the rows that it keeps are measured as they would be without it.
"""

from functools import cache
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import Block
from vizir.kernels.jit import kernel
from vizir.kernels.memory import array_at, stack_array
from vizir.kernels.vectors import Vector, vector_at
from vizir.measures.sketch import Sketch
from vizir.search.plan import WHOLE
from vizir.search.scanning.axes import Axes, Columns
from vizir.search.scanning.steps import (
    AXIS_FIELDS,
    CHUNK,
    FINISH,
    KEPT,
    LANES,
    RAW,
    ROWS,
    SCORES,
    STEP,
    WORKSPACE,
    keep,
    measure,
    risen,
    scaled,
)
from vizir.search.scanning.tile_cache import tiles_of
from vizir.search.scanning.tiles import (
    COMPARISON,
    TILE,
    least_distance,
    least_distances,
    sketch_of_query,
    usable_sketch,
)

_SMALLEST_TILED = 4096  # Rows of a block.
_PART = np.dtype([*AXIS_FIELDS, ("weight", "f4"), ("high", "f4"), *COMPARISON])
# What follows the columns in a block's table of addresses. After a chunk of which most rows were kept, `rest`
# rows go unsifted, and each time more.
_STATE = np.dtype([(name, "i8") for name in ("parts", "count", "rest", "resting")])
_MOST_PARTS = 32
_SPARSEST = 10  # Tiles are measured whole, so the exact steps are faster for under one row in this many.
_ROUNDING = 1e-5  # More than float32 can add to a bound, or take from a score or a scaled distance.
_FEW = 16  # Once only one row in this many is hopeful, further tiles cost more than measuring those.
_SMALLEST_TYPICAL = 1e-20  # Scaling a bound of 0 must not divide by 0.


class Sieve:
    """One scan's sieve. It owns the memory that its tables point to.

    `terms` has the weight and the highest scaled distance of each dimension, in the order of the plan.
    """

    def __init__(self, axes: Axes, terms: dict[int, tuple[float, float]]) -> None:
        self._axes, self._terms = axes, terms
        self.sketches: dict[int, tuple[Sketch, Array]] = {}
        for number, (weight, high) in terms.items():
            bound, dimension = axes.measures[number], axes.dimensions[number]
            if (
                (weight or high < 1)
                and dimension.typical > _SMALLEST_TYPICAL
                and len(self.sketches) < _MOST_PARTS
                and (sketch := usable_sketch(bound))
                and (query := sketch_of_query(bound, dimension.query)) is not None
            ):
                self.sketches[number] = sketch, query
        self._memory: list[Array] = []
        self.row_bytes = 0  # Of all its tiles, in the block where they take the most.

    def table(self, block: Block, columns: Columns) -> Array:
        """The addresses for the steps of a block."""
        parts, row_bytes = [], 0
        for number, (sketch, query) in self.sketches.items() if len(block) >= _SMALLEST_TILED else ():
            entry, (weight, high) = self._axes.entries[number], self._terms[number]
            identity = columns.identities[entry[2]]
            if identity in block.columns and (tiles := tiles_of(block, identity, sketch)):
                comparison = tiles.comparison(query, sketch.unit, self._memory)
                parts.append((*entry, weight * WHOLE, high + _ROUNDING, *comparison))
                row_bytes += tiles.row_bytes
        self.row_bytes = max(self.row_bytes, row_bytes)
        self._memory.append(table := np.array(parts, _PART))
        return np.array([*columns.table.tolist(), table.ctypes.data, len(parts), 0, 0], np.int64)


@cache
def sifting(exponential: bool) -> int:
    """The step's `column` is the number of columns in a table of addresses."""

    @kernel(inline=True)
    def share(part: Any, distance: Vector) -> Any:
        """Of a scaled distance. It is infinite beyond the bounding cube."""
        amount = (risen(distance) if exponential else distance) * part["weight"]
        return (distance <= part["high"]).where(amount, np.inf)

    @kernel(inline=True)
    def least_share(part: Any, least: Vector) -> Any:
        return share(part, least / (least + part["typical"] / part["unit"]))

    @kernel(inline=True)
    def add_bounds(part: Any, start: int, stop: int, highest: float, bounds: Array) -> int:
        """Adds one part to the bounds of these rows, and counts the rows that are still hopeful."""
        hopeful = 0
        for first in range(start, stop, TILE):
            total = vector_at(bounds, first - start, TILE) + least_share(part, least_distances(part, first))
            total.store(bounds, first - start)
            hopeful += (total <= highest).count()
        return hopeful

    @kernel(inline=True)
    def refined(
        part: Any, is_bounded: bool, work_at: int, count: int, highest: float, columns_at: int
    ) -> int:
        """Puts the true share of one part into the bounds, and keeps the rows that are still hopeful."""
        if not count:
            return 0
        work, raw_at = array_at(work_at, WORKSPACE, np.int32), work_at + 4 * RAW
        raw, least, kept = array_at(raw_at, CHUNK, np.float32), stack_array(CHUNK, np.float32), 0
        measure(part["kernel"], part["query"], part["column"], columns_at, work_at + 4 * ROWS, count, raw_at)
        for position in range(count):
            least[position] = least_distance(part, work[ROWS + position]) if is_bounded else 0
        for position in range(0, count, LANES):
            gain = share(part, scaled(raw, position, part["typical"]))
            gain = gain - least_share(part, vector_at(least, position, LANES))
            bounds = vector_at(work, SCORES + position, LANES).reinterpret(np.float32) + gain
            kept += keep(work, position, count, bounds.reinterpret(np.int32), bounds <= highest, kept)
        return kept

    @kernel
    def sift(step_at: int, work_at: int, count: int, limit: int, columns_at: int) -> None:
        step, work = array_at(step_at, 1, STEP)[0], array_at(work_at, WORKSPACE, np.int32)
        state = array_at(columns_at + 8 * step["column"], 1, _STATE)[0]
        parts = array_at(state["parts"], state["count"], _PART)
        start, stop = work[ROWS] & -TILE, work[ROWS + count - 1] + 1
        work[KEPT] = count
        state["resting"] -= count
        if not len(parts) or state["resting"] > 0 or count * _SPARSEST < stop - start:
            return
        bounds, highest = array_at(work_at + 4 * RAW, CHUNK, np.float32), limit + _ROUNDING * WHOLE
        zeros = vector_at(work, ROWS, LANES) & 0
        for position in range(0, stop - start + TILE, LANES):
            zeros.store(work, RAW + position)
        bounded, hopeful = 0, stop - start
        while bounded < len(parts) and hopeful * _FEW > stop - start:
            hopeful = add_bounds(parts[bounded], start, stop, highest, bounds)
            bounded += 1
        if hopeful and count < stop - start:
            for position in range(count):
                bounds[position] = bounds[np.uintp(work[ROWS + position] - start)]
        kept = 0
        for position in range(0, count if hopeful else 0, LANES):
            least = vector_at(bounds, position, LANES)
            kept += keep(work, position, count, least.reinterpret(np.int32), least <= highest, kept)
        if 2 * kept > count:
            state["resting"] = state["rest"] = 2 * state["rest"] + count
        else:
            state["rest"] = 0
            for turn in range(bounded, bounded + len(parts)):  # First those of which nothing is known yet.
                part = parts[turn % len(parts)]
                kept = refined(part, turn >= len(parts), work_at, kept, highest, columns_at)
        for position in range(0, kept, LANES):
            zeros.store(work, SCORES + position)
        work[KEPT] = kept

    return sift.address(FINISH)
