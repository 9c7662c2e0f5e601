"""Region Shape: how a shape's area lies around its centre."""

from functools import cache
from typing import Any

import numpy as np

from vizir.plugin import (
    Array,
    Descriptor,
    Kernel,
    Measure,
    NotApplicableError,
    Picture,
    foreground,
    kernel,
    vector,
    vector_at,
)

_RADIUS = 50  # of the table of basis functions
_SIDE = 2 * _RADIUS + 2  # Interpolation reaches one place past the edge.
_ANGULAR, _RADIAL = 12, 3
_LENGTH = _ANGULAR * _RADIAL - 1
# fmt: off
_THRESHOLDS = np.array([
    0.003585473, 0.007418411, 0.011535520, 0.015982337, 0.020816302, 0.026111312, 0.031964674, 0.038508176,
    0.045926586, 0.054490513, 0.064619488, 0.077016351, 0.092998687, 0.115524524, 0.154032694,
])
_LEVELS = np.array([
    0.001763817, 0.005468893, 0.009438835, 0.013714449, 0.018346760, 0.023400748, 0.028960940, 0.035140141,
    0.042093649, 0.050043696, 0.059324478, 0.070472849, 0.084434761, 0.103127662, 0.131506859, 0.192540857,
], np.float32)
# fmt: on


def region_shape(mask: Array) -> Array:
    """The magnitudes of the angular radial transform (ART) of a shape, which may have holes and pieces.

    `mask` is boolean, of shape (rows, columns). The result is 35 `uint8` from 0 to 15: three radial orders
    for each of twelve angular ones, without the first.

    Source: ISO/IEC 15938-3, as its reference software (XM) computes it. Departures: sums are in single
    precision, and a single pixel counts as a point at the centre, where XM divides by zero.
    """
    pixels = np.ascontiguousarray(mask, bool).view(np.uint8)
    pixels.flags.writeable = False
    area, x, y, radius = _enclosing_circle(pixels)
    if not area:
        raise NotApplicableError("An empty mask has no shape.")
    weights = np.zeros((_SIDE, _SIDE), np.float32)
    _spread_over_table(pixels, x, y, _RADIUS / (radius or 1), weights)
    magnitudes = np.empty(_LENGTH + 1)
    _transform(weights, _basis(), magnitudes)
    return np.asarray(_THRESHOLDS.searchsorted(magnitudes[1:] / area), np.uint8)


@kernel
def _enclosing_circle(pixels: Array) -> tuple[int, float, float, float]:
    """The area, the centroid's x and y, and the greatest distance from there."""
    height, width = pixels.shape
    ends = np.empty((height, 2), np.int32)
    columns = np.zeros(width, np.int32)
    area = sum_x = sum_y = 0
    for y in range(height):
        line, count, from_left, from_right = pixels[y], np.int32(0), np.int32(0), np.int32(0)
        for x in range(width):
            inside = np.int32(line[x] != 0)
            columns[x] += inside
            count = np.int32(count + inside)
            from_left = max(from_left, np.int32(np.int32(x + 1) & -inside))
            from_right = max(from_right, np.int32(np.int32(width - x) & -inside))
        ends[y, 0], ends[y, 1] = width - from_right, from_left - 1
        area += int(count)
        sum_y += int(count) * y
    for x in range(width):
        sum_x += columns[x] * x
    centre_x, centre_y, farthest = sum_x / area, sum_y / area, 0.0
    for y in range(height):
        if ends[y, 1] >= 0:
            farthest = max(
                farthest, max(centre_x - ends[y, 0], ends[y, 1] - centre_x) ** 2 + (y - centre_y) ** 2
            )
    return area, centre_x, centre_y, np.sqrt(farthest)


