"""Local features: SIFT keypoints with RootSIFT descriptions."""

from typing import NamedTuple

import numpy as np
lazy import cv2

from vizir.plugin import Array

MOST_KEYPOINTS = 512
_CONTRAST = 0.02  # Half of OpenCV's default, so that dull pictures and small crops have keypoints too.
# Large keypoints survive blur and a change of scale, so they are preferred.
_SIZE_POWER = 0.75


class Features(NamedTuple):
    """`frames` has a row each for x, y, size and the angle in radians. `roots` has one for each keypoint."""

    frames: Array
    roots: Array


def local_features(grey: Array) -> Features:
    """The strongest keypoints. `roots` holds whole numbers up to 255 as `float32`: 255 × √share.

    Sources: Lowe's SIFT, and the RootSIFT of Arandjelović and Zisserman.
    """
    sift = cv2.SIFT.create(contrastThreshold=_CONTRAST, enable_precise_upscale=True)
    found, histograms = sift.detectAndCompute(grey, None)
    if not found:
        return Features(np.empty((4, 0)), np.empty((0, 128), np.float32))
    x, y, size, angle, response = np.array([(*p.pt, p.size, p.angle, p.response) for p in found]).T
    best = np.lexsort((angle, y, x, -response * size**_SIZE_POWER))[:MOST_KEYPOINTS]
    # OpenCV puts the middle of the first pixel at 0, and an outline puts its corner there.
    frames = np.stack([x + 0.5, y + 0.5, size, np.radians(angle)])[:, best]
    shares = histograms[best] / np.maximum(histograms[best].sum(axis=1, keepdims=True), 1)
    return Features(frames, np.rint(255 * np.sqrt(shares)))
