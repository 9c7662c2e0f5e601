"""The rows of some items in memory, for measuring from many of them to all."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import Block
from vizir.descriptors.catalogue import identity
from vizir.descriptors.contract import Descriptor
from vizir.kernels.jit import kernel
from vizir.kernels.vectors import padded
from vizir.measures.bound import BoundMeasure
from vizir.search.plan import WHOLE
from vizir.search.rows import Rows
from vizir.search.scoring import Feature

_FARTHEST = np.float32(1e30)


class Table:
    def __init__(self, size: int, rows: Mapping[Descriptor, Rows], *, is_padded: bool = False) -> None:
        self._size = size
        self.rows = {
            descriptor: Rows(values if is_padded else padded(values), present)
            for descriptor, (values, present) in rows.items()
        }

    @classmethod
    def of_block(cls, block: Block, descriptors: Sequence[Descriptor]) -> Table:
        """It shares the block's memory."""
        rows = {}
        for descriptor in descriptors:
            if (values := block.columns.get(key := identity(descriptor))) is None:
                shape = len(block), descriptor.length
                values = padded(np.full(shape, descriptor.value_range[1], descriptor.dtype))
            rows[descriptor] = Rows(values, np.full(len(block), key in block.columns))
        return cls(len(block), rows, is_padded=True)

    def __len__(self) -> int:
        return self._size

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

    def scores(self, features: Sequence[Feature], examples: Sequence[Array]) -> Array:
        """The scan's own whole scores of a merged search. `examples` has the queries' rows, by feature."""
        scores = np.zeros((len(examples[0]), len(self)), np.int32)
        total = math.fsum(feature.weight for feature in features)
        for feature, queries in zip(features, examples, strict=True):
            column, present = self.rows[feature.descriptor]
            distances = feature.measure.between(queries, column, is_padded=True)
            distances[:, ~present] = _FARTHEST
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
