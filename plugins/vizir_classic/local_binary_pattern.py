"""Local Binary Pattern: how pixels compare with their neighbours, at three scales."""

from functools import cache
from typing import Any

import numpy as np
lazy import cv2

from vizir.plugin import Array, Descriptor, Picture, kernel
from vizir_classic.histograms import rooted

_CODES, _PATTERNS, _SHAPES = 256, 31, 10
_MAGNITUDES, _CONTRASTS = 5, 4
_SOFT, _FIRM, _HARSH = 8 * 4, 8 * 14, 8 * 34  # Sums of eight absolute differences.
_PARTS = {
    "fine": _PATTERNS,
    "medium": _PATTERNS,
    "coarse": _PATTERNS,
    "contrast": _SHAPES * _CONTRASTS,
    "magnitude": _SHAPES * _MAGNITUDES,
}


def local_binary_pattern(grey: Array) -> Array:
    """Five histograms of which of a pixel's eight neighbours are brighter, as 183 values of 255 × √share.

    `grey` is `uint8` of shape (rows, columns). A pixel's *shape* is the number of brighter neighbours if they
    form one arc (0 to 8), and otherwise 9. Its *pattern* also tells which of four ways the arc lies.
    - 3 × 31 patterns: at radius 1, and at radii 1 and 3 in the picture at half size.
    - 10 shapes × 4 contrasts at the first scale. The mean difference from the neighbours is cut at 4, 14
      and 34 grey levels.
    - 10 shapes × 5 magnitudes at the second scale: 0, 1–2, 3–4, 5–6 or 7–8 neighbours differ by more than is
      usual in this picture.

    Source: the uniform patterns of Ojala, Pietikäinen and Mäenpää, and the completed ones of Guo, Zhang
    and Zhang.

    Departures: neighbours are the nearest whole pixels, and an equal one is not brighter. Opposite arcs share
    a bin, which halves the row and ignores a half turn. Magnitudes are counted, whatever their arrangement.
    """
    halved = _halve(grey)
    scales = _count(grey, 1, 1), _count(halved, 1, 1), _count(halved, 3, 2)
    by_pattern, by_shape = _groupings()
    histograms = [by_pattern @ counts.sum(axis=(1, 2)) for counts in scales]
    histograms += [by_shape @ scales[0].sum(axis=1), by_shape @ scales[1].sum(axis=2)]
    return np.concatenate([rooted(histogram) for histogram in histograms])


def _halve(grey: Array) -> Array:
    height, width = (max(1, side // 2) for side in grey.shape)
    return cv2.resize(grey[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def _count(grey: Array, radius: int, diagonal: int) -> Array:
    """Pixels by code, magnitude and contrast. Those too near the border have no code."""
    if min(grey.shape) <= 2 * radius:
        grey = np.pad(grey, radius, mode="edge")
    pixels = np.ascontiguousarray(grey).view()
    pixels.flags.writeable = False  # One array type, so one compiled kernel.
    counts = np.zeros((_CODES, _MAGNITUDES, _CONTRASTS), np.uint32)
    _count_codes(pixels, radius, diagonal, counts.reshape(-1))
    return counts.astype(float)


@kernel
def _count_codes(grey: Array, radius: int, diagonal: int, counts: Array) -> None:
    height, width = grey.shape[0] - 2 * radius, grey.shape[1] - 2 * radius
    down = (0, -diagonal, -radius, -diagonal, 0, diagonal, radius, diagonal)
    right = (radius, diagonal, 0, -diagonal, -radius, -diagonal, 0, diagonal)
    total = 0
    for y in range(radius, radius + height):
        centres = grey[y, radius:]
        for bit in range(8):
            others = grey[y + down[bit], radius + right[bit] :]
            line_total = np.uint32(0)
            for x in range(width):
                line_total = np.uint32(line_total + _gap(centres[x], others[x]))
            total += int(line_total)
    usual = np.uint8(total // (8 * height * width))

    codes, strong, bins = np.empty(width, np.uint8), np.empty(width, np.uint8), np.empty(width, np.uint16)
    contrasts = np.empty(width, np.uint16)
    for y in range(radius, radius + height):
        centres = grey[y, radius:]
        codes.fill(0)
        strong.fill(0)
        contrasts.fill(0)
        for bit in range(8):
            others, flag = grey[y + down[bit], radius + right[bit] :], np.uint8(1 << bit)
            for x in range(width):
                centre, other = centres[x], others[x]
                gap = _gap(centre, other)
                codes[x] |= flag if other > centre else np.uint8(0)
                strong[x] += gap > usual
                contrasts[x] += gap
        for x in range(width):
            contrast = (contrasts[x] >= _SOFT) + (contrasts[x] >= _FIRM) + (contrasts[x] >= _HARSH)
            bins[x] = (codes[x] * _MAGNITUDES + ((strong[x] + 1) >> 1)) * _CONTRASTS + contrast
        for x in range(width):
            counts[bins[x]] += 1


@kernel(inline=True)
def _gap(a: int, b: int) -> np.uint8:
    return np.uint8(max(a, b) - min(a, b))


@cache
def _groupings() -> tuple[Array, Array]:
    """Matrices that add up codes by pattern and by shape."""
    patterns, shapes = np.full(_CODES, _PATTERNS - 1), np.full(_CODES, _SHAPES - 1)
    patterns[[0, 255]], shapes[[0, 255]] = (0, _PATTERNS - 2), (0, 8)
    for length in range(1, 8):
        for start in range(8):
            arc = (2**length - 1) << start
            code = (arc | arc >> 8) & 255
            patterns[code], shapes[code] = 1 + 4 * (length - 1) + start % 4, length
    return np.eye(_PATTERNS)[patterns].T, np.eye(_SHAPES)[shapes].T


class LocalBinaryPattern(Descriptor):
    """The fine structure of surfaces: spots, edges and corners, with their direction and contrast."""

    name = "local-binary-pattern"
    is_histogram = True

    length = sum(_PARTS.values())
    dtype = np.uint8
    value_range = (0, 255)
    typical_difference = 0.034

    def extract(self, picture: Picture, *_: object) -> Array:
        return local_binary_pattern(picture.grey)

    def to_dict(self, values: Array) -> dict[str, Any]:
        parts = np.split(values, np.cumsum(list(_PARTS.values()))[:-1])
        return {name: part.tolist() for name, part in zip(_PARTS, parts, strict=True)}
