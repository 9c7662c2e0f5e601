"""Telling a shape from its background."""

import numpy as np
lazy import cv2

from vizir.arrays import Array
from vizir.kernels.jit import kernel

# Differences up to this many levels are taken for noise.
_NOISE = 20
# Soft edges and the ringing of JPEG are narrower than this, and the pale parts of a shape are wider.
_PALE_WIDTH = 5


def against_border(rgb: Array) -> Array:
    """Where the picture differs from the colour of its border. All false if it nowhere does."""
    background, spread = _border_colour(rgb)
    differences = np.empty(rgb.shape[:2], np.uint8)
    contrast = _differences(rgb.reshape(-1), background, differences.reshape(-1))
    # Half of the contrast is where an anti-aliased edge really lies.
    shape: Array = differences > max(contrast // 2, _NOISE)
    pale = (differences > min(2 * _NOISE + 3 * spread, 255)) & ~shape
    if pale.any():
        square = np.ones((_PALE_WIDTH, _PALE_WIDTH), np.uint8)
        shape |= cv2.morphologyEx(pale.view(np.uint8), cv2.MORPH_OPEN, square).view(bool)
    return shape


@kernel
def _border_colour(rgb: Array) -> tuple[tuple[int, int, int], int]:
    """The median colour of the border, and how many levels it scatters around that."""
    height, width, _ = rgb.shape
    counts = np.zeros((3, 256), np.int64)
    for channel in range(3):
        for y in (0, height - 1):
            for x in range(width):
                counts[channel, rgb[y, x, channel]] += 1
        for x in (0, width - 1):
            for y in range(height):
                counts[channel, rgb[y, x, channel]] += 1
            # A tightly cropped shape may take most of the border, but seldom its corners.
            for y in (0, height - 1):
                counts[channel, rgb[y, x, channel]] += height + width
    red, green, blue = _quantile(counts[0], 0.5), _quantile(counts[1], 0.5), _quantile(counts[2], 0.5)
    spread = 0
    for channel, median in enumerate((red, green, blue)):
        # A shape that touches the border widens one side only, and noise widens both.
        below, above = median - _quantile(counts[channel], 0.1), _quantile(counts[channel], 0.9) - median
        spread = max(spread, min(below, above))
    return (red, green, blue), spread


@kernel
def _quantile(counts: Array, share: float) -> int:
    level, left = 0, share * counts.sum() - counts[0]
    while left > 0:
        level += 1
        left -= counts[level]
    return level


@kernel
def _differences(rgb: Array, background: tuple[int, int, int], differences: Array) -> int:
    """Fills in each pixel's largest difference in a channel. Returns the mean of the large ones."""
    red, green, blue = np.uint8(background[0]), np.uint8(background[1]), np.uint8(background[2])
    largest = np.uint8(0)
    for pixel in range(differences.size):
        difference = max(
            _apart(rgb[3 * pixel], red), _apart(rgb[3 * pixel + 1], green), _apart(rgb[3 * pixel + 2], blue)
        )
        differences[pixel] = difference
        largest = max(largest, difference)
    half, total, count = np.uint8(largest // 2), 0, 0
    for pixel in range(differences.size):
        is_large = differences[pixel] >= half
        total += differences[pixel] if is_large else 0
        count += is_large
    return total // count


@kernel(inline=True)
def _apart(first: np.uint8, second: np.uint8) -> np.uint8:
    return np.uint8(max(first, second) - min(first, second))
