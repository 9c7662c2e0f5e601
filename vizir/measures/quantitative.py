"""General measures on numbers. Elements count as if they were normalised to [0, 1] first."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.kernels.jit import Kernel, kernel
from vizir.kernels.vectors import Vector, shuffler, vector, vector_at
from vizir.measures.block import Staged
from vizir.measures.contract import Measure
from vizir.measures.sketch import Sketch
from vizir.measures.terms import (
    ROUNDING,
    TINY,
    exp2,
    log2,
    normaliser,
    query_of,
    require_between,
    scale_of,
    totals,
)

_NO_DIRECTION = np.float32(1e-18)  # The product of two smaller squared norms would underflow.
_SQUARE = 2.0  # The mean squared difference, over the square of the mean difference.


class Summed(Measure):
    """A function of sums over the elements."""

    @staticmethod
    def terms(x: Vector, y: Vector, _: Any) -> Any:
        """A tuple of sums over these elements of the example and the row."""
        raise NotImplementedError

    @staticmethod
    def finish(sums: Any, length: int) -> Any:
        return sums[0]

    def prepare(self, descriptor: Descriptor, values: Array) -> Array:
        return query_of(descriptor, values)

    def kernel(self, descriptor: Descriptor) -> Kernel:
        return _summed(descriptor, self.terms, self.finish)


@cache
def _summed(descriptor: Descriptor, terms: Callable[..., Any], finish: Callable[..., Any]) -> Kernel:
    sums, finished = totals(descriptor, kernel(inline=True)(terms)), kernel(inline=True)(finish)
    length = descriptor.length

    @kernel(inline=True)
    def summed(query: Array, row: Array) -> Any:
        return sums(query, row, 0)

    @kernel(inline=True)
    def distance(whole_sums: Any) -> Any:
        return finished(whole_sums, length)

    return Staged(summed, distance)


def _relative_difference(descriptor: Descriptor) -> float:
    """The usual |x − y| / (x + y): between that of a sparse histogram and of elements around ½."""
    return min(1.5 * descriptor.typical_difference, 0.4)


def _gaps(descriptor: Descriptor) -> Kernel:
    """|x − y| before normalising, in the rows' own width, which is fastest."""
    # The gap between signed integers may need their sign bit.
    gap_type = np.dtype(np.dtype(descriptor.dtype).str.replace("i", "u")).type

    @kernel(inline=True)
    def gaps(query: Array, row: Array) -> Vector:
        x, y = vector(query), vector(row)
        return (x.maximum(y) - x.minimum(y)).reinterpret(gap_type)

    return gaps


