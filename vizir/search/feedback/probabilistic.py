"""The binary independence model. An element is a term, which occurs where it exceeds the library's mean."""

import math

from vizir.arrays import Array
from vizir.measures.independence import BinaryIndependence, log_odds, terms, weighted_terms
from vizir.search.feedback.marks import rows_of
from vizir.search.plan import WeightedSum
from vizir.search.scoring import Evidence, Scoring, Space

SUMMARY = "Binary independence: each element weighs by the odds that it is high in a positive."
_PRIOR = 2.0  # The library counts as this many marks among the positives,
_BACKGROUND = 10.0  # and as this many among the negatives, since most of it is not wanted.


def learn(evidence: Evidence, space: Space) -> Scoring:
    heaviest = max(mark.weight for mark in (*evidence.positives, *evidence.negatives))
    weights = {}
    for feature in evidence.features:
        descriptor = feature.descriptor
        liked, pulls = rows_of(evidence.positives, descriptor)
        disliked, pushes = rows_of(evidence.negatives, descriptor)
        if len(liked):
            thresholds, usual = terms(descriptor, evidence.calibration(descriptor))
            odds = _odds_among(liked > thresholds, pulls / heaviest, usual, _PRIOR)
            odds -= _odds_among(disliked > thresholds, pushes / heaviest, usual, _BACKGROUND)
            measure = evidence.bind(descriptor, BinaryIndependence.name)
            weights[space.add(measure, weighted_terms(thresholds, odds), 0)] = feature.weight
    total = math.fsum(weights.values())
    shares = {dimension: weight / total for dimension, weight in weights.items()}
    return Scoring.of_sum(WeightedSum(shares, evidence.exponential))


def _odds_among(occurs: Array, weights: Array, usual: Array, prior: float) -> Array:
    return log_odds(((occurs * weights[:, None]).sum(axis=0) + prior * usual) / (weights.sum() + prior))
