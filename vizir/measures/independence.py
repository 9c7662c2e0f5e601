"""The distance of the binary independence model."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.kernels.jit import Kernel, kernel
from vizir.kernels.vectors import vector, vector_at
from vizir.measures.calibration import Calibration
from vizir.measures.contract import Measure


class BinaryIndependence(Measure):
    """The weighted share of elements on the other side of the library's mean. Rare ones weigh most."""

    name = "binary-independence"
    needs_calibration = True

    def preparer(self, descriptor: Descriptor, calibration: Calibration) -> Callable[[Array], Array]:
        thresholds, usual = terms(descriptor, calibration)

        def prepare(values: Array) -> Array:
            # The odds are those of the example and the library, counted alike, against the library's.
            share = ((values > thresholds) + usual) / 2
            return weighted_terms(thresholds, log_odds(share) - log_odds(usual))

        return prepare

    def kernel(self, descriptor: Descriptor) -> Kernel:
        length, one = descriptor.length, np.float32(1)

        @kernel(inline=True)
        def missed_weight(query: Array, row: Array) -> Any:
            occurs = vector(row).astype(np.float32) > vector_at(query, 0, length)
            weights = vector_at(query, length, length)
            return min(occurs.where(0.0 - weights, weights).maximum(0.0).sum(), one)

        return missed_weight

    def typical(self, descriptor: Descriptor) -> float:
        return 0.5


def terms(descriptor: Descriptor, calibration: Calibration) -> tuple[Array, Array]:
    """The value above which each element occurs, and how usual that is: never 0 or 1."""
    low, high = descriptor.value_range
    # Just above the mean, so that rounding cannot make a value that equals it occur.
    thresholds = (low + (high - low) * (calibration.mean.astype(float) + 1e-6)).astype(np.float32)
    return thresholds, (calibration.above_mean.astype(float) * calibration.items + 0.5) / (
        calibration.items + 1
    )


def log_odds(share: Array) -> Array:
    return np.asarray(np.log(share / (1 - share)))


def weighted_terms(thresholds: Array, weights: Array) -> Array:
    """A query whose distances lie in [0, 1]. A weight below 0 asks for the element not to occur."""
    return np.concatenate([thresholds, weights / (np.abs(weights).sum() or 1)]).astype(np.float32)
