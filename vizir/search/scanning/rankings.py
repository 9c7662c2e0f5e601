"""Joins the rankings of disjoint sets of rows: of blocks here, and of machines in a mesh."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from vizir.columns.block import ID, id_array
from vizir.search.plan import Ranking, Scan, Step


def merge_rankings(scan: Scan, rankings: Sequence[Ranking]) -> Ranking:
    """What one scan of all their rows would give."""
    if len(rankings) == 1:
        return rankings[0]
    ids = np.concatenate([np.empty(0, ID), *(ranking.ids for ranking in rankings)])
    scores = np.concatenate([np.empty(0, np.int64), *(ranking.scores for ranking in rankings)])
    distances = np.concatenate(
        [np.empty((0, scan.distances_a_row), np.float32), *(ranking.distances for ranking in rankings)]
    )
    order = np.argsort(scores, kind="stable")
    # Comparing ids is slow, so it is done among equal scores alone.
    if len(ties := np.flatnonzero(np.diff(scores[order]) == 0)):
        places = np.union1d(ties, ties + 1)
        tied = order[places]
        unpinned = ~np.isin(ids[tied], id_array(scan.pinned))
        order[places] = tied[np.lexsort((ids[tied], unpinned, scores[tied]))]
    order = order[: min(scan.count, len(order))]
    lacking: Counter[tuple[str, ...]] = Counter()
    for ranking in rankings:
        lacking.update(ranking.lacking)
    return Ranking(ids[order], scores[order], distances[order], dict(lacking), _summed_steps(rankings))


def _summed_steps(rankings: Sequence[Ranking]) -> tuple[Step, ...]:
    totals: dict[str, Step] = {}
    for step in (step for ranking in rankings for step in ranking.steps):
        known = totals.get(step.action, Step(step.action, 0, 0))
        cost = max(known.nanoseconds_a_row, step.nanoseconds_a_row)
        totals[step.action] = Step(step.action, known.rows + step.rows, known.kept + step.kept, cost)
    return tuple(totals.values())
