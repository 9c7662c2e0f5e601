"""Linear weighted merging: the exact top k by the weighted sum of scaled distances."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import ID, Block
from vizir.descriptors.catalogue import identity
from vizir.measures.bound import BoundMeasure
from vizir.search.scan import TERM, WHOLE, best_rows, split_keys, term_shares
from vizir.search.selection import Selection
from vizir.threads import in_parallel

_PARALLEL_FROM = 2**16  # Rows. Smaller scans end before another thread has woken.


class Term:
    """One descriptor's distance to one example, and its weight."""

    def __init__(self, measure: BoundMeasure, values: Array, weight: float) -> None:
        self.measure = measure
        self.weight = weight
        self.identity = identity(measure.descriptor)
        self._query = measure.prepare(values)
        self._query_at = self._query.ctypes.data

    def entry(self, block: Block) -> tuple[int, int, int, float, float]:
        """This term on a block, as the kernels read it."""
        column_at = block.addresses.get(self.identity, 0)
        return self.measure.address, self._query_at, column_at, self.measure.typical, self.weight * WHOLE


@dataclass(frozen=True)
class Ranking:
    ids: Array
    shares: Array  # For each id, a row with the share of every term.


def best(
    selection: Selection, terms: Sequence[Term], count: int, pinned: Array, max_distance: float
) -> Ranking:
    """Ties go to the `pinned` ids first, and then by id."""
    if not selection or not count:
        return Ranking(np.empty(0, ID), np.empty((0, len(terms))))
    tables = [np.array([term.entry(block) for term in terms], TERM) for block, _ in selection]
    is_large = sum(len(block) for block, _ in selection) >= _PARALLEL_FROM
    order = _cheapest_first(selection, terms) if is_large else slice(None)
    # Rounding up can lift the worst score just above WHOLE.
    limit = np.array([int(max_distance * WHOLE) if max_distance < 1 else 2**31 - 1])

    def scan(position: int) -> Array:
        block, mask = selection[position]
        heap = np.empty(min(count, len(block)), np.int64)
        mask_at = 0 if mask is None else mask.ctypes.data
        return heap[
            : best_rows(tables[position][order], mask_at, 0, len(block), block.rows_of(pinned), limit, heap)
        ]

    positions = range(len(selection))
    found = [
        split_keys(keys) for keys in (in_parallel(scan, positions) if is_large else map(scan, positions))
    ]
    ids = np.concatenate([block.ids[rows] for (block, _), (_, rows) in zip(selection, found, strict=True)])
    shares = np.concatenate(
        [term_shares(table, rows).T for table, (_, rows) in zip(tables, found, strict=True)]
    )
    winners = np.lexsort((ids, np.concatenate([ranks for ranks, _ in found])))[:count]
    return Ranking(ids[winners], shares[winners] / WHOLE)


def _cheapest_first(selection: Selection, terms: Sequence[Term]) -> Array:
    """The terms that add most to a score for their time go first, so that rows drop out early."""

    def cost(term: Term) -> float:
        columns = [block.columns[term.identity] for block, _ in selection if term.identity in block.columns]
        return term.measure.cost(max(columns, key=len)) if columns else 0

    return np.argsort([cost(term) / term.weight for term in terms], kind="stable")
