"""The statistics of a collection that some measures need."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor

LONGEST_COVARIANCE = 256
_STATISTICS = ("mean", "deviation", "above_mean", "covariance")


@dataclass(frozen=True, eq=False)
class Calibration:
    """Of one descriptor's elements, normalised to [0, 1]. The arrays are `float32`."""

    items: int
    mean: Array
    deviation: Array
    above_mean: Array  # The share of the items in which each element exceeds its mean.
    covariance: Array  # Of shape (0, 0) for rows longer than LONGEST_COVARIANCE.

    @classmethod
    def of(cls, descriptor: Descriptor, rows: Array) -> Calibration:
        if not len(rows):
            return cls.neutral(descriptor)
        values = normalised(descriptor, rows)
        mean = values.mean(axis=0)
        centred = values - mean
        covarying = centred[:, : _covariance_length(descriptor)]
        statistics = mean, values.std(axis=0), (centred > 0).mean(axis=0), covarying.T @ covarying / len(rows)
        return cls(len(rows), *(array.astype(np.float32) for array in statistics))

    @staticmethod
    @lru_cache(maxsize=256)
    def neutral(descriptor: Descriptor) -> Calibration:
        """Independent normal elements around ½ that differ by the descriptor's `typical_difference`."""
        half = np.full(descriptor.length, 0.5, np.float32)
        deviation = np.full_like(half, descriptor.typical_difference * np.sqrt(np.pi) / 2)
        return Calibration(
            0, half, deviation, half, np.diag(deviation[: _covariance_length(descriptor)] ** 2)
        )

    def fits(self, descriptor: Descriptor) -> bool:
        """Kernels read the arrays without checking their bounds."""
        lengths = {self.mean.size, self.deviation.size, self.above_mean.size}
        return lengths == {descriptor.length} and len(self.covariance) == _covariance_length(descriptor)

    def to_dict(self) -> dict[str, Any]:
        """Fit for JSON, and without loss: each array is little-endian `float32` in base64."""
        arrays = {name: getattr(self, name).astype("<f4").tobytes() for name in _STATISTICS}
        return {"items": self.items} | {
            name: base64.b64encode(data).decode() for name, data in arrays.items()
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Calibration:
        mean, deviation, above_mean, covariance = (
            np.frombuffer(base64.b64decode(stored[name]), "<f4") for name in _STATISTICS
        )
        side = mean.size if covariance.size else 0
        return cls(stored["items"], mean, deviation, above_mean, covariance.reshape(side, side))


def normalised(descriptor: Descriptor, values: Array) -> Array:
    low, high = descriptor.value_range
    return (np.asarray(values, np.float64) - low) / (high - low)


def _covariance_length(descriptor: Descriptor) -> int:
    return descriptor.length if descriptor.length <= LONGEST_COVARIANCE else 0
