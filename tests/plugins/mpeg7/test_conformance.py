"""The fixed-length descriptors against the values and distances of the MPEG-7 reference software."""

import json

import numpy as np
import pytest
from PIL import Image

from vizir.measures.bound import BoundMeasure
from vizir.plugin import Picture
from vizir_mpeg7.color_layout import ColorLayout
from vizir_mpeg7.color_structure import ColorStructure
from vizir_mpeg7.edge_histogram import EdgeHistogram
from vizir_mpeg7.homogeneous_texture import HomogeneousTexture
from vizir_mpeg7.scalable_color import ScalableColor

MEASURES = {
    "6_3_xm_client": "mpeg7-xm",
    "64_64_xm_client": "mpeg7-xm",
    "rotation": "mpeg7-rotation",
    "scale": "mpeg7-scale",
    "rotation_scale": "mpeg7-rotation-scale",
}


@pytest.fixture(scope="module")
def reference(shared_data):
    return shared_data / "mpeg7-reference"


@pytest.fixture(scope="module")
def images(reference):
    return {path.name: np.asarray(Image.open(path).convert("RGB")) for path in reference.glob("images/*.png")}


def recorded(folder, kind):
    return json.loads((folder / f"{kind.name.replace('-', '_')}.json").read_text())


def as_dict(values):
    return values if isinstance(values, dict) else {"values": values}


def as_row(values):
    return np.hstack(list(as_dict(values).values()))


@pytest.mark.parametrize("kind", [ColorLayout, ColorStructure, ScalableColor, EdgeHistogram])
def test_values_are_exact(kind, reference, images):
    record = recorded(reference, kind)
    for variant in record["variants"].values():
        descriptor = kind.configured(variant["parameters"])
        names = variant["values"].keys() - record["unreliable"].keys()
        assert len(names) >= 24
        for name in names:
            found = descriptor.to_dict(descriptor.extract(Picture(images[name])))
            assert found == as_dict(variant["values"][name]), (descriptor.label, name)


def test_texture_is_within_one_and_nearly_always_exact(reference, images):
    variant = recorded(reference, HomogeneousTexture)["variants"]["default"]
    descriptor = HomogeneousTexture.configured(variant["parameters"])
    errors = []
    for name, expected in variant["values"].items():
        found = descriptor.to_dict(descriptor.extract(Picture(images[name][:128, :128])))
        assert list(found) == list(expected)
        errors.append(as_row(found) - as_row(expected))
    assert np.abs(errors).max() <= 1
    assert np.mean(np.equal(errors, 0)) >= 0.99


@pytest.mark.parametrize(
    "kind", [ColorLayout, ColorStructure, ScalableColor, EdgeHistogram, HomogeneousTexture]
)
def test_distances_match(kind, reference):
    variants = recorded(reference, kind)["variants"]
    for name, table in recorded(reference / "distances", kind)["variants"].items():
        variant = variants[table["values_variant"]]
        descriptor = kind.configured(variant["parameters"])
        rows = np.array([as_row(variant["values"][image]) for image in table["images"]], descriptor.dtype)
        measures = {measure.name: measure for measure in descriptor.measures}
        bound = BoundMeasure(measures[MEASURES.get(name, "mpeg7")], descriptor)
        expected = np.array(table["matrix"])
        if name == "scale":
            # The reference counts the mean and the deviation twice, in one direction at most.
            expected = np.minimum(expected, expected.T)
        found = [bound.distances(row, rows) for row in rows]
        np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-6, err_msg=name)
