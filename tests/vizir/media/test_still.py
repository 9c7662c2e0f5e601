import os
import struct
import tracemalloc
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFile

from tests.vizir.media.pictures import difference, encode, exif, photo, pixels
from vizir.errors import InvalidArgumentError, MediaError, NotFoundError, SkippedMediaError
from vizir.media.pillow_limit import allowing_pixels
from vizir.media.still import open_still
from vizir.media.thumbnail import thumbnail


def test_a_png_gives_its_stored_pixels():
    noise = np.random.default_rng(0).integers(0, 256, (900, 700, 3), np.uint8)
    assert difference(pixels(encode(noise, compress_level=0)), noise) == 0


@given(st.integers(1, 300), st.integers(1, 300), st.integers(1, 400), st.integers(1, 8))
def test_any_jpeg_comes_at_the_size_asked(width, height, size, orientation):
    still = open_still(encode(Image.new("RGB", (width, height), "teal"), "JPEG", exif=exif(orientation)))
    rgb, ratio = still.at(size).rgb, min(1, size / max(width, height))
    assert max(rgb.shape[:2]) == min(size, max(width, height))
    assert rgb.shape[:2] == pytest.approx((still.height * ratio, still.width * ratio), abs=1)
    assert np.abs(rgb.astype(int) - (0, 128, 128)).max() <= 3


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 1), (3, 5000)])
@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_tiny_and_thin_pictures(format, shape):
    still = open_still(encode(np.full(shape, 77, np.uint8), format))
    assert np.unique(still.at(384).rgb).tolist() == [77]
    assert min(Image.open(BytesIO(thumbnail(still))).size) == 1


@given(st.permutations([None, 400, 200, 90, 30]))
def test_earlier_requests_do_not_change_the_pixels(sizes):
    data = encode(photo(500, 333), "JPEG")
    still = open_still(data)
    for size in sizes:
        assert difference(still.at(size).rgb, pixels(data, size)) == 0
        assert still.at(size) is still.at(size)


def test_a_crop_is_taken_before_reducing():
    picture, crop = photo(800, 600), (101, 53, 501, 353)
    part = picture[53:353, 101:501]
    assert difference(open_still(picture).at(None, crop).rgb, part) == 0
    assert difference(open_still(picture).at(90, crop).rgb, pixels(part, 90)) == 0
    assert (
        difference(open_still(encode(picture, "JPEG", quality=95)).at(90, crop).rgb, pixels(part, 90)) < 1.5
    )


@pytest.mark.parametrize(
    "arguments",
    [(0,), (2.5,), (9, (0, 0, 97, 9)), (9, (-1, 0, 9, 9)), (9, (5, 0, 5, 9)), (9, (0, 0, 9)), (9, "abcd")],
)
def test_bad_sizes_and_crops(arguments):
    with pytest.raises(InvalidArgumentError):
        open_still(photo()).at(*arguments)


@pytest.mark.parametrize("format", ["GIF", "PNG", "TIFF", "WEBP", "AVIF"])
def test_the_first_frame_is_used_and_the_rest_counted(format):
    first, *rest = (Image.fromarray(photo(seed=seed)) for seed in range(3))
    still = open_still(encode(first, format, save_all=True, append_images=rest))
    assert still.frames == 3
    assert difference(still.at(None).rgb, photo()) < 8


def test_huge_dimensions_are_refused_from_the_header():
    data = bytearray(encode(photo()))
    data[16:24] = struct.pack(">II", 100_000, 90_000)
    data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
    with pytest.raises(SkippedMediaError, match="100000 × 90000"):
        open_still(bytes(data))


@pytest.mark.parametrize("source", [photo(), Image.fromarray(photo()), encode(photo(), "TIFF")], ids=type)
def test_the_limit_is_settable(source):
    assert pixels(source, max_pixels=96 * 64).shape == (64, 96, 3)
    with pytest.raises(SkippedMediaError):
        open_still(source, max_pixels=96 * 64 - 1)


