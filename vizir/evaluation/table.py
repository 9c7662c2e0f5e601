"""The rows of some items in memory, for measuring from many of them to all."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.kernels.jit import kernel
from vizir.kernels.vectors import padded
from vizir.measures.bound import BoundMeasure
from vizir.search.plan import WHOLE
from vizir.search.rows import Rows
from vizir.search.scoring import Feature

_FARTHEST = np.float32(1e30)


class Table:
    def __init__(self, ids: Sequence[str], rows: Mapping[Descriptor, Rows]) -> None:
        self.ids = ids
        self.rows = {
            descriptor: Rows(padded(values), present) for descriptor, (values, present) in rows.items()
        }

    def __len__(self) -> int:
        return len(self.ids)

    def distances(self, measure: BoundMeasure, queries: Array) -> Array:
        """Unscaled, from each of the rows numbered `queries` to every row. Absent rows mean nothing."""
        column = self.rows[measure.descriptor].values
        return measure.between(column[queries], column, is_padded=True)

    def scaled(self, measure: BoundMeasure, queries: Array) -> Array:
        """The distances in [0, 1], as a search merges them. It is 1 where either row is absent."""
        distances = measure.scaled(self.distances(measure, queries))
        present = self.rows[measure.descriptor].present
        distances[:, ~present] = 1
        distances[~present[queries]] = 1
        return distances

    def scores(self, features: Sequence[Feature], queries: Array) -> Array:
        """The scan's own whole scores of a merged search, for `queries` that have every descriptor."""
        scores = np.zeros((len(queries), len(self)), np.int32)
        total = math.fsum(feature.weight for feature in features)
        for feature in features:
            distances = self.distances(feature.measure, queries)
            distances[:, ~self.rows[feature.descriptor].present] = _FARTHEST
            typical, weight = np.float32(feature.measure.typical), np.float32(feature.weight / total * WHOLE)
            _add_shares(distances.ravel(), typical, weight, scores.ravel())
        return scores


@kernel
def _add_shares(distances: Array, typical: float, weight: float, scores: Array) -> None:
    """It rounds as `scanning.steps.adding` does, so that the same rows tie."""
    for place in range(len(scores)):
        raw = distances[place]
        distance = max(raw, np.float32(0)) if raw < _FARTHEST else _FARTHEST
        scores[place] += np.int32(np.ceil(distance / (distance + typical) * weight))
