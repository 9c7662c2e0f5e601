"""Words that lie apart from pictures, in the models that pool the elements of pictures' rows."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from vizir.search.feedback import merge
from vizir.search.plan import WeightedSum
from vizir.search.scoring import Evidence, Scoring, Space, merged


def learn_beside(learn: Callable[[Evidence, Space], Scoring], evidence: Evidence, space: Space) -> Scoring:
    """The model learns from the pictures alone. The words are merged with that, each side by its weight."""
    if not any(mark.apart for mark in (*evidence.positives, *evidence.negatives)):
        return learn(evidence, space)
    pictures = [mark for mark in evidence.positives if not mark.apart]
    if not pictures:
        return merge.learn(evidence, space)
    unwanted = [mark for mark in evidence.negatives if not mark.apart]
    learnt = learn(replace(evidence, positives=pictures, negatives=unwanted), space).score
    assert isinstance(learnt, WeightedSum)
    total = sum(mark.weight for mark in evidence.positives)
    weights: dict[int, float] = defaultdict(float)
    for mark in evidence.positives:
        part = merged(evidence.features, [mark], space) if mark.apart else learnt
        for dimension, weight in part.weights.items():
            weights[dimension] += weight * mark.weight / total
    rest = replace(evidence, negatives=[mark for mark in evidence.negatives if mark.apart])
    return merge.away_from_negatives(WeightedSum(dict(weights), evidence.exponential), rest, space)