def test_the_limit_concerns_what_jpeg_decoding_allocates():
    still = open_still(encode(photo(800, 640), "JPEG"), max_pixels=8000)
    assert still.at(100).rgb.shape == (80, 100, 3)
    with pytest.raises(SkippedMediaError):
        still.at(101)
    with pytest.raises(SkippedMediaError):
        open_still(encode(photo(800, 640), "JPEG", progressive=True), max_pixels=8000)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "AVIF"])
def test_pillows_own_limit_plays_no_part(format, monkeypatch):
    data = encode(photo(), format)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert pixels(data).shape == (64, 96, 3)


def test_other_threads_keep_pillows_limit_meanwhile(monkeypatch):
    data = encode(photo(), "JPEG")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    with allowing_pixels(96 * 64), ThreadPoolExecutor(1) as other:
        assert isinstance(other.submit(Image.open, BytesIO(data)).exception(), Image.DecompressionBombError)
    assert type(Image.MAX_IMAGE_PIXELS) is int


def test_a_photo_of_200_megapixels_is_read_under_the_defaults():
    still = open_still(encode(Image.new("L", (16320, 12240), 90), "JPEG"))
    assert still.width == 16320
    assert np.all(still.at(64).rgb == 90)


def test_a_path_that_is_not_utf8(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9: \n.png")
    path.write_bytes(encode(photo()))
    assert difference(pixels(path), photo()) == difference(pixels(str(path)), photo()) == 0


def test_paths_that_give_no_file(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    (tmp_path / "loop.jpg").symlink_to("loop.jpg")
    (tmp_path / "empty.jpg").touch()
    for name, error, reason in [
        ("absent.jpg", NotFoundError, "no such file"),
        ("nul\0.jpg", NotFoundError, "no such file"),
        ("", MediaError, "folder"),
        ("pipe.jpg", MediaError, "not a regular file"),
        ("loop.jpg", MediaError, "cannot be read"),
        ("empty.jpg", MediaError, "empty"),
    ]:
        with pytest.raises(error, match=reason) as caught:
            open_still(tmp_path / name)
        assert str(tmp_path) not in str(caught.value)


def test_an_overlong_file_is_not_read(tmp_path):
    path = tmp_path / "a.png"
    path.write_bytes(encode(photo()))
    os.truncate(path, 2**27)
    with pytest.raises(SkippedMediaError, match="too long"):
        open_still(path, max_pixels=10_000)


def test_threads_agree_and_leave_the_settings_alone():
    data = encode(photo(400, 300), "JPEG", exif=b"Exif\0\0II*\0\x08\0\0\0\x09\0abc")[:-900]
    expected, shared = {size: pixels(data, size) for size in (40, 300)}, open_still(data)
    settings = list(warnings.filters), Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES

    def agrees(size):
        stills = shared, open_still(data)
        return all(np.array_equal(still.at(size).rgb, expected[size]) for still in stills)

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(agrees, [40, 300] * 50))
    assert (warnings.filters, Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES) == settings


@pytest.mark.parametrize(("size", "expected"), [((900, 600), (256, 171)), ((60, 90), (60, 90))])
def test_a_thumbnail_is_a_small_jpeg_of_the_picture(size, expected):
    image = Image.open(BytesIO(thumbnail(open_still(photo(*size)))))
    assert (image.format, image.size) == ("JPEG", expected)
    assert difference(np.asarray(image), photo(*expected)) < 5


@pytest.mark.parametrize("format", ["TIFF", "PNG", "JPEG", "BMP"])
def test_a_files_bytes_are_not_copied(format):
    noise = np.random.default_rng(0).integers(0, 256, (2000, 2000, 3), np.uint8)
    data = encode(noise, format, quality=100) if format == "JPEG" else encode(noise, format)
    pixels(encode(photo(), format), 32)
    tracemalloc.start()
    try:
        pixels(data, 32)
        assert tracemalloc.get_traced_memory()[1] < len(data) / 2
    finally:
        tracemalloc.stop()
