"""The colour and texture descriptors on corel1k, against OpenCV's decoding of the same files."""

from collections.abc import Iterator
from functools import partial

import cv2

import vizir
from benchmarks.support.datasets import DEFAULT, MPEG7, corel_photos
from benchmarks.support.decoding import decoding
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_seconds, milliseconds


def _texture_browsing() -> Iterator[Row]:
    """The reference takes 814 ms at this size, where a decode takes 0.35 ms. The target is a tenth."""
    photos = corel_photos()[::5]
    read = (cv2.imread(photo, cv2.IMREAD_COLOR_RGB) for photo in photos[::10])
    squares = [pixels[:256, :256].copy() for pixels in read if pixels is not None]

    def describe() -> None:
        for pixels in squares:
            vizir.describe(pixels, "texture-browsing")

    seconds = cpu_seconds({"decode": decoding(photos), "describe": describe}, rounds=3)
    each, decode = seconds["describe"] / len(squares), seconds["decode"] / len(photos)
    detail = f"{milliseconds(each)}; decode {milliseconds(decode)}"
    yield Row("Texture Browsing at 256 × 256", each / decode, "decodes", ("≤", 232), detail)


def measure(_: Options) -> Iterator[Row]:
    photos = corel_photos()[::5]
    pictures = [pixels for photo in photos if (pixels := cv2.imread(photo, cv2.IMREAD_COLOR_RGB)) is not None]

    def describe(name: str) -> None:
        for pixels in pictures:
            vizir.describe(pixels, name)

    names = *DEFAULT, "gradient-histogram"
    seconds = cpu_seconds({"decode": decoding(photos), **{name: partial(describe, name) for name in names}})
    decode = seconds.pop("decode")
    total = sum(seconds[name] for name in MPEG7)
    detail = f"{milliseconds(total / len(photos))}; decode {milliseconds(decode / len(photos))}"
    yield Row("Six MPEG-7 descriptors on a corel1k photo", total / decode, "decodes", ("≤", 12), detail)
    for name, time in seconds.items():
        what = f"  {name}" if name in MPEG7 else name
        yield Row(what, time / decode, "decodes", detail=milliseconds(time / len(photos)))
    yield from _texture_browsing()
