import platform

import numpy as np
import pytest

from tests.support.rows import random_columns
from vizir.descriptors.catalogue import find_descriptor
from vizir.kernels.vectors import padded
from vizir.measures.bound import BoundMeasure
from vizir.measures.catalogue import bind_measure
from vizir.measures.quantitative import CityBlock
from vizir.search.scanning.tiles import Tile, least_distances, sketch_of_query

pytestmark = pytest.mark.skipif(
    platform.machine().lower() not in ("x86_64", "amd64"), reason="Tiles are for x86-64."
)


@pytest.mark.parametrize(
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
def test_a_sketch_bounds_its_measure_closely(name, by):
    measure, column = bind_measure(find_descriptor(name), by), padded(random_columns([name], 1000)[name])
    tile = Tile(measure, column)
    sketches = [sketch_of_query(measure, measure.prepare(row).tobytes()) for row in column[:6]]
    seats = [tile.seat(words) for words, _, _ in sketches]

    for row, seat, (_, error, unit) in zip(column, seats, sketches, strict=False):
        least = (least_distances(seat, 0)[: len(column)] - error) * unit
        distances = measure.distances(row, column)
        assert (least <= distances).all()
        assert least.sum() > 0.5 * distances.sum()


def test_a_query_that_no_row_gives_has_no_sketch():
    measure = bind_measure(find_descriptor("edge-histogram"), None)

    assert sketch_of_query(measure, np.full(80, 0.3, np.float32).tobytes()) is None


def test_a_measure_that_changes_the_kernel_inherits_no_sketch():
    class Changed(CityBlock):
        def kernel(self, descriptor):
            return super().kernel(descriptor)

    assert BoundMeasure(Changed(), find_descriptor("color-layout")).sketch is None
