"""Scores a method on a block of queries."""

from typing import NamedTuple

import numpy as np

from vizir.arrays import Array
from vizir.evaluation.quality import metrics
from vizir.evaluation.quality.rankings import NOTHING, Ranker, Rankings
from vizir.evaluation.quality.records import EvaluationOptions, Method


class QueryScores(NamedTuple):
    """Each has a value, or a line of them, for every query."""

    precision: Array
    recall: Array
    average_precision: Array
    nmrr: Array
    bulls_eye: Array
    curve: Array
    clusters: Array
    cluster_distance: Array
    cluster_pollution: Array
    found_nothing: Array
    unranked: Array  # The number of items that have none of the descriptors.


def scores_of(rankings: Rankings, relevant: Array, k: int, most_relevant: int) -> QueryScores:
    is_relevant = rankings.among(relevant)
    ranks = metrics.ranks_in(is_relevant, np.count_nonzero(relevant, axis=1))
    return QueryScores(
        metrics.precision_at(ranks, k),
        metrics.recall_at(ranks, k),
        metrics.average_precision(ranks),
        metrics.nmrr(ranks, most_relevant),
        metrics.bulls_eye(ranks),
        metrics.interpolated_precisions(ranks),
        *metrics.clusters_in(rankings.distances, is_relevant),
        rankings.rows[:, 0] == NOTHING,
        np.count_nonzero(rankings.rows == NOTHING, axis=1),
    )


class Session:
    """A simulated user for each query, who marks the best items that have no mark, and marks them right."""

    def __init__(
        self, ranker: Ranker, method: Method, queries: Array, first: Rankings, relevant: Array
    ) -> None:
        self._ranker, self._method, self._queries, self._relevant = ranker, method, queries, relevant
        self._first = self._latest = first
        self._is_marked = np.zeros_like(relevant)
        self._marks: list[list[int]] = [[] for _ in queries]

    def next_round(self, options: EvaluationOptions, lenient: bool) -> Array:
        """By query, the full, residual and unaided average precision. The last two may be NaN."""
        asked = []
        for line, is_open in enumerate(self._latest.among(~self._is_marked)):
            marks, wanted = self._marks[line], self._relevant[line]
            marks += self._latest.rows[line, is_open][: options.marks].tolist()
            self._is_marked[line, marks] = True
            like = [int(self._queries[line]), *(row for row in marks if wanted[row])]
            asked.append(self._ranker.query(self._method, like, [row for row in marks if not wanted[row]]))
        self._latest = self._ranker.by_engine(asked, self._queries, lenient=lenient)
        everything = np.ones_like(self._relevant)
        views = (self._latest, everything), (self._latest, ~self._is_marked), (self._first, ~self._is_marked)
        return np.stack([self._average_precision(*view) for view in views], axis=1)

    def _average_precision(self, rankings: Rankings, kept: Array) -> Array:
        wanted = self._relevant & kept
        kept_first = np.argsort(~rankings.among(kept), axis=1, kind="stable")
        is_relevant = np.take_along_axis(rankings.among(wanted), kept_first, axis=1)
        counts = np.count_nonzero(wanted, axis=1)
        return np.where(counts, metrics.average_precision(metrics.ranks_in(is_relevant, counts)), np.nan)
