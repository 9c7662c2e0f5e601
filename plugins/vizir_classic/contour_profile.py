"""Contour Profile: how an object's outline looks from each of its points."""

from typing import Any, Literal

import numpy as np

from vizir.plugin import Array, Descriptor, Picture, foreground
from vizir_classic.outline import evenly_spaced, smoothed, trace_outline
from vizir_classic.warping import CURVES, HIGHEST, POINTS, CyclicWarping

_FINE = 4 * POINTS
_REACHES = (8, 20, 44, 88)  # Along the outline, in steps of 1 / _FINE of its length.
_PIXEL_BLUR, _TANGENT_BLUR = 0.75, 1.5  # In those steps.
_HEIGHT_GAIN, _CHORD_GAIN = 8.0, 5.6  # Levels for one standard deviation.
_FLAT = 0.05  # Added to each deviation, so that a circle's noise is not blown up.


def contour_profile(mask: Array, *, closing: int = 0) -> Array:
    """The heights and lengths of eight chords from each of 64 points on the outline of the largest piece.

    `mask` is boolean, of shape (rows, columns). The chords lead 3, 8, 17 and 34 % of the way round, forwards
    and backwards. A chord's height is how far its other end lies from the tangent. `closing` first fills the
    gaps that a disc cannot enter, whose radius is that percentage of the square root of the object's area.

    The result is `uint8` from 0 to 63, of shape (2, 4, 2, 64) flattened: height or length, reach, direction,
    point. Each curve of 64 points is standardised. The first point is the farthest from the centre.

    The heights follow the height functions of Wang, Bai, You, Liu and Latecki (2012). Departures: eight
    chords replace averages over all of them, lengths are added, and curves are scaled by their deviation.
    """
    points = evenly_spaced(trace_outline(mask, closing / 100), _FINE)
    points = evenly_spaced(smoothed(points, _PIXEL_BLUR), _FINE)
    points -= points.mean()
    points = np.roll(points, -np.abs(points).argmax()) / (points.std() or 1)
    blurred = smoothed(points, _TANGENT_BLUR)
    at = np.arange(0, _FINE, _FINE // POINTS)
    heading = np.angle(blurred[at + 1] - blurred[at - 1])
    ends = (at + np.multiply.outer(_REACHES, (1, -1))[..., None]) % _FINE
    chords = (points[ends] - points[at]) * np.exp(-1j * heading)
    curves = [_HEIGHT_GAIN * _standardised(chords.imag), _CHORD_GAIN * _standardised(np.abs(chords))]
    return np.rint(np.ravel(curves) + (HIGHEST + 1) // 2).clip(0, HIGHEST).astype(np.uint8)


def _standardised(curves: Array) -> Array:
    return np.asarray((curves - curves.mean(-1, keepdims=True)) / (curves.std(-1, keepdims=True) + _FLAT))


class ContourProfile(Descriptor):
    """An object's outline, point by point, wherever it lies and however it is turned, sized or mirrored."""

    name = "contour-profile"
    closing: Literal[0, 4, 8, 12, 16, 24] = 0

    length = CURVES * POINTS
    dtype = np.uint8
    value_range = (0, HIGHEST)
    typical_difference = 0.085
    measures = (CyclicWarping(),)

    def extract(self, picture: Picture, *_: object) -> Array:
        return contour_profile(foreground(picture), closing=self.closing)

    def to_dict(self, values: Array) -> dict[str, Any]:
        heights, lengths = values.reshape(2, -1, POINTS).tolist()
        return {"heights": heights, "lengths": lengths}
