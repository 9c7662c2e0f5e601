"""The sketches of a chunk of rows, rounded to bytes and transposed once for all the scans of a batch.

A row kernel spends most of its time adding up the lanes of a register. In a tile each lane is another row, so
there is nothing to add up, and one instruction compares 64 bytes.
"""

import platform
from functools import cache
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import intrinsic, kernel
from vizir.kernels.memory import array_at, stack_array
from vizir.kernels.vectors import padded, row_at, vector_at
from vizir.measures.block import call_block_kernel
from vizir.measures.bound import BoundMeasure
from vizir.measures.sketch import Sketch
from vizir.search.scanning.steps import LANES, SHARED_CHUNK

# `errors` has how far rounding has moved each sketch. `gaps` has the results for the queries at `compared`.
_HEADER = np.dtype(
    [
        (name, "i8")
        for name in ("column", "size", "filler", "comparer", "words", "errors", "gaps", "start", "compared")
    ]
)
_SEAT = np.dtype([(name, "i8") for name in ("tile", "queries", "place")])
_TOGETHER = 4  # Queries. Reading a tile takes longer than comparing it with one.
_SIGNATURE = "void(intp, intp, intp, intp, intp)"
_CACHE_LINE = 64
_LONGEST_SKETCH = 256
_ROUNDING = 0.1  # More than float32 can move a sketch or a distance, in units.
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")


class Tile:
    """Room for one chunk of a column, for one thread."""

    def __init__(self, measure: BoundMeasure, column: Array) -> None:
        sketch = measure.sketch
        assert sketch
        width = _width(sketch)
        self._memory: list[Array] = [
            np.zeros(size + _CACHE_LINE, np.uint8)
            for size in (8 * width * SHARED_CHUNK, 4 * SHARED_CHUNK, 4 * _TOGETHER * SHARED_CHUNK)
        ]
        aligned = [(part.ctypes.data + _CACHE_LINE - 1) & -_CACHE_LINE for part in self._memory]
        kernels = _filler(sketch, column.dtype.name, column.shape[1]), _comparer(width)
        self._header = np.array([(column.ctypes.data, len(column), *kernels, *aligned, -1, 0)], _HEADER)
        self._taken = _TOGETHER

    def seat(self, words: Array) -> int:
        """Takes in the sketch of a query, and gives the address for `least_distances`."""
        if self._taken == _TOGETHER:
            self._queries, self._taken = np.zeros((_TOGETHER, len(words)), np.int64), 0
            shared = self._header.ctypes.data, self._queries.ctypes.data
            seats = np.array([(*shared, place) for place in range(_TOGETHER)], _SEAT)
            self._memory += [self._queries, seats]
            self._seats_at: int = seats.ctypes.data
        self._queries[self._taken] = words
        self._taken += 1
        return self._seats_at + (self._taken - 1) * _SEAT.itemsize


def sketch_of_query(measure: BoundMeasure, query: bytes) -> tuple[Array, float, float] | None:
    """Its words, rounding error and unit. None if tiles cannot bound the distances from this query."""
    if not _IS_X86 or (sketch := measure.sketch) is None or sketch.length > _LONGEST_SKETCH:
        return None
    descriptor = measure.descriptor
    with np.errstate(invalid="ignore"):
        row = padded(sketch.example(np.frombuffer(query, measure.query_dtype)).astype(descriptor.dtype))
    if row.size != descriptor.length or measure.prepare(row).tobytes() != query:
        return None
    words, errors = np.empty((_width(sketch), LANES), np.int64), np.empty(1, np.float32)
    _fill_one(_filler(sketch, row.dtype.name, row.size), row, words, errors)
    return words[:, 0].copy(), float(errors[0]) + _ROUNDING, sketch.unit


@kernel(inline=True)
def least_distances(seat_at: int, start: int) -> Array:
    """For each row of the chunk at `start`, in units, and with the query's error yet to be taken off."""
    seat = array_at(seat_at, 1, _SEAT)[0]
    tile = array_at(seat["tile"], 1, _HEADER)[0]
    if tile["start"] != start:
        tile["start"], tile["compared"] = start, 0
        count = min(SHARED_CHUNK, tile["size"] - start)
        call_block_kernel(tile["filler"], tile["column"], start, count, tile["words"], tile["errors"])
    if tile["compared"] != seat["queries"]:
        tile["compared"] = seat["queries"]
        call_block_kernel(
            tile["comparer"], seat["queries"], tile["words"], tile["errors"], SHARED_CHUNK, tile["gaps"]
        )
    gaps: Array = array_at(tile["gaps"] + 4 * SHARED_CHUNK * seat["place"], SHARED_CHUNK, np.float32)
    return gaps


