"""Tells copies of a picture, which a participant could not tell apart, by their thumbnails."""

from io import BytesIO

import numpy as np
lazy from PIL import Image

from vizir.arrays import Array

_SIDE = 48
# In levels of 255. Scaling or compressing a picture again stays within both.
_LARGEST_DIFFERENCE = 32
_MEAN_DIFFERENCE = 3


class Looks:
    def __init__(self) -> None:
        self._seen: list[Array] = []

    def add(self, thumbnail: bytes) -> bool:
        """False, and nothing is added, if it looks like an earlier one or cannot be shown."""
        try:
            with Image.open(BytesIO(thumbnail), formats=["JPEG"]) as picture:
                small = picture.convert("RGB").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
        except OSError, Image.DecompressionBombError:
            return False
        look = np.asarray(small, np.int16)
        differences = (np.abs(look - other) for other in self._seen)
        if any(d.max() <= _LARGEST_DIFFERENCE and d.mean() <= _MEAN_DIFFERENCE for d in differences):
            return False
        self._seen.append(look)
        return True
