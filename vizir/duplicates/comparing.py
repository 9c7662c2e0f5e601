"""Decides from two previews whether their pictures are copies."""

from typing import NamedTuple

import cv2
import numpy as np

from vizir.arrays import Array
from vizir.duplicates.fingerprints import shrunk, turn

MOST_DIFFERENCE = 0.75
DOUBTFUL_UP_TO = 2.5  # Thumbnails may exaggerate this much.

_STRETCH = 0.02  # By which proportions may differ, beyond the rounding of a side.
_FINEST, _COARSEST = 160, 16  # The long side at which pictures are compared.
_BLUR = 0.8
_WINDOW, _CHROMA_WINDOW = (7, 7), (5, 5)
_NOISE, _CHROMA_NOISE = 8.0, 24.0  # Levels that count as contrast even where there is none.


class Preview(NamedTuple):
    """A small picture, with the size of its original."""

    bgr: Array
    width: int
    height: int

    def turned(self, number: int) -> Preview:
        size = (self.height, self.width) if number % 2 else (self.width, self.height)
        return Preview(np.ascontiguousarray(turn(self.bgr, number)), *size)


def difference(one: Preview, other: Preview) -> float:
    """The largest difference in any small window, as a share of the contrast there.

    Compression errs a little everywhere, and most where contrast is high. Another word, mark or face errs
    in one place by as much as the contrast, which a mean over the picture would hide.
    """
    small, large = sorted((one, other), key=lambda preview: preview.width * preview.height)
    stretch = abs(np.log(small.width * large.height / (small.height * large.width)))
    if stretch > _STRETCH + 1 / min(small.width, small.height):
        return np.inf
    # At half the size of the smaller picture, most traces of its compression are gone.
    long_side = max(small.width, small.height)
    scale = np.clip(long_side / 2, _COARSEST, _FINEST) / long_side
    width, height = (max(2, round(side * scale)) for side in (small.width, small.height))
    first, second = (
        cv2.cvtColor(shrunk(preview.bgr, width, height), cv2.COLOR_BGR2YCrCb).astype(np.float32)
        for preview in (one, other)
    )
    luma = _worst_window(first[..., 0], second[..., 0], _WINDOW, _NOISE)
    first, second = (shrunk(pixels, width // 2, height // 2)[..., 1:] for pixels in (first, second))
    return max(luma, _worst_window(first, second, _CHROMA_WINDOW, _CHROMA_NOISE))


def _worst_window(first: Array, second: Array, window: tuple[int, int], noise: float) -> float:
    first, second = (cv2.GaussianBlur(pixels, (5, 5), _BLUR) for pixels in (first, second))
    mean = (first + second) / 2
    variance = cv2.blur(mean**2, window) - cv2.blur(mean, window) ** 2
    return float(np.sqrt(np.max(cv2.blur((first - second) ** 2, window) / (variance + noise**2))))
