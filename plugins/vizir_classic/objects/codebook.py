"""Turns local features into a row and into signatures."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vizir.plugin import Array

WORDS, AXES, BITS = 128, 16, 128
FILE = Path(__file__).with_name("codebook.npz")
_ROW_NORM = 512


class Codebook(NamedTuple):
    """All are small whole numbers. Their products with roots are exact, so no BLAS can change a row."""

    words: Array  # (WORDS, 128): typical features.
    axes: Array  # (WORDS, AXES, 128): the main ways in which features differ from each word, whitened.
    planes: Array  # (BITS, 128): each gives one bit of a signature.
    thresholds: Array  # (BITS,)

    def row(self, roots: Array) -> Array:
        """VLAD (Jégou and others): for each word, the direction in which the features nearest to it lie.

        Every feature and every word counts the same, so a repeated pattern cannot drown the rest.
        """
        nearest = nearest_words(roots, self.words)
        residuals = np.einsum("kad,kd->ka", self.axes[nearest], roots - self.words[nearest])
        sums = np.zeros((WORDS, AXES))
        np.add.at(sums, nearest, _unit(residuals.astype(float)))
        return np.asarray(np.rint(_ROW_NORM * _unit(_unit(sums).ravel())).clip(-127, 127), np.int8)

    def signatures(self, roots: Array) -> Array:
        """`uint32` of shape (keypoints, 4). Similar features differ in few bits."""
        return np.packbits(roots @ self.planes.T > self.thresholds, axis=1).view("<u4")


def nearest_words(roots: Array, words: Array) -> Array:
    return np.asarray((2 * roots @ words.T - (words * words).sum(axis=1)).argmax(axis=1))


@cache
def shipped_codebook() -> Codebook:
    with np.load(FILE) as arrays:
        return Codebook(*(arrays[name].astype(np.float32) for name in Codebook._fields))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))
