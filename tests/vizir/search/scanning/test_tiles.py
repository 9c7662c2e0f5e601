import platform
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.rows import random_columns
from vizir.descriptors.catalogue import find_descriptor
from vizir.kernels.jit import kernel
from vizir.kernels.vectors import padded
from vizir.measures.bound import BoundMeasure
from vizir.measures.catalogue import bind_measure
from vizir.measures.quantitative import CityBlock
from vizir.search.scanning import pooling
from vizir.search.scanning.tiles import (
    COMPARISON,
    TILE,
    Tiles,
    least_distance,
    least_distances,
    sketch_of_query,
)

pytestmark = pytest.mark.skipif(
    platform.machine().lower() not in ("x86_64", "amd64"), reason="Tiles are for x86-64."
)


@kernel
def fill_bounds(comparison, by_tile, by_row):
    for first in range(0, len(by_tile), TILE):
        least_distances(comparison[0], first).store(by_tile, first)
    for row in range(len(by_row)):
        by_row[row] = least_distance(comparison[0], row)


def bounds(measure, column, row):
    query, memory = sketch_of_query(measure, measure.prepare(row).tobytes()), []
    fields = Tiles.of(measure.sketch, padded(column)).comparison(query, measure.sketch.unit, memory)
    comparison = np.array([fields], COMPARISON)
    by_tile, by_row = np.empty(-(-len(column) // TILE) * TILE, np.float32), np.empty(len(column), np.float32)
    fill_bounds(comparison, by_tile, by_row)
    np.testing.assert_array_equal(by_row, by_tile[: len(column)])
    return by_row * comparison["unit"]


sketched = pytest.mark.parametrize(
    ("name", "by"),
    [
        ("color-structure", None),
        ("scalable-color", None),
        ("scalable-color", "city-block"),
        ("color-layout", None),
        ("color-layout", "mpeg7-xm"),
        ("color-layout", "city-block"),
        ("homogeneous-texture", None),
        ("edge-histogram", None),
    ],
)


@sketched
def test_a_sketch_bounds_its_measure_closely(name, by, monkeypatch):
    monkeypatch.setattr(pooling, "_LEAST_SHOWN", 1)
    measure, column = bind_measure(find_descriptor(name), by), random_columns([name], 1000)[name]

    least, distances = bounds(measure, column, column[0]), measure.distances(column[0], column)

    assert (least <= distances).all()
    assert least.sum() > 0.5 * distances.sum()


@sketched
@settings(max_examples=20, deadline=None)
@given(size=st.sampled_from([1, 2, 17, 600]), spread=st.sampled_from([0, 0.02, 1]), row=st.integers(0, 601))
@pytest.mark.parametrize("least_shown", [0, 1], ids=["pooled", "apart"])
def test_bounds_hold_for_rows_unlike_the_sample(name, by, least_shown, size, spread, row):
    descriptor = find_descriptor(name)
    extremes = np.repeat(np.array(descriptor.value_range, descriptor.dtype)[:, None], descriptor.length, 1)
    rows = np.vstack([random_columns([name], 600)[name], extremes])
    column = (spread * rows[:size] + (1 - spread) * rows[0]).round().astype(rows.dtype)
    column, measure = np.vstack([column, rows[-20:]]) if size > 17 else column, bind_measure(descriptor, by)

    with patch.object(pooling, "_LEAST_SHOWN", least_shown):
        for query in (rows[row], column[row % len(column)]):
            assert (bounds(measure, column, query) <= measure.distances(query, column)).all()


def test_numbers_that_move_together_are_pooled_wherever_they_are():
    random = np.random.default_rng(0)
    sources = random.permutation(np.arange(64) % 16)
    column = random.integers(256, size=(1000, 16), dtype=np.uint8)[:, sources]
    measure = bind_measure(find_descriptor("color-structure"), None)

    assert bounds(measure, column, column[0]).sum() > 0.95 * measure.distances(column[0], column).sum()
    assert Tiles.of(measure.sketch, padded(column)).row_bytes == 16


def test_independent_numbers_are_not_pooled():
    column = np.random.default_rng(0).integers(256, size=(1000, 64), dtype=np.uint8)
    measure = bind_measure(find_descriptor("color-structure"), None)

    assert bounds(measure, column, column[0]).sum() > 0.95 * measure.distances(column[0], column).sum()


def test_a_query_that_no_row_gives_has_no_sketch():
    measure = bind_measure(find_descriptor("edge-histogram"), None)

    assert sketch_of_query(measure, np.full(80, 0.3, np.float32).tobytes()) is None


def test_a_measure_that_changes_the_kernel_inherits_no_sketch():
    class Changed(CityBlock):
        def kernel(self, descriptor):
            return super().kernel(descriptor)

    assert BoundMeasure(Changed(), find_descriptor("color-layout")).sketch is None
