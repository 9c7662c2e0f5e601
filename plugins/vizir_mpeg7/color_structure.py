"""Color Structure: which colours there are, and how scattered each is."""

from functools import cache
from typing import Any, Literal

import numpy as np

from vizir.plugin import (
    Array,
    Descriptor,
    Kernel,
    Measure,
    Picture,
    Sketch,
    counted_pixels,
    intrinsic,
    kernel,
    vector,
)
from vizir_mpeg7.hue import hexcone, quotient

_WINDOW = 8
_COLOURS = 256
_STRIP = 64  # Windows side by side, one for each bit of a word.
# The windows of a strip that hold a pixel, by its column in the strip.
_WINDOWS_HOLDING = np.array([(0xFF << x >> 7) % 2**_STRIP for x in range(_STRIP + _WINDOW - 1)], np.uint64)
# Hue levels, sum levels and first bin of the five HMMD subspaces, from the most colourful to grey.
_SUBSPACES = {
    256: ((16, 4, 0), (16, 4, 64), (16, 4, 128), (4, 8, 192), (1, 32, 224)),
    128: ((8, 4, 0), (8, 4, 32), (8, 4, 64), (4, 4, 96), (1, 16, 112)),
    64: ((8, 1, 0), (8, 2, 8), (4, 4, 24), (4, 4, 40), (1, 8, 56)),
    32: ((4, 1, 0), (4, 1, 4), (4, 4, 8), (4, 4, 8), (1, 8, 24)),
}
# The quantiser is a polyline through these shares of the windows and these values, rounded down.
_QUANTISER = (0, 1e-12, 0.037, 0.08, 0.195, 0.32, 1), (0, 1, 26, 46, 81, 116, 256)
# The median distance between unrelated photographs, by the number of bins.
_TYPICAL = {32: 6.6, 64: 8.5, 128: 10, 256: 13}


