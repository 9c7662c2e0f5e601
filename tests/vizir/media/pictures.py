"""Generated picture files, colour profiles and camera files for the decoder's tests."""

import struct
from io import BytesIO

import numpy as np
import pillow_heif
from PIL import Image

from vizir.media.still import open_still


def photo(width=96, height=64, seed=0):
    """Smooth random colours, unlike any turn of themselves."""
    coarse = np.random.default_rng(seed).integers(0, 256, (5, 7, 3), np.uint8)
    return np.asarray(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))


def encode(pixels, format="PNG", **options):
    image = Image.fromarray(pixels) if isinstance(pixels, np.ndarray) else pixels
    file = BytesIO()
    if format == "HEIC":
        pillow_heif.from_pillow(image).save(file, **options)
    else:
        image.save(file, format, **options)
    return file.getvalue()


def pixels(source, size=None, **options):
    return open_still(source, **options).at(size).rgb


def difference(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).mean()


def exif(orientation=1, taken=None):
    tags = Image.Exif()
    tags[0x0112] = orientation
    if taken:
        tags[0x8769] = {0x9003: taken}
    return tags.tobytes()


def as_stored(upright, orientation):
    """What a camera writes under this orientation, by the EXIF standard's table."""
    turned = upright.swapaxes(0, 1)
    views = [upright, upright[:, ::-1], upright[::-1, ::-1], upright[::-1]]
    views += [turned, turned[::-1], turned[::-1, ::-1], turned[:, ::-1]]
    return np.ascontiguousarray(views[orientation - 1])


def _fixed(*numbers):
    return struct.pack(f">{len(numbers)}i", *(round(number * 65536) for number in numbers))


_D50 = _fixed(0.9642, 1, 0.8249)


def _profile(kind, space, connection, tags):
    tags = {b"wtpt": b"XYZ \0\0\0\0" + _D50, **tags}
    table, body = struct.pack(">I", len(tags)), b""
    for name, data in tags.items():
        table += struct.pack(">4sII", name, 132 + 12 * len(tags) + len(body), len(data))
        body += data + bytes(-len(data) % 4)
    size = 128 + len(table) + len(body)
    header = struct.pack(">I4xI4s4s4s12x4s28x", size, 0x02100000, kind, space, connection, b"acsp") + _D50
    return header.ljust(128, b"\0") + table + body


def _gamma(gamma):
    return b"curv\0\0\0\0" + struct.pack(">IH", 1, round(gamma * 256))


def _rgb_profile(curve, *primaries):
    tags = {}
    for channel, primary in zip((b"r", b"g", b"b"), primaries, strict=True):
        tags |= {channel + b"XYZ": b"XYZ \0\0\0\0" + _fixed(*primary), channel + b"TRC": curve}
    return _profile(b"mntr", b"RGB ", b"XYZ ", tags)


def _cmyk_profile():
    """A press on which every ink prints neutral grey, which no plain conversion would give."""
    ramps = bytes(range(256))
    lightness = [255 - 127 * any(inks[:3]) if not inks[3] else 0 for inks in np.ndindex(2, 2, 2, 2)]
    table = b"".join(bytes([value, 128, 128]) for value in lightness)
    lookup = b"mft1\0\0\0\0\4\3\2\0" + _fixed(1, 0, 0, 0, 1, 0, 0, 0, 1) + ramps * 4 + table + ramps * 3
    return _profile(b"prtr", b"CMYK", b"Lab ", {b"A2B0": lookup})


ADOBE_RGB = _rgb_profile(
    _gamma(2.2), (0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446)
)
DISPLAY_P3 = _rgb_profile(
    b"para\0\0\0\0\0\3\0\0" + _fixed(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045),
    (0.5151, 0.2412, -0.0011),
    (0.2920, 0.6922, 0.0419),
    (0.1571, 0.0666, 0.7841),
)
LINEAR_GREY = _profile(b"mntr", b"GRAY", b"XYZ ", {b"kTRC": _gamma(1)})
GREY_PRESS = _cmyk_profile()


def _directory(tags, position):
    """A little-endian TIFF directory, from {tag: (struct code, values)}, followed by its long values."""
    entries, extra = struct.pack("<H", len(tags)), b""
    for tag, (code, values) in sorted(tags.items()):
        data = struct.pack(f"<{len(values)}{code.replace('s', 'B')}", *values)
        if len(data) > 4:
            data, extra = struct.pack("<I", position + 6 + 12 * len(tags) + len(extra)), extra + data
        entries += struct.pack("<HHI4s", tag, " BsHI".index(code), len(values), data)
    return entries + bytes(4) + extra


def float_tiff(samples, orientation):
    """RGB floats, which Pillow cannot write."""
    height, width, _ = samples.shape
    values = {256: width, 257: height, 273: 512, 278: height, 279: samples.size * 4}
    tags = {tag: ("I", [value]) for tag, value in values.items()}
    tags |= {258: ("H", [32] * 3), 259: ("H", [1]), 262: ("H", [2]), 274: ("H", [orientation])}
    tags |= {277: ("H", [3]), 339: ("H", [3] * 3)}
    return (b"II*\0\x08\0\0\0" + _directory(tags, 8)).ljust(512, b"\0") + samples.astype("<f4").tobytes()


def dng(preview, orientation=1):
    """A camera file whose sensor saw plain grey, with `preview` as its JPEG preview unless that is None."""
    sensor = np.full((120, 160), 20000, "<u2").tobytes()
    jpeg = b"" if preview is None else encode(preview, "JPEG", quality=95)

    def layout(kind, width, height, start, data):
        values = {254: kind, 256: width, 257: height, 273: start, 278: height, 279: len(data)}
        return {tag: ("I", [value]) for tag, value in values.items()}

    camera = {271: ("s", b"Maker\0"), 272: ("s", b"Model\0"), 274: ("H", [orientation])}
    camera |= {306: ("s", b"2021:03:04 05:06:07\0"), 50706: ("B", [1, 4, 0, 0])}
    raw = layout(0, 160, 120, 1024, sensor) | {258: ("H", [16]), 259: ("H", [1]), 262: ("H", [32803])}
    raw |= {277: ("H", [1]), 33421: ("H", [2, 2]), 33422: ("B", [0, 1, 1, 2])}
    first = raw
    if preview is not None:
        first = layout(1, preview.shape[1], preview.shape[0], 1024 + len(sensor), jpeg)
        first |= {258: ("H", [8] * 3), 259: ("H", [7]), 262: ("H", [6]), 277: ("H", [3]), 330: ("I", [512])}
    head = (b"II*\0\x08\0\0\0" + _directory(first | camera, 8)).ljust(512, b"\0")
    return head + _directory(raw, 512).ljust(512, b"\0") + sensor + jpeg
