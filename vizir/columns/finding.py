"""Finds many ids among many. NumPy's binary search compares them as text, and takes ten times as long."""

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import kernel

ABSENT = -1


class IdIndex:
    """Ids are hashes, so their first bits tell nearly where they lie."""

    def __init__(self, sorted_ids: Array) -> None:
        self._halves = _halves(sorted_ids)
        bits = len(sorted_ids).bit_length() or 1
        self._shift = np.uint64(64 - bits)
        sizes = np.bincount((self._halves[:, 0] >> self._shift).astype(np.intp), minlength=2**bits)
        self._starts = np.concatenate([[0], np.cumsum(sizes)])

    def rows_of(self, ids: Array) -> Array:
        """For each id its row, or `ABSENT`."""
        wanted = _halves(ids)
        buckets = (wanted[:, 0] >> self._shift).astype(np.intp)
        rows: Array = self._starts[buckets]
        _search(self._halves, wanted, rows, self._starts[buckets + 1])
        return rows


def _halves(ids: Array) -> Array:
    return np.ascontiguousarray(ids).view(">u8").astype(np.uint64).reshape(-1, 2)


@kernel
def _search(held: Array, wanted: Array, starts: Array, stops: Array) -> None:
    """Replaces each start with the row that is found from there. A video's parts all lie in one bucket."""
    for place in range(len(wanted)):
        key = wanted[place, 0], wanted[place, 1]
        low, high = starts[place], stops[place]
        while low < high:
            middle = (low + high) >> 1
            if (held[middle, 0], held[middle, 1]) < key:
                low = middle + 1
            else:
                high = middle
        starts[place] = low if low < stops[place] and (held[low, 0], held[low, 1]) == key else ABSENT
