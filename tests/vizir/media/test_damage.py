import random
import threading
import warnings

import cv2
import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from tests.vizir.media.pictures import ADOBE_RGB, difference, dng, encode, exif, photo, pixels
from vizir.errors import MediaError
from vizir.media.quiet import caught_warnings
from vizir.media.still import open_still


@pytest.mark.parametrize("size", [None, 100])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "TIFF", "PPM"])
def test_a_missing_tail_keeps_the_top(format, size):
    data = encode(photo(400, 300), format)
    still = open_still(data[: len(data) * 3 // 4])
    assert difference(still.at(size).rgb[:30], pixels(data, size)[:30]) == 0
    assert still.damaged
    assert "cut off" in still.notes[0]


def test_a_cut_off_progressive_jpeg_is_whole_but_coarse():
    data = encode(photo(400, 300), "JPEG", progressive=True)
    still = open_still(data[: len(data) * 2 // 3])
    assert difference(still.at(None).rgb, photo(400, 300)) < 5
    assert still.damaged


@pytest.mark.parametrize(("format", "marker", "extra"), [("JPEG", b"\xff\xda", 14), ("PNG", b"IDAT", 6)])
def test_a_header_alone_is_a_named_failure(format, marker, extra):
    data = encode(photo(), format)
    with pytest.raises(MediaError, match=f"{format} data is cut off"):
        pixels(data[: data.index(marker) + extra])


@pytest.mark.parametrize(
    ("format", "marker"),
    [("JPEG", b"\xff\xd8"), ("JPEG", b"\xff\xdb"), ("JPEG", b"\xff\xda"), ("PNG", b"\x89PNG")],
)
def test_stray_bytes_are_passed_over_and_flagged(format, marker):
    data = encode(photo(), format)
    still = open_still(data.replace(marker, b"\r\n\0" + marker, 1), name=f"a.{format}")
    assert difference(still.at(None).rgb, pixels(data)) == 0
    assert still.damaged


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_data_after_the_picture_is_no_damage(format):
    still = open_still(encode(photo(), format) + b"\0\0\0\x18ftypmp42 and the clip of a motion photo")
    still.at(None)
    assert not still.damaged


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_a_tail_of_zeros_is_damage(format):
    data = encode(photo(400, 300), format)
    still = open_still(data[: len(data) // 2].ljust(2 * len(data), b"\0"))
    assert difference(still.at(None).rgb[:30], pixels(data)[:30]) == 0
    assert still.damaged


def test_bad_png_metadata_does_not_hide_the_pixels():
    text = PngImagePlugin.PngInfo()
    text.add_text("history", "x" * 2**21, zip=True)
    bad_checksum = encode(photo(), dpi=(72, 72)).replace(b"pHYs\0", b"pHYs\1")
    for data, damaged in [(encode(photo(), pnginfo=text), False), (bad_checksum, True)]:
        still = open_still(data)
        assert difference(still.at(None).rgb, photo()) == 0
        assert still.damaged == damaged


def test_only_the_decoding_thread_is_silenced():
    with pytest.warns(UserWarning, match="host"), caught_warnings() as heard:
        warnings.warn("decoder", stacklevel=1)
        host = threading.Thread(target=warnings.warn, args=["host"])
        host.start()
        host.join()
    assert heard == ["decoder"]


METADATA = {"exif": exif(6, "2020:01:02 03:04:05"), "icc_profile": ADOBE_RGB}
ANIMATED = {"save_all": True, "append_images": [Image.fromarray(photo(seed=1))]}
FILES = {
    "a.jpg": lambda: encode(photo(), "JPEG", **METADATA),
    "progressive.jpg": lambda: encode(photo(), "JPEG", progressive=True),
    "a.png": lambda: encode(photo(), **METADATA, **ANIMATED),
    "a.gif": lambda: encode(photo(), "GIF", **ANIMATED),
    "a.tif": lambda: encode(photo(), "TIFF", **METADATA, **ANIMATED),
    "lzw.tif": lambda: encode(photo(), "TIFF", compression="tiff_lzw"),
    "jpeg.tif": lambda: encode(photo(), "TIFF", compression="jpeg"),
    "fax.tif": lambda: encode(photo()[..., 0] > 128, "TIFF", compression="group4"),
    "float.tif": lambda: cv2.imencode(".tif", photo().astype(np.float32))[1].tobytes(),
    "a.webp": lambda: encode(photo(), "WEBP", **METADATA),
    "a.avif": lambda: encode(photo(), "AVIF", **METADATA),
    "a.heic": lambda: encode(photo(), "HEIC", **METADATA),
    "a.bmp": lambda: encode(photo(), "BMP"),
    "a.ppm": lambda: encode(photo(), "PPM"),
    "a.jp2": lambda: encode(photo(), "JPEG2000"),
    "a.dng": lambda: dng(photo()),
}


@pytest.mark.parametrize("name", FILES)
def test_mangled_files_give_a_picture_or_a_media_error_in_silence(name, capfd):
    original, rng, failures = FILES[name](), random.Random(name), 0
    capfd.readouterr()
    for trial in range(60):
        data = bytearray(original)
        if trial % 3 == 0:
            del data[rng.randrange(len(data)) if trial else 20 :]
        else:
            for _ in range(rng.randint(1, 6)):
                reach = min(len(data), rng.choice([200, len(data)]))
                data[rng.choice([1, -1]) * rng.randrange(reach)] = rng.randrange(256)
        try:
            picture = open_still(bytes(data), name=name, max_pixels=10**6).at(40)
        except MediaError:
            failures += 1
        else:
            assert 1 <= max(picture.rgb.shape[:2]) <= 40
    assert failures
    noise = "".join(capfd.readouterr()).splitlines()
    if name == "a.dng":  # LibRaw's own libjpeg, whose messages rawpy offers no way to stop
        noise = [line for line in noise if "JPEG" not in line]
    assert noise == []
