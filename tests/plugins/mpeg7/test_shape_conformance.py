"""The shape descriptors against the values and distances of the MPEG-7 reference software."""

import json

import numpy as np
import pytest
from PIL import Image

import vizir
from vizir.measures.bound import BoundMeasure
from vizir.plugin import Picture
from vizir_mpeg7.contour_shape import ContourShape
from vizir_mpeg7.region_shape import RegionShape


@pytest.fixture(scope="module")
def reference(shared_data):
    return shared_data / "mpeg7-reference"


def recorded(folder, kind):
    return json.loads((folder / f"{kind.name.replace('-', '_')}.json").read_text())["variants"]["default"]


def described(reference, image, kind):
    grey = Picture(np.asarray(Image.open(reference / "images" / image).convert("RGB"))).grey
    return vizir.describe(grey >= 128, kind.name)


def contour_row(values):
    count = len(values["peaks"]) + 1 if values["prototype_curvature"] else 0
    row = [*values["global_curvature"], *(values["prototype_curvature"] or [0, 0]), count]
    row += [values["highest_peak_y"], *(number for peak in values["peaks"] for number in peak)]
    return row + [0] * (ContourShape.length - len(row))


def test_region_shape_is_within_one_and_nearly_always_exact(reference):
    values = recorded(reference, RegionShape)["values"]
    errors = [
        described(reference, image, RegionShape).values - np.array(row) for image, row in values.items()
    ]
    assert len(errors) == 25
    assert np.abs(errors).max() <= 1
    assert np.mean(np.equal(errors, 0)) >= 0.99


def test_contour_shape_is_exact(reference):
    values = recorded(reference, ContourShape)["values"]
    assert len(values) == 7
    assert {image: described(reference, image, ContourShape).to_dict() for image in values} == values


@pytest.mark.parametrize(("kind", "as_row"), [(RegionShape, list), (ContourShape, contour_row)])
def test_distances_match(kind, as_row, reference):
    values, table = recorded(reference, kind)["values"], recorded(reference / "distances", kind)
    rows = np.array([as_row(values[image]) for image in table["images"]], np.uint8)
    bound = BoundMeasure(kind.measures[0], kind())
    found = [bound.distances(row, rows) for row in rows]
    np.testing.assert_allclose(found, table["matrix"], rtol=1e-5, atol=1e-6)
