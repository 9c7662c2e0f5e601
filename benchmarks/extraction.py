"""Every installed descriptor of stills on corel1k, against OpenCV's decoding of the same files."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import cv2

import vizir
from benchmarks.support.datasets import DEFAULT, MPEG7, UnavailableError, corel_photos
from benchmarks.support.decoding import decoding
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import Work, cpu_seconds, milliseconds
from vizir.descriptors.catalogue import find_descriptor
from vizir.descriptors.contract import Descriptor
from vizir.descriptors.extraction import describes_groups
from vizir.errors import NotApplicableError, VizirError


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


def _others(photos: list[Path]) -> Iterator[Row]:
    """On fewer photos, as some take a hundred times as long. Each includes the descriptors it builds on."""
    few = [cv2.imread(photo, cv2.IMREAD_COLOR_RGB) for photo in photos[::20]]
    pictures = [pixels for pixels in few if pixels is not None]

    def describe(name: str) -> int:
        described = 0
        for pixels in pictures:
            with suppress(NotApplicableError):
                vizir.describe(pixels, name)
                described += 1
        return described

    absent = []
    for plugin in vizir.plugins():
        if plugin.kind != "descriptor" or plugin.name in DEFAULT:
            continue
        try:
            descriptor = find_descriptor(plugin.name)
            if describes_groups(descriptor) and type(descriptor).extract is Descriptor.extract:
                continue  # It describes shots only.
            described = describe(plugin.name)
        except VizirError as error:
            absent.append(f"{plugin.name}: {error}")
            continue
        contenders: dict[str, Work] = {"decode": decoding(photos), "describe": partial(describe, plugin.name)}
        seconds = cpu_seconds(contenders, rounds=1 if descriptor.batch_size > 1 else 3)
        each, decode = seconds["describe"] / len(pictures), seconds["decode"] / len(photos)
        applies = "" if described == len(pictures) else f"; applies to {described} of {len(pictures)}"
        yield Row(plugin.name, each / decode, "decodes", detail=milliseconds(each) + applies)
    if absent:
        raise UnavailableError("; ".join(absent))


def measure(_: Options) -> Iterator[Row]:
    photos = corel_photos()[::5]
    pictures = [pixels for photo in photos if (pixels := cv2.imread(photo, cv2.IMREAD_COLOR_RGB)) is not None]

    def describe(name: str) -> None:
        for pixels in pictures:
            vizir.describe(pixels, name)

    seconds = cpu_seconds({"decode": decoding(photos), **{name: partial(describe, name) for name in DEFAULT}})
    decode = seconds.pop("decode")
    total = sum(seconds[name] for name in MPEG7)
    detail = f"{milliseconds(total / len(photos))}; decode {milliseconds(decode / len(photos))}"
    yield Row("Six MPEG-7 descriptors on a corel1k photo", total / decode, "decodes", ("≤", 9), detail)
    for name, time in seconds.items():
        what = f"  {name}" if name in MPEG7 else name
        yield Row(what, time / decode, "decodes", detail=milliseconds(time / len(photos)))
    yield from _texture_browsing()
    yield from _others(photos)
