"""What the general measures share: sums of terms over elements that are normalised to [0, 1]."""

from functools import cache
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.errors import InvalidArgumentError
from vizir.kernels.jit import Kernel, intrinsic, kernel
from vizir.kernels.vectors import Vector, vector_at
from vizir.measures.contract import Measure

TINY = 1e-30  # A denominator is raised to this, so that 0/0 is 0.
ROUNDING = 1e-6  # An element that lies on a threshold must pass it, however it was rounded.
_PIECE = 256  # Longer vectors compile slowly.


def query_of(descriptor: Descriptor, values: Array, *extra: Any) -> Array:
    """The values, rounded exactly as `normaliser` rounds a row, and after them `extra`."""
    low, unit = scale_of(descriptor)
    return np.hstack([(np.asarray(values, np.float32) - low) * unit, *extra], dtype=np.float32)


@cache
def normaliser(descriptor: Descriptor) -> Kernel:
    low, unit = scale_of(descriptor)

    @kernel(inline=True)
    def normalise(elements: Vector) -> Any:
        return (elements.astype(np.float32) - low) * unit

    return normalise


@cache
def totals(descriptor: Descriptor, terms: Kernel) -> Kernel:
    """A kernel `(query, row, extra)` that adds up `terms(x, y, extra)`, a tuple of sums, piece by piece."""
    normalise = normaliser(descriptor)
    first = (descriptor.length - 1) % _PIECE + 1
    length = descriptor.length

    @kernel(inline=True)
    def of_one_piece(query: Array, row: Array, extra: Any) -> Any:
        return terms(vector_at(query, 0, first), normalise(vector_at(row, 0, first)), extra)

    @kernel(inline=True)
    def of_pieces(query: Array, row: Array, extra: Any) -> Any:
        sums = of_one_piece(query, row, extra)
        for start in range(first, length, _PIECE):
            x, y = vector_at(query, start, _PIECE), normalise(vector_at(row, start, _PIECE))
            sums = _added(sums, terms(x, y, extra))
        return sums

    return of_one_piece if length == first else of_pieces


@kernel(inline=True, reorder=True)
def log2(values: Vector) -> Vector:
    """Of numbers that are not negative, to about 1e-7. Zero gives −127."""
    bits = values.reinterpret(np.int32)
    exponent = (bits - 0x3F3504F3) >> 23  # Leaves a mantissa between √½ and √2.
    mantissa = (bits - (exponent << 23)).reinterpret(np.float32)
    s = (mantissa - 1) / (mantissa + 1)
    z = s * s
    return exponent.astype(np.float32) + s * (2.8853901 + z * (0.9617967 + z * (0.5770780 + z * 0.4219)))


@kernel(inline=True, reorder=True)
def exp2(values: Vector) -> Vector:
    """Of numbers up to 0, to about 1e-6 of the result, which is at least 2⁻¹⁰⁰."""
    bounded = values.maximum(-100)
    whole = (bounded - 0.5).astype(np.int32)
    f = bounded - whole.astype(np.float32)
    tail = 0.05550411 + f * (0.009618129 + f * (0.001333356 + f * 0.000154035))
    power = 1 + f * (0.6931472 + f * (0.2402265 + f * tail))
    return (power.reinterpret(np.int32) + (whole << 23)).reinterpret(np.float32)


def require_between(measure: Measure, low: float, high: float, *parameters: str) -> None:
    for name in parameters:
        if not low <= getattr(measure, name) <= high:
            raise InvalidArgumentError(f"{measure.name}: {name} must be between {low:g} and {high:g}.")


def scale_of(descriptor: Descriptor) -> tuple[Any, Any]:
    low, high = descriptor.value_range
    return np.float32(low), np.float32(1 / (high - low))


@intrinsic
def _added(_: Any, left: Any, right: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        result = arguments[0]
        for place in range(left.count):
            total = builder.fadd(*(builder.extract_value(sums, place) for sums in arguments))
            result = builder.insert_value(result, total, place)
        return result

    return left(left, right), emit
