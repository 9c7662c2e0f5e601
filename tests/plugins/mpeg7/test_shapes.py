"""Region Shape and Contour Shape on drawn shapes, odd masks and any row."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import vizir
from vizir.measures.bound import BoundMeasure
from vizir.plugin import Description, NotApplicableError
from vizir_mpeg7.contour_shape import ContourShape, contour_shape
from vizir_mpeg7.contour_shape.distance import REJECTED
from vizir_mpeg7.region_shape import RegionShape, region_shape

each_descriptor = pytest.mark.parametrize("descriptor", [RegionShape(), ContourShape()], ids=lambda d: d.name)


def flower(petals, side=200, turn=0.0):
    y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    return np.hypot(x, y) < 0.6 + 0.3 * np.cos(petals * (np.arctan2(y, x) + turn))


def test_petals_show_in_the_angular_orders_that_they_divide():
    orders = np.r_[0, region_shape(flower(5))].reshape(12, 3).max(axis=1)
    assert np.flatnonzero(orders > 1).tolist() == [0, 5, 10]


def test_a_disc_has_no_peaks_and_each_dent_makes_one():
    assert not contour_shape(flower(0)).any()
    peaks = ContourShape().to_dict(contour_shape(flower(3)))["peaks"]
    assert sorted(x for x, _ in peaks[:2]) == pytest.approx([21, 42], abs=1)
    assert [y for _, y in peaks[:2]] == [7, 7]


@each_descriptor
def test_size_turn_and_polarity_matter_little(descriptor):
    shape, turned, other = (
        vizir.describe(mask, descriptor.name) for mask in (flower(4), flower(4, 300, 0.4), flower(3))
    )
    assert vizir.distance(shape, turned) < vizir.distance(shape, other) / 3
    for grey in (flower(4) * np.uint8(255), ~flower(4) * np.uint8(255)):
        assert vizir.distance(shape, vizir.describe(grey, descriptor.name)) == 0


def test_a_speck_is_traced_only_in_a_given_mask():
    specked = flower(4)
    specked[2:4, 2:4] = True
    grey, expected = specked * np.uint8(255), contour_shape(flower(4)).tolist()
    assert vizir.describe(grey, "contour-shape").values.tolist() == expected
    assert vizir.describe(np.dstack([grey] * 4), "contour-shape").values.tolist() == expected
    assert vizir.describe(specked, "contour-shape").values.tolist() == contour_shape(specked[:6, :6]).tolist()


def test_rejected_pairs_come_last_and_keep_an_order():
    def distance(eccentricity):
        rows = np.zeros((2, ContourShape.length), np.uint8)
        rows[1, 1] = eccentricity
        return vizir.distance(*(Description(ContourShape(), row) for row in rows))

    assert distance(5) < 1 < REJECTED < distance(20) < distance(63) < REJECTED + 1


@each_descriptor
@given(height=st.integers(1, 60), width=st.integers(1, 60), density=st.floats(0, 1))
@example(height=1, width=1, density=1)
@example(height=1, width=5000, density=1)
@example(height=200_000, width=2, density=1)
def test_any_mask_gives_a_row_in_range(descriptor, height, width, density):
    mask = np.random.default_rng(height).random((height, width)) < density
    mask[height // 2, width // 2] = True
    for pixels in (mask, np.pad(mask, 1) * np.uint8(255)):
        description = vizir.describe(pixels, descriptor.name)
        assert description.values.max() <= descriptor.value_range[1]
        assert vizir.distance(description, description) == 0


@pytest.mark.parametrize("function", [region_shape, contour_shape])
def test_an_empty_mask_is_refused(function):
    with pytest.raises(NotApplicableError):
        function(np.zeros((5, 5), bool))


@each_descriptor
def test_the_measure_is_symmetric_and_zero_for_any_equal_rows(descriptor):
    low, high = descriptor.value_range
    rows = np.random.default_rng(6).integers(low, high + 1, (60, descriptor.length), np.uint8)
    rows[0], rows[1], rows[30:] = low, high, rows[30:] % 8
    bound = BoundMeasure(descriptor.measures[0], descriptor)
    distances = np.array([bound.distances(row, rows) for row in rows])
    assert np.isfinite(distances).all()
    assert np.array_equal(np.sign(distances), 1 - np.eye(len(rows)))
    np.testing.assert_allclose(distances, distances.T, rtol=1e-5)


def test_importing_them_loads_no_heavy_library():
    script = "import sys, vizir_mpeg7.region_shape, vizir_mpeg7.contour_shape; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "cv2", "scipy"} & set(loaded)
