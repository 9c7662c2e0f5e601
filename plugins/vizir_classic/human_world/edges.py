"""The base feature of edges."""

from typing import Any

import numpy as np
lazy import cv2

from vizir.plugin import Array, Descriptor, Picture
from vizir_classic.human_world.macroblocks import MACROBLOCK, squared

_BIN_ENDS = (1, 2, 4)  # In macroblocks.
_MOST_EDGES = 4095
_CANNY_THRESHOLDS = (80, 160)
_STRAIGHT_WITHIN = 1.0  # Pixels.


def edge_lengths(rgb: Array) -> Array:
    """How many edges are under 1, 1 to 2, 2 to 4 and over 4 macroblocks long: four `int16` up to 4,095.

    The paper gives the bins, but neither a detector nor where an edge ends. Since it reads long edges as
    straight lines, an edge here is a piece of a Canny contour that stays within a pixel of a straight line.
    """
    edges = cv2.Canny(cv2.GaussianBlur(squared(rgb), (3, 3), 0), *_CANNY_THRESHOLDS)
    contours, _ = cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return np.zeros(len(_BIN_ENDS) + 1, np.int16)
    polygons = [cv2.approxPolyDP(contour, _STRAIGHT_WITHIN, True).reshape(-1, 2) for contour in contours]
    corners, sizes = np.concatenate(polygons), np.array([len(polygon) for polygon in polygons])
    following = np.arange(1, len(corners) + 1)
    following[sizes.cumsum() - 1] -= sizes
    lengths = np.hypot(*(corners[following] - corners).T) / MACROBLOCK
    counts = np.bincount(np.digitize(lengths, _BIN_ENDS), minlength=len(_BIN_ENDS) + 1)
    # A contour runs along both sides of an edge.
    return np.minimum(counts // 2, _MOST_EDGES).astype(np.int16)


class EdgeLengths(Descriptor):
    """How many straight edges there are, from short to long."""

    name = "edge-lengths"
    length = len(_BIN_ENDS) + 1
    dtype = np.int16
    value_range = (0, _MOST_EDGES)
    typical_difference = 0.03
    measures = ("euclidean",)

    def extract(self, picture: Picture, *_: object) -> Array:
        return edge_lengths(picture.rgb)

    def to_dict(self, values: Array) -> dict[str, Any]:
        return {"counts": values.tolist()}
