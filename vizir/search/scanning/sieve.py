"""The first step of a scan: it drops the rows whose sketches show that they cannot win.

It leaves the scores alone, so the rows that it keeps are measured as they would be without it.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import Block
from vizir.kernels.jit import kernel
from vizir.kernels.memory import array_at, stack_array
from vizir.kernels.vectors import Vector, vector_at
from vizir.measures.sketch import Sketch
from vizir.search.plan import WHOLE
from vizir.search.scanning.axes import Axes, Columns
from vizir.search.scanning.pooling import pool_count
from vizir.search.scanning.steps import (
    AXIS_FIELDS,
    CHUNK,
    FINISH,
    KEPT,
    LANES,
    NO_LIMIT,
    RAW,
    ROWS,
    SCORES,
    STEP,
    WORKSPACE,
    keep,
    measure,
    risen,
    scale,
)
from vizir.search.scanning.tiles import COMPARISON, Tiles, least_distances, sketch_of_query, usable_sketch

_TILED_AFTER = 32  # Scans of a column. Making its tiles takes about as long as they would have saved these.
_SMALLEST_TILED = 4096  # Rows of a block.
_PART = np.dtype([*AXIS_FIELDS, ("weight", "f4"), *COMPARISON])
# What follows the columns in a block's table of addresses. After a chunk of which most rows were kept, `rest`
# chunks go unsifted, and each time more.
_STATE = np.dtype([(name, "i8") for name in ("parts", "count", "rest", "resting")])
_MOST_PARTS = 32
_SPARSEST = 10  # Tiles are measured whole, so the exact steps are faster for under one row in this many.
_ROUNDING = 1e-5 * WHOLE  # More than float32 can add to a bound or take from a score.


@dataclass
class _Demand:
    scans: int = 0
    tiles: Tiles | None = None


# By descriptor and sketch. Tiles live as long as their block, which most writes to the library leave alone.
_demands: WeakKeyDictionary[Block, dict[tuple[str, str], _Demand]] = WeakKeyDictionary()


class Sieve:
    """One scan's sieve. It owns the memory that its tables point to."""

    def __init__(self, axes: Axes, weights: dict[int, float]) -> None:
        self._axes, self._weights = axes, weights
        sketches = ((number, usable_sketch(axes.measures[number])) for number in weights if weights[number])
        usable = [(number, sketch) for number, sketch in sketches if sketch]
        # The bounds that hide the most are the first to be replaced by distances.
        usable.sort(key=lambda pair: weights[pair[0]] * (pool_count(pair[1].length) / pair[1].length - 1))
        self._sketches = dict(usable[:_MOST_PARTS])
        self._queries: dict[int, Array | None] = {}
        self._memory: list[Array] = []
        self._blocks = 0
        self.is_used = False

    def table(self, block: Block, columns: Columns, scans: int) -> Array:
        """The addresses for the steps of a block, which `scans` are about to read."""
        parts = []
        for number, sketch in self._sketches.items() if len(block) >= _SMALLEST_TILED else ():
            tiles = self._tiles(block, columns, number, sketch, scans)
            if tiles and (query := self._query(number)) is not None:
                comparison = tiles.comparison(query, sketch.unit, self._memory)
                parts.append((*self._axes.entries[number], self._weights[number] * WHOLE, *comparison))
        self._blocks += 1
        self.is_used |= bool(parts)
        self._memory.append(np.array(parts, _PART))
        return np.array([*columns.table.tolist(), self._memory[-1].ctypes.data, len(parts), 0, 0], np.int64)

    def _tiles(self, block: Block, columns: Columns, number: int, sketch: Sketch, scans: int) -> Tiles | None:
        place = self._axes.entries[number][2]
        if (column := columns.arrays[place]) is None:
            return None
        key = self._axes.spellings[place], sketch.kernel.fingerprint
        demand = _demands.setdefault(block, {}).setdefault(key, _Demand())
        # Each block waits one scan more than the last, so that no single search pays for all of them.
        if demand.tiles is None and demand.scans + scans >= _TILED_AFTER + self._blocks:
            demand.scans = 0  # Other threads go on without tiles meanwhile.
            demand.tiles = Tiles(sketch, column)
        demand.scans += 1
        return demand.tiles

    def _query(self, number: int) -> Array | None:
        if number not in self._queries:
            axes = self._axes
            self._queries[number] = sketch_of_query(axes.measures[number], axes.dimensions[number].query)
        return self._queries[number]


@cache
def sifting(exponential: bool) -> int:
    """The step's `column` is the number of columns in a table of addresses."""

    @kernel(inline=True)
    def share(part: Any, raw: Vector) -> Any:
        distance = scale(raw, part["typical"])
        return (risen(distance) if exponential else distance) * part["weight"]

    @kernel(inline=True)
    def refined(part: Any, work_at: int, count: int, highest: float, columns_at: int) -> int:
        """Replaces one part of the bounds by its true share, and keeps the rows that are still hopeful."""
        work, raw_at = array_at(work_at, WORKSPACE, np.int32), work_at + 4 * RAW
        raw, least, kept = array_at(raw_at, CHUNK, np.float32), stack_array(CHUNK, np.float32), 0
        for position in range(count):
            row = work[ROWS + position]
            least[position] = least_distances(part, row & -LANES)[row & (LANES - 1)]
        measure(part["kernel"], part["query"], part["column"], columns_at, work_at + 4 * ROWS, count, raw_at)
        for position in range(0, count, LANES):
            gain = share(part, vector_at(raw, position, LANES)) - share(
                part, vector_at(least, position, LANES)
            )
            bounds = vector_at(work, SCORES + position, LANES).reinterpret(np.float32) + gain
            kept += keep(work, position, count, bounds.reinterpret(np.int32), bounds <= highest, kept)
        return kept

    @kernel
    def sift(step_at: int, work_at: int, count: int, limit: int, columns_at: int) -> None:
        step, work = array_at(step_at, 1, STEP)[0], array_at(work_at, WORKSPACE, np.int32)
        state = array_at(columns_at + 8 * step["column"], 1, _STATE)[0]
        parts = array_at(state["parts"], state["count"], _PART)
        start, stop = work[ROWS] & -LANES, work[ROWS + count - 1] + 1
        work[KEPT] = count
        state["resting"] -= 1
        if not len(parts) or state["resting"] >= 0 or limit == NO_LIMIT or count * _SPARSEST < stop - start:
            return
        least, zeros = array_at(work_at + 4 * RAW, CHUNK, np.float32), vector_at(work, ROWS, LANES) & 0
        for first in range(start, stop, LANES):
            total = zeros.astype(np.float32)
            for number in range(len(parts)):
                total = total + share(parts[number], least_distances(parts[number], first))
            total.store(least, first - start)
        if count < stop - start:
            for position in range(count):
                least[position] = least[np.uintp(work[ROWS + position] - start)]
        kept, highest = 0, limit + _ROUNDING
        for position in range(0, count, LANES):
            bounds = vector_at(least, position, LANES)
            if (bounds <= highest).count():
                kept += keep(work, position, count, bounds.reinterpret(np.int32), bounds <= highest, kept)
        if 2 * kept > count:
            state["resting"] = state["rest"] = 2 * state["rest"] + 1
        else:
            state["rest"] = 0
            for number in range(len(parts)):
                kept = refined(parts[number], work_at, kept, highest, columns_at)
        for position in range(0, kept, LANES):
            zeros.store(work, SCORES + position)
        work[KEPT] = kept

    return sift.address(FINISH)
