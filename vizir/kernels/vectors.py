"""Short arrays held in vector registers, for distance kernels.

Numba vectorises long loops well and rows of 12 or 62 elements badly. A `Vector` has a constant length,
so each operation on it is a few instructions on any processor::

    @kernel(inline=True)
    def euclidean(query, row):
        difference = vector(query) - vector(row).astype(np.float32)
        return np.sqrt((difference * difference).sum())

Operands are vectors of one length and type, or a vector and a number, which takes the vector's type.
Integers wrap around. `Vector` lists the operations.
"""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import intrinsic

# A row is loaded in whole registers, so this many readable bytes must follow the last one.
PADDING = 128


class Vector(Protocol):
    """What a kernel can do with a vector. Comparisons give a vector of booleans."""

    def __add__(self, other: Vector | float) -> Vector: ...
    def __radd__(self, other: float) -> Vector: ...
    def __sub__(self, other: Vector | float) -> Vector: ...
    def __rsub__(self, other: float) -> Vector: ...
    def __mul__(self, other: Vector | float) -> Vector: ...
    def __rmul__(self, other: float) -> Vector: ...
    def __truediv__(self, other: Vector | float) -> Vector: ...
    def __rtruediv__(self, other: float) -> Vector: ...
    def __and__(self, other: Vector | int) -> Vector: ...
    def __or__(self, other: Vector | int) -> Vector: ...
    def __lshift__(self, other: Vector | int) -> Vector: ...
    def __rshift__(self, other: Vector | int) -> Vector: ...
    def __lt__(self, other: Vector | float) -> Vector: ...
    def __le__(self, other: Vector | float) -> Vector: ...
    def __gt__(self, other: Vector | float) -> Vector: ...
    def __ge__(self, other: Vector | float) -> Vector: ...
    def abs(self) -> Vector: ...
    def __getitem__(self, lane: int) -> Any: ...
    def minimum(self, other: Vector | float) -> Vector: ...
    def maximum(self, other: Vector | float) -> Vector: ...
    def sqrt(self) -> Vector: ...
    def astype(self, dtype: Any) -> Vector: ...
    def reinterpret(self, dtype: Any) -> Vector:
        """The same bits as another type of the same size."""

    def where(self, if_true: Vector | float, if_false: Vector | float) -> Vector:
        """On booleans: chooses lane by lane. Two numbers give `float32`."""

    def compress(self, keep: Vector) -> Vector:
        """The lanes to keep, moved to the front. The rest are arbitrary."""

    def count(self) -> int:
        """On up to 64 booleans: how many are true."""

    def take(self, lanes: Vector) -> Vector:
        """Looks up, quickly if both fit a register. Lanes past the end give arbitrary values."""

    def sum(self) -> Any:
        """Integers add up as `int32`."""

    def fold(self, width: int) -> Vector:
        """Lane i of `width` lanes (2, 4, 8 or 16) is the sum of the lanes i, i + width and so on."""

    def max(self) -> Any: ...
    def min(self) -> Any: ...
    def store(self, array: Array, start: int) -> None: ...


def padded(array: Array) -> Array:
    """A contiguous copy that `PADDING` readable bytes follow."""
    copy = padded_zeros(array.shape, array.dtype)
    copy[...] = array
    return copy


def padded_zeros(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    size = math.prod(shape) * dtype.itemsize
    return np.zeros(size + PADDING, np.uint8)[:size].view(dtype).reshape(shape)


def shuffler(lanes: Iterable[int]) -> Any:
    """A function for kernels that gives the vector of these lanes of its argument."""
    order = tuple(map(int, lanes))

    @intrinsic
    def shuffle(_: Any, values: Any) -> Any:
        from vizir.kernels.vector_type import define_shuffle

        return define_shuffle(values, order)

    return shuffle


@intrinsic
def register_bytes(_: Any) -> Any:
    """`register_bytes()`: the width of this processor's vector registers, as a constant."""
    from numba import types

    def emit(context: Any, *_: Any) -> Any:
        features = context.codegen().magic_tuple()[2]
        return context.get_constant(
            types.intp, 64 if "+avx512f" in features else 32 if "+avx2" in features else 16
        )

    return types.intp(), emit


if TYPE_CHECKING:

    def vector(row: Array) -> Vector: ...
    def vector_at(array: Array, start: int, length: int) -> Vector: ...
    def row_at(address: Any, length: int, dtype: Any) -> Array: ...

else:

    @intrinsic
    def vector(_, row):
        """`vector(row)`: the whole `query` or `row` of a distance kernel."""
        from vizir.kernels.vector_type import define_load

        return define_load(row)

    @intrinsic
    def vector_at(_, array, start, length):
        """`vector_at(array, start, length)`: part of any flat array. `length` is a constant."""
        from vizir.kernels.vector_type import define_load

        return define_load(array, start, length)

    @intrinsic
    def row_at(_, address, length, dtype):
        """`row_at(address, length, dtype)`: a padded array whose constant length is part of its type."""
        from vizir.kernels.vector_type import define_row

        return define_row(length, dtype)
