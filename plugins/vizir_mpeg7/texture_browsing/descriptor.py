"""Texture Browsing: how regular a texture is, which way it runs and how coarse it is."""

from bisect import bisect_left
from typing import Any, Literal

import numpy as np
lazy import cv2

from vizir.plugin import Array, Descriptor, InvalidArgumentError, Kernel, Measure, Picture, kernel
from vizir_mpeg7.texture_browsing.gabor import DIRECTIONS, dominant_directions, gabor_magnitudes
from vizir_mpeg7.texture_browsing.periodicity import scale_and_credit
from vizir_mpeg7.texture_browsing.projections import projections, stretched_square

_LONGEST_SIDE = 1024
_MOST_CREDIT = (5.1, 10.1, 19.9)  # For each regularity but the highest.


def texture_browsing(grey: Array) -> Array:
    """Five `uint8` values: the regularity, two directions and their two scales.

    `grey` is `uint8` of shape (rows, columns). Regularity runs from 1 (irregular) to 4. A direction is 0 for
    none and n + 1 for 30n°, where 0° answers to horizontal stripes. Scales run from 1, the lowest frequency,
    to 4.

    Source: ISO/IEC 15938-3, as its reference software (XM) computes it. Departures:

    - Regularity and scales come from the central square. The reference is right on square pictures only.
    - A picture with a side above 1024 is reduced to that.
    - A flat picture has no direction. The reference describes its rounding noise.
    - Where no filter answers periodically the scale is 1. The reference leaves it undefined.
    """
    if (longest := max(grey.shape)) > _LONGEST_SIDE:
        size = [max(1, side * _LONGEST_SIDE // longest) for side in grey.shape[::-1]]
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    magnitudes = gabor_magnitudes(grey)
    found = dominant_directions(magnitudes) if grey.min() < grey.max() else []
    square = stretched_square(magnitudes)
    first = 30 * found[0] if found else 0
    angles = first, first + 90 if first <= 90 else first - 90
    scales, credits = zip(*(scale_and_credit(projections(square, angle)) for angle in angles), strict=True)
    directions = [*(direction + 1 for direction in found), 0, 0][:2]
    return np.array([1 + bisect_left(_MOST_CREDIT, sum(credits)), *directions, *scales], np.uint8)


def interval_form(values: Array) -> Array:
    """Eight values: the regularity from 0 to 3, then the scale, or 0, at no direction, 0°, 30°, …, 150°.

    Source: Eidenberger's statistical analysis of the MPEG-7 descriptors. Where both directions are absent,
    the first scale is the one kept.
    """
    regularity, first, second, first_scale, second_scale = values.tolist()
    row = np.zeros(2 + DIRECTIONS, np.uint8)
    row[0] = regularity - 1
    row[1 + second] = second_scale
    row[1 + first] = first_scale
    return row


@kernel(inline=True)
def _browsing_distance(query: Array, row: Array) -> Any:
    tenths, pairs = 6 * abs(np.int32(query[0]) - np.int32(row[0])), len(row) // 2
    for at in range(1, 1 + pairs):
        turn = abs(np.int32(query[at]) - np.int32(row[at]))
        tenths += min(turn, abs(DIRECTIONS - turn))
        tenths += abs(np.int32(query[at + pairs]) - np.int32(row[at + pairs]))
    return np.float32(tenths) * np.float32(0.1)


class BrowsingDistance(Measure):
    """0.6 for each step of regularity, and 0.1 for each step of a direction or a scale."""

    name = "mpeg7"

    def kernel(self, descriptor: Descriptor) -> Kernel:
        return _browsing_distance

    def typical(self, descriptor: Any) -> float:
        return 0.7 if descriptor.layer == "full" else 0.4


class TextureBrowsing(Descriptor):
    """How regular a texture is, which way it runs and how coarse it is."""

    name = "texture-browsing"
    layer: Literal["full", "base"] = "full"
    input: Literal["floor((R+G+B)/3)"] = "floor((R+G+B)/3)"
    form: Literal["mpeg7", "interval"] = "mpeg7"

    dtype = np.uint8

    def __post_init__(self) -> None:
        if (self.form, self.layer) == ("interval", "base"):
            raise InvalidArgumentError(f"{self.name}: the interval form has no base layer.")

    @property
    def length(self) -> int:
        return 8 if self.form == "interval" else 5 if self.layer == "full" else 3

    @property
    def value_range(self) -> tuple[float, float]:
        return 0, 4 if self.form == "interval" else DIRECTIONS

    @property
    def typical_difference(self) -> float:
        return 0.15 if self.form == "interval" else 0.23 if self.layer == "full" else 0.19

    @property
    def measures(self) -> tuple[Measure | str]:
        return ("city-block" if self.form == "interval" else BrowsingDistance(),)

    def extract(self, picture: Picture, *_: object) -> Array:
        values = texture_browsing(picture.grey)
        if self.form == "interval":
            return interval_form(values)
        return values if self.layer == "full" else values[[0, 1, 3]]

    def to_dict(self, values: Array) -> dict[str, Any]:
        regularity, *rest = values.tolist()
        if self.form == "interval":
            return {"regularity": regularity, "scales": rest}
        pairs = len(rest) // 2
        return {"regularity": regularity, "directions": rest[:pairs], "scales": rest[pairs:]}
