"""Euclidean distances in units of a collection's own spread."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.kernels.jit import Kernel, kernel
from vizir.kernels.memory import stack_array
from vizir.kernels.vectors import vector, vector_at
from vizir.measures.block import Staged
from vizir.measures.calibration import LONGEST_COVARIANCE, Calibration
from vizir.measures.contract import Measure
from vizir.measures.terms import normaliser, query_of

_LANES = 16


class StandardisedEuclidean(Measure):
    """√Σ((x − y) / σ)², with each element's deviation σ in the collection."""

    name = "standardised-euclidean"
    needs_calibration = True

    def preparer(self, descriptor: Descriptor, calibration: Calibration) -> Callable[[Array], Array]:
        weights = (calibration.deviation**2 + _ridge(descriptor)) ** -0.5
        return lambda values: query_of(descriptor, values, weights)

    def kernel(self, descriptor: Descriptor) -> Kernel:
        normalise, length = normaliser(descriptor), descriptor.length

        @kernel(inline=True)
        def standardised_euclidean(query: Array, row: Array) -> Any:
            gap = (vector_at(query, 0, length) - normalise(vector(row))) * vector_at(query, length, length)
            return ((gap * gap).sum(),)

        return Staged(standardised_euclidean, _root)

    def typical(self, descriptor: Descriptor) -> float:
        return math.sqrt(2 * descriptor.length)


class Mahalanobis(StandardisedEuclidean):
    """√((x − y)ᵀ C⁻¹ (x − y)), with the collection's covariance C. Long rows use its diagonal alone."""

    name = "mahalanobis"

    def preparer(self, descriptor: Descriptor, calibration: Calibration) -> Callable[[Array], Array]:
        length = descriptor.length
        if length > LONGEST_COVARIANCE:
            return super().preparer(descriptor, calibration)
        variances, axes = np.linalg.eigh(calibration.covariance.astype(np.float64))
        covariance = (axes * (variances.clip(0) + _ridge(descriptor))) @ axes.T
        whitening = np.pad(np.linalg.inv(np.linalg.cholesky(covariance)), (0, -length % _LANES))
        # The lower triangle in bands of rows, each column by column, as the kernel reads it.
        bands = [
            whitening[end - _LANES : end, :end].T.ravel() for end in range(_LANES, length + _LANES, _LANES)
        ]
        weights = np.hstack([np.zeros(-length % _LANES), *bands], dtype=np.float32)
        return lambda values: query_of(descriptor, values, weights)

    def kernel(self, descriptor: Descriptor) -> Kernel:
        normalise, length = normaliser(descriptor), descriptor.length
        if length > LONGEST_COVARIANCE:
            return super().kernel(descriptor)
        width = length + -length % _LANES

        @kernel(inline=True)
        def squared_norm(query: Array, row: Array) -> Any:
            gap, white = stack_array(width, np.float32), stack_array(width, np.float32)
            (vector_at(query, 0, length) - normalise(vector(row))).store(gap, 0)
            for spare in range(length, width):
                gap[spare] = 0
            total = vector_at(query, 0, _LANES) * 0
            # Loads limit the speed, so a part of the gap stays in registers for all the bands that need it.
            for left in range(0, width, _LANES):
                for top in range(left, width, _LANES):
                    at = width + top * (top + _LANES) // 2 + left * _LANES
                    a, b = _four_columns(query, at, gap, left, 0), _four_columns(query, at, gap, left, 4)
                    c, d = _four_columns(query, at, gap, left, 8), _four_columns(query, at, gap, left, 12)
                    share = (a + b) + (c + d)
                    (vector_at(white, top, _LANES) + share if left else share).store(white, top)
                total = total + vector_at(white, left, _LANES) * vector_at(white, left, _LANES)
            return (total.sum(),)

        return Staged(squared_norm, _root)

    def effort(self, descriptor: Descriptor) -> float:
        return 1 if descriptor.length > LONGEST_COVARIANCE else 1 + descriptor.length / 4


@kernel(inline=True, reorder=True)
def _four_columns(query: Array, square_at: int, gap: Array, left: int, first: int) -> Any:
    """Their share of a square's product with the gap. A longer sum would wait on itself."""
    total = vector_at(query, square_at + first * _LANES, _LANES) * gap[np.uintp(left + first)]
    for column in range(first + 1, first + 4):
        total = total + vector_at(query, square_at + column * _LANES, _LANES) * gap[np.uintp(left + column)]
    return total


@kernel(inline=True)
def _root(sums: Any) -> Any:
    return np.sqrt(sums[0])


def _ridge(descriptor: Descriptor) -> float:
    """Added to every variance, since an element may be constant in the collection."""
    return (descriptor.typical_difference / 100) ** 2
