"""Chooses which numbers of a sketch to add up, so that it shrinks to a few bytes and still bounds well.

|Σ(a − b)| ≤ Σ|a − b| for any pool of numbers, with equality where they rise and fall together. So the choice
changes how many rows are ruled out, and never a result.
"""

from typing import NamedTuple

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import kernel

WORD = 8  # Bytes.
_NUMBERS_A_POOL = 5
_LEAST_SHOWN = 0.6  # Of the distances. Independent numbers show less when pooled, and so are kept apart.
_STRETCHES = 2 ** np.arange(0, 3, 0.5)


class Pooling(NamedTuple):
    """Number i goes to pool `pools[i]`. A pool's byte is (sum − origin) × `factor`, clipped and rounded."""

    pools: Array
    origins: Array
    factor: float


def fitted(sample: Array) -> Pooling:
    """`sample` has a line for each number of a sketch, and a column for each row."""
    count = WORD * max(round(len(sample) / _NUMBERS_A_POOL / WORD), 1)
    pools = np.unique(_leaders(_differences(sample), count), return_inverse=True)[1]
    sums = _sums(sample, pools)
    if np.abs(_differences(sums)).sum() < _LEAST_SHOWN * np.abs(_differences(sample)).sum():
        pools = np.arange(len(sample))
        sums = _sums(sample, pools)
    lows, middles, highs = np.sort(sums)[:, [0, sums.shape[1] // 2, -1]].T

    def spanning(span: float) -> Pooling:
        origins = np.maximum(np.minimum(middles - span / 2, highs - span), lows)
        return Pooling(pools, origins.astype(np.int32), 255 / span)

    def mean_bound(pooling: Pooling) -> float:
        """A short span loses by clipping, and a long one by rounding."""
        levels = ((sums - pooling.origins[:, None]) * pooling.factor).clip(0, 255)
        return float(np.abs(_differences(levels)).mean() - 2) / pooling.factor

    widest = max(float((highs - lows).max()), 255)
    return max((spanning(float(widest / stretch)) for stretch in _STRETCHES), key=mean_bound)


def _sums(sample: Array, pools: Array) -> Array:
    """A line for each pool, in whole words."""
    sums = np.zeros((pools.max() // WORD * WORD + WORD, sample.shape[1]), np.float32)
    np.add.at(sums, pools, sample.astype(np.float32))
    return sums


def _differences(lines: Array) -> Array:
    return np.ascontiguousarray(lines - np.roll(lines, 1, axis=1), np.float32)


@kernel
def _leaders(differences: Array, count: int) -> Array:
    """Joins the two pools that cancel least, until `count` are left. Gives each number its pool's first."""
    size = len(differences)
    leaders, losses = np.arange(size), np.empty((size, size), np.float32)
    for one in range(size):
        for other in range(one):
            losses[one, other] = _cancelled(differences[one], differences[other])
    for _ in range(size - count):
        least, kept, joined = np.inf, 0, 0
        for one in range(size):
            for other in range(one if leaders[one] == one else 0):
                if losses[one, other] < least:
                    least, kept, joined = losses[one, other], other, one
        for pair in range(differences.shape[1]):
            differences[kept, pair] += differences[joined, pair]
        for other in range(size):
            losses[other, joined] = np.inf
            if leaders[other] == joined:
                leaders[other] = kept
            elif leaders[other] == other:
                losses[max(kept, other), min(kept, other)] = _cancelled(differences[kept], differences[other])
    return leaders


@kernel(reorder=True)
def _cancelled(one: Array, other: Array) -> float:
    total = np.float32(0)
    for pair in range(len(one)):
        total += abs(one[pair]) + abs(other[pair]) - abs(one[pair] + other[pair])
    return float(total)
