"""Curvature scale space: smoothing an outline until it is convex, and noting where its dents vanish.

A curve is held as its steps from point to point, in a line of x and a line of y. Each line has one more
element at either end, which repeats the other end, so that the loops have no special cases.
"""

import numpy as np

from vizir.plugin import Array, kernel
from vizir_mpeg7.contour_shape.layout import MAX_PEAKS
from vizir_mpeg7.contour_shape.outline import SAMPLES

_MAX_PASSES = 65536
_FLAT = 1e-6
_LEAST_HEIGHT, _LEAST_SHARE = 0.09, 0.05


def peaks_and_prototype(points: Array) -> tuple[Array, Array, Array]:
    """The peaks' places along the curve (0 to 1) and their heights, highest first, and the convex curve."""
    steps = (points - np.roll(points, 1, axis=1)).take(np.arange(-1, SAMPLES + 1), axis=1, mode="wrap")
    records = np.zeros((MAX_PEAKS, 2), np.int64)
    steps, count = _evolve(steps, records)
    indices, passes = records[:count].T
    heights = 3.8 * (passes / SAMPLES**2) ** 0.6
    kept = (heights >= _LEAST_SHARE * heights[:1]) & (heights[:1] >= _LEAST_HEIGHT)
    places = _positions(steps)[indices[kept]]
    return (places - places[:1]) % 1, heights[kept], steps[:, 1:-1].cumsum(axis=1)


@kernel
def _evolve(steps: Array, records: Array) -> tuple[Array, int]:
    """Returns the last curve and the number of records: a point and a pass each, latest first."""
    earlier, earlier_count, recorded = np.empty_like(steps), 0, 0
    for number in range(_MAX_PASSES):
        # Crossings are only counted here. Where they are matters in the few passes that lose some.
        count = _count_crossings(steps[0], steps[1])
        if count < earlier_count <= 2 * MAX_PEAKS:
            recorded = min(recorded + _record_peaks(earlier, steps, number, records), MAX_PEAKS)
        _smooth(steps[0], earlier[0])
        _smooth(steps[1], earlier[1])
        steps, earlier, earlier_count = earlier, steps, count
        if not count:
            break
    return steps, recorded


@kernel(inline=True)
def _smooth(line: Array, smoothed: Array) -> None:
    for i in range(SAMPLES):
        smoothed[i + 1] = 0.25 * line[i] + 0.5 * line[i + 1] + 0.25 * line[i + 2]
    smoothed[0], smoothed[SAMPLES + 1] = smoothed[SAMPLES], smoothed[1]


@kernel(inline=True)
def _curvature(x: Array, y: Array, i: int) -> float:
    return x[i + 1] * (y[i + 1] - y[i]) - y[i + 1] * (x[i + 1] - x[i])  # type: ignore[no-any-return]


@kernel(inline=True)
def _is_bent(curvature: float) -> bool:
    return (curvature < -_FLAT) | (curvature >= _FLAT)


@kernel(inline=True)
def _count_crossings(x: Array, y: Array) -> int:
    count = bent = 0
    before = _curvature(x, y, SAMPLES - 1)
    for i in range(SAMPLES):
        curvature = _curvature(x, y, i)
        count += (curvature < 0) != (before < 0)
        bent += _is_bent(curvature)
        before = curvature
    if bent == SAMPLES:
        return count
    count, first, last = 0, 0, 0
    for i in range(SAMPLES):
        curvature = _curvature(x, y, i)
        if _is_bent(curvature):
            sign = 1 if curvature > 0 else -1
            count += sign == -last
            first, last = first or sign, sign
    return count + (first != last)


@kernel
def _positions(steps: Array) -> Array:
    positions, total = np.empty(SAMPLES), 0.0
    for i in range(SAMPLES):
        positions[i] = total
        total += np.sqrt(steps[0, i + 1] ** 2 + steps[1, i + 1] ** 2)
    for i in range(SAMPLES):
        positions[i] /= total
    return positions


@kernel
def _crossings(steps: Array, positions: Array) -> Array:
    """The places of the rising and of the falling zero crossings of curvature. Unused places are NaN."""
    x, y = steps[0], steps[1]
    places, counts = np.full((2, MAX_PEAKS), np.nan), np.zeros(2, np.int64)
    for i in range(SAMPLES):
        here = _curvature(x, y, i)
        if _is_bent(here):
            following = (i + 1) % SAMPLES
            while not _is_bent(_curvature(x, y, following)):
                following = (following + 1) % SAMPLES
            there = _curvature(x, y, following)
            if (here < 0) != (there < 0):
                kind, gap = int(here > 0), (positions[following] - positions[i]) % 1
                places[kind, counts[kind]] = (positions[i] + gap * here / (here - there)) % 1
                counts[kind] += 1
    return places


@kernel
def _record_peaks(earlier: Array, steps: Array, number: int, records: Array) -> int:
    positions = _positions(steps)
    vanished, surviving = _crossings(earlier, _positions(earlier)), _crossings(steps, positions)
    for kind in range(2):
        for place in surviving[kind]:
            if not np.isnan(place):
                vanished[kind, _nearest(vanished[kind], place)] = np.nan
    count = 0
    for rising in vanished[0]:
        if not np.isnan(rising):
            partner = _nearest(vanished[1], rising)
            falling, vanished[1, partner] = vanished[1, partner], np.nan
            middle = ((rising + falling) / 2 + (0.5 if abs(rising - falling) > 0.5 else 0)) % 1
            for i in range(MAX_PEAKS - 1, 0, -1):
                records[i, 0], records[i, 1] = records[i - 1, 0], records[i - 1, 1]
            records[0, 0], records[0, 1] = _nearest(positions, middle), number
            count += 1
    return count


@kernel
def _nearest(places: Array, place: float) -> int:
    nearest, least = 0, np.inf
    for i in range(places.size):
        apart = abs(places[i] - place)
        apart = 1 - apart if apart > 0.5 else apart
        if apart < least:
            nearest, least = i, apart
    return nearest
