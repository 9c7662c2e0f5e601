"""Average precision without sorting, quick enough to try thousands of schemes."""

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import kernel

_BINS = 254


@kernel(reorder=True)
def precisions_with(
    merged: Array,
    distances: Array,
    rows: Array,
    weight: float,
    scale: float,
    starts: Array,
    relevant: Array,
    out: Array,
) -> None:
    """Of each query, once weight × d / (d + scale) is added to `merged`, where d is in `distances[rows]`.

    `relevant[starts[q]:starts[q + 1]]` are the columns to find. Ranks come from a histogram between the
    nearest and the farthest of them, with the items of one bin evenly mixed.
    """
    width = merged.shape[1]
    scores, bins = np.empty(width, np.float32), np.empty(width, np.int32)
    counts, wanted = np.empty((4, _BINS + 3), np.int32), np.empty(_BINS + 3, np.int32)
    factor, bend, zero, one = np.float32(weight), np.float32(scale), np.float32(0), np.float32(1)
    for query in range(rows.size):
        others, own = merged[query], distances[rows[query]]
        for column in range(width):
            scores[column] = others[column] + factor * own[column] / (own[column] + bend)
        columns = relevant[starts[query] : starts[query + 1]]
        low = high = scores[columns[0]]
        for column in columns:
            low, high = min(low, scores[column]), max(high, scores[column])
        steps = np.float32((_BINS - 1) / max(high - low, 1e-6))
        for column in range(width):
            bins[column] = np.int32(
                min(max((scores[column] - low) * steps + one, zero), np.float32(_BINS + 2))
            )
        counts[:] = 0
        wanted[:] = 0
        # Most items fall into the last bin. With four histograms no count waits for the one before.
        for column in range(width):
            counts[column & 3, np.uintp(bins[column])] += 1
        for column in columns:
            wanted[bins[column]] += 1
        rank, found, total = 0, 0, 0.0
        for place in range(_BINS + 3):
            count = counts[0, place] + counts[1, place] + counts[2, place] + counts[3, place]
            for number in range(1, wanted[place] + 1):
                total += (found + number) / (rank + number * (count + 1) / (wanted[place] + 1))
            rank, found = rank + count, found + wanted[place]
        out[query] = total / columns.size
