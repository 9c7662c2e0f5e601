"""A support vector machine on the descriptors' distances. scikit-learn trains it, and the scan scores it."""

import math
from collections.abc import Sequence

import numpy as np

from vizir.arrays import Array
from vizir.search.feedback.kernels import normalised_sum, scoring_of, transformed
from vizir.search.feedback.marks import rows_of, scaled_distances
from vizir.search.plan import KernelSum
from vizir.search.scoring import Evidence, Mark, Scoring, Space, merged

SUMMARY = "A support vector machine on the descriptors' distances."
_GAMMA = 2.0  # Unrelated pictures are about ½ apart, so their kernel value is about 1/e.
_PENALTY = 10.0  # C, for the heaviest mark.
_LIGHTEST = 1e-6  # Of the heaviest mark. The solver drops a side whose weights all round to 0.
_MOST_ITERATIONS = 1_000_000


def learn(evidence: Evidence, space: Space) -> Scoring:
    if not evidence.negatives:
        return one_sided(evidence, space)
    from sklearn.svm import SVC

    marks = [*evidence.positives, *evidence.negatives]
    weights = np.array([mark.weight for mark in marks])
    machine = SVC(C=_PENALTY, kernel="precomputed", max_iter=_MOST_ITERATIONS, random_state=0).fit(
        np.exp(-_GAMMA * _distances_among(marks, evidence)),
        np.arange(len(marks)) < len(evidence.positives),
        sample_weight=np.maximum(weights / weights.max(), _LIGHTEST),
    )
    coefficients = machine.dual_coef_[0]
    score = _kernel_sum(
        [marks[number] for number in machine.support_], coefficients.tolist(), evidence, space
    )
    # The decision function is highest − magnitude · score.
    highest, magnitude = (
        coefficients[coefficients > 0].sum() + machine.intercept_[0],
        np.abs(coefficients).sum(),
    )
    # The boundary lies at ½, and the margins at 0.12 and 0.88.
    return scoring_of(score, lambda scores: (1 - np.tanh(highest - magnitude * scores)) / 2)


def one_sided(evidence: Evidence, space: Space) -> Scoring:
    """Marks of one kind leave nothing to separate, so the mean kernel value ranks."""
    marks, sign = (evidence.positives, 1) if evidence.positives else (evidence.negatives, -1)

    def distances(scores: Array) -> Array:
        """Undoing the kernel gives a mean distance to the marks in which the nearest count most."""
        kernel = np.maximum(1 - scores if sign > 0 else scores, math.exp(-_GAMMA))
        mean = np.asarray(np.log(1 / kernel) / _GAMMA)
        return mean if sign > 0 else 1 - mean

    return scoring_of(_kernel_sum(marks, [sign * mark.weight for mark in marks], evidence, space), distances)


def _kernel_sum(
    marks: Sequence[Mark], coefficients: list[float], evidence: Evidence, space: Space
) -> KernelSum:
    groups = [merged(evidence.features, [mark], space, evidence.exponential) for mark in marks]
    return normalised_sum(groups, coefficients, _GAMMA)


def _distances_among(marks: Sequence[Mark], evidence: Evidence) -> Array:
    """The weighted mean over the descriptors that two marks share, or 1 if they share none."""
    sums, weights = np.zeros((2, len(marks), len(marks)))
    for feature in evidence.features:
        if having := [number for number, mark in enumerate(marks) if feature.descriptor in mark.values]:
            rows, _ = rows_of(marks, feature.descriptor)
            pairs = np.s_[:] if len(having) == len(marks) else np.ix_(having, having)
            sums[pairs] += feature.weight * transformed(
                scaled_distances(feature, rows, rows), evidence.exponential
            )
            weights[pairs] += feature.weight
    distances = np.divide(sums, weights, out=np.ones_like(sums), where=weights > 0)
    return np.asarray((distances + distances.T) / 2)  # Some measures are not symmetric.
