"""Turns a measure's row kernel into the block kernel that every scan calls."""

import timeit
from functools import cache
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.errors import PluginError
from vizir.kernels.jit import Kernel, intrinsic, kernel
from vizir.kernels.memory import array_at, prefetch
from vizir.kernels.vectors import padded, row_at
from vizir.measures.contract import Measure

# Addresses of the query, the column and the uint32 row numbers; their count; address of the float32 result.
_SIGNATURE = "void(intp, intp, intp, intp, intp)"
_CACHE_LINE = 64
_BYTES_AHEAD = 6144
_TIMED_ROWS = 4096
_BYTES_A_NANOSECOND = 25


class BoundMeasure:
    """A measure on one descriptor, compiled for its row length and type."""

    def __init__(self, measure: Measure, descriptor: Descriptor) -> None:
        self.measure = measure
        self.descriptor = descriptor
        self._cost = 0.0
        try:
            self.typical = float(measure.typical(descriptor))
            query = self.prepare(np.full(descriptor.length, descriptor.value_range[1], descriptor.dtype))
            self.address = _compile(
                measure.kernel(descriptor),
                query.dtype.name,
                query.size,
                np.dtype(descriptor.dtype).name,
                descriptor.length,
            )
        except Exception as error:
            raise PluginError(f"The measure {measure.label} fails on {descriptor.label}: {error}") from error
        if not 0 < self.typical < np.inf:
            raise PluginError(f"The measure {measure.label} needs a positive typical distance.")

    def prepare(self, values: Array) -> Array:
        return padded(self.measure.prepare(self.descriptor, values))

    def distances(self, values: Array, column: Array) -> Array:
        """Unscaled distances from one row of values to every row of a column."""
        query = self.prepare(values)
        column = padded(np.asarray(column, self.descriptor.dtype).reshape(-1, self.descriptor.length))
        distances = np.empty(len(column), np.float32)
        _measure_all(self.address, query.ctypes.data, column.ctypes.data, column.strides[0], distances)
        return distances

    def cost(self, column: Array) -> float:
        """Nanoseconds a row, measured once on rows of `column`, and no less than reading them takes."""
        if not self._cost:
            sample = padded(column[:_TIMED_ROWS])
            query, out = self.prepare(sample[0]), np.empty(len(sample), np.float32)
            arguments = self.address, query.ctypes.data, sample.ctypes.data, sample.strides[0], out
            seconds = min(timeit.repeat(lambda: _measure_all(*arguments), number=1, repeat=3))
            self._cost = max(1e9 * seconds / len(sample), sample.strides[0] / _BYTES_A_NANOSECOND)
        return self._cost


@intrinsic
def call_block_kernel(_: Any, address: Any, query: Any, column: Any, rows: Any, count: Any, out: Any) -> Any:
    """Calls the block kernel at `address`. Every argument but `count` is an address."""
    from llvmlite import ir
    from numba import types

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        function_type = ir.FunctionType(ir.VoidType(), [arguments[0].type] * 5)
        builder.call(builder.inttoptr(arguments[0], function_type.as_pointer()), arguments[1:])

    return types.void(*[types.intp] * 6), emit


@intrinsic
def _forbid_copies(_: Any) -> Any:
    """Unrolled copies of a loop may round differently, and a row's distance must not depend on its position."""
    from llvmlite import ir
    from numba import types
    from numba.core import cgutils

    def emit(_: Any, builder: Any, *__: Any) -> None:
        marker = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(ir.VoidType(), []), "llvm.sideeffect"
        )
        # llvmlite does not list this attribute for calls.
        set.add(builder.call(marker, []).attributes, "noduplicate")

    return types.void(), emit


@cache
def _compile(distance: Kernel, query_dtype: str, query_length: int, row_dtype: str, row_length: int) -> int:
    query_type, row_type = np.dtype(query_dtype).type, np.dtype(row_dtype).type
    row_bytes = row_length * np.dtype(row_type).itemsize
    rows_ahead = max(4, _BYTES_AHEAD // max(row_bytes, _CACHE_LINE))

    @kernel(reorder=True)
    def block_distances(query_at: int, column_at: int, rows_at: int, count: int, out_at: int) -> None:
        query = row_at(query_at, query_length, query_type)
        rows = array_at(rows_at, count, np.uint32)
        out = array_at(out_at, count, np.float32)
        # The processor cannot guess the next rows once the scan has dropped some.
        for position in range(min(rows_ahead, count)):
            _prefetch_row(column_at + np.intp(rows[position]) * row_bytes, row_bytes)
        for position in range(count):
            _forbid_copies()
            if row_bytes > _CACHE_LINE // 4 and position + rows_ahead < count:
                _prefetch_row(
                    column_at + np.intp(rows[np.uintp(position + rows_ahead)]) * row_bytes, row_bytes
                )
            row = row_at(column_at + np.intp(rows[position]) * row_bytes, row_length, row_type)
            out[position] = distance(query, row)

    return block_distances.address(_SIGNATURE)


@kernel(inline=True)
def _prefetch_row(address: int, size: int) -> None:
    for offset in range(0, size, _CACHE_LINE):
        prefetch(address + offset)
    if size % _CACHE_LINE and size > _CACHE_LINE // 2:
        prefetch(address + size - 1)


@kernel
def _measure_all(address: int, query_at: int, column_at: int, row_bytes: int, out: Array) -> None:
    rows = np.empty(4096, np.uint32)
    for row in range(rows.size):
        rows[row] = row
    for first in range(0, out.size, rows.size):
        count = min(rows.size, out.size - first)
        out_at = np.intp(out.ctypes.data) + 4 * first
        call_block_kernel(address, query_at, column_at + first * row_bytes, rows.ctypes.data, count, out_at)
