"""The sketches of a column, pooled, rounded to bytes and transposed.

A row kernel spends most of its time adding up the lanes of a register. In a tile each lane is another row, so
there is nothing to add up, and one instruction compares 64 bytes.
"""

import platform
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.columns.mapped import MappedFile, write_mapped
from vizir.kernels.jit import intrinsic, kernel
from vizir.kernels.memory import array_at, prefetch, stack_array
from vizir.kernels.vectors import Vector, padded, row_at, vector_at
from vizir.measures.block import call_block_kernel, forbid_copies
from vizir.measures.bound import BoundMeasure, aligned_zeros
from vizir.measures.sketch import Sketch
from vizir.search.scanning.pooling import WORD, Pooling, fitted
from vizir.search.scanning.steps import LANES

# A query beside the tiles of a column. `error` is the most that rounding adds to a sum of differences.
COMPARISON = [("tiles", "i8"), ("width", "i8"), ("words", "i8"), ("error", "f4"), ("unit", "f4")]
TILE = 64  # Rows.
_LONGEST_SKETCH = 256
_MOST_SUMS = _LONGEST_SKETCH * LANES
_SAMPLE = 512  # Rows.
# Sketches are counted in ticks, so that their sums are exact and fit `int32`.
_TICKS, _LARGEST_NUMBER = 2048, 1024
_ROUNDING = 0.25 * _TICKS  # More than float32 and whole ticks can add to a sketch's distance.
_BYTES_AHEAD, _CACHE_LINE = 8192, 64
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")


