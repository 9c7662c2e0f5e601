"""Dynamic time warping between closed outlines, over every starting point and both directions at once."""

from typing import Any

import numpy as np

from vizir.plugin import Array, Descriptor, Kernel, Measure, kernel, shuffler, stack_array, vector_at

POINTS = 64
CURVES = 16  # In pairs that swap when the outline is mirrored.
HIGHEST = 63

# Caps the cost of a pair of points, so an odd part costs little. Two more curves fit a byte.
_WORST_MATCH = 96
_STRETCH = 16  # The cost of advancing along one outline only.
_CELLS = POINTS * POINTS
_QUERY_SIDE = 2 * CURVES * POINTS
_previous = shuffler(np.roll(np.arange(POINTS), 1))


class CyclicWarping(Measure):
    """The cost for each point of the cheapest elastic match of two outlines, one of them perhaps mirrored."""

    name = "cyclic-warping"

    def prepare(self, descriptor: Descriptor, values: Array) -> Array:
        """The curves backwards, then those of the mirror image. Each is doubled, so a shift is one load."""
        pairs = values.reshape(-1, 2, POINTS)
        backwards = np.roll(pairs[..., ::-1], 1, axis=-1)
        return np.tile(np.stack([backwards, pairs[:, ::-1]]), 2).ravel()

    def kernel(self, descriptor: Descriptor) -> Kernel:
        return _warping_distance

    def effort(self, descriptor: Descriptor) -> float:
        return 25

    def typical(self, descriptor: Descriptor) -> float:
        return 70.0


@kernel(inline=True)
def _warping_distance(query: Array, row: Array) -> Any:
    # Lane k of diagonal t pairs the row's point k with the query's point t − k, so the lanes are all the
    # starting points. A lap of both outlines is 2 × POINTS diagonals, and a path need not end where it began.
    plain, mirrored = stack_array(_CELLS, np.uint8), stack_array(_CELLS, np.uint8)
    _fill_costs(query, 0, row, plain)
    _fill_costs(query, _QUERY_SIDE, row, mirrored)
    # Paths on even diagonals meet one more cell, so their two ends count half.
    plain_end, mirrored_end = _costs(plain, 0), _costs(mirrored, 0)
    plain_before, plain_last = plain_end >> 1, _costs(plain, 1)
    mirrored_before, mirrored_last = mirrored_end >> 1, _costs(mirrored, 1)
    # One loop for both, because each step waits for the one before.
    for diagonal in range(2, 2 * POINTS + 1):
        plain_before, plain_last = plain_last, _cheapest(plain_before, plain_last) + _costs(plain, diagonal)
        mirrored_before, mirrored_last = (
            mirrored_last,
            _cheapest(mirrored_before, mirrored_last) + _costs(mirrored, diagonal),
        )
    even = (plain_last - plain_end + (plain_end >> 1)).minimum(
        mirrored_last - mirrored_end + (mirrored_end >> 1)
    )
    return np.float32(even.minimum(plain_before).minimum(mirrored_before).min()) / np.float32(POINTS)


@kernel(inline=True)
def _fill_costs(query: Array, side: int, row: Array, costs: Array) -> None:
    for diagonal in range(POINTS):
        start = side + POINTS - diagonal
        total = vector_at(row, 0, POINTS) & 0
        for curve in range(0, CURVES, 2):
            pair = _difference(query, start, row, curve) + _difference(query, start, row, curve + 1)
            total = (total + pair).minimum(_WORST_MATCH)
        total.store(costs, diagonal * POINTS)


@kernel(inline=True)
def _difference(query: Array, start: int, row: Array, curve: int) -> Any:
    ours = vector_at(query, start + 2 * POINTS * curve, POINTS)
    theirs = vector_at(row, POINTS * curve, POINTS)
    return (ours - theirs).reinterpret(np.int8).abs().reinterpret(np.uint8)


@kernel(inline=True)
def _costs(costs: Array, diagonal: int) -> Any:
    return vector_at(costs, diagonal % POINTS * POINTS, POINTS).astype(np.int16)


@kernel(inline=True)
def _cheapest(before: Any, last: Any) -> Any:
    """The best way into each cell: along both outlines from `before`, or along one from `last`."""
    stretched = last + _STRETCH
    return _previous(before.minimum(stretched)).minimum(stretched)
