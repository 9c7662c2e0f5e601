"""The statistics of a collection that some measures need."""

from dataclasses import dataclass

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor


@dataclass(frozen=True, eq=False)
class Calibration:
    """Of one descriptor's elements, normalised to [0, 1]."""

    items: int
    mean: Array
    deviation: Array
    above_mean: Array  # The share of the items in which each element exceeds its mean.
    covariance: Array

    @classmethod
    def of(cls, descriptor: Descriptor, rows: Array) -> "Calibration":
        low, high = descriptor.value_range
        values = (rows.astype(np.float64) - low) / (high - low)
        mean = values.mean(axis=0)
        centred = values - mean
        return cls(len(rows), mean, values.std(axis=0), (centred > 0).mean(axis=0), centred.T @ centred / len(rows))
