import numpy as np
import pytest
from PIL import Image, ImageCms

from tests.vizir.media.pictures import (
    ADOBE_RGB,
    DISPLAY_P3,
    GREY_PRESS,
    LINEAR_GREY,
    difference,
    encode,
    photo,
    pixels,
)
from vizir.media.still import open_still


# The expected colours follow from the published matrices and curves of each space.
@pytest.mark.parametrize(
    ("format", "mode", "stored", "profile", "expected"),
    [
        ("JPEG", "RGB", (219, 0, 0), ADOBE_RGB, (255, 0, 0)),
        ("PNG", "RGBA", (144, 255, 60, 255), ADOBE_RGB, (0, 255, 0)),
        ("PNG", "RGB", (234, 51, 35), DISPLAY_P3, (255, 0, 0)),
        ("HEIC", "RGB", (200, 100, 50), DISPLAY_P3, (215, 93, 31)),
        ("PNG", "L", 128, LINEAR_GREY, (188, 188, 188)),
        ("PNG", "LA", (128, 255), LINEAR_GREY, (188, 188, 188)),
        ("JPEG", "CMYK", (255, 0, 0, 0), GREY_PRESS, (119, 119, 119)),
        ("TIFF", "CMYK", (0, 255, 0, 0), GREY_PRESS, (119, 119, 119)),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_colours_go_through_the_profile(format, mode, stored, profile, expected):
    still = open_still(encode(Image.new(mode, (32, 32), stored), format, icc_profile=profile, quality=100))
    for size in (None, 8):
        assert np.abs(still.at(size).rgb.astype(int) - expected).max() <= 5
    assert still.notes == ()


def test_an_srgb_profile_changes_nothing():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert difference(pixels(encode(photo(), icc_profile=profile)), photo()) == 0


@pytest.mark.parametrize(
    "profile", [b"junk", ADOBE_RGB[:140], GREY_PRESS, LINEAR_GREY], ids=["junk", "cut", "cmyk", "grey"]
)
def test_an_unusable_profile_is_a_note(profile):
    still = open_still(encode(photo(), icc_profile=profile))
    assert difference(still.at(None).rgb, photo()) == 0
    assert "unusable" in still.notes[0]


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_cmyk_without_a_profile_is_converted_plainly(format):
    still = open_still(encode(Image.fromarray(photo()).convert("CMYK"), format))
    assert difference(still.at(None).rgb, photo()) < 3
    assert "CMYK" in still.notes[0]
