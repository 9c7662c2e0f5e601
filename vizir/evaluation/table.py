"""The rows of some items in memory, for measuring from many of them to all."""

from collections.abc import Mapping, Sequence

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.kernels.vectors import padded
from vizir.measures.block import measure_all
from vizir.measures.bound import BoundMeasure
from vizir.search.rows import Rows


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
        distances = np.empty((len(queries), len(self)), np.float32)
        for row, out in zip(queries.tolist(), distances, strict=True):
            query = measure.prepare(column[row])
            measure_all(measure.address, query.ctypes.data, column.ctypes.data, column.strides[0], out)
        return distances

    def scaled(self, measure: BoundMeasure, queries: Array) -> Array:
        """The distances in [0, 1], as a search merges them. It is 1 where either row is absent."""
        distances, present = self.distances(measure, queries), self.rows[measure.descriptor].present
        distances /= distances + np.float32(measure.typical)
        distances[:, ~present] = 1
        distances[~present[queries]] = 1
        return distances
