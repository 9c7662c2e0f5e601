"""The paper's unit of length and area: a 64th of the picture's width and height."""

lazy import cv2

from vizir.plugin import Array

MACROBLOCK = 4  # Pixels a side, after `squared`.
SIDE = 64 * MACROBLOCK


def squared(rgb: Array) -> Array:
    """The picture stretched so that its macroblocks are squares of `MACROBLOCK` pixels."""
    return cv2.resize(rgb, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
