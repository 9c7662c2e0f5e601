"""Turns a measure's row kernel into the block kernel that every scan calls."""

from functools import cache
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import Kernel, intrinsic, kernel
from vizir.kernels.memory import array_at, prefetch, stack_array
from vizir.kernels.vectors import row_at

# Addresses of the query, the column and the uint32 row numbers; their count; address of the float32 result.
_SIGNATURE = "void(intp, intp, intp, intp, intp)"
MOST_ROWS = 4096  # In one call.
_MOST_SUMS = 3 * MOST_ROWS
_CACHE_LINE = 64
_BYTES_AHEAD = 6144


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
def forbid_copies(_: Any) -> Any:
    """Keeps the loop around it from being unrolled."""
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


class Staged(Kernel):
    """The distance `finish(sums(query, row))`, with a tuple of up to three sums.

    A scan finishes many rows at once, since a root or a division after each row would hold up the next.
    """

    def __init__(self, sums: Kernel, finish: Kernel) -> None:
        def staged(query: Array, row: Array) -> Any:
            return finish(sums(query, row))

        super().__init__(staged, reorder=False, inline=True)
        self.sums, self.finish = sums, finish


def _stages(distance: Kernel) -> tuple[Kernel, Kernel]:
    if isinstance(distance, Staged):
        return distance.sums, distance.finish

    @kernel(inline=True)
    def only_sum(query: Array, row: Array) -> Any:
        return (distance(query, row),)

    return only_sum, _first


@kernel(inline=True)
def _first(sums: Any) -> Any:
    return sums[0]


@cache
def compile_block(
    distance: Kernel, query_dtype: str, query_length: int, row_dtype: str, row_length: int
) -> int:
    query_type, row_type = np.dtype(query_dtype).type, np.dtype(row_dtype).type
    row_bytes = row_length * np.dtype(row_type).itemsize
    rows_ahead = max(4, _BYTES_AHEAD // max(row_bytes, _CACHE_LINE))
    sums_of, finish = _stages(distance)

    @kernel(reorder=True)
    def block_distances(query_at: int, column_at: int, rows_at: int, count: int, out_at: int) -> None:
        query = row_at(query_at, query_length, query_type)
        rows = array_at(rows_at, count, np.uint32)
        # The compiler knows that the query is not here, and so keeps it in registers.
        results = stack_array(_MOST_SUMS, np.float32)
        # The processor cannot guess the next rows once the scan has dropped some.
        for position in range(min(rows_ahead, count)):
            _prefetch_row(column_at + np.intp(rows[position]) * row_bytes, row_bytes)
        for position in range(count):
            forbid_copies()  # They may round differently, and a distance must not depend on its position.
            if row_bytes > _CACHE_LINE // 4 and position < count - rows_ahead:
                _prefetch_row(
                    column_at + np.intp(rows[np.uintp(position + rows_ahead)]) * row_bytes, row_bytes
                )
            row = row_at(column_at + np.intp(rows[position]) * row_bytes, row_length, row_type)
            sums = sums_of(query, row)
            for number in range(len(sums)):
                results[np.uintp(number * MOST_ROWS + position)] = sums[number]
        out = array_at(out_at, count, np.float32)
        for position in range(count):
            second, third = np.uintp(MOST_ROWS + position), np.uintp(2 * MOST_ROWS + position)
            out[position] = finish((results[position], results[second], results[third]))

    return block_distances.address(_SIGNATURE)


@kernel(inline=True)
def _prefetch_row(address: int, size: int) -> None:
    for offset in range(0, size, _CACHE_LINE):
        prefetch(address + offset)
    if size % _CACHE_LINE and size > _CACHE_LINE // 2:
        prefetch(address + size - 1)


@kernel
def measure_all(address: int, query_at: int, column_at: int, row_bytes: int, out: Array) -> None:
    rows = np.empty(MOST_ROWS, np.uint32)
    for row in range(rows.size):
        rows[row] = row
    for first in range(0, out.size, rows.size):
        count = min(rows.size, out.size - first)
        out_at = np.intp(out.ctypes.data) + 4 * first
        call_block_kernel(address, query_at, column_at + first * row_bytes, rows.ctypes.data, count, out_at)


@kernel
def measure_each(address: int, queries_at: int, stride: int, column_at: int, size: int, out: Array) -> None:
    for query in range(len(out)):
        measure_all(address, queries_at + query * stride, column_at, size, out[query])
