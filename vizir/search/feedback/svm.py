"""A support vector machine on the descriptors' distances. The scan scores it."""

import math
from collections.abc import Sequence

import numpy as np

from vizir.arrays import Array
from vizir.search.feedback import margin, merge
from vizir.search.feedback.kernels import normalised_sum, scoring_of, transformed
from vizir.search.feedback.marks import distances_among
from vizir.search.plan import KernelSum
from vizir.search.scoring import Evidence, Mark, Scoring, Space, merged

SUMMARY = "A support vector machine on the descriptors' distances."
_GAMMA = 3.0
# With only positives. Narrower, so that being near one example counts for more than lying between two.
_LIKE_GAMMA = 16.0
_PENALTY = 10.0  # C, for the heaviest mark.
# Trained coefficients sum to 0, which would put pictures far from every mark on the boundary, ahead of fair
# matches. Most of a library is not wanted, so the negatives' coefficients are lessened after training.
_PUSH = 0.75
_LIGHTEST = 1e-6  # Of the heaviest mark. A side whose weights all round to 0 would teach nothing.
_NARROWEST_GAP = 1e-4


def learn(evidence: Evidence, space: Space) -> Scoring:
    if not evidence.negatives:
        # The nearest mark would decide, and that is always a picture.
        has_words = any(mark.apart for mark in evidence.positives)
        return (merge.learn if has_words else one_sided)(evidence, space)
    marks = [*evidence.positives, *evidence.negatives]
    liked = np.arange(len(marks)) < len(evidence.positives)
    weights = np.array([mark.weight for mark in marks])
    kernel = np.exp(-_GAMMA * _distances_among(marks, evidence))
    found = margin.trained(kernel, liked, _PENALTY * np.maximum(weights / weights.max(), _LIGHTEST))
    support = np.flatnonzero(found)
    trained = found[support] * np.where(liked[support], 1, _PUSH)
    score = _kernel_sum([marks[number] for number in support], trained.tolist(), _GAMMA, evidence, space)

    coefficients = np.array(score.coefficients)
    own_scores = coefficients.clip(0).sum() - (kernel[:, support] * coefficients).sum(axis=1)
    near, far = np.median(own_scores[liked]), np.median(own_scores[~liked])

    def distances(scores: Array) -> Array:
        """An S-curve with the median positive at 0.15 and the median negative at 0.85."""
        side = (2 * scores - near - far) / max(far - near, _NARROWEST_GAP)
        return np.asarray((1 + side / np.hypot(1, side)) / 2)

    return scoring_of(score, distances)


def one_sided(evidence: Evidence, space: Space) -> Scoring:
    """Marks of one kind leave nothing to separate, so the mean kernel value ranks."""
    marks = evidence.positives or evidence.negatives
    sign, gamma = (1, _LIKE_GAMMA) if evidence.positives else (-1, _GAMMA)

    def distances(scores: Array) -> Array:
        """Undoing the kernel gives a mean distance to the marks in which the nearest count most."""
        kernel = np.maximum(1 - scores if sign > 0 else scores, math.exp(-gamma))
        mean = np.asarray(np.log(1 / kernel) / gamma)
        return mean if sign > 0 else 1 - mean

    coefficients = [sign * mark.weight for mark in marks]
    return scoring_of(_kernel_sum(marks, coefficients, gamma, evidence, space), distances)


def _kernel_sum(
    marks: Sequence[Mark], coefficients: list[float], gamma: float, evidence: Evidence, space: Space
) -> KernelSum:
    groups = [merged(evidence.features, [mark], space, evidence.exponential) for mark in marks]
    return normalised_sum(groups, coefficients, gamma)


def _distances_among(marks: Sequence[Mark], evidence: Evidence) -> Array:
    """The weighted mean over the descriptors that two marks share, or 1 if they share none."""
    sums, weights = np.zeros((2, len(marks), len(marks)))
    for feature in evidence.features:
        if having := [number for number, mark in enumerate(marks) if feature.descriptor in mark.values]:
            among = distances_among([marks[number] for number in having], feature.measure)
            pairs = np.s_[:] if len(having) == len(marks) else np.ix_(having, having)
            sums[pairs] += feature.weight * transformed(among.astype(float), evidence.exponential)
            weights[pairs] += feature.weight
    distances = np.divide(sums, weights, out=np.ones_like(sums), where=weights > 0)
    return np.asarray((distances + distances.T) / 2)  # Some measures are not symmetric.
