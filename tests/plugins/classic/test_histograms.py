"""What holds for every descriptor made of rooted histograms."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from vizir.plugin import Picture
from vizir_classic.brightness_histogram import BrightnessHistogram
from vizir_classic.gradient_histogram import GradientHistogram
from vizir_classic.local_binary_pattern import LocalBinaryPattern

DESCRIPTORS = [
    LocalBinaryPattern(),
    BrightnessHistogram(),
    BrightnessHistogram(bins=256),
    GradientHistogram(),
    GradientHistogram(grid=1, orientations=6),
]


@pytest.mark.parametrize("descriptor", DESCRIPTORS, ids=lambda descriptor: descriptor.label)
@given(height=st.integers(1, 40), width=st.integers(1, 40))
@example(height=1, width=1)
@example(height=1, width=5000)
@example(height=200_000, width=1)
def test_any_picture_gives_whole_histograms(descriptor, height, width):
    picture = Picture(np.random.default_rng(height).integers(0, 256, (height, width, 3), np.uint8))
    values = descriptor.extract(picture)
    assert (values.shape, values.dtype) == ((descriptor.length,), np.uint8)
    parts = json.loads(json.dumps(descriptor.to_dict(values))).values()
    assert np.concatenate([np.ravel(part) for part in parts]).tolist() == values.tolist()
    may_be_empty = descriptor.name == "gradient-histogram" and not values.any()
    for part in parts:
        assert may_be_empty or np.linalg.norm(part) == pytest.approx(255, abs=8)


def test_importing_them_loads_no_heavy_library():
    modules = ", ".join({type(descriptor).__module__ for descriptor in DESCRIPTORS})
    script = f"import sys, {modules}; print(sorted({{'numba', 'cv2', 'scipy'}} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
