"""Closed outlines, as arrays of complex points."""

import numpy as np
lazy import cv2

from vizir.plugin import Array, NotApplicableError

_CANVAS = 192  # The longest side at which gaps are closed, which bounds the work.


def trace_outline(mask: Array, closing: float = 0) -> Array:
    """The outer boundary of the largest piece of a boolean mask.

    Gaps are first closed with a disc whose radius is `closing` times the square root of the filled area.
    """
    pieces = _pieces(mask)
    if not pieces:
        raise NotApplicableError("The picture has no object to outline.")
    if closing:
        pieces = _pieces(_closed(pieces, closing))
    x, y = max(pieces, key=lambda piece: (cv2.contourArea(piece), len(piece)))[:, 0].T
    return np.asarray(x + 1j * y)


def evenly_spaced(points: Array, count: int) -> Array:
    loop = np.append(points, points[0])
    travelled = np.append(0, np.abs(np.diff(loop)).cumsum())
    return np.asarray(np.interp(np.arange(count) * travelled[-1] / count, travelled, loop))


def smoothed(points: Array, sigma: float) -> Array:
    """A Gaussian blur along the outline. `sigma` counts points."""
    gains = np.exp(-2 * (np.pi * sigma * np.fft.fftfreq(len(points))) ** 2)
    return np.fft.ifft(np.fft.fft(points) * gains)


def _pieces(mask: Array) -> list[Array]:
    return list(cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0])


def _closed(pieces: list[Array], closing: float) -> Array:
    left, top, width, height = cv2.boundingRect(np.concatenate(pieces))
    filled = np.zeros((height, width), np.uint8)
    cv2.drawContours(filled, pieces, -1, (255,), cv2.FILLED, offset=(-left, -top))
    size = [max(1, round(side * _CANVAS / max(width, height))) for side in (width, height)]
    cover = cv2.resize(filled, size, interpolation=cv2.INTER_AREA)
    # A quarter keeps thin lines, and the maximum keeps something of any object.
    inside = cover >= cover.max() / 4
    radius = closing * np.sqrt(np.count_nonzero(inside))
    outside = np.pad(~inside, int(radius) + 2, constant_values=True)
    grown = _depth(outside) <= radius
    return np.asarray((_depth(grown) > radius) | ~outside)


def _depth(mask: Array) -> Array:
    """How far each pixel lies from the nearest one outside the mask."""
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
