"""A second pass that lets similarity flow along the neighbour graph of the best candidates.

It is manifold ranking: the solution f of
(I − αS) f = y, where S is the symmetrically normalised graph and y marks the best of the first pass.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.kernels.jit import kernel
from vizir.search.neighbours import nearest_neighbours
from vizir.search.rows import Rows
from vizir.search.scoring import Feature

DEFAULT_DEPTH = 1000
DEEPEST = 10_000  # The cost grows with the square of the depth.

_NEIGHBOURS = 15
_ALPHA = 0.95
# An edge weakens with its length: against the mean edge, and within the range of its own end's edges.
# The second keeps a small, tight group from leaking into whatever lies next to it.
_OVERALL_DECAY, _LOCAL_DECAY = 4.0, 2.0
_SEED_DECAY = 8.0
_ONE_SIDED = 0.1  # The weight of an edge that only one of its ends chose. Such edges join unrelated groups.
_FIRST_PASS = 0.05  # What a standard deviation of first-pass distance costs, in the logarithm of flow.
_FAINTEST = 1e-7  # Less flow is mostly the solver's error, so the first pass orders such candidates.
_TOLERANCE = 1e-9
_MOST_STEPS = 200


def rerank(
    features: Sequence[Feature], rows: Mapping[Descriptor, Rows], distances: Array, is_example: Array
) -> Array:
    """New distances for candidates in rank order: those of the first pass, dealt out again in the new order.

    Examples, and candidates at distance 0, come first.
    """
    distances = np.array(distances, float)
    if len(distances) < 2:
        return distances
    graph = nearest_neighbours(features, rows, len(distances), _NEIGHBOURS)
    settled = np.asarray(is_example, bool) | (distances == 0)
    cost = _diffused(*graph, distances, settled)
    reranked = np.empty_like(distances)
    reranked[np.argsort(np.where(settled, -np.inf, cost), kind="stable")] = distances
    return reranked


def _diffused(neighbours: Array, gaps: Array, distances: Array, settled: Array) -> Array:
    """Lower is better."""
    count, each = neighbours.shape
    beyond = gaps - gaps[:, :1]
    decay = _OVERALL_DECAY * gaps / (gaps.mean() or 1) + _LOCAL_DECAY * beyond / (beyond[:, -1:] + 1e-6)
    weights = np.maximum(np.exp(-decay), 1e-12) * _agreement(neighbours)
    root = np.sqrt(weights.sum(axis=1) + np.bincount(neighbours.ravel(), weights.ravel(), count))
    seeds = np.zeros(count)
    seeds[: each + 1] = np.exp(-_SEED_DECAY * (distances[: each + 1] - distances[0]) / (distances[each] or 1))
    seeds[settled] = 1
    flow = _solve(neighbours, _ALPHA * weights / root[:, None] / root[neighbours], seeds)
    # Well-connected candidates gather flow from any query, so they give part of it back.
    flow = np.maximum(np.where(flow > _FAINTEST, flow, 0) * np.sqrt(root.max() / root), _FAINTEST)
    return np.asarray(_FIRST_PASS * distances / (distances.std() or 1) - np.log(flow))


@kernel
def _agreement(neighbours: Array) -> Array:
    """For each edge, how many of their neighbours its ends share, themselves included."""
    agreement = np.empty(neighbours.shape)
    chosen_by = np.full(len(neighbours), -1)
    for row in range(len(neighbours)):
        chosen_by[row] = row
        for other in neighbours[row]:
            chosen_by[other] = row
        for place, other in enumerate(neighbours[row]):
            shared, mutual = 1, False
            for third in neighbours[other]:
                shared += chosen_by[third] == row
                mutual |= third == row
            # A mutual edge is listed at both ends, and every listed edge carries flow both ways.
            agreement[row, place] = shared * (0.5 if mutual else _ONE_SIDED)
    return agreement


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
