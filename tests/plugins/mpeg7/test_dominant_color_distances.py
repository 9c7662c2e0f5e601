import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from vizir.measures.bound import BoundMeasure
from vizir.plugin import Picture
from vizir_mpeg7.dominant_color import DominantColor

DESCRIPTOR = DominantColor()
MEASURES = {measure.name: measure for measure in DESCRIPTOR.measures}
ANY_ROWS = arrays(np.uint8, (6, DESCRIPTOR.length))


def distances(name, values, column):
    return BoundMeasure(MEASURES[name], DESCRIPTOR).distances(values, column)


def row_of(recorded):
    parts = np.zeros((5, 8), np.uint8)
    for place, color in enumerate(recorded["colors"]):
        parts[:, place] = 8 * color["percentage"] + 4, *color["rgb8"], np.packbits(color["variance"])[0]
    return np.append(parts, np.uint8(8 * recorded["spatial_coherency"]))


@pytest.mark.parametrize(
    ("variant", "name", "tolerance"),
    [
        ("plain", "mpeg7", 1e-3),
        ("coherency", "mpeg7-coherency", 1e-3),
        ("variance", "mpeg7-variance", 1e-10),
        ("variance_coherency", "mpeg7-variance-coherency", 1e-10),
    ],
)
def test_matches_the_reference(shared_data, variant, name, tolerance):
    folder = shared_data / "mpeg7-reference"
    values = json.loads((folder / "dominant_color.json").read_text())["variants"]["default"]["values"]
    recorded = json.loads((folder / "distances" / "dominant_color.json").read_text())["variants"][variant]
    column = np.stack([row_of(values[image]) for image in recorded["images"]])
    assert [DESCRIPTOR.to_dict(row) for row in column] == [values[image] for image in recorded["images"]]
    matrix = [distances(name, row, column) for row in column]
    np.testing.assert_allclose(matrix, np.array(recorded["matrix"]) / 1e9, rtol=1e-4, atol=tolerance)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mpeg7", 2**0.5),
        ("mpeg7-coherency", 0.7 * 2**0.5),
        ("mpeg7-variance", 2 / (2 * np.pi * 120) ** 1.5),
        ("mpeg7-variance-coherency", 0.4 * 2 / (2 * np.pi * 120) ** 1.5),
    ],
)
def test_red_and_blue_share_nothing(name, expected):
    red, blue = (
        DESCRIPTOR.extract(Picture(np.full((20, 20, 3), color, np.uint8)))
        for color in [(255, 0, 0), (0, 0, 255)]
    )
    assert distances(name, red, [red, blue]) == pytest.approx([0, expected], rel=1e-5)


@pytest.mark.parametrize("name", MEASURES)
@given(column=ANY_ROWS)
def test_any_bytes_give_finite_symmetric_distances(name, column):
    column[0], column[1] = 0, 255
    matrix = np.array([distances(name, row, column) for row in column])
    assert np.isfinite(matrix).all()
    assert (matrix >= 0).all()
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-2 * MEASURES[name].typical(DESCRIPTOR))


def test_by_default_a_row_is_at_exactly_zero_from_itself_only():
    column = np.random.default_rng(0).integers(0, 256, (300, DESCRIPTOR.length), np.uint8)
    column[:150, 8:32] //= 8  # Similar colours, which the measures without variances get wrong.
    default = BoundMeasure(DESCRIPTOR.measures[0], DESCRIPTOR)
    matrix = np.array([default.distances(row, column) for row in column])
    np.testing.assert_array_equal(matrix == 0, np.eye(len(column), dtype=bool))
