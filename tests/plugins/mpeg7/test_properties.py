"""What holds for every fixed-length descriptor, on any picture and any row."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from vizir.measures.bound import BoundMeasure
from vizir.plugin import Picture
from vizir_mpeg7.color_layout import ColorLayout
from vizir_mpeg7.color_structure import ColorStructure
from vizir_mpeg7.edge_histogram import EdgeHistogram
from vizir_mpeg7.homogeneous_texture import HomogeneousTexture
from vizir_mpeg7.scalable_color import ScalableColor

DESCRIPTORS = [
    ColorLayout(),
    ColorLayout(y_coefficients=21, chroma_coefficients=10),
    ColorStructure(),
    ColorStructure(bins=32),
    ScalableColor(),
    ScalableColor(coefficients=256, bitplanes_discarded=6),
    ScalableColor(coefficients=16, bitplanes_discarded=8),
    EdgeHistogram(),
    EdgeHistogram(target_blocks=16, edge_threshold=0),
    HomogeneousTexture(),
    HomogeneousTexture(layer="base"),
]
each_descriptor = pytest.mark.parametrize("descriptor", DESCRIPTORS, ids=lambda descriptor: descriptor.label)


@each_descriptor
@given(height=st.integers(1, 150), width=st.integers(1, 150), levels=st.sampled_from([2, 4, 256]))
@example(height=1, width=1, levels=2)
@example(height=1, width=5000, levels=256)
@example(height=200_000, width=1, levels=256)
def test_any_picture_gives_a_row_in_range(descriptor, height, width, levels):
    rgb = np.random.default_rng(height).integers(0, levels, (height, width, 3), np.uint8) * (
        255 // (levels - 1)
    )
    values = descriptor.extract(Picture(rgb))
    low, high = descriptor.value_range
    assert (values.shape, values.dtype) == ((descriptor.length,), descriptor.dtype)
    assert low <= values.min() <= values.max() <= high
    assert np.hstack(list(json.loads(json.dumps(descriptor.to_dict(values))).values())).tolist() == list(
        values
    )
    assert descriptor.extract(Picture(rgb, mask=rgb[..., 0] > 0)).tolist() == values.tolist()


@each_descriptor
def test_measures_are_symmetric_and_zero_for_equal_rows(descriptor):
    low, high = descriptor.value_range
    rows = np.random.default_rng(6).integers(low, high + 1, (12, descriptor.length), descriptor.dtype)
    rows[0], rows[1] = low, high
    assert descriptor.measures[0].name == "mpeg7"
    for measure in descriptor.measures:
        bound = BoundMeasure(measure, descriptor)
        distances = np.array([bound.distances(row, rows) for row in rows])
        assert np.isfinite(distances).all()
        assert np.array_equal(np.sign(distances), 1 - np.eye(len(rows)))
        np.testing.assert_allclose(distances, distances.T, rtol=1e-5)


def test_importing_them_loads_no_heavy_library():
    modules = ", ".join({type(descriptor).__module__ for descriptor in DESCRIPTORS})
    script = f"import sys, {modules}; print(sorted({{'numba', 'cv2', 'scipy'}} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
