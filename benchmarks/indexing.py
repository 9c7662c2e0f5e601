"""`Library.index` into a new library, with everything included: workers, hashes, thumbnails, the store."""

import random
import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import vizir
from benchmarks.support.datasets import cached, corel_photos, dataset, index_all
from benchmarks.support.decoding import decoding
from benchmarks.support.table import Options, Row, Target
from benchmarks.support.timing import cpu_seconds, milliseconds, wall_seconds

_LARGE_PHOTOS = 60
_ROUNDS = 3


def measure(_: Options) -> Iterator[Row]:
    corel, large = dataset("corel1k"), cached("12-megapixels", _draw_mosaics)
    yield _against_decoding("Index corel1k, a photo", corel, ("≤", 20))
    yield _against_decoding("Index a 12-megapixel JPEG", large, ("<", 1))

    rounds = [[wall_seconds(partial(_index, corel), cores) for cores in (1, 2)] for _ in range(_ROUNDS)]
    one, two = map(statistics.median, zip(*rounds, strict=True))
    detail = f"{two:.2f} s; one core {one:.2f} s"
    yield Row("Index corel1k on two cores, wall time", one / two, "× faster", ("≥", 1.7), detail)


def _against_decoding(what: str, folder: Path, target: Target) -> Row:
    photos = sorted(folder.rglob("*.jpg"))
    seconds = cpu_seconds({"index": partial(_index, folder), "decode": decoding(photos)}, _ROUNDS)
    index, decode = seconds["index"] / len(photos), seconds["decode"] / len(photos)
    return Row(
        what, index / decode, "decodes", target, f"{milliseconds(index)}; decode {milliseconds(decode)}"
    )


def _index(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as location, vizir.open(location) as library:
        index_all(library, folder)


def _draw_mosaics(folder: Path) -> None:
    """4000 × 3000 JPEGs tiled from corel1k. An enlarged photo would lack detail, and decode too easily."""
    photos = [pixels for photo in corel_photos() if (pixels := cv2.imread(photo)) is not None]
    wide = [pixels for pixels in photos if pixels.shape[:2] == (256, 384)]
    for number in range(_LARGE_PHOTOS):
        choose = random.Random(number).choices
        mosaic = np.vstack([np.hstack(choose(wide, k=11)) for _ in range(12)])
        cv2.imwrite(folder / f"{number}.jpg", mosaic[:3000, :4000], [cv2.IMWRITE_JPEG_QUALITY, 90])
