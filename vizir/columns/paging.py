"""Pages of the ids of several blocks, in order, without merging them all."""

from collections.abc import Iterable

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import ID, Block

_WINDOW = 512  # Ids. Merging so many costs less than finding them, and serves the next pages too.
_SEARCH = 4096  # Finding a page takes as long as merging so many ids.
_CUTS = 16


class Pages:
    """`selection` has blocks, each with the mask of the rows that count, or None for all."""

    def __init__(self, selection: Iterable[tuple[Block, Array | None]]) -> None:
        self._runs = [
            _Run(block.ids, None if mask is None else mask.nonzero()[0]) for block, mask in selection
        ]
        self._size = sum(run.size for run in self._runs)
        self._spent = 0
        self._window = 0, np.empty(0, ID)  # Ids, from an offset on.

    def __len__(self) -> int:
        return self._size

    def page(self, offset: int, limit: int | None) -> Array:
        stop = self._size if limit is None else min(offset + limit, self._size)
        first, ids = self._window
        if offset >= stop:
            return ids[:0]
        if offset < first or stop > first + len(ids):
            self._spent += _SEARCH
            is_due = self._spent > self._size  # Merging all would by now have cost less.
            first, ids = self._window = self._around(*(0, self._size) if is_due else (offset, stop))
        return ids[offset - first : stop - first]

    def _around(self, start: int, stop: int) -> tuple[int, Array]:
        """Narrows every run down to the stretch between two ids, until little more than the page is left."""
        low, high = np.zeros(len(self._runs), int), np.array([run.size for run in self._runs])
        if len(self._runs) == 1:
            return start, self._runs[0].ids(slice(start, stop))
        while (sizes := high - low).sum() > 2 * (stop - start) + _WINDOW:
            longest = sizes.argmax()
            cuts = self._runs[longest].ids(slice(low[longest], high[longest], sizes[longest] // _CUTS + 1))
            places = np.array(
                [low, *zip(*[run.places(cuts).tolist() for run in self._runs], strict=True), high]
            )
            ranks = places.sum(axis=1)
            low, high = places[ranks.searchsorted(start, "right") - 1], places[ranks.searchsorted(stop)]
            if (high - low == sizes).all():
                break
        ids = np.concatenate(
            [run.ids(slice(*ends)) for run, *ends in zip(self._runs, low, high, strict=True)]
        )
        ids.sort(kind="stable")
        return int(low.sum()), ids


class _Run:
    """Some rows of a block, or all. Their ids are not copied."""

    def __init__(self, ids: Array, rows: Array | None) -> None:
        self._ids, self._rows = ids, rows
        self.size = len(ids if rows is None else rows)

    def ids(self, places: slice) -> Array:
        return self._ids[places if self._rows is None else self._rows[places]]

    def places(self, ids: Array) -> Array:
        """For each id, how many come before it."""
        rows = self._ids.searchsorted(ids)
        return np.asarray(rows if self._rows is None else self._rows.searchsorted(rows))