def color_structure(rgb: Array, *, bins: int = 64, mask: Array | None = None) -> Array:
    """For each HMMD colour, the share of all 8 × 8 windows that contain it, on a non-linear scale.

    `rgb` is `uint8` of shape (rows, columns, 3). From 2¹⁷ pixels up it is subsampled. The result is `bins`
    (32, 64, 128 or 256) `uint8` values from 0 to 255, the most colourful bins first and the greys last.
    With a `mask`, only the pixels on it count, and only the windows that hold one of them.

    Source: ISO/IEC 15938-3, as its reference software (XM) computes it.

    Departure: the reference crashes where a side is shorter than the window. Here the window shrinks to fit.
    """
    height, width = rgb.shape[:2]
    step = 1 << max(0, (height * width).bit_length() // 2 - 8)
    kept = np.s_[: max(1, height // step * step) : step, : max(1, width // step * step) : step]
    if step > 1 and (mask is None or mask[kept].any()):
        rgb, mask = rgb[kept].copy(), None if mask is None else mask[kept]
    colours = np.empty(rgb.shape[:2], np.uint8)
    _quantise_colours(rgb.reshape(-1), colours.reshape(-1))
    colours = _at_least_a_window(colours)
    if mask is None:
        windows = (colours.shape[0] - _WINDOW + 1) * (colours.shape[1] - _WINDOW + 1)
    else:
        mask = _at_least_a_window(mask).copy()
        windows = _windows_with_each(np.zeros_like(colours), mask)[0]
    counts = _windows_with_each(colours, mask)
    shares = np.bincount(_merged_bins(bins), counts) / windows
    values: Array = np.minimum(np.interp(shares, *_QUANTISER), 255)
    return values.astype(np.uint8)


def _at_least_a_window(plane: Array) -> Array:
    if min(plane.shape) >= _WINDOW:
        return plane
    return np.pad(plane, [(0, max(0, _WINDOW - side)) for side in plane.shape], "edge")


def _windows_with_each(colours: Array, mask: Array | None) -> Array:
    counts = np.zeros(_COLOURS, np.int64)
    _count_windows(colours, mask, np.zeros((_WINDOW, _COLOURS), np.uint64), counts)
    return counts


@kernel
def _quantise_colours(rgb: Array, colours: Array) -> None:
    """Each pixel's bin among 256. Branches stand in for `_SUBSPACES`, as a look-up would not vectorise."""
    for pixel in range(colours.size):
        largest, spread, hue = hexcone(rgb, pixel)
        if spread >= 110:
            least_spread, hues, sums, first = 110, 16, 4, 0
        elif spread >= 60:
            least_spread, hues, sums, first = 60, 16, 4, 64
        elif spread >= 20:
            least_spread, hues, sums, first = 20, 16, 4, 128
        elif spread >= 6:
            least_spread, hues, sums, first = 6, 4, 8, 192
        else:
            least_spread, hues, sums, first = 0, 1, 32, 224
        degrees = quotient(120 * hue + spread, 2 * spread)
        hue_level = quotient(degrees * hues, 360) & (hues - 1)
        above_least = largest - (spread >> 1) - (least_spread >> 1)
        sum_level = min(quotient(above_least * sums, 255 - least_spread), np.int32(sums - 1))
        colours[pixel] = first + hue_level * sums + sum_level


@kernel
def _count_windows(colours: Array, mask: Array | None, recent: Array, counts: Array) -> None:
    """Goes down one strip at a time. `recent` has a bit for each of its windows, by line and colour."""
    height, width = colours.shape
    for left in range(0, width - _WINDOW + 1, _STRIP):
        windows = min(_STRIP, width - _WINDOW + 1 - left)
        inside = ~np.uint64(0) >> np.uint64(_STRIP - windows)
        for y in range(height):
            line, newest = colours[y, left:], recent[y % _WINDOW]
            for colour in range(_COLOURS):
                newest[colour] = 0
            for x in range(windows + _WINDOW - 1):
                if mask is None or mask[y, left + x]:
                    newest[line[x]] |= _WINDOWS_HOLDING[x]
            if y >= _WINDOW - 1:
                _add_windows(recent.reshape(-1), inside, counts)


@kernel(inline=True)
def _add_windows(recent: Array, inside: np.uint64, counts: Array) -> None:
    for colour in range(_COLOURS):
        holding = np.uint64(0)
        for line in range(_WINDOW):
            holding |= recent[line * _COLOURS + colour]
        counts[colour] += _count_bits(holding & inside)


@intrinsic
def _count_bits(_: Any, word: Any) -> Any:
    from numba import types

    return types.int64(types.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@cache
def _merged_bins(bins: int) -> Array:
    """The bin among `bins` that each of the 256 is added to."""
    subspaces = zip(_SUBSPACES[_COLOURS], _SUBSPACES[bins], strict=True)
    return np.array(
        [
            first + hue * hues // all_hues * sums + level * sums // all_sums
            for (all_hues, all_sums, _), (hues, sums, first) in subspaces
            for hue in range(all_hues)
            for level in range(all_sums)
        ]
    )


@kernel(inline=True)
def _structure_distance(query: Array, row: Array) -> Any:
    x, y = vector(query), vector(row)
    return np.float32((x.maximum(y) - x.minimum(y)).sum()) * np.float32(1 / 255)


class StructureDistance(Measure):
    """The sum of absolute differences, divided by 255."""

    name = "mpeg7"

    def kernel(self, descriptor: Descriptor) -> Kernel:
        return _structure_distance

    def sketch(self, descriptor: Descriptor) -> Sketch:
        return Sketch.weighted(np.full(descriptor.length, 1 / 255))

    def typical(self, descriptor: Descriptor) -> float:
        return _TYPICAL[descriptor.length]


class ColorStructure(Descriptor):
    """Which colours there are, and whether each is scattered or in one piece."""

    name = "color-structure"
    is_histogram = True
    bins: Literal[32, 64, 128, 256] = 64

    dtype = np.uint8
    value_range = (0, 255)
    measures = (StructureDistance(),)

    @property
    def length(self) -> int:
        return self.bins

    @property
    def typical_difference(self) -> float:
        return _TYPICAL[self.bins] / self.bins

    def extract(self, picture: Picture, *_: object) -> Array:
        return color_structure(picture.rgb, bins=self.bins, mask=counted_pixels(picture))
