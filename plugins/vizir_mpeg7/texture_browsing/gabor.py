"""The responses to 24 Gabor filters, and the directions that stand out in them."""

import math

import numpy as np
lazy import cv2

from vizir.plugin import Array, kernel

SCALES, DIRECTIONS = 4, 6
_RADIUS = 40
_NEGLIGIBLE = 5.5  # Standard deviations from which a tap is below single precision.


def gabor_magnitudes(grey: Array) -> Array:
    """`float32` of shape (4 scales, 6 directions, rows, columns), the lowest frequency first."""
    # The filters sum to zero. Without its mean, a flat picture gives zeros rather than rounding noise.
    image = grey.astype(np.float32) - np.float32(round(grey.mean()))
    local_mean = cv2.blur(image, (2 * _RADIUS + 1,) * 2, borderType=cv2.BORDER_REFLECT)
    nothing = np.zeros_like(image)

    def filtered(down: Array, across: Array) -> Array:
        if min(abs(down).max(), abs(across).max()) < 1e-12:
            return nothing
        return cv2.sepFilter2D(image, -1, across, down, borderType=cv2.BORDER_REFLECT)

    magnitudes = np.empty((SCALES, DIRECTIONS, *grey.shape), np.float32)
    for scale in range(SCALES):
        for direction in range(DIRECTIONS // 2 + 1):
            angle = math.radians(30 * direction)
            down, across = _wave(scale, math.cos(angle)), _wave(scale, math.sin(angle))
            parts = [filtered(y, x) for y in (down.real, down.imag) for x in (across.real, across.imag)]
            offset = np.float32(down.real.sum() * across.real.sum())
            # The filter at 180° − α has the conjugate vertical factor, and so the same four parts.
            for each, sign in {-direction % DIRECTIONS: -1, direction: 1}.items():
                _combine(*parts, local_mean, offset, np.float32(sign), magnitudes[scale, each])
    return magnitudes


def _wave(scale: int, along: float) -> Array:
    """One factor of a filter, for an axis that has this share of its frequency."""
    size = 2 ** (SCALES - 1 - scale)
    sigma = 1.5 * size
    radius = min(_RADIUS, int(_NEGLIGIBLE * sigma))
    offsets = np.arange(-radius, radius + 1)
    exponent = -(offsets**2) / (2 * sigma**2) + 2j * np.pi * 0.4 / size * along * offsets
    wave: Array = math.sqrt(size / (2 * math.pi)) / sigma * np.exp(exponent)
    return wave


@kernel
def _combine(
    cos_cos: Array,
    cos_sin: Array,
    sin_cos: Array,
    sin_sin: Array,
    local_mean: Array,
    offset: float,
    sign: float,
    out: Array,
) -> None:
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            real = cos_cos[y, x] - sign * sin_sin[y, x] - offset * local_mean[y, x]
            imaginary = cos_sin[y, x] + sign * sin_cos[y, x]
            out[y, x] = np.sqrt(real * real + imaginary * imaginary)


def dominant_directions(magnitudes: Array) -> list[int]:
    """Up to two directions that peak at neighbouring scales, the one with more contrast first."""
    peaks = [_highest_peaks(_strong_pixels(scale.reshape(DIRECTIONS, -1)).tolist()) for scale in magnitudes]
    confirmed = [
        (-contrast, direction)
        for scale, found in enumerate(peaks)
        for direction, contrast in found.items()
        if any(direction in peaks[other] for other in (scale - 1, scale + 1) if 0 <= other < SCALES)
    ]
    return list(dict.fromkeys(direction for _, direction in sorted(confirmed, key=_later_first)))[:2]


def _later_first(peak: tuple[float, int]) -> tuple[float, int]:
    return peak[0], -peak[1]


@kernel(reorder=True)
def _strong_pixels(magnitudes: Array) -> Array:
    total = squares = 0.0
    for direction in range(DIRECTIONS):
        for pixel in range(magnitudes.shape[1]):
            value = np.float64(magnitudes[direction, pixel])
            total += value
            squares += value * value
    mean = total / magnitudes.size
    threshold = mean + math.sqrt(max(squares / magnitudes.size - mean * mean, 0.0))
    counts = np.empty(DIRECTIONS, np.int64)
    for direction in range(DIRECTIONS):
        count = 0
        for pixel in range(magnitudes.shape[1]):
            count += magnitudes[direction, pixel] > threshold
        counts[direction] = count
    return counts


def _highest_peaks(counts: list[int]) -> dict[int, float]:
    """The contrast of the two highest, by direction."""
    contrasts = {}
    for direction, count in enumerate(counts):
        excess = [count - counts[n] for n in (direction - 1, direction + 1) if 0 <= n < DIRECTIONS]
        if min(excess) >= (1 if len(excess) == 1 else 0):
            contrasts[direction] = sum(excess) / len(excess)
    return {n: contrasts[n] for n in sorted(contrasts, key=lambda n: (counts[n], n))[-2:]}
