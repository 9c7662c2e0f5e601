"""Rows of several descriptors as short vectors, whose Euclidean distances a map can use."""

from collections.abc import Mapping

import numpy as np

from vizir.arrays import Array
from vizir.search.rows import Rows

# Colours, their places and edges. Their rows compare element by element, which a palette's do not.
SUITED = ("color-layout", "color-structure", "edge-histogram")
_DIMENSIONS = 48


def is_suited(label: str) -> bool:
    return label.partition("(")[0] in SUITED


class Space:
    """The principal components of a sample, in which every descriptor has the same variance."""

    def __init__(self, sample: Mapping[str, Rows]) -> None:
        held = sorted(label for label, rows in sample.items() if rows.present.any())
        self.labels = list(filter(is_suited, held)) or held
        self._scales: dict[str, tuple[Array, float]] = {}
        for label in self.labels:
            values = sample[label].values[sample[label].present].astype(np.float64)
            self._scales[label] = values.mean(axis=0), float(np.sqrt(values.var(axis=0).sum())) or 1.0
        self._axes = np.zeros((0, 1), np.float32)
        if self.labels:
            scaled = self._scaled(sample)
            if len(scaled) < scaled.shape[1]:
                self._axes = np.linalg.svd(scaled, full_matrices=False)[2][:_DIMENSIONS].T
            else:
                self._axes = np.linalg.eigh(scaled.T @ scaled)[1][:, -_DIMENSIONS:]

    def vectors(self, rows: Mapping[str, Rows], count: int) -> Array:
        """Where an item lacks a descriptor, the mean stands in."""
        return self._scaled(rows) @ self._axes if self.labels else np.zeros((count, 1), np.float32)

    def _scaled(self, rows: Mapping[str, Rows]) -> Array:
        parts = []
        for label, (mean, deviation) in self._scales.items():
            part = np.subtract(rows[label].values, mean, dtype=np.float32) / np.float32(deviation)
            part[~rows[label].present] = 0
            parts.append(part)
        return np.hstack(parts)