@cache
def _comparer(width: int) -> int:
    @kernel
    def compare(queries_at: int, words_at: int, errors_at: int, count: int, out_at: int) -> None:
        words = array_at(words_at, width * count, np.int64)
        queries = array_at(queries_at, _TOGETHER * width, np.int64)
        errors, out = array_at(errors_at, count, np.float32), array_at(out_at, _TOGETHER * count, np.float32)
        for first in range(0, count, LANES):
            a = b = c = d = zeros = vector_at(words, 0, LANES) & 0
            for word in range(width):
                some = vector_at(words, first * width + word * LANES, LANES)
                a = a + _byte_differences(some, zeros + queries[word])
                b = b + _byte_differences(some, zeros + queries[width + word])
                c = c + _byte_differences(some, zeros + queries[2 * width + word])
                d = d + _byte_differences(some, zeros + queries[3 * width + word])
            # The triangle inequality leads from the rounded sketches back to the true ones.
            error = vector_at(errors, first, LANES)
            (a.astype(np.int32).astype(np.float32) - error).store(out, first)
            (b.astype(np.int32).astype(np.float32) - error).store(out, count + first)
            (c.astype(np.int32).astype(np.float32) - error).store(out, 2 * count + first)
            (d.astype(np.int32).astype(np.float32) - error).store(out, 3 * count + first)

    return compare.address(_SIGNATURE)


def _width(sketch: Sketch) -> int:
    """In words of eight bytes."""
    return -(-sketch.length // 8)


@cache
def _filler(sketch: Sketch, row_dtype: str, row_length: int) -> int:
    sketched, width, lanes = sketch.kernel, _width(sketch), -(-sketch.length // LANES) * LANES
    row_type, row_bytes = np.dtype(row_dtype).type, row_length * np.dtype(row_dtype).itemsize

    @kernel(reorder=True)
    def fill(column_at: int, start: int, count: int, words_at: int, errors_at: int) -> None:
        values, rounded = stack_array(lanes, np.float32), stack_array(lanes, np.uint8)
        for position in range(lanes):
            values[position] = 0
        words = array_at(words_at, width * SHARED_CHUNK, np.int64)
        errors, source = (
            array_at(errors_at, count, np.float32),
            array_at(rounded.ctypes.data, width, np.int64),
        )
        for row in range(count):
            sketched(row_at(column_at + (start + row) * row_bytes, row_length, row_type), values)
            clipped = vector_at(values, 0, lanes).maximum(0).minimum(255)
            whole = (clipped + 0.5).astype(np.int32)
            errors[row] = (clipped - whole.astype(np.float32)).abs().sum()
            whole.astype(np.uint8).store(rounded, 0)
            first = (row & -LANES) * width + (row & (LANES - 1))
            for word in range(width):
                words[np.uintp(first + word * LANES)] = vector_at(source, word, 1)[0]

    return fill.address(_SIGNATURE)


@kernel
def _fill_one(filler: int, row: Array, words: Array, errors: Array) -> None:
    call_block_kernel(filler, row.ctypes.data, 0, 1, words.ctypes.data, errors.ctypes.data)


@intrinsic
def _byte_differences(_: Any, one: Any, other: Any) -> Any:
    """For each lane of two `int64` vectors, the sum of the absolute differences of its eight bytes."""
    from llvmlite import ir
    from numba.core import cgutils

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        features = context.codegen().magic_tuple()[2]
        choices = [
            ("+avx512bw", 8, "avx512.psad.bw.512"),
            ("+avx2", 4, "avx2.psad.bw"),
            ("", 2, "sse2.psad.bw"),
        ]
        lanes, name = next((lanes, name) for feature, lanes, name in choices if feature in features)
        register = ir.VectorType(ir.IntType(8), 8 * lanes)
        signature = ir.FunctionType(ir.VectorType(ir.IntType(64), lanes), [register] * 2)
        instruction = cgutils.get_or_insert_function(builder.module, signature, f"llvm.x86.{name}")

        def pick(left: Any, right: Any, first: int, count: int) -> Any:
            order = ir.VectorType(ir.IntType(32), count)(list(range(first, first + count)))
            return builder.shuffle_vector(left, right, order)

        sums = [
            builder.call(
                instruction, [builder.bitcast(pick(x, x, first, lanes), register) for x in arguments]
            )
            for first in range(0, LANES, lanes)
        ]
        while len(sums) > 1:
            sums = [pick(a, b, 0, 2 * a.type.count) for a, b in zip(sums[::2], sums[1::2], strict=True)]
        return sums[0]

    return one(one, other), emit
