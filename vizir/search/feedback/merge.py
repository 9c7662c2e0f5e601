"""Linear weighted merging."""

import math

from vizir.search.feedback.kernels import normalised_sum, scoring_of
from vizir.search.plan import WeightedSum
from vizir.search.scoring import Evidence, Scoring, Space, merged

SUMMARY = "The weighted mean distance to the positives; nearness to the negatives adds to it."
_PUSH = 0.6  # Of all negatives, against a pull of 1 by all positives.


def learn(evidence: Evidence, space: Space) -> Scoring:
    near = merged(evidence.features, evidence.positives, space, evidence.exponential)
    return away_from_negatives(near, evidence, space)


def away_from_negatives(near: WeightedSum, evidence: Evidence, space: Space) -> Scoring:
    """With mean distances p to the positives and n to the negatives, rows rank by push · e^(−n) − e^(−p)."""
    if not evidence.negatives:
        return Scoring.of_sum(near)
    far = merged(evidence.features, evidence.negatives, space, evidence.exponential)
    heaviest = [max(mark.weight for mark in side) for side in (evidence.positives, evidence.negatives)]
    push = _PUSH * min(heaviest[1] / heaviest[0], 1)
    best = push / (1 + push) / math.e
    return scoring_of(normalised_sum([near, far], [1, -push], 1.0), lambda s: (s - best) / (1 - 1 / math.e))
