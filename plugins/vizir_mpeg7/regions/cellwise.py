"""A descriptor's measure, applied to a row of several of its rows."""

from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, get_type_hints

import numpy as np

from vizir.plugin import Array, Calibration, Kernel, Measure, kernel, row_at


class _Cellwise(Measure):
    """The mean over the cells of the distance that `inner` gives."""

    inner: ClassVar[Measure]

    def preparer(self, descriptor: Any, calibration: Calibration) -> Callable[[Array], Array]:
        preparers = [
            self._on_cell().preparer(descriptor.inner, _of_cell(calibration, descriptor.inner, cell))
            for cell in range(descriptor.cells)
        ]

        def prepare(values: Array) -> Array:
            cells = zip(preparers, np.reshape(values, (len(preparers), -1)), strict=True)
            return np.concatenate([prepare_cell(cell) for prepare_cell, cell in cells], axis=None)

        return prepare

    def kernel(self, descriptor: Any) -> Kernel:
        inner, cells, measure = descriptor.inner, descriptor.cells, self._on_cell()
        example = np.full(inner.length, inner.value_range[1], inner.dtype)
        prepared = measure.preparer(inner, Calibration.neutral(inner))(example)
        query_length, query_type, query_bytes = prepared.size, prepared.dtype.type, prepared.nbytes
        row_length, row_type, row_bytes = example.size, example.dtype.type, example.nbytes
        distance = measure.kernel(inner)

        @kernel(inline=True)
        def mean_over_cells(query: Array, row: Array) -> Any:
            query_at, cells_at = np.intp(query.ctypes.data), np.intp(row.ctypes.data)
            total = np.float32(0)
            for cell in range(cells):
                of_query = row_at(query_at + cell * query_bytes, query_length, query_type)
                of_row = row_at(cells_at + cell * row_bytes, row_length, row_type)
                total += np.float32(distance(of_query, of_row))
            return total / np.float32(cells)

        return mean_over_cells

    def typical(self, descriptor: Any) -> float:
        return self._on_cell().typical(descriptor.inner)

    def _on_cell(self) -> Measure:
        return self.inner.configured(self.parameters)


@cache
def cellwise(inner: Measure) -> Measure:
    """A measure with the name and the parameters of `inner`."""
    hints = get_type_hints(type(inner))
    attributes = {
        **inner.parameters,
        "__annotations__": {parameter: hints[parameter] for parameter in inner.parameters},
        "__doc__": inner.__doc__,
        "name": inner.name,
        "inner": inner,
        "needs_calibration": inner.needs_calibration,
    }
    measure: Measure = type(f"Cellwise{type(inner).__name__}", (_Cellwise,), attributes)()
    return measure


def _of_cell(calibration: Calibration, inner: Any, cell: int) -> Calibration:
    part = slice(cell * inner.length, (cell + 1) * inner.length)
    deviation, covariance = calibration.deviation[part], calibration.covariance[part, part]
    if not covariance.size:  # The whole row is too long to have one, but a cell may be expected to.
        covariance = np.diag(deviation[: len(Calibration.neutral(inner).covariance)] ** 2)
    return Calibration(
        calibration.items, calibration.mean[part], deviation, calibration.above_mean[part], covariance
    )
