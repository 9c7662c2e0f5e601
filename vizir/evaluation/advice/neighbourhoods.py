"""What the distances among a sample say about a descriptor, without labels."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from vizir.arrays import Array

_PROMINENT = 3  # Few, since a sample holds few members of a small group.
_COMPARED = 10
_LEAST_DEVIATION = 1e-6
_LEAST_SHARED = 8  # Items that two descriptors must both have for their neighbours to be compared.


def to_others(distances: Array, rows: Array) -> Array:
    """Of a square matrix, the distances from each of `rows` to the rest of them."""
    among = distances[np.ix_(rows, rows)]
    return np.asarray(among[~np.eye(len(rows), dtype=bool)].reshape(len(rows), max(len(rows) - 1, 0)))


def merged(scaled: Sequence[Array], weights: Sequence[Array]) -> Array:
    """Each descriptor has a weight for each query. As in a search, it is 0 where the query lacks it."""
    shares = (np.array(weights) / np.maximum(np.sum(weights, axis=0), 1e-30)).astype(np.float32)
    total = np.zeros_like(scaled[0])
    for distances, share in zip(scaled, shares, strict=True):
        total += distances * share[:, None]
    return total


def prominence(others: Array) -> float | None:
    """By how many standard deviations an item's three nearest neighbours lie closer than the average item."""
    if len(others) <= _PROMINENT + 1:
        return None
    nearest = np.partition(others, _PROMINENT, axis=1)[:, :_PROMINENT].mean(axis=1, dtype=float)
    # With the item itself, at 0. Or else distances that are all large and nearly equal would seem sharp.
    everything = np.pad(others, ((0, 0), (1, 0)))
    gaps = np.maximum(everything.mean(axis=1, dtype=float) - nearest, 0)
    return float((gaps / np.maximum(everything.std(axis=1, dtype=float), _LEAST_DEVIATION)).mean()) or None


def agreements(scaled: Sequence[Array], present: Sequence[Array], seed: int) -> list[float | None]:
    """For each descriptor, the mean share of its ten nearest neighbours that another one also names.

    It is 0 for what chance gives and 1 for the same neighbours. Two are compared on the items that have both.
    """
    known: dict[tuple[int, bytes], Array] = {}

    def neighbours(number: int, rows: Array, count: int) -> Array:
        if (key := (number, rows.tobytes())) not in known:
            random = np.random.default_rng([seed, number])
            known[key] = _nearest(to_others(scaled[number], rows), count, random)
        return known[key]

    shares: list[list[float]] = [[] for _ in scaled]
    for pair in combinations(range(len(scaled)), 2):
        rows = np.flatnonzero(present[pair[0]] & present[pair[1]])
        if len(rows) >= _LEAST_SHARED:
            count = min(_COMPARED, len(rows) // 4)
            first, second = (neighbours(number, rows, count) for number in pair)
            common = np.count_nonzero(first[:, :, None] == second[:, None, :]) / first.size
            chance = count / (len(rows) - 1)
            for number in pair:
                shares[number].append((common - chance) / (1 - chance))
    return [float(np.mean(each)) if each else None for each in shares]


def _nearest(others: Array, count: int, random: np.random.Generator) -> Array:
    """Ties go by lot, or else two descriptors that tell nothing apart would agree on everything."""
    lots = random.random(others.shape) * 1e-9
    return np.argpartition(others + lots, count, axis=1)[:, :count]
