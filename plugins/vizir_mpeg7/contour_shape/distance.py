"""The distance between two rows of Contour Shape."""

from typing import Any

import numpy as np

from vizir.plugin import Array, Kernel, Measure, Vector, kernel, stack_array, vector_at
from vizir_mpeg7.contour_shape.layout import (
    CIRCULARITY_SPAN,
    CURVATURE_LEVELS,
    ECCENTRICITY_SPAN,
    GLOBAL,
    HIGHEST,
    HIGHEST_STEPS,
    MAX_HEIGHT,
    MAX_PEAKS,
    MIN_CIRCULARITY,
    MIN_ECCENTRICITY,
    PEAK_COUNT,
    PEAKS,
    X_STEPS,
    Y_STEPS,
)

# Added for a pair that the reference rejects. Accepted pairs of real shapes are nearer than this.
REJECTED = 10.0
_ECCENTRICITY_TOLERANCE, _HEIGHT_TOLERANCE, _PLACE_TOLERANCE = 0.6, 0.7, 0.1
_LANES = 16
_MAX_ALIGNMENTS = 48  # Two anchors, ten partners and two directions, in whole vectors.
_CIRCULARITY_OFFSET = 0.5 + CURVATURE_LEVELS * MIN_CIRCULARITY / CIRCULARITY_SPAN
_ECCENTRICITY_OFFSET = 0.5 + CURVATURE_LEVELS * MIN_ECCENTRICITY / ECCENTRICITY_SPAN


class ContourDistance(Measure):
    """The cheapest alignment of two shapes' peaks, plus their differences in eccentricity and circularity."""

    name = "mpeg7"

    def kernel(self, descriptor: Any) -> Kernel:
        return _contour_distance

    def typical(self, descriptor: Any) -> float:
        return 1.2


@kernel(inline=True)
def _contour_distance(query: Array, row: Array) -> float:
    circularity = _relative(query[GLOBAL] + _CIRCULARITY_OFFSET, row[GLOBAL] + _CIRCULARITY_OFFSET)
    eccentricity = _relative(query[GLOBAL + 1] + _ECCENTRICITY_OFFSET, row[GLOBAL + 1] + _ECCENTRICITY_OFFSET)
    x, y = _restore(query, stack_array(MAX_PEAKS, np.float32), stack_array(MAX_PEAKS, np.float32))
    other_x, other_y = _restore(row, stack_array(MAX_PEAKS, np.float32), stack_array(MAX_PEAKS, np.float32))
    cost = min(_cheapest(x, y, other_x, other_y), _cheapest(other_x, other_y, x, y))
    is_rejected = eccentricity >= _ECCENTRICITY_TOLERANCE
    if cost == np.inf:
        is_rejected |= x.size > 0 and other_x.size > 0
        cost = y.sum() + other_y.sum()
    return REJECTED * is_rejected + 0.4 * eccentricity + 0.3 * circularity + cost  # type: ignore[no-any-return]


@kernel(inline=True)
def _relative(first: float, second: float) -> float:
    return abs(first - second) / max(first, second)


@kernel(inline=True)
def _restore(row: Array, x: Array, y: Array) -> tuple[Array, Array]:
    """The places and heights of the peaks. Places stay in whole steps, so that equal ones cancel exactly."""
    count = int(min(row[PEAK_COUNT], MAX_PEAKS)) if row[HIGHEST] else 0
    height = row[HIGHEST] * (MAX_HEIGHT / HIGHEST_STEPS)
    x[0], y[0] = 0, height
    for peak in range(1, count):
        x[peak] = min(row[PEAKS + 2 * peak - 2], X_STEPS)
        height *= min(row[PEAKS + 2 * peak - 1], Y_STEPS) / Y_STEPS
        y[peak] = height
    return x[:count], y[:count]


@kernel
def _cheapest(x: Array, y: Array, other_x: Array, other_y: Array) -> float:
    """The cheapest alignment that the first shape leads. Infinite if there is none."""
    shifts, directions = stack_array(_MAX_ALIGNMENTS, np.float32), stack_array(_MAX_ALIGNMENTS, np.float32)
    count = 0
    for anchor in range(min(x.size, 2)):
        for other in range(other_x.size):
            if abs(y[anchor] - other_y[other]) < _HEIGHT_TOLERANCE * max(y[anchor], other_y[other]):
                for direction in (1, -1):
                    shifts[count], directions[count] = other_x[other] - direction * x[anchor], direction
                    count += 1
    best = np.inf
    for start in range(0, count, _LANES):
        for spare in range(count, start + _LANES):
            shifts[spare], directions[spare] = shifts[0], directions[0]
        tried = vector_at(shifts, start, _LANES), vector_at(directions, start, _LANES)
        best = min(best, _costs(x, y, other_x, other_y, tried[0], tried[1]).min())
    return best


@kernel(inline=True)
def _costs(x: Array, y: Array, other_x: Array, other_y: Array, shift: Vector, direction: Vector) -> Vector:
    """One alignment in each lane. `used` has a bit for each of the other's peaks."""
    zero = shift * 0
    cost, used = zero, zero.astype(np.int32)
    for peak in range(x.size):
        place = shift + direction * x[peak]
        place = (place < 0).where(place + X_STEPS, (place > X_STEPS).where(place - X_STEPS, place))
        least, gap, nearest = zero + np.inf, zero + 1, used * 0
        for other in range(other_x.size):
            apart = (place - other_x[other]).abs()
            apart = apart.minimum(X_STEPS - apart) * (1 / X_STEPS)
            square = apart * apart + (y[peak] - other_y[other]) ** 2
            is_nearer = (square < least) & ((used & (1 << other)) <= 0)
            least, gap = is_nearer.where(square, least), is_nearer.where(apart, gap)
            nearest = is_nearer.where(1 << other, nearest)
        cost = cost + (gap < _PLACE_TOLERANCE).where(least.sqrt(), y[peak])
        used = (gap < _PLACE_TOLERANCE).where(used | nearest, used)
    for other in range(other_x.size):
        cost = ((used & (1 << other)) > 0).where(cost, cost + other_y[other])
    return cost
