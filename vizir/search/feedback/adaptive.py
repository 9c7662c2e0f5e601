"""Chooses each descriptor's measure and weight by how well it tells the examples apart."""

import math
from dataclasses import replace

import numpy as np

from vizir.search.feedback import merge
from vizir.search.feedback.marks import rows_of, scaled_distances
from vizir.search.scoring import Evidence, Feature, Scoring, Space

SUMMARY = "Merging, with the weights and measures that best set the positives apart."
_RIVALS = ("chi-square", "correlation")  # Few, since each costs a compilation for each descriptor.
_SWITCHING_GAIN = 0.1  # In separation. A rival that wins by less has probably won by chance.
_EMPHASIS = 4.0
_UNRELATED = 0.5  # Where the scale puts unrelated pictures.
_HALF_TRUSTED = 3  # With this many positives beyond the first, what they show counts half.


def learn(evidence: Evidence, space: Space) -> Scoring:
    if len(evidence.positives) < 2:
        return merge.learn(evidence, space)
    chosen = [_adapted(feature, evidence) for feature in evidence.features]
    total = math.fsum(feature.weight for feature in chosen)
    features = [replace(feature, weight=feature.weight / total) for feature in chosen]
    listed = ", ".join(f"{f.descriptor.label} {f.weight:.2f} by {f.measure.measure.label}" for f in features)
    return replace(merge.learn(replace(evidence, features=features), space), notes=(f"Chosen: {listed}.",))


def _adapted(feature: Feature, evidence: Evidence) -> Feature:
    best, merit = feature, _merit(feature, evidence)
    # Without negatives only the scales of the measures would compete.
    if merit and any(feature.descriptor in mark.values for mark in evidence.negatives):
        needed = merit + _SWITCHING_GAIN
        for name in _RIVALS:
            rival = Feature(evidence.bind(feature.descriptor, name), feature.weight)
            if (rival_merit := _merit(rival, evidence)) > needed:
                best, merit, needed = rival, rival_merit, rival_merit
    return replace(best, weight=feature.weight * math.exp(_EMPHASIS * merit))


def _merit(feature: Feature, evidence: Evidence) -> float:
    """From −½ to ½: how much nearer the positives are to each other than to the rest; less if few."""
    liked, weights = rows_of(evidence.positives, feature.descriptor)
    disliked, against = rows_of(evidence.negatives, feature.descriptor)
    if len(liked) < 2:
        return 0.0
    weights /= weights.max()
    pairs = ~np.eye(len(liked), dtype=bool)
    within, pair_weights = scaled_distances(feature, liked, liked)[pairs], np.outer(weights, weights)[pairs]
    if len(disliked):
        across = scaled_distances(feature, liked, disliked).ravel()
        order = np.argsort(across, kind="stable")
        below = np.append(0, np.outer(weights, against / against.max()).ravel()[order].cumsum())
        # The area under the ROC curve, with ties counted half.
        nearer = sum(below[np.searchsorted(across[order], within, side)] for side in ("left", "right"))
        within = nearer / (2 * below[-1])
    trust = (len(liked) - 1) / (len(liked) - 1 + _HALF_TRUSTED)
    return trust * (_UNRELATED - float(np.average(within, weights=pair_weights)))
