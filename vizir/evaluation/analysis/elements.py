"""Each element by itself: its moments, its ten bins, their holes and the type of its distribution."""

from typing import Any

import numpy as np
from scipy.special import ndtr
from scipy.stats import rankdata

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.evaluation.analysis.records import Distribution, Element
from vizir.evaluation.analysis.sampling import varies

BINS = 10
_USED = 0.005  # The share of the items from which a bin counts as used.
_SHORE = 0.05  # A hole has this share of the items on either side. With less it is a gap in a tail.
_FEWEST_FOR_HOLES = 50  # A bin of a uniform element is then empty by chance once in 200 times.
_FEWEST_LEVELS = 4


def describe_elements(descriptor: Descriptor, numbers: Array, values: Array) -> tuple[list[Element], float]:
    """With the share of their bins that is used."""
    unit, reachable = _unit(descriptor, values), _reachable_bins(descriptor)
    elements, used = [], 0
    for number, column, is_varying in zip(numbers.tolist(), unit.T.copy(), varies(values), strict=True):
        shares = np.bincount(_bin_of(column), minlength=BINS) / len(column)
        used += int((shares >= _USED).sum())
        elements.append(
            Element(
                number=number,
                mean=rounded(column.mean()),
                deviation=rounded(column.std()),
                bins=shares.round(3).tolist(),
                distribution=distribution_of(column) if is_varying else "constant",
                holes=_holes(shares, reachable) if len(column) >= _FEWEST_FOR_HOLES else [],
            )
        )
    return elements, used / (int(reachable.sum()) * len(elements))


def distribution_of(column: Array) -> Distribution:
    """The nearest by Kolmogorov's distance of those with the same mean and deviation, if it is near."""
    if len(np.unique(column)) < _FEWEST_LEVELS:
        return "irregular"
    # Ties take their middle rank, so that coarsely quantised values can still fit.
    observed = (rankdata(column) - 0.5) / len(column)
    z = (column - column.mean()) / column.std()
    fits: list[tuple[Distribution, Array]] = [
        ("uniform", np.clip(0.5 + z / np.sqrt(12), 0, 1)),
        ("gaussian", ndtr(z)),
        ("exponential", 1 - np.exp(-np.maximum(z + 1, 0))),
        ("exponential", np.exp(np.minimum(z - 1, 0))),  # Rising towards the top of the range.
    ]
    distance, name = min((np.abs(expected - observed).max(), name) for name, expected in fits)
    return name if distance < 0.05 + 0.5 / np.sqrt(len(column)) else "irregular"


def rounded(number: Any) -> float:
    return round(float(number), 4)


def _unit(descriptor: Descriptor, values: Array) -> Array:
    low, high = descriptor.value_range
    return (values.astype(np.float64) - low) / (high - low)


def _bin_of(unit: Array) -> Array:
    return np.asarray(np.clip(unit * BINS, 0, BINS - 1), np.intp)


def _reachable_bins(descriptor: Descriptor) -> Array:
    """Eight whole numbers cannot fill ten bins, and that is no hole."""
    low, high = descriptor.value_range
    if np.issubdtype(descriptor.dtype, np.integer) and high - low < BINS:
        return np.isin(np.arange(BINS), _bin_of(_unit(descriptor, np.arange(low, high + 1))))
    return np.ones(BINS, bool)


def _holes(shares: Array, reachable: Array) -> list[int]:
    below = shares.cumsum()
    is_hole = reachable & (shares < _USED) & (below >= _SHORE) & (1 - below >= _SHORE)
    return [int(bin) for bin in np.flatnonzero(is_hole)]
