from datetime import datetime
from io import BytesIO

import pytest
from PIL import Image

from tests.vizir.media.pictures import as_stored, difference, dng, encode, exif, float_tiff, photo, pixels
from vizir.errors import MediaError
from vizir.media.exif import parse_date
from vizir.media.still import open_still

every_orientation = pytest.mark.parametrize("orientation", range(1, 9))


@every_orientation
@pytest.mark.parametrize(
    ("format", "options"),
    [("PNG", {}), ("TIFF", {}), ("TIFF", {"compression": "tiff_lzw"}), ("WEBP", {"lossless": True})],
)
def test_a_lossless_turn_is_identical_to_a_baked_one(format, options, orientation):
    upright = photo(101, 67)
    data = encode(as_stored(upright, orientation), format, exif=exif(orientation), **options)
    still, baked = open_still(data), open_still(upright)
    assert (still.width, still.height) == (101, 67)
    for request in [(None,), (60,), (11,), (20, (7, 3, 90, 41))]:
        assert difference(still.at(*request).rgb, baked.at(*request).rgb) == 0
    with Image.open(BytesIO(data)) as image:
        assert difference(pixels(image), upright) == 0


@every_orientation
@pytest.mark.parametrize("format", ["JPEG", "AVIF", "HEIC"])
def test_a_lossy_turn_is_applied_once(format, orientation):
    data = encode(as_stored(photo(), orientation), format, exif=exif(orientation), quality=90)
    assert difference(pixels(data), photo()) < 4


@every_orientation
def test_reduced_jpeg_decoding_does_not_shift_a_turned_picture(orientation):
    upright = photo(401, 265)
    data = encode(as_stored(upright, orientation), "JPEG", exif=exif(orientation), quality=98, subsampling=0)
    assert difference(pixels(data, 40), pixels(upright, 40)) < 1.2


@every_orientation
def test_raw_is_read_by_its_preview(orientation):
    still = open_still(dng(as_stored(photo(), orientation), orientation), name="misnamed.tif")
    assert (still.format, still.taken) == ("RAW", datetime(2021, 3, 4, 5, 6, 7))
    assert difference(still.at(None).rgb, photo()) < 4


def test_raw_without_a_preview_is_a_named_failure():
    with pytest.raises(MediaError, match="no readable preview"):
        open_still(dng(None), name="a.dng")


@every_orientation
def test_a_float_tiff_is_turned_once(orientation):
    data = encode(as_stored(photo()[..., 0], orientation).astype("f4"), "TIFF", exif=exif(orientation))
    assert difference(pixels(data), pixels(photo()[..., 0])) == 0
    assert difference(pixels(float_tiff(as_stored(photo(), orientation), orientation)), photo()) == 0


def test_png_exif_may_follow_the_pixels():
    data = encode(as_stored(photo(), 6), exif=exif(6))
    start, end = data.index(b"eXIf") - 4, data.index(b"IDAT") - 4
    assert difference(pixels(data[:start] + data[end:-12] + data[start:end] + data[-12:]), photo()) == 0


@pytest.mark.parametrize("block", [b"Exif\0\0nonsense", b"Exif\0\0II*\0\x08\0\0\0\x09\0abc"])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_broken_exif_is_only_a_note(format, block):
    still = open_still(encode(photo(), format, exif=block))
    assert difference(still.at(None).rgb, photo()) < 6
    assert (still.damaged, still.notes) == (False, ("the EXIF data is broken",))


@pytest.mark.parametrize("orientation", [0, 9])
def test_an_undefined_orientation_is_no_turn(orientation):
    assert difference(pixels(encode(photo(), exif=exif(orientation))), photo()) == 0


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIC"])
def test_the_date_taken(format):
    still = open_still(encode(photo(), format, exif=exif(taken="2019:07:14 09:30:05")))
    assert still.taken == datetime(2019, 7, 14, 9, 30, 5)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2019-07-14T09:30:05+02:00", datetime(2019, 7, 14, 9, 30, 5)),
        (b"2019:07:14 09:30:05\0", datetime(2019, 7, 14, 9, 30, 5)),
        ("2019: 7: 4  9:30: 5", datetime(2019, 7, 4, 9, 30, 5)),
        ("2019/07/14 09:30", datetime(2019, 7, 14, 9, 30)),
        ("2019:07:14 24:10:00", datetime(2019, 7, 14, 0, 10)),
        ("2019:07:14", datetime(2019, 7, 14)),
        ("0000:00:00 00:00:00", None),
        ("    :  :     :  :  ", None),
        ("2019:02:30 00:00:00", None),
        (None, None),
    ],
)
def test_date_spellings(text, expected):
    assert parse_date(text) == expected
