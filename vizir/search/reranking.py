"""A second pass that lets similarity flow along the neighbour graph of the best candidates.

It is manifold ranking (Zhou and others, "Ranking on Data Manifolds", 2003): the solution f of
(I − αS) f = y, where S is the symmetrically normalised graph and y marks the best of the first pass.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.kernels.jit import kernel
from vizir.search.neighbours import nearest_neighbours
from vizir.search.scoring import Feature

DEFAULT_DEPTH = 1000
DEEPEST = 10_000  # The cost grows with the square of the depth.

_NEIGHBOURS = 10
_ALPHA = 0.95
_SHARPNESS = 6.0
_ONE_SIDED = 0.1  # The weight of an edge that only one of its ends chose. Such edges join unrelated groups.
_FIRST_PASS = 0.1
_TOLERANCE = 1e-9
_MOST_STEPS = 200


def rerank(
    features: Sequence[Feature],
    columns: Mapping[Descriptor, Array],
    present: Mapping[Descriptor, Array],
    distances: Array,
    is_example: Array,
) -> Array:
    """New distances for candidates in rank order: those of the first pass, dealt out again in the new order.

    Examples, and candidates at distance 0, come first.
    """
    distances = np.array(distances, float)
    if len(distances) < 3:
        return distances
    graph = nearest_neighbours(features, columns, present, len(distances), _NEIGHBOURS)
    settled = np.asarray(is_example, bool) | (distances == 0)
    cost = _diffused(*graph, distances, settled)
    reranked = np.empty_like(distances)
    reranked[np.argsort(np.where(settled, -np.inf, cost), kind="stable")] = distances
    return reranked


def _diffused(neighbours: Array, gaps: Array, distances: Array, settled: Array) -> Array:
    """Lower is better."""
    count, each = neighbours.shape
    weights = np.exp(-_SHARPNESS * gaps / (gaps.mean() or 1))
    mutual = (neighbours[neighbours] == np.arange(count)[:, None, None]).any(axis=2)
    # A mutual edge is listed at both ends, and every listed edge carries flow both ways.
    weights = np.maximum(weights * np.where(mutual, 0.5, _ONE_SIDED), 1e-12)
    root = np.sqrt(weights.sum(axis=1) + np.bincount(neighbours.ravel(), weights.ravel(), count))
    seeds = np.zeros(count)
    seeds[: each + 1] = np.exp(-_SHARPNESS * (distances[: each + 1] - distances[0]) / (distances[each] or 1))
    seeds[settled] = 1
    flow = _solve(neighbours, _ALPHA * weights / root[:, None] / root[neighbours], seeds)
    return np.asarray(_FIRST_PASS * distances / (distances.std() or 1) - np.log(np.maximum(flow, 1e-7)))


@kernel
def _solve(neighbours: Array, weights: Array, seeds: Array) -> Array:
    """Conjugate gradients for (I − W − Wᵀ) f = seeds. No BLAS, whose sums depend on its thread count."""
    flow, residual, direction = np.zeros(seeds.size), seeds.copy(), seeds.copy()
    error = (residual * residual).sum()
    for _ in range(_MOST_STEPS):
        if error < _TOLERANCE**2:
            break
        product = direction.copy()
        for row in range(seeds.size):
            for place in range(neighbours.shape[1]):
                other, weight = neighbours[row, place], weights[row, place]
                product[row] -= weight * direction[other]
                product[other] -= weight * direction[row]
        curvature, previous, error = 0.0, error, 0.0
        for row in range(seeds.size):
            curvature += direction[row] * product[row]
        step = previous / curvature
        for row in range(seeds.size):
            flow[row] += step * direction[row]
            residual[row] -= step * product[row]
            error += residual[row] * residual[row]
        for row in range(seeds.size):
            direction[row] = residual[row] + error / previous * direction[row]
    return flow
