"""The distance between two rows of Contour Shape."""

from typing import Any

import numpy as np

from vizir.plugin import Array, Kernel, Measure, kernel, stack_array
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
_CIRCULARITY_OFFSET = 0.5 + CURVATURE_LEVELS * MIN_CIRCULARITY / CIRCULARITY_SPAN
_ECCENTRICITY_OFFSET = 0.5 + CURVATURE_LEVELS * MIN_ECCENTRICITY / ECCENTRICITY_SPAN


class ContourDistance(Measure):
    """The cheapest alignment of two shapes' peaks, plus their differences in eccentricity and circularity."""

    name = "mpeg7"

    def kernel(self, descriptor: Any) -> Kernel:
        return _contour_distance

    def typical(self, descriptor: Any) -> float:
        return 1.1


@kernel(inline=True)
def _contour_distance(query: Array, row: Array) -> float:
    circularity = _relative(query[GLOBAL] + _CIRCULARITY_OFFSET, row[GLOBAL] + _CIRCULARITY_OFFSET)
    eccentricity = _relative(query[GLOBAL + 1] + _ECCENTRICITY_OFFSET, row[GLOBAL + 1] + _ECCENTRICITY_OFFSET)
    x, y = stack_array(MAX_PEAKS, np.float64), stack_array(MAX_PEAKS, np.float64)
    other_x, other_y = stack_array(MAX_PEAKS, np.float64), stack_array(MAX_PEAKS, np.float64)
    count, other_count = _restore(query, x, y), _restore(row, other_x, other_y)
    cost = _cheapest(x, y, count, other_x, other_y, other_count, np.inf)
    cost = _cheapest(other_x, other_y, other_count, x, y, count, cost)
    is_rejected = eccentricity >= 0.6
    if cost == np.inf:
        is_rejected |= count > 0 and other_count > 0
        cost = _total(y, count) + _total(other_y, other_count)
    return REJECTED * is_rejected + 0.4 * eccentricity + 0.3 * circularity + cost  # type: ignore[no-any-return]


@kernel(inline=True)
def _relative(first: float, second: float) -> float:
    return abs(first - second) / max(first, second)


@kernel(inline=True)
def _restore(row: Array, x: Array, y: Array) -> int:
    """Places stay in whole steps, so that equal ones cancel exactly."""
    count = min(np.int64(row[PEAK_COUNT]), MAX_PEAKS) if row[HIGHEST] else 0
    x[0], y[0] = 0, row[HIGHEST] * (MAX_HEIGHT / HIGHEST_STEPS)
    for peak in range(1, count):
        x[peak] = min(row[PEAKS + 2 * peak - 2], X_STEPS)
        y[peak] = min(row[PEAKS + 2 * peak - 1], Y_STEPS) * y[peak - 1] * (1 / Y_STEPS)
    return int(count)


@kernel(inline=True)
def _total(y: Array, count: int) -> float:
    total = 0.0
    for peak in range(count):
        total += y[peak]
    return total


@kernel
def _cheapest(
    x: Array, y: Array, count: int, other_x: Array, other_y: Array, other_count: int, best: float
) -> float:
    """The cheapest alignment that the first shape leads, if that is below `best`."""
    for anchor in range(min(count, 2)):
        for other_anchor in range(other_count):
            if not _relative(y[anchor], other_y[other_anchor]) < 0.7:
                continue
            for direction in (1.0, -1.0):
                cost, used = 0.0, 0
                for peak in range(count):
                    place = other_x[other_anchor] + direction * (x[peak] - x[anchor])
                    place += X_STEPS * ((place < 0) - (place > X_STEPS))
                    nearest, least, gap = 0, np.inf, 1.0
                    for other in range(other_count):
                        apart = abs(place - other_x[other])
                        apart = min(apart, X_STEPS - apart) * (1 / X_STEPS)
                        square = apart * apart + (y[peak] - other_y[other]) ** 2
                        if square < least and not used >> other & 1:
                            nearest, least, gap = other, square, apart
                    if gap < 0.1:
                        cost += np.sqrt(least)
                        used |= 1 << nearest
                    else:
                        cost += y[peak]
                    if cost >= best:
                        break
                for other in range(other_count):
                    cost += 0.0 if used >> other & 1 else other_y[other]
                best = min(best, cost)
    return best
