"""Finds where one picture lies in others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy import cv2

from vizir.plugin import Array
from vizir_classic.objects.keypoints import Keypoints
from vizir_classic.objects.pairing import agreeing_pairs

_FEWEST_PAIRS = 5
SURE = 10  # Inliers that chance does not give.
_FEWEST_FOR_PERSPECTIVE = 12
_TOLERANCE = 4.0  # Pixels.
_WITNESSES = 2
# The first candidates always get a full check. The rest must pass a glance with the strongest keypoints.
_LIKELY = 30
_GLANCE_KEYPOINTS, _GLANCE_PAIRS = 192, 3
_HEARSAY = 0.8  # What an inlier counts through a witness.
_COPY = 0.6  # A candidate that has this share of the example's keypoints would find nothing new.
_LONGEST_STRETCH = 5.0


class Location(NamedTuple):
    """`mapping` is the homography from the example to the candidate. `points` are its inliers there."""

    inliers: float
    mapping: Array
    points: Array


def locate_all(example: Keypoints, candidates: Sequence[Keypoints]) -> list[Location | None]:
    """The best matches then look for the object in turn (the query expansion of Chum and others).

    Two poor views of an object often have too little in common, while both match a good one.
    """
    strongest = example.only(np.arange(example.frames.shape[1]) < _GLANCE_KEYPOINTS)
    found = [
        locate(example, candidate)
        if place < _LIKELY or len(_pairs(strongest, candidate)) >= _GLANCE_PAIRS
        else None
        for place, candidate in enumerate(candidates)
    ]
    sure = [
        (place, location)
        for place, location in enumerate(found)
        if location and SURE <= location.inliers < _COPY * example.frames.shape[1]
    ]
    for place, link in sorted(sure, key=lambda entry: -entry[1].inliers)[:_WITNESSES]:
        witness = _shared_part(candidates[place], link)
        for other, (candidate, direct) in enumerate(zip(candidates, found, strict=True)):
            is_in_doubt = direct.inliers < 2 * SURE if direct else other < _LIKELY
            if is_in_doubt and other != place and (onward := locate(witness, candidate)):
                inliers = _HEARSAY * min(link.inliers, onward.inliers)
                if not direct or inliers > direct.inliers:
                    found[other] = Location(inliers, onward.mapping @ link.mapping, onward.points)
    return found


def locate(example: Keypoints, candidate: Keypoints) -> Location | None:
    pairs = _pairs(example, candidate)
    return _fitted(pairs[:, :2].copy(), pairs[:, 2:].copy()) if len(pairs) >= _FEWEST_PAIRS else None


def projected(points: Array, mapping: Array) -> Array | None:
    """`None` if some lie beyond the horizon."""
    mapped = points @ mapping[:, :2].T + mapping[:, 2]
    return mapped[:, :2] / mapped[:, 2:] if (mapped[:, 2] > 1e-3).all() else None


def _pairs(example: Keypoints, candidate: Keypoints) -> Array:
    return np.asarray(
        agreeing_pairs(example.signatures, example.frames, candidate.signatures, candidate.frames)
    )


def _fitted(ours: Array, theirs: Array) -> Location | None:
    if len(ours) >= _FEWEST_FOR_PERSPECTIVE:
        mapping, fits = cv2.findHomography(ours, theirs, cv2.RANSAC, _TOLERANCE, maxIters=200)
    else:
        affine, fits = cv2.estimateAffine2D(ours, theirs, ransacReprojThreshold=_TOLERANCE, maxIters=50)
        mapping = None if affine is None else np.vstack([affine, (0, 0, 1)])
    if mapping is None or (inliers := int(np.count_nonzero(fits))) < _FEWEST_PAIRS:
        return None
    kept = np.flatnonzero(fits)
    return Location(inliers, mapping, theirs[kept]) if _is_a_view(mapping, ours[kept].mean(axis=0)) else None


def _is_a_view(mapping: Array, point: Array) -> bool:
    """Around this point it neither mirrors nor flattens the picture, which no camera would."""
    x, y, depth = mapping @ (*point, 1)
    slope = depth * mapping[:2, :2] - np.outer((x, y), mapping[2, :2])
    area = slope[0, 0] * slope[1, 1] - slope[0, 1] * slope[1, 0]
    return bool(area * (_LONGEST_STRETCH + 1 / _LONGEST_STRETCH) > (slope * slope).sum())


def _shared_part(witness: Keypoints, link: Location) -> Keypoints:
    """What lies around the object in the witness must not bring in matches of its own."""
    low, high = link.points.min(axis=0), link.points.max(axis=0)
    return witness.only(((low <= witness.places) & (high >= witness.places)).all(axis=1))
