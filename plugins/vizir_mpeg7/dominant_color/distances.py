"""The reference's four distances between sets of dominant colours."""

import math
from functools import cache
from typing import Any, ClassVar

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

# Colours are unpacked into planes of floats: share, then L, u and v, then the three variance bits.
# A plane has a lane for each of the example's colours, then one for each of the row's.
_LANES = 2 * MOST_COLORS
_SHARE, _LUV, _WIDE, _PLANES_SIZE = 0, _LANES, 4 * _LANES, 7 * _LANES

# A query holds planes whose shares are multiplied by −2, the example's term with itself, and its coherency.
_OWN_TERM, _OWN_COHERENCY = _PLANES_SIZE, _PLANES_SIZE + 1

_ROUNDING_NOISE = 1e-6  # Relative to the example's term with itself.
_LOG2_E = math.log2(math.e)
_LOW_VARIANCE, _HIGH_VARIANCE = 60.0, 90.0
_GAUSSIAN_SCALE = (2 * math.pi) ** -1.5
_NEAR_DISTANCE = math.sqrt(NEAR)


class _DominantColorMeasure(Measure):
    with_variance: ClassVar[bool]
    coherency_weight: ClassVar[float] = 0.0
    median: ClassVar[float]

    def prepare(self, descriptor: Descriptor, values: Array) -> Array:
        row = np.array(values, np.uint8).reshape(LENGTH)
        query = np.zeros(_PLANES_SIZE + 2, np.float32)
        planes = query[:_PLANES_SIZE]
        query[-2] = _terms_of_row(planes, row, _luv_table(), self.with_variance)
        query[-1] = row[COHERENCY] // STEP
        halves = planes.reshape(-1, 2, MOST_COLORS)
        halves[:, 0] = halves[:, 1]
        planes[_SHARE:_LUV] *= -2
        return query

    def kernel(self, descriptor: Descriptor) -> Kernel:
        return _distance_kernel(self.with_variance, self.coherency_weight)

    def effort(self, descriptor: Descriptor) -> float:
        return 25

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
    luv: Array = to_luv((levels[:, None, None] << 16 | levels[:, None] << 8 | levels).ravel())
    return luv.T.ravel()


@cache
def _distance_kernel(with_variance: bool, coherency_weight: float) -> Kernel:
    table = _luv_table()

    @kernel(inline=True)
    def dominant_color_distance(query: Array, row: Array) -> float:
        planes = stack_array(_PLANES_SIZE, np.float32)
        for plane in range(0, _PLANES_SIZE, _LANES):
            vector_at(query, plane, MOST_COLORS).store(planes, plane)
        distance = abs(query[_OWN_TERM] + _terms_of_row(planes, row, table, with_variance))
        if distance <= _ROUNDING_NOISE * query[_OWN_TERM]:
            return 0.0
        difference = abs(query[_OWN_COHERENCY] - row[COHERENCY] // STEP) / 31
        factor = 1 - coherency_weight + coherency_weight * difference
        return float(factor * (distance if with_variance else math.sqrt(distance)))

    return dominant_color_distance


@kernel(inline=True)
def _terms_of_row(planes: Array, row: Array, table: Array, with_variance: bool) -> float:
    """The row's term with itself, less twice its term with the example. Fills in the row's lanes."""
    _unpack(row, table, planes)
    return float(_gaussian_terms(planes) if with_variance else _similarity_terms(planes))


@kernel(inline=True)
def _unpack(row: Array, table: Array, planes: Array) -> None:
    share_bytes = vector_at(row, SHARES, MOST_COLORS).astype(np.int32)
    shares = (share_bytes > 0).where((share_bytes >> 3).astype(np.float32) + 0.5, 0)
    total: Any = max(shares.sum(), np.float32(0.5))  # A row may have no colour at all.
    (shares / total).store(planes, _SHARE + MOST_COLORS)
    variances = vector_at(row, VARIANCES, MOST_COLORS).astype(np.int32)
    for axis in range(3):
        (variances & VARIANCE_BITS[axis] > 0).where(1, 0).store(planes, _WIDE + axis * _LANES + MOST_COLORS)
    for color in range(MOST_COLORS):
        place = row[BLUES + color] >> 3 << 10 | row[GREENS + color] >> 3 << 5 | row[REDS + color] >> 3
        for axis in range(3):
            planes[_LUV + axis * _LANES + MOST_COLORS + color] = table[np.uintp(3 * place + axis)]


@kernel(inline=True, reorder=True)
def _similarity_terms(planes: Array) -> float:
    example = vector_at(planes, _SHARE, MOST_COLORS)
    row = vector_at(planes, _SHARE + MOST_COLORS, MOST_COLORS)
    similar = vector_at(planes, _SHARE, _LANES) * 0
    for lane in range(MOST_COLORS, _LANES):
        squared = (
            _squared_gap(planes, 0, lane) + _squared_gap(planes, 1, lane) + _squared_gap(planes, 2, lane)
        )
        similarity = (squared < NEAR).where(1 - squared.sqrt() * (1 / (1.2 * _NEAR_DISTANCE)), 0)
        similar += similarity * planes[_SHARE + lane]
    # The reference leaves out the similarities among the row's own colours.
    scratch = stack_array(_LANES, np.float32)
    similar.store(scratch, 0)
    return float((row * row + example * vector_at(scratch, 0, MOST_COLORS)).sum())


@kernel(inline=True, reorder=True)
def _gaussian_terms(planes: Array) -> float:
    shares = vector_at(planes, _SHARE, _LANES)
    overlaps = shares * 0
    for lane in range(MOST_COLORS, _LANES):
        on_l, on_u, on_v = (
            _precision(planes, 0, lane),
            _precision(planes, 1, lane),
            _precision(planes, 2, lane),
        )
        exponent = on_l * _squared_gap(planes, 0, lane)
        exponent += on_u * _squared_gap(planes, 1, lane) + on_v * _squared_gap(planes, 2, lane)
        overlaps += (
            _power_of_half(exponent * (_LOG2_E / 2)) * (on_l * on_u * on_v).sqrt() * planes[_SHARE + lane]
        )
    return float((shares * overlaps).sum() * _GAUSSIAN_SCALE)


@kernel(inline=True)
def _squared_gap(planes: Array, axis: int, lane: int) -> Vector:
    """From every colour to the one in `lane`."""
    plane = _LUV + axis * _LANES
    gap: Vector = vector_at(planes, plane, _LANES) - planes[plane + lane]
    return gap * gap


@kernel(inline=True, reorder=True)
def _precision(planes: Array, axis: int, lane: int) -> Vector:
    """One over the sum of two variances: every colour's, and that of the one in `lane`."""
    plane = _WIDE + axis * _LANES
    wide = vector_at(planes, plane, _LANES) > 0
    if_narrow = wide.where(1 / (_HIGH_VARIANCE + _LOW_VARIANCE), 0.5 / _LOW_VARIANCE)
    if_wide = wide.where(0.5 / _HIGH_VARIANCE, 1 / (_HIGH_VARIANCE + _LOW_VARIANCE))
    precision: Vector = if_narrow + (if_wide - if_narrow) * planes[plane + lane]
    return precision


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