class Tiles:
    """For each `TILE` rows of a column, and each word of their pooled sketches, a lane for each row."""

    def __init__(self, pooling: Pooling, error: float, words: Array) -> None:
        self._pooling, self._error, self._words = pooling, error, words
        self.row_bytes = len(pooling.origins)
        self._width, self._address = self.row_bytes // WORD, words.ctypes.data

    @classmethod
    def of(cls, sketch: Sketch, column: Array) -> Tiles:
        # Rows are in order of id, which is a hash, so the first ones are a fair sample.
        sample = _sketches(sketch, column[:_SAMPLE])
        pooling = fitted(np.hstack(list(sample))[:, : len(column)])
        words = aligned_zeros(-(-len(column) // TILE) * TILE * len(pooling.origins)).view(np.int64)
        source = _sketcher(sketch, column.dtype.name, column.shape[1]), column.ctypes.data, len(column)
        return cls(pooling, _fill(*source, *pooling, words), words)

    @classmethod
    def load(cls, file: Path) -> Tiles:
        """Raises `OSError` or `ValueError` if the file is gone, damaged or another's."""
        mapped = MappedFile(file)
        if mapped.contents.get("name") != file.name:  # Kernels would read other rows, or past the end.
            raise ValueError(f"{file} was written under another name")
        pools, origins, words = (mapped.next_array(*form) for form in mapped.contents["arrays"])
        mapped.check()
        return cls(Pooling(pools, origins, mapped.contents["factor"]), mapped.contents["error"], words)

    def write(self, file: Path) -> None:
        pools, origins, factor = self._pooling
        arrays = [pools, origins, self._words]
        forms = [(array.dtype.str, len(array)) for array in arrays]
        contents = {"name": file.name, "arrays": forms, "factor": factor, "error": self._error}
        write_mapped(file, contents, arrays)

    def comparison(self, query: Array, unit: float, keep_alive: list[Array]) -> tuple[float, ...]:
        """The fields of `COMPARISON`, for what `sketch_of_query` gave."""
        words = np.empty(self._width * TILE, np.int64)
        keep_alive += [self._words, words]
        factor = self._pooling.factor
        error = self._error + _pack(query, *self._pooling, words) + _ROUNDING * factor
        return self._address, self._width, words.ctypes.data, error, unit / _TICKS / factor


def recipe_of(sketch: Sketch) -> str:
    """Changes with the meaning of the bytes in a tile."""
    return f"{sketch.kernel.fingerprint} {sketch.length} {_fill.fingerprint}"


def usable_sketch(measure: BoundMeasure) -> Sketch | None:
    sketch = measure.sketch
    return sketch if _IS_X86 and sketch and sketch.length <= _LONGEST_SKETCH else None


def sketch_of_query(measure: BoundMeasure, query: bytes) -> Array | None:
    """None if no row gives this query, so that sketches say nothing about it."""
    sketch, descriptor = measure.sketch, measure.descriptor
    assert sketch
    with np.errstate(invalid="ignore"):
        row = padded(sketch.example(np.frombuffer(query, measure.query_dtype)).astype(descriptor.dtype))
    if row.size != descriptor.length or measure.prepare(row).tobytes() != query:
        return None
    return _sketches(sketch, row[None]).reshape(-1)


@kernel(inline=True)
def least_distances(comparison: Any, first: int) -> Vector:
    """For the rows of the tile that begins with row `first`, in the comparison's `unit`."""
    width = comparison["width"]
    tile_at = comparison["tiles"] + first * width * WORD
    query = array_at(comparison["words"], width * TILE, np.int64)
    total = vector_at(query, 0, TILE).astype(np.int32) & 0
    for word in range(width):
        forbid_copies()
        words_at = tile_at + word * TILE * WORD
        for line in range(0, TILE * WORD, _CACHE_LINE):
            prefetch(words_at + line + _BYTES_AHEAD)
        words = vector_at(array_at(words_at, TILE, np.int64), 0, TILE)
        total = total + _byte_differences(words, (words & 0) + query[np.uintp(word * TILE)])
    # The triangle inequality leads from the rounded sketches back to the true ones.
    least: Vector = (total.astype(np.float32) - comparison["error"]).maximum(0)
    return least


@kernel(inline=True)
def least_distance(comparison: Any, row: int) -> Any:
    """The same for one row."""
    width, total = comparison["width"], 0
    words_at = comparison["tiles"] + ((row & -TILE) * width + (row & TILE - 1)) * WORD
    for word in range(width):
        forbid_copies()
        x = vector_at(array_at(words_at + word * TILE * WORD, WORD, np.uint8), 0, WORD)
        y = vector_at(array_at(comparison["words"] + word * TILE * WORD, WORD, np.uint8), 0, WORD)
        total += (x.maximum(y) - x.minimum(y)).sum()
    return max(np.float32(total) - comparison["error"], np.float32(0))


def _sketches(sketch: Sketch, rows: Array) -> Array:
    ticks = np.empty((-(-len(rows) // LANES), sketch.length, LANES), np.int32)
    sketcher = _sketcher(sketch, rows.dtype.name, rows.shape[1])
    for number, tile in enumerate(ticks):
        _sketch_tile(sketcher, rows.ctypes.data, number * LANES, len(rows), tile.ctypes.data)
    return ticks


@cache
def _sketcher(sketch: Sketch, row_dtype: str, row_length: int) -> int:
    sketched, length, lanes = sketch.kernel, sketch.length, -(-sketch.length // LANES) * LANES
    row_type, row_bytes = np.dtype(row_dtype).type, row_length * np.dtype(row_dtype).itemsize

    @kernel(reorder=True)
    def sketch_rows(column_at: int, first: int, size: int, ticks_at: int, _: int) -> None:
        """Lanes past the column's end repeat its last row."""
        values, whole = stack_array(lanes, np.float32), stack_array(lanes, np.int32)
        ticks = array_at(ticks_at, length * LANES, np.int32)
        for lane in range(LANES):
            row_address = column_at + min(first + lane, size - 1) * row_bytes
            sketched(row_at(row_address, row_length, row_type), values)
            clipped = vector_at(values, 0, length).maximum(-_LARGEST_NUMBER).minimum(_LARGEST_NUMBER)
            (clipped * _TICKS).astype(np.int32).store(whole, 0)
            for number in range(length):
                vector_at(whole, number, 1).store(ticks, number * LANES + lane)

    return sketch_rows.address("void(intp, intp, intp, intp, intp)")


@kernel
def _sketch_tile(sketcher: int, column_at: int, first: int, size: int, ticks_at: int) -> None:
    call_block_kernel(sketcher, column_at, first, size, ticks_at, 0)


@kernel
def _fill(
    sketcher: int, column_at: int, size: int, pools: Array, origins: Array, factor: float, words: Array
) -> float:
    ticks, error = np.empty(len(pools) * LANES, np.int32), 0.0
    width = len(origins) // WORD
    for first in range(0, len(words) // width, LANES):
        _sketch_tile(sketcher, column_at, first, size, np.intp(ticks.ctypes.data))
        place = (first & -TILE) * width + first % TILE
        error = max(error, _pack(ticks, pools, origins, factor, words[place:]))
    return error


@kernel
def _pack(ticks: Array, pools: Array, origins: Array, factor: float, words: Array) -> float:
    """Writes `LANES` rows of a tile, and gives the most that rounding has moved one of them."""
    sums, zeros = stack_array(_MOST_SUMS, np.int32), vector_at(ticks, 0, LANES) & 0
    for pool in range(len(origins)):
        (zeros - origins[pool]).store(sums, pool * LANES)
    for number in range(len(pools)):
        at = pools[number] * LANES
        (vector_at(sums, at, LANES) + vector_at(ticks, number * LANES, LANES)).store(sums, at)
    errors = zeros.astype(np.float32)
    for word in range(len(origins) // WORD):
        packed = zeros.astype(np.int64)
        for pool in range(word * WORD, (word + 1) * WORD):
            level = (vector_at(sums, pool * LANES, LANES).astype(np.float32) * factor).maximum(0).minimum(255)
            whole = (level + 0.5).astype(np.int32)
            errors = errors + (level - whole.astype(np.float32)).abs()
            packed = packed << 8 | whole.astype(np.int64)
        packed.store(words, word * TILE)
    return float(errors.max()) + 0.01  # For the rounding of levels in float32.


@intrinsic
def _byte_differences(_: Any, one: Any, other: Any) -> Any:
    """For each lane of two `int64` vectors, the `int32` sum of its eight bytes' absolute differences."""
    from llvmlite import ir
    from numba import types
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

        def pick(left: Any, right: Any, order: range) -> Any:
            return builder.shuffle_vector(left, right, ir.VectorType(ir.IntType(32), len(order))(list(order)))

        def low_halves(first: int) -> Any:
            bytes_ = [builder.bitcast(pick(x, x, range(first, first + lanes)), register) for x in arguments]
            sums = builder.call(instruction, bytes_)
            return builder.bitcast(sums, ir.VectorType(ir.IntType(32), 2 * lanes))

        sums = [
            pick(low_halves(first), low_halves(first + lanes), range(0, 4 * lanes, 2))
            for first in range(0, TILE, 2 * lanes)
        ]
        while len(sums) > 1:
            sums = [pick(a, b, range(2 * a.type.count)) for a, b in zip(sums[::2], sums[1::2], strict=True)]
        return sums[0]

    return one.of(types.int32)(one, other), emit
