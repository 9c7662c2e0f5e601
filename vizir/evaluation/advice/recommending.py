"""Shifts a scheme's weights towards the descriptors whose neighbours stand out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from vizir.arrays import Array
from vizir.evaluation.advice.records import Rating

LEAST_ITEMS = 50
FULL_COVERAGE = 0.95  # A search ranks the items that lack a descriptor lower for it.
_NEWCOMER = 0.04  # The weight from which a descriptor outside the scheme starts.
_SMALLEST_WEIGHT = 0.02  # A smaller one only slows the search.
_UNCONFIRMED = 0.15  # Of the best agreement.
_UNIFORM = 0.1  # Of the typical distance.


class Shift(NamedTuple):
    """Each weight is multiplied by its descriptor's prominence to this `power`.

    The result counts if the prominence of the merged distance grows by the factor `least_gain`.
    """

    power: float
    least_gain: float


# The first that counts is recommended. `python -m benchmarks advice` checks them on sets held out.
SHIFTS = Shift(4.5, 1.3), Shift(1.5, 1.05)


def recommended(ratings: Sequence[Rating], prominence_of: Callable[[Array], float | None]) -> Array | None:
    """A weight for each rating, or `None` if nothing clearly promises more than the weights at the start."""
    if before := prominence_of(np.array([rating.start_weight for rating in ratings])):
        for power, least_gain in SHIFTS:
            weights = shifted(ratings, power)
            if (prominence_of(weights) or 0) >= least_gain * before:
                return weights
    return None


def shifted(ratings: Sequence[Rating], power: float) -> Array:
    doubted = {*uniform(ratings), *unconfirmed(ratings)}
    starts = np.array([rating.start_weight for rating in ratings])
    may_join = np.array([r.coverage >= FULL_COVERAGE and r.descriptor not in doubted for r in ratings])
    prominences = np.array([max(rating.prominence or 0, 0) for rating in ratings])
    weights = np.where(starts > 0, starts, _NEWCOMER * may_join) * prominences**power
    if not weights.any():
        return starts
    weights[weights < min(_SMALLEST_WEIGHT * weights.sum(), weights.max())] = 0
    return np.asarray((weights / weights.sum()).round(3))


def uniform(ratings: Sequence[Rating]) -> list[str]:
    """The descriptors to which most items look nearly the same."""
    return [rating.descriptor for rating in ratings if rating.spread is not None and rating.spread < _UNIFORM]


def unconfirmed(ratings: Sequence[Rating]) -> list[str]:
    """The descriptors whose neighbours the others hardly ever name, though some of those agree."""
    best = max(rating.agreement or 0 for rating in ratings)
    if best < 0.03:  # Chance alone gives a small sample this much.
        return []
    return [r.descriptor for r in ratings if r.agreement is not None and r.agreement < _UNCONFIRMED * best]
