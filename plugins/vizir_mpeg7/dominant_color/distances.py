"""The reference's four distances between sets of dominant colours."""

import math
from functools import cache
from typing import ClassVar

import numpy as np

from vizir.plugin import Array, Descriptor, Kernel, Measure, Vector, kernel, stack_array, vector_at
from vizir_mpeg7.dominant_color.clustering import MOST_COLORS, NEAR
from vizir_mpeg7.dominant_color.layout import (
    BLUES,
    COHERENCY,
    GREENS,
    LENGTH,
    REDS,
    SHARES,
    STEP,
    VARIANCE_BITS,
    VARIANCES,
)
from vizir_mpeg7.dominant_color.luv import to_luv

# One lane for each colour: its share, L, u, v and variance byte.
_Colors = tuple[Vector, Vector, Vector, Vector, Vector]

# A query holds those five vectors as floats, then the example's term with itself and its coherency.
_OWN_TERM = 5 * MOST_COLORS
_OWN_COHERENCY = _OWN_TERM + 1

_COORDINATES = 3 * MOST_COLORS
_PAIRS = MOST_COLORS**2
_FIRST_OF_PAIR, _SECOND_OF_PAIR = np.divmod(np.arange(_PAIRS, dtype=np.int32), MOST_COLORS)

_ROUNDING_NOISE = 5e-7  # Relative to the terms that are subtracted.
_LOG2_E = math.log2(math.e)
_LOW_VARIANCE, _HIGH_VARIANCE = 60.0, 90.0
_GAUSSIAN_SCALE = (2 * math.pi) ** -1.5
_NEAR_DISTANCE = math.sqrt(NEAR)


class _DominantColorMeasure(Measure):
    with_variance: ClassVar[bool]
    coherency_weight: ClassVar[float] = 0.0
    median: ClassVar[float]

    def prepare(self, descriptor: Descriptor, values: Array) -> Array:
        query = np.empty(_OWN_COHERENCY + 1, np.float32)
        _prepare(np.array(values, np.uint8).reshape(LENGTH), _luv_table(), self.with_variance, query)
        return query

    def kernel(self, descriptor: Descriptor) -> Kernel:
        return _distance_kernel(self.with_variance, self.coherency_weight)

    def typical(self, descriptor: Descriptor) -> float:
        return self.median


class Plain(_DominantColorMeasure):
    """Colours and shares only. A picture with two similar colours is at some distance from itself."""

    name = "mpeg7"
    with_variance = False
    median = 0.60


class WithCoherency(Plain):
    """`mpeg7`, reduced by up to 30% where the spatial coherencies agree."""

    name = "mpeg7-coherency"
    coherency_weight = 0.3
    median = 0.47


class WithVariance(_DominantColorMeasure):
    """The integrated squared difference between two mixtures of Gaussians in Luv."""

    name = "mpeg7-variance"
    with_variance = True
    median = 1.5e-5


class WithVarianceAndCoherency(WithVariance):
    """`mpeg7-variance`, reduced by up to 60% where the spatial coherencies agree."""

    name = "mpeg7-variance-coherency"
    coherency_weight = 0.6
    median = 8.5e-6


# The first ranks photographs best, and puts a picture at distance 0 from itself.
MEASURES = (WithVarianceAndCoherency(), WithVariance(), Plain(), WithCoherency())


@cache
def _luv_table() -> Array:
    """L, u and v of every quantised colour, side by side, with red changing fastest."""
    levels = np.arange(0, 256, STEP, dtype=np.uint32)
    return to_luv((levels[:, None, None] << 16 | levels[:, None] << 8 | levels).ravel()).T.ravel()


