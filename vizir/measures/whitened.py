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
            return np.sqrt((gap * gap).sum())

        return standardised_euclidean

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

        @kernel(inline=True, reorder=True)
        def squared_norm(query: Array, gap: Array) -> Any:
            at, total = width, np.float32(0)
            for end in range(_LANES, width + 1, _LANES):
                # Four sums, so that no addition waits for the one before.
                a = b = c = d = vector_at(query, 0, _LANES) * 0
                for column in range(0, end, 4):
                    a = a + vector_at(query, at, _LANES) * gap[np.uintp(column)]
                    b = b + vector_at(query, at + _LANES, _LANES) * gap[np.uintp(column + 1)]
                    c = c + vector_at(query, at + 2 * _LANES, _LANES) * gap[np.uintp(column + 2)]
                    d = d + vector_at(query, at + 3 * _LANES, _LANES) * gap[np.uintp(column + 3)]
                    at += 4 * _LANES
                white = (a + b) + (c + d)
                total += (white * white).sum()
            return total

        @kernel(inline=True)
        def mahalanobis(query: Array, row: Array) -> Any:
            gap = stack_array(width, np.float32)
            (vector_at(query, 0, length) - normalise(vector(row))).store(gap, 0)
            for spare in range(length, width):
                gap[spare] = 0
            return np.sqrt(squared_norm(query, gap))

        return mahalanobis

    def effort(self, descriptor: Descriptor) -> float:
        return 1 if descriptor.length > LONGEST_COVARIANCE else 1 + descriptor.length / 4


def _ridge(descriptor: Descriptor) -> float:
    """Added to every variance, since an element may be constant in the collection."""
    return (descriptor.typical_difference / 100) ** 2
