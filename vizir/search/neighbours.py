"""The nearest neighbours of each of a few thousand rows, among those rows."""

from collections.abc import Mapping, Sequence

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.kernels.jit import kernel
from vizir.kernels.vectors import padded
from vizir.measures.block import call_block_kernel
from vizir.search.rows import Rows
from vizir.search.scoring import Feature


def nearest_neighbours(
    features: Sequence[Feature], rows: Mapping[Descriptor, Rows], count: int, most: int
) -> tuple[Array, Array]:
    """For each of `count` rows, the numbers of its nearest others and their merged distances, nearest first.

    A pair is measured once, with the later row as the example. Where one lacks a descriptor, that counts 1.
    """
    # The heaviest go first, so that most pairs are out of reach before the rest are measured.
    features = sorted(features, key=lambda feature: -feature.weight)
    addresses = np.zeros((len(features), 4), np.intp)
    having = np.array([rows[feature.descriptor].present for feature in features], bool)
    alive = []  # The kernel sees only their addresses.
    for number, feature in enumerate(features):
        measure, descriptor = feature.measure, feature.descriptor
        column = padded(np.asarray(rows[descriptor].values, descriptor.dtype))
        queries = measure.prepare_each(column)
        addresses[number] = measure.address, queries.ctypes.data, queries.strides[0], column.ctypes.data
        alive += [column, queries]
    scales = np.array([(feature.weight, feature.measure.typical) for feature in features], np.float32)
    shape = count, min(most, count - 1)
    neighbours, gaps = np.zeros(shape, np.intp), np.full(shape, np.inf, np.float32)
    _join(addresses, scales, having, neighbours, gaps)
    return neighbours, gaps.astype(float)


@kernel
def _join(addresses: Array, scales: Array, having: Array, neighbours: Array, gaps: Array) -> None:
    count, last = gaps.shape[0], gaps.shape[1] - 1
    rows, measured = np.empty(count, np.uint32), np.empty(count, np.float32)
    sums, reach = np.empty(count, np.float32), np.full(count, np.inf, np.float32)
    for row in range(1, count):
        # The first rows give this one a reach of its own, which lets it drop most of the others early.
        start = 0
        while start < row:
            stop = min(row, max(4 * start, 32))
            left = stop - start
            for place in range(left):
                rows[place], sums[place] = row - 1 - start - place, 0
            for feature in range(scales.shape[0]):
                weight, typical, own_reach = scales[feature, 0], scales[feature, 1], reach[row]
                if having[feature, row]:
                    query_at = addresses[feature, 1] + row * addresses[feature, 2]
                    rows_at, out_at = np.intp(rows.ctypes.data), np.intp(measured.ctypes.data)
                    call_block_kernel(
                        addresses[feature, 0], query_at, addresses[feature, 3], rows_at, left, out_at
                    )
                kept = 0
                for place in range(left):
                    other, distance = rows[place], measured[place]
                    both = having[feature, row] & having[feature, other]
                    total = sums[place] + (weight * distance / (distance + typical) if both else weight)
                    rows[np.uintp(kept)], sums[np.uintp(kept)] = other, total
                    kept += total < max(own_reach, reach[other])
                left = kept
            for place in range(left):
                other = rows[place]
                _offer(neighbours[row], gaps[row], other, sums[place])
                _offer(neighbours[other], gaps[other], row, sums[place])
                reach[row], reach[other] = gaps[row, last], gaps[other, last]
            start = stop


@kernel(inline=True)
def _offer(neighbours: Array, gaps: Array, other: int, gap: float) -> None:
    place = gaps.size - 1
    if gap < gaps[place]:
        while place and gap < gaps[place - 1]:
            neighbours[place], gaps[place] = neighbours[place - 1], gaps[place - 1]
            place -= 1
        neighbours[place], gaps[place] = other, gap
