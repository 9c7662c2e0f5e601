"""Pages of the ids that pass a filter. Shards lie in order of id, so a page needs only a few of them."""

from collections.abc import Callable

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import ALL_SHARDS, Shards, merged_ids
from vizir.search.where import Where
from vizir_services.query.questions import Answer, Listing

_FEW = 4096  # Ids. Sending so many costs less than another call.


class Pager:
    """It holds for one revision. `ask` returns answers that cover the given shards."""

    def __init__(self, ask: Callable[[Listing, Shards], list[Answer]], where: Where) -> None:
        self._ask, self._where = ask, where
        answers = ask(Listing(where, _FEW), ALL_SHARDS)
        self._starts = np.concatenate([[0], np.cumsum(sum(answer.sizes for answer in answers))])
        ids = _joined(answers)
        self._window = 0, ids if len(ids) == len(self) else ids[:0]  # Ids, from an offset on.

    def __len__(self) -> int:
        return int(self._starts[-1])

    def page(self, offset: int, limit: int | None) -> Array:
        stop = len(self) if limit is None else min(offset + limit, len(self))
        first, ids = self._window
        if offset >= stop:
            return ids[:0]
        if offset < first or stop > first + len(ids):
            first, ids = self._window = self._fetched(offset, min(max(stop, offset + _FEW), len(self)))
        return ids[offset - first : stop - first]

    def _fetched(self, start: int, stop: int) -> tuple[int, Array]:
        low, high = self._starts.searchsorted(start, "right") - 1, self._starts.searchsorted(stop)
        ids = _joined(self._ask(Listing(self._where, None), frozenset(range(low, high))))
        if len(ids) == self._starts[high] - self._starts[low]:
            return int(self._starts[low]), ids
        return 0, _joined(self._ask(Listing(self._where, None), ALL_SHARDS))  # A write came between.


def _joined(answers: list[Answer]) -> Array:
    return merged_ids([answer.ids for answer in answers])
