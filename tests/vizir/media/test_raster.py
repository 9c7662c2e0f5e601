import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.vizir.media.pictures import as_stored, difference, encode, exif, photo, pixels
from vizir.media import raster
from vizir.media.still import open_still


@pytest.mark.parametrize("size", [None, 50, 9])
@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_hidden_colour_has_no_effect(format, size):
    alpha = np.zeros((64, 96, 1), np.uint8)
    alpha[15:51, 21:77] = 255
    first, second = (
        open_still(encode(np.dstack([np.where(alpha, photo(), hidden), alpha]), format)).at(size)
        for hidden in (photo(seed=1), photo(seed=2))
    )
    assert difference(first.rgb, second.rgb) == 0
    assert first.rgb[0, 0].tolist() == [255, 255, 255]
    assert first.mask.mean() == pytest.approx((alpha > 0).mean(), abs=0.06)


def test_partial_alpha_blends_with_white():
    picture = open_still(np.array([[[0, 0, 0, 127], [0, 0, 0, 128]]], np.uint8)).at(None)
    assert picture.rgb[0, :, 0].tolist() == [128, 127]
    assert picture.mask.tolist() == [[False, True]]


@pytest.mark.parametrize(("format", "mode"), [("PNG", "P"), ("GIF", "P"), ("PNG", "L"), ("PNG", "I;16")])
def test_a_transparent_value_becomes_the_mask(format, mode):
    image = Image.fromarray(np.array([[0, 1]], np.uint8)).convert(mode)
    picture = open_still(encode(image, format, transparency=1)).at(None)
    assert picture.rgb.tolist() == [[[0, 0, 0], [255, 255, 255]]]
    assert picture.mask.tolist() == [[True, False]]


@pytest.mark.parametrize("size", [None, 50, 9])
@pytest.mark.parametrize("mode", ["RGBA", "L", "LA", "P", "1"])
def test_every_opaque_mode_equals_its_rgb_copy(mode, size):
    image = Image.fromarray(photo()).convert(mode)
    picture = open_still(encode(image)).at(size)
    assert picture.mask is None
    assert difference(picture.rgb, pixels(encode(image.convert("RGB")), size)) == 0


def test_an_extreme_reduction_keeps_the_brightness():
    assert pixels(np.full((3000, 3000), 255, np.uint8), 1).tolist() == [[[255, 255, 255]]]


def test_fine_stripes_do_not_alias():
    stripes = np.tile(np.array([0, 255], np.uint8), (50, 1000))
    assert np.abs(pixels(stripes, 130).astype(int) - 128).max() < 20


@given(st.integers(1, 90), st.integers(1, 90), st.integers(1, 100), st.integers(1, 8), st.booleans())
def test_strips_leave_no_trace(width, height, size, orientation, has_alpha):
    upright = np.random.default_rng(0).integers(0, 256, (height, width, 3 + has_alpha), np.uint8)
    whole = pixels(upright, size)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(raster, "_STRIP_PIXELS", 100)
        in_strips = pixels(encode(as_stored(upright, orientation), exif=exif(orientation)), size)
    assert difference(in_strips, whole) == 0
