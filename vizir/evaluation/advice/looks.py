"""What the pictures look like, by their thumbnails, and which descriptors look at colour."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
lazy import cv2

from vizir.arrays import Array
from vizir.descriptors.extraction import describe_picture
from vizir.errors import VizirError
from vizir.library.interface import Library
from vizir.measures.bound import BoundMeasure
from vizir.media.foreground import against_border
from vizir.media.picture import Picture

_TONES = 16
_NEUTRAL = np.array([128, 128])
_CHROMA_NOISE = 6  # Levels of Cr and Cb that JPEG and a scanner add.
_FLAT = 24  # Levels by which a flat area's pixels may differ.
# Adding it to a grey changes neither the mean of red, green and blue nor the luma.
_TINT = np.array([-59, 23, 36])
_COLOR_RESPONSE = 0.25  # Of the typical distance.


def thumbnails(library: Library, ids: Sequence[str]) -> list[Array]:
    """RGB pixels of those items that have one."""
    pictures = []
    for id in ids:
        with suppress(VizirError):  # It may have been removed meanwhile.
            jpeg = library.thumbnail(id)
            if jpeg and (bgr := cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)) is not None:
                pictures.append(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
    return pictures


def monochrome_share(pictures: Sequence[Array]) -> float:
    """Of the pictures, those that are grey, or in which each tone has the collection's tint, as in sepia."""
    pixels: list[Array] = [
        cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)[::4, ::4].reshape(-1, 3) for rgb in pictures
    ]
    pooled = np.concatenate(pixels)
    tones = pooled[:, 0] // (256 // _TONES)
    seen = np.unique(tones)
    medians = np.array([np.median(pooled[tones == tone], axis=0) for tone in seen])
    tints = np.stack([np.interp(np.arange(256), medians[:, 0], medians[:, c]) for c in (1, 2)], axis=1)
    return float(
        np.mean([_has_only(each, _NEUTRAL) or _has_only(each, tints[each[:, 0]]) for each in pixels])
    )


def _has_only(ycrcb: Array, chroma: Array) -> bool:
    return bool((np.abs(ycrcb[:, 1:] - chroma).max(axis=1) > _CHROMA_NOISE).mean() < 0.01)


def is_silhouette(rgb: Array) -> bool:
    """One flat shape on a flat background. Print has many pieces, and a photograph is not flat."""
    shape = against_border(rgb)
    if not 0.01 < shape.mean() < 0.95:
        return False
    flat = sum(
        np.count_nonzero(np.abs(part - np.median(part, axis=0)).max(axis=1) <= _FLAT)
        for part in (rgb[shape], rgb[~shape])
    )
    areas = cv2.connectedComponentsWithStats(shape.astype(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return bool(flat >= 0.9 * shape.size and areas.max() >= 0.8 * areas.sum())


def sees_color(measure: BoundMeasure) -> bool:
    """Whether the descriptor tells apart two pictures that differ in nothing but hue."""
    blocks = np.random.default_rng(0).integers(70, 186, (8, 8))
    grey = np.kron(blocks, np.ones((16, 16), int))[..., None]
    try:
        first, second = (
            describe_picture(measure.descriptor, Picture((grey + tint).astype(np.uint8))).values
            for tint in (_TINT, -_TINT)
        )
    except VizirError:  # It is for motion, say.
        return False
    same, other = measure.distances(first, np.stack([first, second]))
    return bool(other - same > _COLOR_RESPONSE * measure.typical)
