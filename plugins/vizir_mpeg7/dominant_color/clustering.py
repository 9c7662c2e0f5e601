"""The reference's generalised Lloyd algorithm: split up to eight clusters, then merge the close ones.

Every assignment is exact. Labelling all colours on vectors is cheap; the sums, which are not, change only
for the colours whose label changed.
"""

import math

import numpy as np

from vizir.plugin import Array, Vector, kernel, stack_array, vector_at
from vizir_mpeg7.dominant_color.bits import differing_bytes, lowest_bit
from vizir_mpeg7.dominant_color.palette import BLOCK

MOST_COLORS = 8
NEAR = 255.0  # The squared distance in Luv within which two colours count as one.
LANES = BLOCK // 2  # Colours measured at once. More would not fit in 256-bit registers.

_SPLIT_BELOW = 0.02
_STOP_AT = 0.01
_NO_ERROR = 1e-8  # Above the rounding noise in a mean squared error.
_FAR = 1e9  # Where the centroids of unused clusters wait. No colour is assigned to them.

# A cluster's moments are the sums over its pixels of (1, L, u, v), then of their squares.
_TERMS = 4
_COUNT, _SUMS, _SQUARES, _MOMENTS = 0, 1, _TERMS + 1, 2 * _TERMS


@kernel
def find_clusters(luv: Array, counts: Array, most: int) -> tuple[Array, Array, Array]:
    """Centroids (8, 3), weights (8) and squared errors (8, 3). Unused clusters have weight 0.

    `luv` and `counts` describe a palette, and so come in whole blocks.
    """
    centroids = np.empty((MOST_COLORS, 3), np.float32)
    weights = np.zeros(MOST_COLORS, np.float64)
    errors = np.zeros((MOST_COLORS, 3), np.float64)
    moments = np.zeros((MOST_COLORS, _MOMENTS), np.float64)
    labels = np.zeros((2, counts.size), np.uint8)
    _sum_moments(luv, counts, moments[0])

    used = np.intp(1)
    previous_error = math.inf
    while True:
        remaining = _update(moments, centroids, weights)
        _assign(luv, counts, centroids, used, labels, moments)
        error = _measure_errors(moments, centroids, errors)
        if remaining < used or error < _NO_ERROR:
            break
        gain = 1 - error / previous_error
        previous_error = error
        if used < most and (used == 1 or gain < _SPLIT_BELOW):
            _split(centroids, weights, errors, used)
            used += 1
            _assign(luv, counts, centroids, used, labels, moments)
        elif gain <= _STOP_AT:
            break

    _merge(centroids, weights)
    _assign(luv, counts, centroids, used, labels, moments)
    _update(moments, centroids, weights)
    _assign(luv, counts, centroids, used, labels, moments)
    _measure_errors(moments, centroids, errors)
    return centroids, weights, errors


@kernel(inline=True)
def squared_distances(luv: Array, start: int, centroids: Array, cluster: int) -> Vector:
    """From `LANES` colours to one centroid."""
    lightness: Vector = vector_at(luv[0], start, LANES) - centroids[cluster, 0]
    u: Vector = vector_at(luv[1], start, LANES) - centroids[cluster, 1]
    v: Vector = vector_at(luv[2], start, LANES) - centroids[cluster, 2]
    return lightness * lightness + u * u + v * v


