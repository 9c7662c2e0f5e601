"""The quantisation model, which lets a measure on predicates compare numbers."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.errors import InvalidArgumentError
from vizir.kernels.jit import Kernel, kernel
from vizir.kernels.vectors import Vector
from vizir.measures.calibration import Calibration
from vizir.measures.contract import Measure
from vizir.measures.terms import ROUNDING, query_of, totals


class PredicateMeasure(Measure):
    """A distance over how much is in both rows (a), the example only (b), the row only (c) and neither (d).

    A small `p` counts only elements at the ends of their range. A large one counts them all.
    """

    needs_calibration = True
    p: float = 1.0

    def __post_init__(self) -> None:
        if self.p <= 0:
            raise InvalidArgumentError(f"{self.name}: p must be above 0.")

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        """The distance, for rows of `k` elements. It is compiled with Numba.

        Where it is not finite, the distance is 0 if b = c = 0, and otherwise 1.
        """
        raise NotImplementedError

    def weights(self) -> tuple[float, float]:
        """The factors on b and c."""
        return 1.0, 1.0

    def preparer(self, descriptor: Descriptor, calibration: Calibration) -> Callable[[Array], Array]:
        mean = float(calibration.mean.mean())
        deviation = math.sqrt(np.mean(calibration.deviation**2) + calibration.mean.var())
        # 1 − ε1 and 1 − ε2.
        present, distinct = (min(statistic / self.p, 1) - ROUNDING for statistic in (mean, deviation))
        extra = np.array([2 * present, 2 - 2 * present, max(distinct, 0), *self.weights()])
        return lambda values: query_of(descriptor, values, extra)

    def kernel(self, descriptor: Descriptor) -> Kernel:
        return _predicate_kernel(descriptor, self.formula)

    def typical(self, descriptor: Descriptor) -> float:
        # Only differences above the deviation count, and they are seldom split evenly between b and c.
        differing = 0.6 * descriptor.typical_difference
        shares = np.array([0.25, 0.7 * differing, 0.3 * differing, 0.45, 1])
        shares[1:3] *= self.weights()
        return float(self.formula(*descriptor.length * shares))


@kernel(inline=True)
def _counts(x: Vector, y: Vector, thresholds: Any) -> Any:
    present, absent, distinct = thresholds
    total, gap = x + y, x - y
    return (
        (total >= present).where(total, 0).sum(),
        (gap >= distinct).where(gap, 0).sum(),
        (gap <= -distinct).where(gap, 0).sum(),
        (total <= absent).where(2 - total, 0).sum(),
    )


@cache
def _predicate_kernel(descriptor: Descriptor, formula: Callable[..., Any]) -> Kernel:
    counts, compiled, length = totals(descriptor, _counts), kernel(inline=True)(formula), descriptor.length

    @kernel(inline=True)
    def predicate(query: Array, row: Array) -> Any:
        a, b, c, d = counts(query, row, (query[length], query[length + 1], query[length + 2]))
        b, c = b * query[length + 3], -c * query[length + 4]
        distance = compiled(0.5 * a, np.float64(b), np.float64(c), 0.5 * d, np.float64(length))
        if distance < np.inf:
            return distance if distance > 0 else 0.0
        return 1.0 if b + c > 0 else 0.0

    return predicate
