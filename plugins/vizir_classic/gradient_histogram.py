"""Gradient Histogram: which way brightness changes in each part of the picture."""

from typing import Any, Literal

import numpy as np
lazy import cv2

from vizir.plugin import Array, Descriptor, Picture, kernel
from vizir_classic.histograms import rooted

_SIDE = 128


def gradient_histogram(grey: Array, *, grid: int = 4, orientations: int = 8) -> Array:
    """255 × √share of the picture's gradient in each of `grid` × `grid` cells and each orientation.

    `grey` is `uint8` of shape (rows, columns), and is resized to 128 × 128. The result is `uint8`, cell by
    cell in reading order. Orientations cover a half turn, clockwise; the first answers to vertical stripes.
    A blank picture gives zeros.

    Source: the histograms of oriented gradients of Dalal and Triggs.

    Departures: a pixel votes with the root of its gradient's length, so faint structure counts beside
    outlines. The row is normalised as a whole, not in blocks. Votes are shared between the two nearest
    orientations, but not between cells.
    """
    # Area resampling averages only if neither side grows.
    shrunk = cv2.resize(grey, [min(side, _SIDE) for side in grey.shape[::-1]], interpolation=cv2.INTER_AREA)
    patch = cv2.resize(shrunk, (_SIDE, _SIDE), interpolation=cv2.INTER_LINEAR)
    across, down = (cv2.Sobel(patch, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    votes = np.zeros((grid, grid, orientations))
    _vote(*cv2.cartToPolar(across, down), votes)
    return rooted(votes)


@kernel
def _vote(lengths: Array, angles: Array, votes: Array) -> None:
    grid, _, orientations = votes.shape
    for y in range(_SIDE):
        for x in range(_SIDE):
            place, vote = angles[y, x] * (orientations / np.pi), np.sqrt(lengths[y, x])
            below = int(place)
            row, column = y * grid // _SIDE, x * grid // _SIDE
            votes[row, column, below % orientations] += vote * (below + 1 - place)
            votes[row, column, (below + 1) % orientations] += vote * (place - below)


class GradientHistogram(Descriptor):
    """Which way brightness changes in each part of the picture, and how much."""

    name = "gradient-histogram"
    is_histogram = True
    grid: Literal[1, 2, 4, 8] = 4
    orientations: Literal[4, 6, 8, 12, 16] = 8

    dtype = np.uint8
    value_range = (0, 255)

    @property
    def length(self) -> int:
        return self.grid**2 * self.orientations

    @property
    def typical_difference(self) -> float:
        return float(0.16 * self.grid**0.42 / np.sqrt(self.length))

    def extract(self, picture: Picture, *_: object) -> Array:
        return gradient_histogram(picture.grey, grid=self.grid, orientations=self.orientations)

    def to_dict(self, values: Array) -> dict[str, Any]:
        return {"cells": values.reshape(-1, self.orientations).tolist()}
