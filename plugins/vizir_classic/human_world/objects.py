"""The base feature of objects."""

from collections.abc import Iterator
from typing import Any

import numpy as np
lazy import cv2

from vizir.plugin import Array, Descriptor, Picture
from vizir_classic.human_world.colors import COLORS, color_numbers
from vizir_classic.human_world.macroblocks import MACROBLOCK, SIDE, squared

MOST_OBJECTS = 5
WHOLE = 4096  # All macroblocks, a perfect circle, and the full width or height.
_FIELDS = ("size", "circularity", "x", "y")
_SMALLEST = 4  # Macroblocks.


def main_objects(rgb: Array) -> Array:
    """Size, circularity and centre (x, y) of five objects: 20 `int16` from 0 to `WHOLE`, unused ones 0.

    The size is in macroblocks, holes included. The paper says neither what an object is nor which are the
    "first five", and cites a book for circularity. Chosen: an object is a connected area of one of the nine
    colours, without lines thinner than three pixels; one that touches three sides of the picture is
    background; the largest come first; circularity is 4π × area / perimeter².
    """
    values = np.zeros((MOST_OBJECTS, len(_FIELDS)))
    outlines = sorted(_outlines(color_numbers(squared(rgb))), key=cv2.contourArea, reverse=True)
    for place, outline in enumerate(outlines[:MOST_OBJECTS]):
        moments = cv2.moments(outline)
        area = moments["m00"]
        # The steps between pixels would lengthen every slanted border.
        smooth = cv2.approxPolyDP(outline, 1.0, True)
        circularity = 4 * np.pi * cv2.contourArea(smooth) / cv2.arcLength(smooth, True) ** 2
        x, y = moments["m10"] / area / SIDE, moments["m01"] / area / SIDE
        values[place] = area / MACROBLOCK**2, WHOLE * circularity, WHOLE * x, WHOLE * y
    return np.rint(values).astype(np.int16).ravel()


def present_objects(values: Array) -> Array:
    """One line for each object of a row: size, circularity, x, y."""
    lines = values.reshape(MOST_OBJECTS, -1)
    present: Array = lines[lines[:, 0] > 0]
    return present


def _outlines(numbers: Array) -> Iterator[Array]:
    for color in range(len(COLORS)):
        areas = cv2.morphologyEx((numbers == color).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        outlines, links = cv2.findContours(areas, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        for place, outline in enumerate(outlines):
            is_hole = links[0, place, 3] >= 0
            if not is_hole and cv2.contourArea(outline) >= _SMALLEST * MACROBLOCK**2:
                left, top, width, height = cv2.boundingRect(outline)
                if sum([left == 0, top == 0, left + width == SIDE, top + height == SIDE]) < 3:
                    yield outline


class MainObjects(Descriptor):
    """The size, roundness and place of the five largest areas of one colour."""

    name = "main-objects"
    length = MOST_OBJECTS * len(_FIELDS)
    dtype = np.int16
    value_range = (0, WHOLE)
    typical_difference = 0.2
    measures = ("euclidean",)

    def extract(self, picture: Picture, *_: object) -> Array:
        return main_objects(picture.rgb)

    def to_dict(self, values: Array) -> dict[str, Any]:
        lines = present_objects(values).tolist()
        return {"objects": [dict(zip(_FIELDS, line, strict=True)) for line in lines]}
