"""Micons: a video as a cube. The front is its first frame, and time runs into the depth."""

import numpy as np
lazy import cv2

from vizir.arrays import Array
from vizir.media.picture import Picture
from vizir.media.thumbnail import THUMBNAIL_SIZE, jpeg_of

DEPTH = 44  # Pixels, up and to the right.
_BACKGROUND = 128
_TOP_SHADE, _SIDE_SHADE = 0.9, 0.7
_BLACK = 24
_BRIGHTER = 1.02
_QUALITY = 85


def is_black(rgb: Array) -> bool:
    """A few bright pixels, such as a station's logo, do not count."""
    return bool(np.count_nonzero(rgb > _BLACK) <= rgb.size // 200)


class Micon:
    """Of evenly spaced frames, it keeps the first after any fade from black, and the later ones' edges."""

    def __init__(self) -> None:
        self._front: Array | None = None
        self._is_fading_in = False
        self._tops: list[Array] = []
        self._sides: list[Array] = []

    def add(self, picture: Picture) -> None:
        if self._front is None:
            self._is_fading_in = is_black(picture.rgb)
        elif self._is_fading_in and not is_black(self._front):
            self._is_fading_in = bool(picture.rgb.mean() > _BRIGHTER * self._front.mean())
        if self._front is None or (self._is_fading_in and not is_black(picture.rgb)):
            height, width = picture.rgb.shape[:2]
            ratio = (THUMBNAIL_SIZE - DEPTH) / max(width, height)
            self._front = cv2.resize(
                picture.rgb, (max(1, round(width * ratio)), max(1, round(height * ratio)))
            )
            self._tops, self._sides = [], []
        rgb = cv2.resize(picture.rgb, self._front.shape[1::-1])
        self._tops.append((rgb[0] * _TOP_SHADE).astype(np.uint8))
        self._sides.append((rgb[:, -1] * _SIDE_SHADE).astype(np.uint8))

    def __len__(self) -> int:
        return len(self._tops)

    def thin(self) -> None:
        """Forgets every other frame."""
        self._tops, self._sides = self._tops[::2], self._sides[::2]

    def jpeg(self) -> bytes:
        assert self._front is not None
        height, width = self._front.shape[:2]
        cube = np.full((height + DEPTH, width + DEPTH, 3), _BACKGROUND, np.uint8)
        for depth in range(1, DEPTH + 1):
            frame = (depth - 1) * len(self) // DEPTH
            cube[DEPTH - depth, depth : depth + width] = self._tops[frame]
            cube[DEPTH - depth : DEPTH - depth + height, width + depth - 1] = self._sides[frame]
        cube[DEPTH:, :width] = self._front
        return jpeg_of(cube, _QUALITY)
