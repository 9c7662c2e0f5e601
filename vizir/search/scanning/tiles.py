"""City-block distances for batches, from chunks of bytes that are transposed once for all their scans.

A row kernel spends most of its time adding up the lanes of a register. In a tile each lane is another row, so
there is nothing to add up. The sums are whole numbers, so both ways give the same bits.
"""

import platform
from functools import cache
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import intrinsic, kernel
from vizir.kernels.memory import array_at
from vizir.kernels.vectors import vector_at
from vizir.measures.block import call_block_kernel
from vizir.measures.bound import BoundMeasure
from vizir.measures.quantitative import CityBlock
from vizir.search.scanning.steps import LANES, SHARED_CHUNK

_HEADER = np.dtype(
    [*((name, "i8") for name in ("column", "size", "length", "kernel", "start", "words")), ("unit", "f4")],
    align=True,
)
_FEWEST_ROWS = SHARED_CHUNK // 5  # A tile is measured whole, so the row kernel is faster for fewer.
_LONGEST_ROW = 256
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")


def can_tile(measure: BoundMeasure) -> bool:
    descriptor = measure.descriptor
    is_bytes = descriptor.dtype is np.uint8 and measure.query_bytes == descriptor.length <= _LONGEST_ROW
    return _IS_X86 and is_bytes and type(measure.measure) is CityBlock


class Tile:
    """Room for one chunk of a column, for one thread. `address` takes the place of the column's."""

    def __init__(self, measure: BoundMeasure, column: Array) -> None:
        size, length = column.shape
        # One step apart in one element, two rows are as far apart as the measure's unit.
        unit = measure.distances(np.zeros(length, np.uint8), np.eye(1, length))[0]
        self._words = np.zeros(-(-length // 8) * SHARED_CHUNK + 8, np.int64)
        words_at = (self._words.ctypes.data + 63) & -64
        self._header = np.array(
            [(column.ctypes.data, size, length, measure.address, -1, words_at, unit)], _HEADER
        )
        self.address = self._header.ctypes.data


@cache
def tiled_kernel() -> int:
    """A block kernel for the rows of one shared chunk. Zeros must fill its query up to a whole word."""

    @kernel
    def tiled_distances(query_at: int, header_at: int, rows_at: int, count: int, out_at: int) -> None:
        header = array_at(header_at, 1, _HEADER)[0]
        if count < _FEWEST_ROWS:
            call_block_kernel(header["kernel"], query_at, header["column"], rows_at, count, out_at)
            return
        rows, out = array_at(rows_at, count, np.uint32), array_at(out_at, SHARED_CHUNK, np.float32)
        start, width, unit = np.intp(rows[0]) & -SHARED_CHUNK, (header["length"] + 7) >> 3, header["unit"]
        words, query = (
            array_at(header["words"], width * SHARED_CHUNK, np.int64),
            array_at(query_at, width, np.int64),
        )
        if header["start"] != start:
            header["start"] = start
            _transpose(
                header["column"], header["length"], start, min(SHARED_CHUNK, header["size"] - start), words
            )
        for first in range(0, SHARED_CHUNK, LANES):
            total = vector_at(words, 0, LANES) & 0
            for word in range(width):
                some = vector_at(words, first * width + word * LANES, LANES)
                total = total + _byte_differences(some, (some & 0) + query[word])
            (total.astype(np.int32).astype(np.float32) * unit).store(out, first)
        if count < SHARED_CHUNK:
            for position in range(count):
                out[position] = out[rows[position] & np.uint32(SHARED_CHUNK - 1)]

    return tiled_distances.address("void(intp, intp, intp, intp, intp)")


@kernel(inline=True)
def _transpose(column_at: int, length: int, start: int, count: int, words: Array) -> None:
    width = (length + 7) >> 3
    own_bytes = -1 if length & 7 == 0 else (1 << 8 * (length & 7)) - 1
    for row in range(count):
        source, first = array_at(column_at + (start + row) * length, width, np.int64), (row & -LANES) * width
        for word in range(width):
            value = vector_at(source, word, 1)[0]  # A vector may lie at any address.
            words[first + word * LANES + (row & (LANES - 1))] = (
                value if word < width - 1 else value & own_bytes
            )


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
