"""The usual way to find an object: match its RootSIFT features with those of every picture."""

from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np

from vizir.arrays import Array

_KEYPOINTS, _RATIO, _CHECKED, _TOLERANCE = 500, 0.8, 20, 5.0


def matching_every_picture(files: Sequence[Path]) -> Callable[[int], Array]:
    """Extracts now. The function ranks all files for the one at a position."""
    sift, points, features = cv2.SIFT.create(_KEYPOINTS), [], []
    for file in files:
        grey = cv2.imread(file, cv2.IMREAD_GRAYSCALE)
        assert grey is not None
        found, histograms = sift.detectAndCompute(grey, None)
        points.append(np.array([keypoint.pt for keypoint in found], np.float32))
        features.append(np.sqrt(histograms / histograms.sum(axis=1, keepdims=True)))

    def rank(query: int) -> Array:
        pairs = [_mutual_matches(features[query], other) for other in features]
        scores = np.array([len(ours) for ours, _ in pairs], float)
        for other in np.argsort(-scores)[:_CHECKED]:
            ours, theirs = pairs[other]
            if len(ours) >= 4:
                fits = cv2.findHomography(points[query][ours], points[other][theirs], cv2.RANSAC, _TOLERANCE)[
                    1
                ]
                scores[other] = _KEYPOINTS * (1 + np.count_nonzero(fits))
        return np.argsort(-scores)

    return rank


def _mutual_matches(ours: Array, theirs: Array) -> tuple[Array, Array]:
    """By one matrix product, which leaves the peer no slower than it need be."""
    cosines, rows = ours @ theirs.T, np.arange(len(ours))
    nearest = cosines.argmax(axis=1)
    first = cosines[rows, nearest]
    is_mutual = first >= cosines.max(axis=0)[nearest]
    cosines[rows, nearest] = -1
    kept = is_mutual & (1 - first < _RATIO**2 * (1 - cosines.max(axis=1)))
    return rows[kept], nearest[kept]
