"""The continuous Feature Contrast Model."""

from typing import Any, Literal

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.kernels.jit import Kernel, kernel
from vizir.kernels.vectors import Vector
from vizir.measures.contract import Measure
from vizir.measures.terms import ROUNDING, TINY, query_of, require_between, totals


class FeatureContrast(Measure):
    """1 − (f(x ∩ y) − α f(x − y) − β f(y − x)), with continuous set operators.

    f is the mean over all elements of what the operator selects (t="x"), or the share selected (t=1).
    """

    name = "feature-contrast"
    intersection: Literal["c", "d"] = "c"
    alpha: float = 1.0
    beta: float = 0.0
    epsilon1: float = 0.6
    epsilon2: float = 0.9
    t: Literal["x", 1] = "x"

    def __post_init__(self) -> None:
        require_between(self, 0, 1000, "alpha", "beta")
        require_between(self, 0, 1, "epsilon1", "epsilon2")

    def prepare(self, descriptor: Descriptor, values: Array) -> Array:
        # What an operator selects is raised to `least`, so 1 counts it. A 0 is never selected.
        least = float(self.t == 1)
        distinct = max(1 - self.epsilon2 - ROUNDING, TINY)
        return query_of(descriptor, values, [self.epsilon1, distinct, least, self.alpha, self.beta])

    def kernel(self, descriptor: Descriptor) -> Kernel:
        common, length = _by_mean if self.intersection == "c" else _by_difference, descriptor.length

        @kernel(inline=True)
        def contrast(x: Vector, y: Vector, extra: Any) -> Any:
            epsilon1, distinct, least, alpha, beta = extra
            gap, shared = x - y, common(x, y, epsilon1)
            missing = 1 - (shared > 0).where(shared.maximum(least), 0)
            apart = gap.abs().maximum(least) * (gap > 0).where(alpha, beta)
            return ((missing.maximum(0) + (gap.abs() >= distinct).where(apart, 0)).sum(),)

        sums = totals(descriptor, contrast)

        @kernel(inline=True)
        def feature_contrast(query: Array, row: Array) -> Any:
            extra = query[length], query[length + 1], query[length + 2], query[length + 3], query[length + 4]
            return sums(query, row, extra)[0] * np.float32(1 / length)

        return feature_contrast

    def typical(self, descriptor: Descriptor) -> float:
        apart = 0.25 if self.t == 1 else descriptor.typical_difference / 2
        return 0.75 + (self.alpha + self.beta) * apart


@kernel(inline=True)
def _by_mean(x: Vector, y: Vector, epsilon1: float) -> Vector:
    mean = (x + y) * 0.5
    return (mean >= 1 - epsilon1 - ROUNDING).where(mean, 0)


@kernel(inline=True)
def _by_difference(x: Vector, y: Vector, epsilon1: float) -> Vector:
    gap = (x - y).abs()
    return ((gap <= epsilon1 + ROUNDING) & (x > 1 - epsilon1 + ROUNDING)).where(1 - gap, 0)
