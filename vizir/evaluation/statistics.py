"""Confidence intervals and paired tests for scores by query.

Queries of one class succeed and fail together, so the unit is the class. The test flips the signs of whole
classes, and the interval holds the means that this test would not reject (Hartigan's subsample means).
Both assume that classes are independent, and that their scores scatter symmetrically.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vizir.arrays import Array

LEVEL = 0.05
FEWEST_CLASSES = 8  # Fewer leave a test no room below LEVEL once it is corrected.
_MOST_UNITS = 128  # More are pooled at random, which stays valid and costs little power.
_DRAW_BITS = 14  # With up to so many units, every pattern of signs is tried.


class Interval(NamedTuple):
    """The ends are None where there are too few queries to tell."""

    mean: float
    low: float | None
    high: float | None


def interval(scores: Array, groups: Array | None = None, seed: int = 0) -> Interval:
    """The mean with its 95% interval. `groups` holds each query's class, as `Relevance.groups[queries]`."""
    sums, sizes = _units(scores, groups, seed)
    mean, subsets = float(sums.sum() / max(sizes.sum(), 1)), _subsets(len(sums), seed)[1:]
    beyond = int((len(subsets) + 1) * LEVEL / 2)
    if not beyond:
        return Interval(mean, None, None)
    means = np.partition(subsets @ sums / (subsets @ sizes), (beyond - 1, -beyond))
    return Interval(mean, min(float(means[beyond - 1]), mean), max(float(means[-beyond]), mean))


def paired_p(first: Array, second: Array, groups: Array | None = None, seed: int = 0) -> float:
    """The two-sided p-value of a difference in means, for two methods' scores on the same queries."""
    sums, _ = _units(np.subtract(first, second, dtype=float), groups, seed)
    flipped = sums.sum() - 2 * (_subsets(len(sums), seed) @ sums)
    return float(np.mean(np.abs(flipped) >= abs(sums.sum()) - 1e-9))


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected for their number, in the order given. Those below `LEVEL` are significant together."""
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(p, 1.0) for p in corrected.tolist()]


def assumption(groups: Array | None) -> str:
    """For a report: what intervals and tests with these groups mean."""
    if groups is not None and (classes := len(np.unique(groups))) >= FEWEST_CLASSES:
        return f"Intervals and tests take the {classes:,} classes as independent samples, not the queries."
    return (
        f"With fewer than {FEWEST_CLASSES} classes, intervals and tests take the queries as independent. "
        "They are optimistic, and say nothing about other classes."
    )


def _units(scores: Array, groups: Array | None, seed: int) -> tuple[Array, Array]:
    """The sum of scores and the number of queries in each independent unit."""
    units = np.arange(len(scores))
    if groups is not None:
        classes, numbers = np.unique(groups, return_inverse=True)
        units = numbers if len(classes) >= FEWEST_CLASSES else units
    if (count := units.max(initial=0) + 1) > _MOST_UNITS:
        units = np.random.default_rng(seed).permutation(count)[units] % _MOST_UNITS
    return np.bincount(units, scores), np.bincount(units).astype(float)


@lru_cache(2)
def _subsets(units: int, seed: int) -> Array:
    """Rows of 0 and 1. Only the first is empty."""
    if units <= _DRAW_BITS:
        return (np.arange(2**units)[:, None] >> np.arange(units) & 1).astype(float)
    subsets = np.random.default_rng(seed).integers(0, 2, (2**_DRAW_BITS, units), bool)
    subsets[~subsets.any(axis=1)] = True
    subsets[0] = False
    return subsets.astype(float)
