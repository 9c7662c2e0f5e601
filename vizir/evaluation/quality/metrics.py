"""The scores of one ranking."""

from typing import NamedTuple

import numpy as np

from vizir.arrays import Array


class Scores(NamedTuple):
    precision: float
    recall: float
    average_precision: float


def scores_of(is_relevant: Array, relevant: int, k: int) -> Scores:
    """`is_relevant` goes by rank. Of the `relevant` items, those that were not ranked count as missed."""
    ranks = np.flatnonzero(is_relevant) + 1
    found = int(np.count_nonzero(ranks <= k))
    precisions = np.arange(1, len(ranks) + 1) / ranks
    return Scores(found / k, found / relevant, float(precisions.sum()) / relevant)
