"""Edge Histogram: which way the edges run in each part of the picture."""

import math

import numpy as np

from vizir.plugin import Array, Descriptor, InvalidArgumentError, Picture, kernel
from vizir_mpeg7.edge_distance import EdgeDistance
from vizir_mpeg7.tables import EDGE_LEVELS

_GRID = 4
_TYPES = len(EDGE_LEVELS)
_PARTS = _GRID * _GRID
_SHORTEST_SIDE = 70
_LONGEST_ENLARGED_SIDE = 4096
_MOST_BLOCKS = 1_000_000
_STRONGEST_EDGE = 4 * 255
_ROOT_TWO = math.sqrt(2)


def edge_histogram(grey: Array, *, target_blocks: int = 1100, edge_threshold: int = 11) -> Array:
    """The share of blocks that show each of five kinds of edge, in each of 4 × 4 parts of the picture.

    `grey` is `uint8` of shape (rows, columns). It is cut into about `target_blocks` squares, and a square's
    strongest edge counts if it reaches `edge_threshold` grey levels. The result is 80 `uint8` values from 0
    to 7: for each part in reading order, vertical, horizontal, 45°, 135° and non-directional edges.

    Source: ISO/IEC 15938-3, as its reference software (XM) computes it.

    Departures:
    - A picture with a side below 70 is enlarged. The reference then reads past its right and bottom borders,
      which are repeated here, and has no limit, while here the longer side becomes at most 4096.
    - A part too narrow to hold a block has no edges. The reference divides by zero.
    """
    if min(grey.shape) < _SHORTEST_SIDE:
        grey = _enlarge(grey)
    half_block = max(1, math.isqrt(grey.size // target_blocks) // 2)
    counts = np.zeros((_GRID, _GRID, _TYPES + 1), np.int64)
    _count_edges(grey, half_block, float(edge_threshold), counts)
    shares = counts[..., :_TYPES] / np.maximum(counts.sum(axis=2, keepdims=True), 1)
    midpoints = (EDGE_LEVELS[:, :-1] + EDGE_LEVELS[:, 1:]) / 2
    values: Array = (shares[..., None] > midpoints).sum(axis=3, dtype=np.uint8)
    return values.reshape(-1)


def _enlarge(grey: Array) -> Array:
    factor = _SHORTEST_SIDE / min(grey.shape)
    enlarged = grey
    # The longer side goes first, so that the intermediate picture is small too.
    for axis in (0, 1) if grey.shape[0] > _LONGEST_ENLARGED_SIDE else (1, 0):
        side = grey.shape[axis]
        stretch = min(factor, _LONGEST_ENLARGED_SIDE / side)
        fraction, before = np.modf(np.arange(int(side * stretch + 0.5)) / stretch)
        low, high = (enlarged.take(before.astype(int) + step, axis, mode="clip") for step in (0, 1))
        fraction = np.expand_dims(fraction, 1 - axis)
        enlarged = (1 - fraction) * low + fraction * high
    return (enlarged + 0.5).astype(np.uint8)


@kernel
def _count_edges(grey: Array, half: int, threshold: float, counts: Array) -> None:
    """Counts blocks by part and by edge type. The sixth type is for blocks without an edge."""
    height, width = grey.shape
    columns = np.empty((2, width), np.uint32)
    for top in range(0, height - 2 * half + 1, 2 * half):
        columns.fill(0)
        for y in range(2 * half):
            line, totals = grey[top + y], columns[y // half]
            for x in range(width):
                totals[x] += line[x]
        for left in range(0, width - 2 * half + 1, 2 * half):
            a = b = c = d = 0
            for x in range(left, left + half):
                near, far = np.uintp(x), np.uintp(x + half)
                a, b = a + columns[0, near], b + columns[0, far]
                c, d = c + columns[1, near], d + columns[1, far]
            edge = _strongest_edge(a, b, c, d, threshold * half * half)
            counts[_GRID * top // height, _GRID * left // width, edge] += 1


@kernel(inline=True)
def _strongest_edge(a: int, b: int, c: int, d: int, threshold: float) -> int:
    """The type of a block whose quarters, in reading order, have these sums."""
    strengths = (
        float(abs(a + c - b - d)),
        float(abs(a + b - c - d)),
        _ROOT_TWO * abs(a - d),
        _ROOT_TWO * abs(b - c),
        2.0 * abs(a - b - c + d),
    )
    winner, strongest = 0, strengths[0]
    for edge in range(1, _TYPES):
        if strengths[edge] > strongest:
            winner, strongest = edge, strengths[edge]
    return winner if strongest >= threshold else _TYPES


class EdgeHistogram(Descriptor):
    """Which way the edges run in each part of the picture."""

    name = "edge-histogram"
    is_histogram = True
    target_blocks: int = 1100
    edge_threshold: int = 11

    length = _PARTS * _TYPES
    dtype = np.uint8
    value_range = (0, 7)
    measures = (EdgeDistance(),)

    def __post_init__(self) -> None:
        limits = {"target_blocks": (_PARTS, _MOST_BLOCKS), "edge_threshold": (0, _STRONGEST_EDGE)}
        for parameter, (low, high) in limits.items():
            if not low <= getattr(self, parameter) <= high:
                raise InvalidArgumentError(f"{self.name}: {parameter} must be from {low} to {high}.")

    @property
    def typical_difference(self) -> float:
        return float(np.interp(self.edge_threshold, (11, 40, 100), (0.31, 0.23, 0.089)))

    def extract(self, picture: Picture, *_: object) -> Array:
        return edge_histogram(
            picture.grey, target_blocks=self.target_blocks, edge_threshold=self.edge_threshold
        )
