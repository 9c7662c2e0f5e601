"""The distance between two Edge Histograms."""

from typing import Any

import numpy as np

from vizir.plugin import (
    Array,
    Descriptor,
    Kernel,
    Measure,
    Sketch,
    kernel,
    register_bytes,
    shuffler,
    stack_array,
    vector,
    vector_at,
)
from vizir_mpeg7.tables import EDGE_LEVELS

_PARTS = 16
_TYPES = len(EDGE_LEVELS)
_BINS = _PARTS * _TYPES


_LEVELS = np.tile(EDGE_LEVELS, 2).astype(np.float32).reshape(-1)
_by_type = shuffler(np.arange(_BINS).reshape(_PARTS, _TYPES).T.ravel())
# Pairs of parts: eight side by side, four from the top and bottom rows, and four from the middle rows.
_first_parts = shuffler([0, 2, 4, 6, 8, 10, 12, 14, 0, 1, 2, 3, 4, 5, 6, 7])
_second_parts = shuffler([1, 3, 5, 7, 9, 11, 13, 15, 12, 13, 14, 15, 8, 9, 10, 11])
# Groups of two such pairs: four rows, four corners, four columns, and the centre four times over.
_first_pairs = shuffler([0, 2, 4, 6, 0, 1, 4, 5, 8, 9, 10, 11, 13, 13, 13, 13])
_second_pairs = shuffler([1, 3, 5, 7, 2, 3, 6, 7, 12, 13, 14, 15, 14, 14, 14, 14])
_GROUP_WEIGHTS = np.array([1 / 4] * 12 + [1 / 16] * 4, np.float32)
# The four rows, added up in the first lane, are the whole picture. Its mean counts five times.
_swap_ones = shuffler(np.arange(_PARTS) ^ 1)
_swap_twos = shuffler(np.arange(_PARTS) ^ 2)
_WHOLE_WEIGHTS = np.array([5 / _PARTS] + [0] * 15, np.float32)
# For each type, a sketch has 16 parts, 13 groups, and the whole picture in thirds that fit a byte.
_SKETCH_GROUPS = np.array([1 / 4] * 13 + [0] * 3, np.float32)
_SKETCH_WHOLE = np.array([0] * 13 + [5 / _PARTS / 3] * 3, np.float32)
_SKETCH_UNIT = float(_LEVELS.max()) / 255
_NO_EDGES = np.zeros(_BINS, np.float32)


@kernel(inline=True, reorder=True)
def _edge_distance(query: Array, row: Array) -> Any:
    values = stack_array(_BINS, np.uint8)
    _by_type(vector(row)).store(values, 0)
    # Spelt out, because a loop would keep its vectors in memory.
    terms = _terms(query, values, 0) + _terms(query, values, 1) + _terms(query, values, 2)
    return (terms + _terms(query, values, 3) + _terms(query, values, 4)).sum()


@kernel(inline=True, reorder=True)
def _terms(query: Array, values: Array, edge: int) -> Any:
    """Sixteen numbers that add up to one edge type's share of the distance."""
    parts = _differences(query, values, edge)
    groups = _groups(parts)
    terms = parts.abs() + groups.abs() * vector_at(_GROUP_WEIGHTS, 0, _PARTS)
    return terms + _whole(groups).abs() * vector_at(_WHOLE_WEIGHTS, 0, _PARTS)


@kernel(inline=True)
def _edge_sketch(row: Array, out: Array) -> None:
    values = stack_array(_BINS, np.uint8)
    _by_type(vector(row)).store(values, 0)
    for edge in range(_TYPES):
        parts = _differences(_NO_EDGES, values, edge) * (-1 / _SKETCH_UNIT)
        groups = _groups(parts)
        whole = vector_at(_SKETCH_WHOLE, 0, _PARTS) * _whole(groups)[0]
        parts.store(out, 2 * _PARTS * edge)
        (groups * vector_at(_SKETCH_GROUPS, 0, _PARTS) + whole).store(out, 2 * _PARTS * edge + _PARTS)


@kernel(inline=True, reorder=True)
def _differences(query: Array, values: Array, edge: int) -> Any:
    differences = stack_array(_PARTS, np.float32)
    table, at = vector_at(_LEVELS, _PARTS * edge, _PARTS), _PARTS * edge
    # A look-up wider than a register would be done lane by lane.
    if register_bytes() >= 4 * _PARTS:
        levels = table.take(vector_at(values, at, _PARTS).astype(np.int32))
        (vector_at(query, at, _PARTS) - levels).store(differences, 0)
    else:
        _eight_differences(query, values, at).store(differences, 0)
        _eight_differences(query, values, at + 8).store(differences, 8)
    return vector_at(differences, 0, _PARTS)


@kernel(inline=True, reorder=True)
def _groups(parts: Any) -> Any:
    pairs = _first_parts(parts) + _second_parts(parts)
    return _first_pairs(pairs) + _second_pairs(pairs)


@kernel(inline=True, reorder=True)
def _whole(groups: Any) -> Any:
    halves = groups + _swap_ones(groups)
    return halves + _swap_twos(halves)


@kernel(inline=True)
def _eight_differences(query: Array, values: Array, at: int) -> Any:
    return vector_at(query, at, 8) - vector_at(_LEVELS, at, 8).take(vector_at(values, at, 8).astype(np.int32))


def _example(query: Array) -> Array:
    values: Array = np.abs(query.reshape(_TYPES, _PARTS, 1) - EDGE_LEVELS[:, None]).argmin(axis=2)
    return values.T.ravel()


_TYPE_NUMBERS = np.arange(_TYPES)[:, None]


class EdgeDistance(Measure):
    """Absolute differences in the 16 parts, in 13 groups of four parts, and in the whole picture."""

    name = "mpeg7"

    def prepare(self, descriptor: Descriptor, values: Array) -> Array:
        levels: Array = EDGE_LEVELS[_TYPE_NUMBERS, values.reshape(_PARTS, _TYPES).T & 7]
        return levels.astype(np.float32).reshape(-1)

    def kernel(self, descriptor: Descriptor) -> Kernel:
        return _edge_distance

    def sketch(self, descriptor: Descriptor) -> Sketch:
        return Sketch(_edge_sketch, 2 * _BINS, _SKETCH_UNIT, _example)

    def typical(self, descriptor: Any) -> float:
        return float(np.interp(descriptor.edge_threshold, (11, 40, 100), (14, 9.4, 3.7)))
