"""What the models need to know about a set of marks."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.measures.bound import BoundMeasure
from vizir.search.scoring import Evidence, Feature, Mark


def netted(evidence: Evidence) -> tuple[Evidence, tuple[str, ...]]:
    """Joins marks with equal values: weights add up on one side, and cancel across the sides. Also notes."""
    if len(evidence.positives) + len(evidence.negatives) == 1:
        return evidence, ()
    liked, disliked = _joined(evidence.positives, evidence), _joined(evidence.negatives, evidence)
    positives, negatives = _surplus(liked, disliked), _surplus(disliked, liked)
    notes: tuple[str, ...] = ()
    if not positives and not negatives:
        positives, notes = (
            list(liked.values()),
            ("Every example is both like and unlike, and counts as like.",),
        )
    elif both := len(liked.keys() & disliked.keys()):
        notes = (f"Examples that are both like and unlike count by the difference of their weights: {both}.",)
    return replace(evidence, positives=positives, negatives=negatives), notes


def rows_of(marks: Sequence[Mark], descriptor: Descriptor) -> tuple[Array, Array]:
    """The values and the weights of the marks that have a picture's row of the descriptor."""
    having = [mark for mark in marks if descriptor in mark.values and descriptor not in mark.apart]
    rows = np.array([mark.values[descriptor] for mark in having], descriptor.dtype)
    return rows.reshape(-1, descriptor.length), np.array([mark.weight for mark in having], float)


def scaled_distances(feature: Feature, examples: Array, rows: Array) -> Array:
    """A line for each example, on the scale of the scan."""
    return feature.measure.scaled(feature.measure.between(examples, rows).astype(float))


def distances_among(marks: Sequence[Mark], measure: BoundMeasure) -> Array:
    """The scaled distance from each mark to every other, as the scan finds it. All have the descriptor."""
    descriptor = measure.descriptor
    rows = np.array([mark.values[descriptor] for mark in marks], descriptor.dtype)
    distances = measure.scaled(measure.between(rows, rows))
    pictures = [number for number, mark in enumerate(marks) if descriptor not in mark.apart]
    for words, mark in enumerate(marks):
        if apart := mark.apart.get(descriptor):
            across = apart.scaled(apart.distances(rows[words], rows[pictures]))
            distances[words, pictures] = distances[pictures, words] = across
    return distances


def _joined(marks: Sequence[Mark], evidence: Evidence) -> dict[object, Mark]:
    joined: dict[object, Mark] = {}
    for mark in marks:
        rows = (mark.values.get(feature.descriptor) for feature in evidence.features)
        key = tuple(None if row is None else row.tobytes() for row in rows)
        joined[key] = replace(mark, weight=mark.weight + joined[key].weight) if key in joined else mark
    return joined


def _surplus(side: dict[object, Mark], other: dict[object, Mark]) -> list[Mark]:
    left = []
    for key, mark in side.items():
        against = other[key].weight if key in other else 0
        if mark.weight > against and not math.isclose(mark.weight, against):
            left.append(replace(mark, weight=mark.weight - against))
    return left
