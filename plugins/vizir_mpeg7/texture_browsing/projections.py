"""Projections of the filter responses along a direction."""

import math

import numpy as np

from vizir.plugin import Array, kernel, vector_at
from vizir_mpeg7.texture_browsing.gabor import DIRECTIONS, SCALES

_FILTERS = SCALES * DIRECTIONS
_RADIUS = 127


def stretched_square(magnitudes: Array) -> Array:
    """The central square of each response, stretched to 0..255, as `uint8` of shape (side, side, filters)."""
    height, width = magnitudes.shape[2:]
    responses, side = magnitudes.reshape(_FILTERS, height, width), min(height, width)
    lowest, highest = responses.min(axis=(1, 2)), responses.max(axis=(1, 2))
    factors = 255 / np.maximum(highest.astype(np.float64) - lowest, 1e-30)
    square = np.empty((side, side, _FILTERS), np.uint8)
    _stretch(responses, (height - side) // 2, (width - side) // 2, lowest, factors, square)
    return square


@kernel
def _stretch(responses: Array, top: int, left: int, lowest: Array, factors: Array, square: Array) -> None:
    for y in range(len(square)):
        for each in range(_FILTERS):
            line, low, factor = responses[each, top + y, left:], np.float64(lowest[each]), factors[each]
            for x in range(len(square)):
                square[y, x, each] = np.uint8((line[x] - low) * factor)


def projections(square: Array, degrees: int) -> Array:
    """For each filter, the means of the central rows of its rotated response, within a circle."""
    side, angle = len(square), math.radians(degrees)
    means = np.zeros((5 * side // 8, _FILTERS))
    _project(square.reshape(-1), side, math.cos(angle), math.sin(angle), means)
    return means.T.copy()


@kernel
def _project(square: Array, side: int, cosine: float, sine: float, means: Array) -> None:
    centre = side // 2
    for entry in range(len(means)):
        down = entry - len(means) // 2
        sums, count = vector_at(square, 0, _FILTERS).astype(np.int32) & 0, 0
        for across in range(-centre, side - centre):
            if down * down + across * across > _RADIUS * _RADIUS:
                continue
            count += 1
            y = np.float32(centre + down * cosine - across * sine)
            x = np.float32(centre + down * sine + across * cosine)
            row, column = int(y), int(x)
            if not (0 <= row < side - 1 and 0 <= column < side - 1):
                sums += 255
                continue
            at, right = (row * side + column) * _FILTERS, x - np.float32(column)
            upper, lower = _between(square, at, right), _between(square, at + side * _FILTERS, right)
            sums += (upper + (lower - upper) * (y - np.float32(row)) + 0.5).astype(np.int32)
        (sums.astype(np.float64) / max(count, 1)).store(means[entry], 0)


@kernel(inline=True)
def _between(square: Array, at: int, fraction: float) -> object:
    left = vector_at(square, at, _FILTERS).astype(np.float32)
    return left + (vector_at(square, at + _FILTERS, _FILTERS).astype(np.float32) - left) * fraction
