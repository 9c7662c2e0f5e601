"""RQ, SQ and RR. As in the paper, the query itself enters none of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from math import fsum
from statistics import fmean

from vizir.evaluation.study.records import RETRIEVED, Judgement

_RANKED = RETRIEVED - 1  # The paper's m.


def rank_quality(judgement: Judgement) -> float | None:
    """Σ |participant's rank - descriptor's rank| / ((m - 1) n), over the n retrieved that were chosen.

    Equal scores share the mean of their ranks. It is None if n is 0.
    """
    scores = {choice.rank: choice.score for choice in judgement.choices if choice.rank}
    if not scores:
        return None
    given = list(scores.values())

    def own_rank(score: float) -> float:
        return sum(other > score for other in given) + (given.count(score) + 1) / 2

    return fsum(abs(own_rank(score) - rank) for rank, score in scores.items()) / ((_RANKED - 1) * len(given))


def score_quality(judgement: Judgement) -> float:
    """The sum of the scores of the retrieved pictures."""
    return fsum(choice.score for choice in judgement.choices if choice.rank)


def random_ratio(judgement: Judgement) -> float:
    """The share of the chosen pictures that were random ones."""
    return fmean(choice.rank is None for choice in judgement.choices if choice.rank != 0)


def averaged(measure: Callable[[Judgement], float | None], judgements: Iterable[Judgement]) -> float | None:
    """The mean over queries of the mean over those who judged that query."""
    by_query = defaultdict(list)
    for judgement in judgements:
        if (value := measure(judgement)) is not None:
            by_query[judgement.query].append(value)
    return fmean(map(fmean, by_query.values())) if by_query else None