@kernel
def _assign(luv: Array, counts: Array, centroids: Array, used: int, labels: Array, moments: Array) -> None:
    old, new = labels[0], labels[1]
    for start in range(0, counts.size, LANES):
        least = squared_distances(luv, start, centroids, np.intp(0))
        nearest = least.astype(np.int32) & 0
        for cluster in range(1, used):
            distances = squared_distances(luv, start, centroids, cluster)
            nearest = (distances < least).where(cluster, nearest)
            least = distances.minimum(least)
        nearest.astype(np.uint8).store(new, start)

    # The moments that go from each cluster to each other one.
    moved = np.zeros((MOST_COLORS, MOST_COLORS, _MOMENTS), np.float64)
    for start in range(0, counts.size, BLOCK):
        changed = differing_bytes(old, new, start)
        while changed:
            color = np.uintp(start + lowest_bit(changed))
            changed &= changed - np.uint64(1)
            terms, total = _terms(luv, color), moved[old[color], new[color]]
            weighted = terms * counts[color]
            (vector_at(total, 0, _TERMS) + weighted).store(total, 0)
            (vector_at(total, _TERMS, _TERMS) + weighted * terms).store(total, _TERMS)
        vector_at(new, start, BLOCK).store(old, start)

    for source in range(used):
        for target in range(used):
            for moment in range(_MOMENTS):
                moments[source, moment] -= moved[source, target, moment]
                moments[target, moment] += moved[source, target, moment]


@kernel
def _sum_moments(luv: Array, counts: Array, moments: Array) -> None:
    sums, squares = vector_at(moments, 0, _TERMS), vector_at(moments, _TERMS, _TERMS)
    for color in range(counts.size):
        terms = _terms(luv, np.uintp(color))
        weighted = terms * counts[color]
        sums += weighted
        squares += weighted * terms
    sums.store(moments, 0)
    squares.store(moments, _TERMS)


@kernel(inline=True)
def _terms(luv: Array, color: np.uintp) -> Vector:
    terms = stack_array(_TERMS, np.float32)
    terms[_COUNT] = 1
    for axis in range(3):
        terms[_SUMS + axis] = luv[axis, color]
    return vector_at(terms, 0, _TERMS).astype(np.float64)


@kernel
def _update(moments: Array, centroids: Array, weights: Array) -> int:
    """Moves each centroid to the mean of its pixels. Returns how many clusters have any."""
    remaining = 0
    for cluster in range(MOST_COLORS):
        weight = weights[cluster] = moments[cluster, _COUNT]
        remaining += weight > 0
        for axis in range(3):
            centroids[cluster, axis] = moments[cluster, _SUMS + axis] / weight if weight > 0 else _FAR
    return remaining


@kernel
def _measure_errors(moments: Array, centroids: Array, errors: Array) -> float:
    """Fills in the squared error of each cluster on each axis. Returns the mean over all pixels."""
    total = pixels = 0.0
    for cluster in range(MOST_COLORS):
        count = moments[cluster, _COUNT]
        pixels += count
        for axis in range(3):
            centre = np.float64(centroids[cluster, axis])
            error = moments[cluster, _SQUARES + axis] + centre * (
                count * centre - 2 * moments[cluster, _SUMS + axis]
            )
            errors[cluster, axis] = error if count > 0 and error > 0 else 0.0
            total += errors[cluster, axis]
    return total / pixels


@kernel
def _split(centroids: Array, weights: Array, errors: Array, new: int) -> None:
    worst, largest = 0, 0.0
    for cluster in range(new):
        error = errors[cluster, 0] + errors[cluster, 1] + errors[cluster, 2]
        if error > largest:
            worst, largest = cluster, error
    for axis in range(3):
        step = 0.1 * math.sqrt(errors[worst, axis] / weights[worst])
        centroids[new, axis] = centroids[worst, axis] + step
        centroids[worst, axis] -= step


@kernel
def _merge(centroids: Array, weights: Array) -> None:
    while True:
        least, kept, dropped = math.inf, 0, 0
        for earlier in range(MOST_COLORS):
            for later in range(earlier + 1, MOST_COLORS):
                distance = 0.0
                for axis in range(3):
                    difference = centroids[earlier, axis] - centroids[later, axis]
                    distance += difference * difference
                if distance < least and weights[earlier] > 0 and weights[later] > 0:
                    least, kept, dropped = distance, earlier, later
        if least > NEAR:
            return
        weight = weights[kept] + weights[dropped]
        for axis in range(3):
            total = weights[kept] * centroids[kept, axis] + weights[dropped] * centroids[dropped, axis]
            centroids[kept, axis], centroids[dropped, axis] = total / weight, _FAR
        weights[kept], weights[dropped] = weight, 0.0
