"""The six MPEG-7 descriptors on corel1k, against OpenCV's decoding of the same files."""

from collections.abc import Iterator
from functools import partial

import cv2

import vizir
from benchmarks.support.datasets import MPEG7, corel_photos
from benchmarks.support.decoding import decoding
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_seconds, milliseconds


def measure(_: Options) -> Iterator[Row]:
    photos = corel_photos()[::5]
    pictures = [pixels for photo in photos if (pixels := cv2.imread(photo, cv2.IMREAD_COLOR_RGB)) is not None]

    def describe(name: str) -> None:
        for pixels in pictures:
            vizir.describe(pixels, name)

    seconds = cpu_seconds({"decode": decoding(photos), **{name: partial(describe, name) for name in MPEG7}})
    decode = seconds.pop("decode")
    total = sum(seconds.values())
    detail = f"{milliseconds(total / len(photos))}; decode {milliseconds(decode / len(photos))}"
    yield Row("Six descriptors on a corel1k photo", total / decode, "decodes", ("≤", 12), detail)
    for name, time in seconds.items():
        yield Row(f"  {name}", time / decode, "decodes", detail=milliseconds(time / len(photos)))