class CityBlock(Measure):
    """Σ|x − y|, the L1 distance."""

    name = "city-block"

    def kernel(self, descriptor: Descriptor) -> Kernel:
        gaps, (_, unit) = _gaps(descriptor), scale_of(descriptor)

        @kernel(inline=True)
        def city_block(query: Array, row: Array) -> Any:
            return np.float32(gaps(query, row).sum()) * unit

        return city_block

    def sketch(self, descriptor: Descriptor) -> Sketch | None:
        low, high = descriptor.value_range
        if not np.issubdtype(descriptor.dtype, np.integer) or high - low >= 512:
            return None  # Bytes may show too little of these.
        lowest = max(low, (low + high) // 2 - 127)
        return Sketch.weighted(np.full(descriptor.length, 1 / (high - low)), lowest, lowest + 255)

    def typical(self, descriptor: Descriptor) -> float:
        return descriptor.length * descriptor.typical_difference


class SquaredEuclidean(Summed):
    """Σ(x − y)²."""

    name = "squared-euclidean"

    @staticmethod
    def terms(x: Vector, y: Vector, _: Any) -> Any:
        return (((x - y) * (x - y)).sum(),)

    def typical(self, descriptor: Descriptor) -> float:
        return _SQUARE * descriptor.length * descriptor.typical_difference**2


class Euclidean(SquaredEuclidean):
    """√Σ(x − y)², the L2 distance."""

    name = "euclidean"

    @staticmethod
    def finish(sums: Any, length: int) -> Any:
        return np.sqrt(sums[0])

    def typical(self, descriptor: Descriptor) -> float:
        return math.sqrt(super().typical(descriptor))


class Canberra(Summed):
    """Σ |x − y| / (x + y)."""

    name = "canberra"

    @staticmethod
    def terms(x: Vector, y: Vector, _: Any) -> Any:
        return (((x - y).abs() / (x + y).maximum(TINY)).sum(),)

    def typical(self, descriptor: Descriptor) -> float:
        return descriptor.length * _relative_difference(descriptor)


class Clark(Summed):
    """√Σ((x − y) / (x + y))² / K. The sum is squared, as in Clark's coefficient and unlike the printed Q4."""

    name = "clark"

    @staticmethod
    def terms(x: Vector, y: Vector, _: Any) -> Any:
        share = (x - y) / (x + y).maximum(TINY)
        return ((share * share).sum(),)

    @staticmethod
    def finish(sums: Any, length: int) -> Any:
        return np.sqrt(sums[0]) * np.float32(1 / length)

    def typical(self, descriptor: Descriptor) -> float:
        return 1.3 * _relative_difference(descriptor) / math.sqrt(descriptor.length)


class WaveHedges(Summed):
    """Σ |x − y| / max(x, y)."""

    name = "wave-hedges"

    @staticmethod
    def terms(x: Vector, y: Vector, _: Any) -> Any:
        return (((x - y).abs() / x.maximum(y).maximum(TINY)).sum(),)

    def typical(self, descriptor: Descriptor) -> float:
        return 1.3 * descriptor.length * _relative_difference(descriptor)


class ChiSquare(Summed):
    """Σ (x − y)² / (x + y)."""

    name = "chi-square"

    @staticmethod
    def terms(x: Vector, y: Vector, _: Any) -> Any:
        return (((x - y) * (x - y) / (x + y).maximum(TINY)).sum(),)

    def typical(self, descriptor: Descriptor) -> float:
        return 1.6 * descriptor.length * descriptor.typical_difference * _relative_difference(descriptor)


class BrayCurtis(Summed):
    """Σ|x − y| / Σ(x + y)."""

    name = "bray-curtis"

    @staticmethod
    def terms(x: Vector, y: Vector, _: Any) -> Any:
        return (x - y).abs().sum(), (x + y).sum()

    @staticmethod
    def finish(sums: Any, length: int) -> Any:
        return sums[0] / max(sums[1], np.float32(TINY))

    def typical(self, descriptor: Descriptor) -> float:
        return _relative_difference(descriptor)


class Soergel(Summed):
    """Σ|x − y| / Σ max(x, y)."""

    name = "soergel"

    @staticmethod
    def terms(x: Vector, y: Vector, _: Any) -> Any:
        return (x - y).abs().sum(), x.maximum(y).sum()

    @staticmethod
    def finish(sums: Any, length: int) -> Any:
        return sums[0] / max(sums[1], np.float32(TINY))

    def typical(self, descriptor: Descriptor) -> float:
        return 2 / (1 + 1 / _relative_difference(descriptor))


class HistogramIntersection(Summed):
    """1 − Σ min(x, y) / Σx: the share of the example that the row lacks."""

    name = "histogram-intersection"

    @staticmethod
    def terms(x: Vector, y: Vector, _: Any) -> Any:
        return (x - y).maximum(0).sum(), x.sum()

    @staticmethod
    def finish(sums: Any, length: int) -> Any:
        return sums[0] / max(sums[1], np.float32(TINY))

    def typical(self, descriptor: Descriptor) -> float:
        return _relative_difference(descriptor)


class Hellinger(Summed):
    """√(Σ(√x − √y)² / 2)."""

    name = "hellinger"

    @staticmethod
    def terms(x: Vector, y: Vector, _: Any) -> Any:
        gap = x - y.sqrt()
        return ((gap * gap).sum(),)

    @staticmethod
    def finish(sums: Any, length: int) -> Any:
        return np.sqrt(sums[0] / 2)

    def prepare(self, descriptor: Descriptor, values: Array) -> Array:
        return np.sqrt(query_of(descriptor, values))

    def typical(self, descriptor: Descriptor) -> float:
        return math.sqrt(
            0.5 * descriptor.length * descriptor.typical_difference * _relative_difference(descriptor)
        )


class Lorentzian(Summed):
    """Σ ln(1 + |x − y|)."""

    name = "lorentzian"

    @staticmethod
    def terms(x: Vector, y: Vector, _: Any) -> Any:
        return (log2((x - y).abs() + 1).sum(),)

    @staticmethod
    def finish(sums: Any, length: int) -> Any:
        return sums[0] * np.float32(np.log(2))

    def typical(self, descriptor: Descriptor) -> float:
        return descriptor.length * math.log1p(descriptor.typical_difference)


class Cosine(Summed):
    """1 − the cosine of the angle between x and y."""

    name = "cosine"

    @staticmethod
    def terms(x: Vector, y: Vector, _: Any) -> Any:
        return (x * y).sum(), (x * x).sum(), (y * y).sum()

    @staticmethod
    def finish(sums: Any, length: int) -> Any:
        return _one_minus_cosine(sums)

    def typical(self, descriptor: Descriptor) -> float:
        return 2.5 * _relative_difference(descriptor) ** 2


class Cohen(Cosine):
    """1 − the cosine of the angle between x − ½ and y − ½."""

    name = "cohen"

    @staticmethod
    def terms(x: Vector, y: Vector, _: Any) -> Any:
        u, v = _from_middle(x), _from_middle(y)
        return (u * v).sum(), (u * u).sum(), (v * v).sum()

    def typical(self, descriptor: Descriptor) -> float:
        return 0.3


class Correlation(Summed):
    """1 − Pearson's correlation between the elements of x and of y."""

    name = "correlation"

    def kernel(self, descriptor: Descriptor) -> Kernel:
        sums, normalise, length = totals(descriptor, _moments), normaliser(descriptor), descriptor.length

        @kernel(inline=True)
        def spreads(query: Array, row: Array) -> Any:
            # Counted from the first element, a constant row is exactly 0 and little cancels.
            u, v, uv, uu, vv = sums(query, row, (query[0], normalise(vector_at(row, 0, 1))[0]))
            count = np.float32(length)
            return count * uv - u * v, count * uu - u * u, count * vv - v * v

        return Staged(spreads, _one_minus_cosine)

    def typical(self, descriptor: Descriptor) -> float:
        return 0.6


class Meehl(Summed):
    """Σ((xₖ − xₖ₊₁) − (yₖ − yₖ₊₁))², which compares the steps between neighbouring elements."""

    name = "meehl"

    def kernel(self, descriptor: Descriptor) -> Kernel:
        normalise, steps = normaliser(descriptor), descriptor.length - 1
        following = shuffler([*range(1, steps + 1), steps])

        @kernel(inline=True)
        def meehl(query: Array, row: Array) -> Any:
            gap = vector(query) - normalise(vector(row))
            change = gap - following(gap)
            return (change * change).sum()

        return meehl

    def typical(self, descriptor: Descriptor) -> float:
        return _SQUARE * descriptor.length * descriptor.typical_difference**2


class Chebyshev(Measure):
    """max|x − y|, the L∞ distance."""

    name = "chebyshev"

    def kernel(self, descriptor: Descriptor) -> Kernel:
        gaps, (_, unit) = _gaps(descriptor), scale_of(descriptor)
        # Two overlapping parts whose length is a power of two, which LLVM reduces far better.
        part = 1 << descriptor.length.bit_length() - 1
        head, tail = shuffler(range(part)), shuffler(range(descriptor.length - part, descriptor.length))

        @kernel(inline=True)
        def chebyshev(query: Array, row: Array) -> Any:
            gap = gaps(query, row)
            return np.float32(head(gap).maximum(tail(gap)).max()) * unit

        return chebyshev

    def typical(self, descriptor: Descriptor) -> float:
        return min(0.9, descriptor.typical_difference * (1 + math.log(descriptor.length)))


class Minkowski(Summed):
    """(Σ|x − y|ᵖ)^(1/p)."""

    name = "minkowski"
    p: float = 3.0

    def __post_init__(self) -> None:
        require_between(self, 0.25, 100, "p")

    def prepare(self, descriptor: Descriptor, values: Array) -> Array:
        return query_of(descriptor, values, self.p)

    def kernel(self, descriptor: Descriptor) -> Kernel:
        sums, normalise = totals(descriptor, _powers), normaliser(descriptor)
        length = descriptor.length

        @kernel(inline=True)
        def minkowski(query: Array, row: Array) -> Any:
            # Relative to the largest difference, no power that matters underflows.
            largest, p = (vector_at(query, 0, length) - normalise(vector(row))).abs().max(), query[length]
            scale = np.float32(1) / max(largest, np.float32(TINY))
            return largest * sums(query, row, (scale, p))[0] ** (np.float32(1) / p)

        return minkowski

    def typical(self, descriptor: Descriptor) -> float:
        # As if the differences were exponentially distributed.
        norm = descriptor.typical_difference * (descriptor.length * math.gamma(1 + self.p)) ** (1 / self.p)
        return float(min(norm, Chebyshev().typical(descriptor) * descriptor.length ** (1 / self.p)))


@kernel(inline=True)
def _powers(x: Vector, y: Vector, extra: Any) -> Any:
    scale, p = extra
    gap = (x - y).abs() * scale
    return ((gap > 0).where(exp2(log2(gap) * p), 0).sum(),)


@kernel(inline=True)
def _moments(x: Vector, y: Vector, origins: Any) -> Any:
    u, v = x - origins[0], y - origins[1]
    return u.sum(), v.sum(), (u * v).sum(), (u * u).sum(), (v * v).sum()


@kernel(inline=True)
def _from_middle(elements: Vector) -> Vector:
    """Rounding must not give the middle of the range a direction."""
    centred = elements - 0.5
    return (centred.abs() > ROUNDING).where(centred, 0)


@kernel(inline=True)
def _one_minus_cosine(products: Any) -> Any:
    """A vector without direction is at 0 from another such, and at 1 from the rest."""
    (xy, xx, yy), zero, one = products, np.float32(0), np.float32(1)
    distance = one - xy / np.sqrt(xx * yy)
    distance = distance if distance > zero else zero
    without = one if (xx > _NO_DIRECTION) | (yy > _NO_DIRECTION) else zero
    return distance if (xx > _NO_DIRECTION) & (yy > _NO_DIRECTION) else without
