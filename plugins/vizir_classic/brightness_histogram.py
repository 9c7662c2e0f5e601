"""Brightness Histogram: the tones of a picture, for collections without colour."""

from typing import Literal

import numpy as np
lazy import cv2

from vizir.plugin import Array, Descriptor, Picture
from vizir_classic.histograms import rooted


def brightness_histogram(grey: Array, *, bins: int = 32) -> Array:
    """255 × √share of the pixels in each of `bins` equal ranges of grey, darkest first, as `uint8`.

    `grey` is `uint8` of shape (rows, columns).
    """
    return rooted(cv2.calcHist([grey], [0], None, [bins], [0, 256]))


class BrightnessHistogram(Descriptor):
    """How much of the picture has each tone, from black to white."""

    name = "brightness-histogram"
    is_histogram = True
    bins: Literal[8, 16, 32, 64, 128, 256] = 32

    dtype = np.uint8
    value_range = (0, 255)

    @property
    def length(self) -> int:
        return self.bins

    @property
    def typical_difference(self) -> float:
        return float(0.42 / np.sqrt(self.bins))

    def extract(self, picture: Picture, *_: object) -> Array:
        return brightness_histogram(picture.grey, bins=self.bins)
