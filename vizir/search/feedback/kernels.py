"""Builds the scoring of a sum of kernels."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from vizir.arrays import Array
from vizir.search.plan import KernelSum, Ranking, WeightedSum
from vizir.search.scoring import Scoring


def normalised_sum(groups: Sequence[WeightedSum], coefficients: Sequence[float], gamma: float) -> KernelSum:
    total = math.fsum(map(abs, coefficients))
    return KernelSum(tuple(groups), tuple(float(coefficient / total) for coefficient in coefficients), gamma)


def scoring_of(score: KernelSum, distances: Callable[[Array], Array]) -> Scoring:
    def blame(ranking: Ranking) -> Array:
        """A group's term goes to the dimensions that are far from a positive, or near to a negative."""
        parts = np.zeros(ranking.distances.shape)
        counted = ranking.distances % 1 if score.only_repels else ranking.distances  # Lacking is at 1.
        for group, coefficient in zip(score.groups, score.coefficients, strict=True):
            dimensions, weights = list(group.weights), np.array(list(group.weights.values()))
            far = transformed(counted[:, dimensions].astype(float), group.exponential)
            kernel = np.exp(-score.gamma * (weights * far).sum(axis=1, keepdims=True))
            term, shares = (1 - kernel, weights * far) if coefficient > 0 else (kernel, weights * (1 - far))
            total = np.maximum(shares.sum(axis=1, keepdims=True), np.finfo(float).eps)
            parts[:, dimensions] += abs(coefficient) * term * shares / total
        return parts

    return Scoring(score, blame, lambda scores: np.asarray(np.clip(distances(scores), 0, 1)))


def transformed(distances: Array, exponential: bool) -> Array:
    """The h of a `WeightedSum`."""
    return np.asarray(np.expm1(-distances) / np.expm1(-1)) if exponential else distances