@kernel
def _spread_over_table(pixels: Array, centre_x: float, centre_y: float, scale: float, weights: Array) -> None:
    """Adds up the weight that bilinear interpolation gives each place, so that the table is read only once.

    The weights are separable. Lines are first merged into the table's rows, and those then into its columns.
    """
    height, width = pixels.shape
    columns, shares = np.empty(width, np.uint32), np.empty(width, np.float32)
    for x in range(width):
        columns[x], shares[x] = _place(x - centre_x, scale)
    upper, lower = np.zeros(width, np.float32), np.zeros(width, np.float32)
    current = 0
    for y in range(height + 1):
        row, share = _place(y - centre_y, scale) if y < height else (_SIDE, np.float32(0))
        while current < row:
            _move_to_row(upper, columns, shares, weights[current])
            upper, lower = lower, upper
            current += 1
        if y < height:
            line, rest = pixels[y], np.float32(1) - share
            for x in range(width):
                inside = np.float32(line[x] != 0)
                upper[x] += inside * rest
                lower[x] += inside * share


@kernel(inline=True)
def _place(offset: float, scale: float) -> tuple[int, np.float32]:
    place = min(max(offset * scale + _RADIUS, 0.0), 2.0 * _RADIUS)
    return int(place), np.float32(place - int(place))


@kernel
def _move_to_row(line: Array, columns: Array, shares: Array, row: Array) -> None:
    for x in range(line.size):
        if line[x]:
            right = line[x] * shares[x]
            row[columns[x]] += line[x] - right
            row[columns[x] + np.uint32(1)] += right
            line[x] = 0


@kernel(reorder=True)
def _transform(weights: Array, basis: Array, magnitudes: Array) -> None:
    # Each part of a basis function is even or odd in x and in y, so one quadrant of the table is enough.
    folded = np.empty((4, (_RADIUS + 1) ** 2), np.float32)
    for y in range(_RADIUS + 1):
        below, above = weights[_RADIUS + y], weights[_RADIUS - y]
        for x in range(_RADIUS + 1):
            a, b = below[_RADIUS + x], below[_RADIUS - x] * (x > 0)
            c, d = above[_RADIUS + x] * (y > 0), above[_RADIUS - x] * (x > 0 and y > 0)
            place = y * (_RADIUS + 1) + x
            folded[0, place], folded[1, place] = a + b + c + d, a - b - c + d
            folded[2, place], folded[3, place] = a - b + c - d, a + b - c - d
    for order in range(magnitudes.size):
        odd = order // _RADIAL % 2
        real = imaginary = np.float32(0)
        for place in range(folded.shape[1]):
            real += folded[2 * odd, place] * basis[0, order, place]
            imaginary += folded[2 * odd + 1, place] * basis[1, order, place]
        magnitudes[order] = np.sqrt(real * real + imaginary * imaginary)


@cache
def _basis() -> Array:
    """The real and the imaginary part of each function, where neither x nor y is negative."""
    y, x = np.divmod(np.arange((_RADIUS + 1) ** 2), _RADIUS + 1)
    angular, radial = np.divmod(np.arange(_LENGTH + 1)[:, None], _RADIAL)
    radius = np.sqrt(x * x + y * y) / _RADIUS
    functions = (radius < 1) * np.cos(np.pi * radial * radius) * np.exp(1j * angular * np.arctan2(y, x))
    return np.array([functions.real, functions.imag], np.float32)


@kernel(inline=True)
def _level_distance(query: Array, row: Array) -> Any:
    levels = vector_at(_LEVELS, 0, 16)
    return (levels.take(vector(query)) - levels.take(vector(row))).abs().sum()


class RegionDistance(Measure):
    """The sum of absolute differences between the magnitudes that the values stand for."""

    name = "mpeg7"

    def kernel(self, descriptor: Any) -> Kernel:
        return _level_distance

    def typical(self, descriptor: Any) -> float:
        return 1.4


class RegionShape(Descriptor):
    """How a shape's area lies around its centre, whatever its size, turn or number of pieces."""

    name = "region-shape"
    length = _LENGTH
    dtype = np.uint8
    value_range = (0, 15)
    typical_difference = 0.26
    measures = (RegionDistance(),)

    def extract(self, picture: Picture, *_: object) -> Array:
        return region_shape(foreground(picture))
