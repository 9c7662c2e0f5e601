"""Rocchio's query-point movement."""

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.search.feedback.marks import rows_of
from vizir.search.scoring import Evidence, Mark, Scoring, Space, merged

SUMMARY = "One query point: the mean of the positives, moved away from the mean of the negatives."
_PUSH = 0.25  # The share of the gap between the two means by which the point moves.


def learn(evidence: Evidence, space: Space) -> Scoring:
    descriptors = (feature.descriptor for feature in evidence.features)
    point = {d: values for d in descriptors if (values := _moved(d, evidence)) is not None}
    return Scoring.of_sum(merged(evidence.features, [Mark(point)], space, evidence.exponential))


def _moved(descriptor: Descriptor, evidence: Evidence) -> Array | None:
    liked, pulls = rows_of(evidence.positives, descriptor)
    disliked, pushes = rows_of(evidence.negatives, descriptor)
    if not len(liked):
        return None
    point = np.average(liked, axis=0, weights=pulls)
    if len(disliked):
        point += _PUSH * min(pushes.max() / pulls.max(), 1) * (point - np.average(disliked, 0, pushes))
    point = point.clip(*descriptor.value_range)
    return np.asarray(
        point.round() if np.issubdtype(descriptor.dtype, np.integer) else point, descriptor.dtype
    )