@cache
def _distance_kernel(with_variance: bool, coherency_weight: float) -> Kernel:
    table = _luv_table()

    @kernel(inline=True)
    def dominant_color_distance(query: Array, row: Array) -> float:
        example = (
            vector_at(query, 0, MOST_COLORS),
            vector_at(query, MOST_COLORS, MOST_COLORS),
            vector_at(query, 2 * MOST_COLORS, MOST_COLORS),
            vector_at(query, 3 * MOST_COLORS, MOST_COLORS),
            vector_at(query, 4 * MOST_COLORS, MOST_COLORS).astype(np.int32),
        )
        colors = _unpack(row, table)
        own = query[_OWN_TERM] + _own_term(colors, with_variance)
        shared = _overlap(example, colors) if with_variance else _similarity(example, colors)
        distance = abs(own - 2 * shared)
        if distance < _ROUNDING_NOISE * own:
            return 0.0
        difference = abs(query[_OWN_COHERENCY] - row[COHERENCY] // STEP) / 31
        factor = 1 - coherency_weight + coherency_weight * difference
        return float(factor * (distance if with_variance else math.sqrt(distance)))

    return dominant_color_distance


@kernel
def _prepare(values: Array, table: Array, with_variance: bool, query: Array) -> None:
    colors = _unpack(values, table)
    shares, lightness, u, v, variances = colors
    for place, part in enumerate((shares, lightness, u, v, variances.astype(np.float32))):
        part.store(query, place * MOST_COLORS)
    query[_OWN_TERM] = _own_term(colors, with_variance)
    query[_OWN_COHERENCY] = values[COHERENCY] // STEP


@kernel(inline=True)
def _unpack(row: Array, table: Array) -> _Colors:
    share_bytes = _bytes_at(row, SHARES)
    shares = (share_bytes > 0).where((share_bytes >> 3).astype(np.float32) + 0.5, 0)
    red, green, blue = _bytes_at(row, REDS) >> 3, _bytes_at(row, GREENS) >> 3, _bytes_at(row, BLUES) >> 3
    places = (blue << 10 | green << 5 | red) * 3
    luv = stack_array(_COORDINATES, np.float32)
    for color in range(MOST_COLORS):
        for axis in range(3):
            luv[axis * MOST_COLORS + color] = table[np.uintp(places[color] + axis)]
    return (
        shares / max(shares.sum(), np.float32(0.5)),  # A row may have no colour at all.
        vector_at(luv, 0, MOST_COLORS),
        vector_at(luv, MOST_COLORS, MOST_COLORS),
        vector_at(luv, 2 * MOST_COLORS, MOST_COLORS),
        _bytes_at(row, VARIANCES),
    )


@kernel(inline=True)
def _bytes_at(row: Array, start: int) -> Vector:
    return vector_at(row, start, MOST_COLORS).astype(np.int32)


@kernel(inline=True)
def _own_term(colors: _Colors, with_variance: bool) -> float:
    return _overlap(colors, colors) if with_variance else (colors[0] * colors[0]).sum()


@kernel(inline=True, reorder=True)
def _pairs(first: _Colors, second: _Colors) -> tuple[Vector, Vector, Vector, Vector]:
    """For each pair of colours: the product of their shares, and their squared differences in L, u and v."""
    left, right = vector_at(_FIRST_OF_PAIR, 0, _PAIRS), vector_at(_SECOND_OF_PAIR, 0, _PAIRS)
    lightness = first[1].take(left) - second[1].take(right)
    u = first[2].take(left) - second[2].take(right)
    v = first[3].take(left) - second[3].take(right)
    return first[0].take(left) * second[0].take(right), lightness * lightness, u * u, v * v


@kernel(inline=True, reorder=True)
def _similarity(first: _Colors, second: _Colors) -> float:
    weights, lightness, u, v = _pairs(first, second)
    squared = lightness + u + v
    return (weights * (squared < NEAR).where(1 - squared.sqrt() / (1.2 * _NEAR_DISTANCE), 0)).sum()


@kernel(inline=True, reorder=True)
def _overlap(first: _Colors, second: _Colors) -> float:
    """The integral of the product of two mixtures of Gaussians."""
    weights, lightness, u, v = _pairs(first, second)
    left = first[4].take(vector_at(_FIRST_OF_PAIR, 0, _PAIRS))
    right = second[4].take(vector_at(_SECOND_OF_PAIR, 0, _PAIRS))
    on_l = _inverse_variance(left, right, VARIANCE_BITS[0])
    on_u = _inverse_variance(left, right, VARIANCE_BITS[1])
    on_v = _inverse_variance(left, right, VARIANCE_BITS[2])
    falloff = _power_of_half((lightness * on_l + u * on_u + v * on_v) * (_LOG2_E / 2))
    return (weights * falloff * (on_l * on_u * on_v).sqrt()).sum() * _GAUSSIAN_SCALE


@kernel(inline=True)
def _inverse_variance(first: Vector, second: Vector, bit: int) -> Vector:
    """One over the sum of two colours' variances on the axis of `bit`."""
    unless_both = ((first | second) & bit > 0).where(
        1 / (_LOW_VARIANCE + _HIGH_VARIANCE), 0.5 / _LOW_VARIANCE
    )
    return (first & second & bit > 0).where(0.5 / _HIGH_VARIANCE, unless_both)


@kernel(inline=True, reorder=True)
def _power_of_half(exponent: Vector) -> Vector:
    """2⁻ˣ to single precision for x ≥ 0, but never below 2⁻³⁰."""
    exponent = exponent.minimum(30)
    whole = (exponent + 0.5).astype(np.int32)
    rest = (whole.astype(np.float32) - exponent) * (1 / _LOG2_E)
    series = 1 + rest * (
        1 + rest * (1 / 2 + rest * (1 / 6 + rest * (1 / 24 + rest * (1 / 120 + rest * (1 / 720)))))
    )
    return series * ((whole & 0 | 1 << 30) >> whole).astype(np.float32) * 2.0**-30
