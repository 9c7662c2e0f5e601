"""The two base features of colour."""

from functools import cache
from typing import Any

import numpy as np
lazy import cv2

from vizir.plugin import Array, Description, Descriptor, Kernel, Measure, Picture, kernel
from vizir_classic.human_world.macroblocks import squared

COLORS = ("red", "orange", "yellow", "green", "blue", "purple", "black", "grey", "white")
GREEN, BLACK, GREY, WHITE = map(COLORS.index, ("green", "black", "grey", "white"))
_HUE_ENDS = (15, 45, 70, 170, 260, 335)  # In degrees. Beyond the last it is red again.
_LEAST_CHROMA = 32
_GREYS = (64, 200)
_LEVEL_BITS = 5


def color_numbers(rgb: Array) -> Array:
    """Each pixel's place in `COLORS`, for `uint8` of shape (..., 3)."""
    red, green, blue = (rgb[..., channel].astype(np.uint16) >> (8 - _LEVEL_BITS) for channel in range(3))
    return _color_table().take((red << _LEVEL_BITS | green) << _LEVEL_BITS | blue)


@cache
def _color_table() -> Array:
    step = 256 >> _LEVEL_BITS
    rgb = np.indices((2**_LEVEL_BITS,) * 3).reshape(3, -1).T * step + step // 2
    hue = cv2.cvtColor(np.ascontiguousarray(rgb[None], np.float32), cv2.COLOR_RGB2HSV)[0, :, 0]
    hues = np.digitize(hue, _HUE_ENDS) % len(_HUE_ENDS)
    greys = BLACK + np.digitize(rgb.mean(axis=1), _GREYS)
    return np.where(np.ptp(rgb, axis=1) < _LEAST_CHROMA, greys, hues).astype(np.uint8)


def nine_colors(rgb: Array) -> Array:
    """The share of each of `COLORS`: nine `uint8`, where 255 is the whole picture.

    The paper says only "nine bins". Chosen: six hues, and black, grey and white for pixels whose channels
    differ by less than 32. Brown counts as orange.
    """
    numbers = color_numbers(squared(rgb))
    shares = np.bincount(numbers.ravel(), minlength=len(COLORS)) / numbers.size
    return np.rint(255 * shares).astype(np.uint8)


def two_colors(rgb: Array, shares: Array) -> Array:
    """The two largest of `COLORS` among dominant colours `rgb` (n, 3): two `uint8` from 0 to 8.

    The paper takes MPEG-7 Dominant Color "with two bins" and compares the colours for equality, without
    saying how coarse they are. Chosen: each dominant colour gives its share to one of the histogram's nine.
    A picture of one colour has it twice.
    """
    totals = np.bincount(color_numbers(rgb), shares, len(COLORS))
    first, second = np.argsort(-totals, kind="stable")[:2]
    return np.array([first, second if totals[second] else first], np.uint8)


@kernel(inline=True)
def _mismatch(a: Array, b: Array) -> Any:
    """The paper's distance, in tenths."""
    return 5 * (a[0] != b[0]) + 2 * (a[0] != b[1]) + 2 * (a[1] != b[0]) + 1 * (a[1] != b[1])


@kernel(inline=True)
def _printed_distance(query: Array, row: Array) -> Any:
    return np.float32(_mismatch(query, row)) / np.float32(10)


@kernel(inline=True)
def _centred_distance(query: Array, row: Array) -> Any:
    twentieths = 2 * _mismatch(query, row) - _mismatch(query, query) - _mismatch(row, row)
    return np.float32(twentieths) / np.float32(20)


class PrintedDistance(Measure):
    """The paper's weighted count of unequal colours. A row of two colours is 0.4 from itself."""

    name = "printed"

    def kernel(self, descriptor: Descriptor) -> Kernel:
        return _printed_distance

    def typical(self, descriptor: Descriptor) -> float:
        return 0.7


class CentredDistance(Measure):
    """The paper's distance, less the mean of the two rows' distances to themselves: from 0 to 1."""

    name = "centred"

    def kernel(self, descriptor: Descriptor) -> Kernel:
        return _centred_distance

    def typical(self, descriptor: Descriptor) -> float:
        return 0.3


class NineColors(Descriptor):
    """How much there is of six hues, black, grey and white."""

    name = "nine-colors"
    length = len(COLORS)
    dtype = np.uint8
    value_range = (0, 255)
    typical_difference = 0.1
    measures = ("euclidean",)

    def extract(self, picture: Picture, *_: object) -> Array:
        return nine_colors(picture.rgb)

    def to_dict(self, values: Array) -> dict[str, Any]:
        return dict(zip(COLORS, values.tolist(), strict=True))


class TwoColors(Descriptor):
    """The two main colours, by name."""

    name = "two-colors"
    length = 2
    dtype = np.uint8
    value_range = (0, len(COLORS) - 1)
    typical_difference = 0.3
    measures = (CentredDistance(), PrintedDistance())
    requires = ("dominant-color",)

    def extract(self, picture: Picture, *required: Description) -> Array:
        colors = required[0].to_dict()["colors"]
        # A percentage is rounded down, so its middle is half a step higher.
        shares = np.array([color["percentage"] + 0.5 for color in colors])
        return two_colors(np.array([color["rgb8"] for color in colors], np.uint8), shares)

    def to_dict(self, values: Array) -> dict[str, Any]:
        return {"colors": [COLORS[number] for number in values]}
