"""Lower bounds of a measure, with which a scan rules out most rows cheaply."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import Kernel, kernel
from vizir.kernels.vectors import vector, vector_at


class Sketch(NamedTuple):
    """Promises that a distance is at least `unit` × Σ|a − b|, where a and b are the sketches of its rows.

    `kernel(row, out)` writes `length` numbers to the `float32` array `out`. They are then clipped to ±1024,
    pooled and rounded. That is allowed for, but the bound is tightest if they span about 0..255.
    `example` gives back the values from which `Measure.prepare` made a query.
    """

    kernel: Kernel
    length: int
    unit: float
    example: Callable[[Array], Array] = np.asarray

    @classmethod
    def weighted(cls, weights: Array, lowest: float = 0, highest: float = 255) -> Sketch:
        """For a distance of at least Σ weight × |x − y|, where most elements lie within these bounds."""
        length, unit = len(weights), float(weights.max()) * (highest - lowest) / 255
        factors, origin = (weights / unit).astype(np.float32), float(lowest)

        @kernel(inline=True)
        def weighted_sketch(row: Array, out: Array) -> None:
            ((vector(row).astype(np.float32) - origin) * vector_at(factors, 0, length)).store(out, 0)

        return cls(weighted_sketch, length, unit)
