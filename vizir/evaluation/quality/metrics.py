"""The scores of many rankings at once. Every function gives a value, or a row of them, for each query."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import kernel

RECALL_LEVELS = tuple(tenth / 10 for tenth in range(11))


class Ranks(NamedTuple):
    """Where the relevant items came, counted from 1 and without the query itself."""

    ranks: Array  # By query, rising. Infinity stands for an item that was not ranked, and fills the row.
    relevant: Array  # How many each query has to find. With none, it scores as if it had missed one.


def ranks_of(distances: Array, relevant: Array, queries: Array | None = None) -> Ranks:
    """`distances` and `relevant` go by query and item. `queries` are their own columns, which are left out.

    The smallest distance comes first. Distances are compared as float32, and ties go by column.
    """
    keys = _sorted_keys(distances, relevant, queries)
    return ranks_in(np.bitwise_and(keys, 1, dtype=np.uint8, casting="unsafe").view(bool))


def ranked(distances: Array, relevant: Array, queries: Array | None = None) -> tuple[Array, Array]:
    """Both in the order of `ranks_of`, as `ranks_in` and `clusters_in` take them."""
    keys = _sorted_keys(distances, relevant, queries)[:, : None if queries is None else -1]
    return _ordered((keys >> 32).astype(np.int32)).view(np.float32), (keys & 1).astype(bool)


def ranks_in(is_relevant: Array, relevant: Array | None = None) -> Ranks:
    """`is_relevant` goes by query and rank. Of the `relevant` items, those not ranked count as missed."""
    count, length = is_relevant.shape
    places = np.flatnonzero(is_relevant)
    found = np.diff(np.searchsorted(places, np.arange(count + 1) * length))
    relevant = found if relevant is None else np.asarray(relevant)
    ranks = np.full((count, int(relevant.max(initial=1))), np.inf)
    ranks[np.arange(ranks.shape[1]) < found[:, None]] = places - np.repeat(
        np.arange(count) * length - 1, found
    )
    return Ranks(ranks, np.maximum(relevant, 1))


def precision_at(ranks: Ranks, k: int) -> Array:
    return _found(ranks, k) / k


def precisions_at(ranks: Ranks, cutoffs: Sequence[int]) -> Array:
    return np.stack([precision_at(ranks, k) for k in cutoffs], axis=1)


def recall_at(ranks: Ranks, k: int | Array) -> Array:
    recall: Array = _found(ranks, k) / ranks.relevant
    return recall


def r_precision(ranks: Ranks) -> Array:
    return recall_at(ranks, ranks.relevant)


def average_precision(ranks: Ranks) -> Array:
    """Over the whole ranking, and not interpolated."""
    average: Array = _precisions(ranks).sum(axis=1) / ranks.relevant
    return average


def nmrr(ranks: Ranks, most_relevant: int | None = None) -> Array:
    """MPEG-7's normalised modified retrieval rank, whose mean is ANMRR. 0 is best and 1 is worst.

    `most_relevant` is the largest number of relevant items of any query. Give it when scoring in batches.
    """
    relevant = ranks.relevant
    window = np.minimum(4 * relevant, 2 * (most_relevant or relevant.max(initial=1)))
    penalty, best = 1.25 * window, (1 + relevant) / 2
    total = ranks.ranks.sum(axis=1, where=ranks.ranks <= window[:, None])
    total += (relevant - _found(ranks, window)) * penalty
    normalised: Array = (total / relevant - best) / (penalty - best)
    return normalised


def bulls_eye(ranks: Ranks) -> Array:
    """The share of a class among twice as many hits. As in MPEG-7's test, the query is the first hit."""
    size = ranks.relevant + 1
    share: Array = (1 + _found(ranks, 2 * size - 1)) / size
    return share


def interpolated_precisions(ranks: Ranks) -> Array:
    """For each of `RECALL_LEVELS`, the best precision at that recall or more."""
    best_from = np.maximum.accumulate(_precisions(ranks)[:, ::-1], axis=1)[:, ::-1]
    needed = -(-np.arange(len(RECALL_LEVELS)) * ranks.relevant[:, None] // 10)
    return np.take_along_axis(best_from, np.maximum(needed, 1) - 1, axis=1)


class Clusters(NamedTuple):
    """Eidenberger's indicators. A cluster is a run of relevant items in a ranking.

    An irrelevant item at exactly the distance of a relevant one does not end the run, but pollutes it.
    """

    number: Array
    mean_distance: Array  # The mean of the clusters' mean distances, over that of all relevant items.
    pollution: Array  # Tied pairs of a relevant and an irrelevant item, for each cluster.


def clusters_in(distances: Array, is_relevant: Array) -> Clusters:
    """Both go by query and rank. The mean distance is 1 for a single cluster, wherever it is ranked."""
    indicators = np.empty((3, len(distances)))
    _find_clusters(
        np.ascontiguousarray(distances, np.float32), np.ascontiguousarray(is_relevant, bool), indicators
    )
    return Clusters(*indicators)


@kernel
def _find_clusters(distances: Array, is_relevant: Array, indicators: Array) -> None:
    length = distances.shape[1]
    for query in range(len(distances)):
        clusters = doubles = members = size = tied = hits = 0
        means = total = run = 0.0
        for rank in range(length):
            distance, is_last = distances[query, rank], rank + 1 == length
            tied += 1
            hits += is_relevant[query, rank]
            if not is_last and distances[query, rank + 1] == distance:
                continue
            if hits:
                doubles += hits * (tied - hits)
                size += hits
                run += hits * float(distance)
            if size and (is_last or not hits):
                clusters, members = clusters + 1, members + size
                means, total = means + run / size, total + run
                size, run = 0, 0.0
            tied = hits = 0
        indicators[0, query] = clusters
        indicators[1, query] = means / clusters / (total / members) if 0 < total < np.inf else 1
        indicators[2, query] = doubles / max(clusters, 1)


def _found(ranks: Ranks, k: int | Array) -> Array:
    found: Array = np.count_nonzero(ranks.ranks <= np.reshape(k, (-1, 1)), axis=1)
    return found


def _precisions(ranks: Ranks) -> Array:
    precisions: Array = np.arange(1, ranks.ranks.shape[1] + 1) / ranks.ranks
    return precisions


def _sorted_keys(distances: Array, relevant: Array, queries: Array | None) -> Array:
    """Distance, column and relevance in one integer, since sorting those is far quicker than argsort."""
    values = np.fmin(distances, np.float32(np.inf), dtype=np.float32)  # NaN comes last.
    values += 0  # Minus zero ties with zero.
    keys = _ordered(values.view(np.int32)).astype(np.int64)
    keys <<= 32
    keys |= np.arange(keys.shape[1], dtype=np.uint32) * 2 | relevant
    if queries is not None:
        keys[np.arange(len(keys)), queries] = np.iinfo(np.int64).max - 1
    keys.sort(axis=1)
    return keys


def _ordered(bits: Array) -> Array:
    """Turns the bits of floats into integers of the same order, and back."""
    if bits.min(initial=0) < 0:
        bits ^= (bits >> 31) & 0x7FFFFFFF
    return bits
