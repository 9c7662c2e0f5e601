"""Finds the fingerprints near a given one, by a grid over their coarsest features."""

from functools import cache

import numpy as np

from vizir.arrays import Array
from vizir.duplicates.fingerprints import LENGTH, LUMA, SIDE, TURNS, turn_orders
from vizir.kernels.jit import kernel

MOST_CANDIDATES = 8
_MOST_ERROR = 7.0  # Root mean square, in levels, between the fingerprints of copies.
_WAVES = (1, 0), (0, 1), (2, 0), (0, 2), (1, 1), (0, 0)  # Of the cosine transform of luma.
_REACH = np.array([2, 2, 2, 2, 2, 4, 4, 4], np.float32)  # By how many levels a copy's features may differ.
_CELL = 4 * _REACH
_FEATURES = len(_REACH)
_BITS = 7  # Of a cell's number along one feature.
_AT_ONCE = 2**14


class Grid:
    """Over those `rows` of the fingerprints."""

    def __init__(self, fingerprints: Array, rows: Array, turned: bool) -> None:
        features = np.empty((len(rows), _FEATURES), np.float32)
        cells = np.empty(len(rows), np.int64)
        for start in range(0, len(rows), _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            _place(fingerprints, rows[part], _weights(), features[part], cells[part])
        order = np.argsort(cells)
        turns = turn_orders()[: TURNS if turned else 1]
        self._fixed = fingerprints, _weights(), turns, cells[order], features[order], rows[order]
        self._found = np.empty((MOST_CANDIDATES + 1, 3), np.int64)

    def near(self, row: int, is_eligible: Array) -> list[tuple[int, int]]:
        """A few eligible rows, the nearest first, each with the turn that makes `row` resemble it."""
        count = _near(row, is_eligible, self._found, *self._fixed)
        return [(other, turn) for _, other, turn in self._found[:count].tolist()] if count else []


@cache
def _weights() -> Array:
    """Each feature is a weighted mean: six waves of luma, then Cr and Cb."""
    waves = np.cos(np.outer(np.arange(3), np.arange(SIDE) + 0.5) * np.pi / SIDE)
    waves[1:] *= np.sqrt(2)
    weights = np.zeros((_FEATURES, LENGTH), np.float32)
    weights[:-2, :LUMA] = [np.outer(waves[down], waves[across]).ravel() / LUMA for down, across in _WAVES]
    chroma = (LENGTH - LUMA) // 2
    weights[-2:, LUMA:] = np.repeat(np.eye(2), chroma, axis=1) / chroma
    return weights


@kernel(reorder=True)
def _describe(fingerprint: Array, weights: Array, features: Array) -> None:
    for feature in range(_FEATURES):
        total = np.float32(0)
        for element in range(LENGTH):
            total += weights[feature, element] * np.float32(fingerprint[element])
        features[feature] = total


@kernel(inline=True)
def _cell(value: float, feature: int) -> int:
    # Common values, such as 0 and 128, lie in the middle of a cell.
    return int((value + 256) / _CELL[feature] + 0.5)


@kernel
def _place(fingerprints: Array, rows: Array, weights: Array, features: Array, cells: Array) -> None:
    for n in range(len(rows)):
        _describe(fingerprints[rows[n]], weights, features[n])
        cells[n] = 0
        for feature in range(_FEATURES):
            cells[n] = (cells[n] << _BITS) + _cell(features[n, feature], feature)


@kernel
def _near(
    row: int,
    is_eligible: Array,
    found: Array,
    fingerprints: Array,
    weights: Array,
    turns: Array,
    cells: Array,
    features: Array,
    rows: Array,
) -> int:
    """Fills `found` with error, row and turn, and returns their number."""
    count = 0
    wanted, own = np.empty(LENGTH, np.uint8), np.empty(_FEATURES, np.float32)
    probes = np.empty(2**_FEATURES, np.int64)
    for turn in range(len(turns)):
        for element in range(LENGTH):
            wanted[element] = fingerprints[row, turns[turn, element]]
        _describe(wanted, weights, own)
        for probe in range(_cells_in_reach(own, probes)):
            at = np.searchsorted(cells, probes[probe])
            while at < len(cells) and cells[at] == probes[probe]:
                beyond = 0
                for feature in range(_FEATURES):
                    beyond += abs(features[at, feature] - own[feature]) > _REACH[feature]
                if not beyond and is_eligible[rows[at]]:
                    error = _squared_error(wanted, fingerprints[rows[at]])
                    if error <= _MOST_ERROR**2 * LENGTH:
                        error += _detail_error(wanted, fingerprints[rows[at]])
                        count = _insert(found, count, error, rows[at], turn)
                at += 1
    return count


@kernel
def _cells_in_reach(features: Array, cells: Array) -> int:
    count = 1
    cells[0] = 0
    for feature in range(_FEATURES):
        low = _cell(features[feature] - _REACH[feature], feature)
        high = _cell(features[feature] + _REACH[feature], feature)
        for n in range(count):
            cells[n] = (cells[n] << _BITS) + low
            if high > low:
                cells[count + n] = cells[n] + 1
        count *= 1 + high - low
    return count


@kernel
def _squared_error(first: Array, second: Array) -> int:
    total = 0
    for element in range(LENGTH):
        gap = np.int64(first[element]) - np.int64(second[element])
        total += gap * gap  # type: ignore[assignment]
    return total


@kernel
def _detail_error(first: Array, second: Array) -> int:
    """Ignores what whole rows or columns share, and so tells apart pages that have one layout."""
    total = 0
    for top in range(0, LUMA - SIDE, SIDE):
        for at in range(top, top + SIDE - 1):
            rising = np.int64(first[at]) + first[at + SIDE + 1] + second[at + 1] + second[at + SIDE]
            falling = np.int64(second[at]) + second[at + SIDE + 1] + first[at + 1] + first[at + SIDE]
            total += (rising - falling) ** 2
    return total


@kernel
def _insert(found: Array, count: int, error: int, row: int, turn: int) -> int:
    at = count
    while at and (found[at - 1, 0], found[at - 1, 1]) > (error, row):
        for field in range(3):
            found[at, field] = found[at - 1, field]
        at -= 1
    found[at, 0], found[at, 1], found[at, 2] = error, row, turn
    return min(count + 1, MOST_CANDIDATES)
