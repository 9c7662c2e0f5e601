"""The `object` descriptor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy import cv2

from vizir.plugin import Array, Description, Descriptor, Match, NotApplicableError, Picture
from vizir_classic.objects.codebook import AXES, WORDS, shipped_codebook
from vizir_classic.objects.features import local_features
from vizir_classic.objects.keypoints import Keypoints
from vizir_classic.objects.locating import SURE, Location, locate_all, projected

_FEWEST_KEYPOINTS = 5


class Object(Descriptor):
    """The same object or scene from another angle, or the whole from a part. Best with re-ranking."""

    name = "object"
    length = WORDS * AXES
    dtype = np.int8
    value_range = (-127, 127)
    typical_difference = 0.047
    measures = ("squared-euclidean",)  # Rows are equally long, so this ranks as the cosine does.
    working_size = 512

    def extract(self, picture: Picture, *_: object) -> tuple[Array, bytes]:
        grey = picture.grey
        if (excess := max(grey.shape) / self.working_size) > 1:
            size = [max(1, round(side / excess)) for side in grey.shape[::-1]]
            grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
        frames, roots = local_features(grey)
        if len(roots) < _FEWEST_KEYPOINTS:
            raise NotApplicableError("The picture has too little detail to recognise an object by.")
        codebook, (height, width) = shipped_codebook(), grey.shape
        keypoints = Keypoints.of(width, height, codebook.signatures(roots).T, frames)
        return codebook.row(roots), keypoints.to_bytes()

    def verify(self, example: Description, candidates: Sequence[Description]) -> list[Match | None]:
        sought = Keypoints.from_bytes(example.payload)
        others = [Keypoints.from_bytes(candidate.payload) for candidate in candidates]
        return [
            location and _match(sought, other, location)
            for other, location in zip(others, locate_all(sought, others), strict=True)
        ]

    def to_dict(self, values: Array) -> dict[str, Any]:
        return {"words": values.reshape(WORDS, AXES).tolist()}


def _match(example: Keypoints, candidate: Keypoints, location: Location) -> Match:
    evidence = max(location.inliers - 4, 0)
    strength = evidence / (evidence + 20)
    corners = projected(example.corners, location.mapping) if location.inliers >= SURE else None
    if corners is None:
        return Match(strength)
    return Match(strength, tuple((x / candidate.width, y / candidate.height) for x, y in corners.tolist()))
