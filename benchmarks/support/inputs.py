"""Large inputs that nothing was tuned to, made from corel1k and kept in the cache."""

import random
from functools import cache
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from PIL import Image

from benchmarks.support.datasets import cached, corel_photos
from vizir.arrays import Array

# By kind of scan: the file's suffix, and how Pillow saves it.
SCANS: dict[str, tuple[str, dict[str, Any]]] = {
    "8-bit colour PNG": (".png", {"compress_level": 3}),
    "16-bit grey PNG": (".png", {"compress_level": 3}),
    "1-bit PNG": (".png", {}),
    "8-bit colour TIFF, LZW": (".tif", {"compression": "tiff_lzw"}),
    "8-bit colour TIFF, uncompressed": (".tif", {}),
    "16-bit grey TIFF, uncompressed": (".tif", {}),
    "1-bit TIFF, Group 4": (".tif", {"compression": "group4"}),
}
_LARGE_PHOTOS = 60
_PAGES, _PAGE_SIZE = 4, (2480, 3508)  # A4 at 300 dots an inch.
_TINY_SIDE, _FILES_A_FOLDER = 32, 200
_RATE, _SHOTS, _SHOT_FRAMES = 25, 5, 50


def large_photos() -> Path:
    def draw(folder: Path) -> None:
        for number in range(_LARGE_PHOTOS):
            cv2.imwrite(folder / f"{number}.jpg", _mosaic(number, 4000, 3000), [cv2.IMWRITE_JPEG_QUALITY, 90])

    return cached("12-megapixels", draw)


def scans(kind: str) -> Path:
    def draw(folder: Path) -> None:
        suffix, options = SCANS[kind]
        for number in range(_PAGES):
            page = Image.fromarray(_mosaic(number, *_PAGE_SIZE)[..., ::-1])
            if kind.startswith("16"):
                grey = np.asarray(page.convert("L")).astype(np.uint16)
                noise = np.random.default_rng(number).integers(256, size=grey.shape, dtype=np.uint16)
                page = Image.fromarray(grey << 8 | noise)
            elif kind.startswith("1-"):
                page = page.convert("1", dither=Image.Dither.NONE)
            page.save(folder / f"{number}{suffix}", None, **options)

    return cached(f"scans-{kind}", draw)


def tiny_files(count: int) -> Path:
    """Distinct JPEGs of 32 × 32 pixels, 200 to a folder."""

    def draw(folder: Path) -> None:
        mosaic = cv2.resize(_mosaic(0, 4000, 3000), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        rows, columns = (side - _TINY_SIDE for side in mosaic.shape[:2])
        for number, place in enumerate(random.Random(0).sample(range(rows * columns), count)):
            top, left = divmod(place, columns)
            album = folder / f"album-{number // _FILES_A_FOLDER:04}"
            album.mkdir(exist_ok=True)
            cv2.imwrite(album / f"IMG_{number:06}.jpg", mosaic[top:, left:][:_TINY_SIDE, :_TINY_SIDE])

    return cached(f"tiny-files-{count}", draw)


def full_hd_video() -> Path:
    """Ten seconds of H.264 at 8 Mbit/s with one key frame: pans over mosaics, with cuts between them."""

    def draw(folder: Path) -> None:
        with av.open(str(folder / "film.mp4"), "w") as container:
            options = {"preset": "veryfast", "sc_threshold": "0"}
            stream = container.add_stream(
                "libx264", _RATE, options, width=1920, height=1080, bit_rate=8_000_000
            )
            for shot in range(_SHOTS):
                scene = cv2.resize(_mosaic(shot, 1100, 540), None, fx=2, fy=2)
                for left in range(0, 3 * _SHOT_FRAMES, 3):
                    pixels = np.ascontiguousarray(scene[:, left : left + 1920], np.uint8)
                    container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "bgr24")))
            container.mux(stream.encode())

    return cached("1080p", draw) / "film.mp4"


def _mosaic(seed: int, width: int, height: int) -> Array:
    """BGR. An enlarged photo would lack detail, and decode too easily."""
    choose = random.Random(seed).choices
    rows = [np.hstack(choose(_wide_photos(), k=-(-width // 384))) for _ in range(-(-height // 256))]
    return np.vstack(rows)[:height, :width]


@cache
def _wide_photos() -> list[Array]:
    photos = [pixels for photo in corel_photos() if (pixels := cv2.imread(photo)) is not None]
    return [pixels for pixels in photos if pixels.shape[:2] == (256, 384)]
