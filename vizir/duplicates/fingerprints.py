"""A fingerprint is a picture's miniature: 16 × 16 levels of luma, then 4 × 4 of Cr and of Cb."""

from functools import cache

import cv2
import numpy as np

from vizir.arrays import Array

SIDE, CHROMA_SIDE = 16, 4
LUMA = SIDE**2
LENGTH = LUMA + 2 * CHROMA_SIDE**2
TURNS = 8  # Four quarter turns, each also mirrored.

_INSPECTED_SIDE = 64
_VISIBLE = 6  # Levels by which a pixel must stand out from its background.
_LEAST_CONTENT = 0.01  # The share of such pixels below which a picture is blank.


def fingerprint(bgr: Array) -> tuple[Array, bool]:
    """Also says whether the picture is blank."""
    small = cv2.cvtColor(shrunk(bgr, _INSPECTED_SIDE, _INSPECTED_SIDE), cv2.COLOR_BGR2YCrCb)
    luma, chroma = shrunk(small, SIDE, SIDE)[..., 0], shrunk(small, CHROMA_SIDE, CHROMA_SIDE)
    return np.concatenate([luma, chroma[..., 1], chroma[..., 2]], axis=None), _is_blank(small[..., 0])


def shrunk(pixels: Array, width: int, height: int) -> Array:
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)


def turn(pixels: Array, number: int) -> Array:
    return np.rot90(pixels[:, ::-1] if number >= TURNS // 2 else pixels, number)


@cache
def turn_orders() -> Array:
    """For each turn, the order in which a fingerprint's elements make that of the turned picture."""
    luma, chroma = np.split(np.arange(LENGTH), [LUMA])
    planes = [luma.reshape(SIDE, SIDE), *chroma.reshape(2, CHROMA_SIDE, CHROMA_SIDE)]
    return np.array([np.concatenate([turn(p, number) for p in planes], axis=None) for number in range(TURNS)])


def _is_blank(luma: Array) -> bool:
    """The background may be shaded, as that of a scanned sheet or a covered lens is."""
    levels, shadings = luma.astype(np.float32).ravel(), _shadings()
    content = np.abs(levels - (shadings @ levels) @ shadings) > _VISIBLE
    return bool(np.count_nonzero(content) < _LEAST_CONTENT * len(levels))


@cache
def _shadings() -> Array:
    """An orthonormal basis of the quadratic surfaces."""
    y, x = np.indices((_INSPECTED_SIDE, _INSPECTED_SIDE), float).reshape(2, -1)
    basis = np.linalg.qr(np.stack([x**0, x, y, x * x, x * y, y * y], axis=1))[0]
    return np.ascontiguousarray(basis.T, np.float32)
