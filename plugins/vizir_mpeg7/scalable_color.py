"""Scalable Color: a colour histogram that can be cut short."""

from functools import cache
from typing import Any, Literal

import numpy as np

from vizir.plugin import Array, Descriptor, Kernel, Measure, Picture, Sketch, kernel, vector
from vizir_mpeg7.hue import hexcone, quotient
from vizir_mpeg7.pixels import own_pixels
from vizir_mpeg7.tables import HAAR_BITS, HAAR_OFFSETS

_BINS = 256
_TALLIES = 4
# The 11-bit shares at which the 4-bit value steps up.
_STEPS = np.array([1, 3, 10, 22, 41, 67, 102, 145, 198, 262, 336, 422, 520, 630, 753])
_HAAR_STRIDES = (1, 16, 64, 2, 32, 128, 4, 8)
# The median distance between unrelated photographs, by bit planes discarded and by coefficients.
_TYPICAL = {
    0: {16: 430, 32: 530, 64: 640, 128: 750, 256: 850},
    1: {16: 210, 32: 260, 64: 310, 128: 350, 256: 380},
    2: {16: 100, 32: 120, 64: 140, 128: 160, 256: 190},
    3: {16: 48, 32: 56, 64: 63, 128: 78, 256: 110},
    4: {16: 21, 32: 25, 64: 36, 128: 56, 256: 90},
    6: {16: 6, 32: 11, 64: 22, 128: 42, 256: 76},
    8: {16: 6, 32: 11, 64: 22, 128: 42, 256: 76},
}


def scalable_color(rgb: Array, *, coefficients: int = 64, bitplanes_discarded: int = 0) -> Array:
    """The Haar transform of a histogram with 16 hues, 4 saturations and 4 values, coarsest first.

    `rgb` is `uint8` with red, green and blue on its last axis.
    The result is `coefficients` (16, 32, 64, 128 or 256)
    `int16` values from −255 to 255. Each discarded bit plane halves them. Where only the sign would be
    left, the value is 0 for negative and 1 otherwise.

    Source: ISO/IEC 15938-3, as its reference software (XM) computes it. There are no departures.
    """
    return haar_coefficients(colour_histogram(rgb), coefficients, bitplanes_discarded)


def colour_histogram(rgb: Array) -> Array:
    """The share of the pixels in each of the 256 bins, from 0 to 2047."""
    colours = np.empty(rgb.size // 3, np.uint8)
    tallies = np.zeros((_TALLIES, _BINS), np.int64)
    _quantise_colours(rgb.reshape(-1), colours)
    _tally(colours, tallies)
    shares: Array = np.trunc(2047 * tallies.sum(axis=0) / colours.size + 0.49999)
    return shares


def haar_coefficients(shares: Array, coefficients: int, bitplanes_discarded: int) -> Array:
    histogram = _STEPS.searchsorted(shares, "right")
    _haar_transform(histogram)
    bits = HAAR_BITS[:coefficients]
    largest = (1 << bits - 1) - 1
    values = (histogram[_coarsest_first()] - HAAR_OFFSETS)[:coefficients].clip(-largest, largest)
    if bitplanes_discarded:
        values = np.where(bits - bitplanes_discarded >= 2, values / 2**bitplanes_discarded, values >= 0)
    return np.asarray(values, np.int16)


@kernel
def _quantise_colours(rgb: Array, colours: Array) -> None:
    for pixel in range(colours.size):
        value, spread, hue = hexcone(rgb, pixel)
        saturation_level = quotient(255 * spread, 64 * value)
        hue_level = quotient(255 * hue, 6 * 16 * spread)
        colours[pixel] = 64 * (value >> 6) + 16 * saturation_level + hue_level


@kernel
def _tally(colours: Array, tallies: Array) -> None:
    # Neighbours often share a bin. With tallies of their own they do not wait for each other.
    rounds = colours.size // _TALLIES
    for turn in range(rounds):
        for tally in range(_TALLIES):
            tallies[tally, colours[_TALLIES * turn + tally]] += 1
    for pixel in range(_TALLIES * rounds, colours.size):
        tallies[0, colours[pixel]] += 1


@kernel
def _haar_transform(bins: Array) -> None:
    used = 0
    for stride in _HAAR_STRIDES:
        used |= stride
        for at in range(_BINS):
            if not at & used:
                low, high = bins[at], bins[at + stride]
                bins[at], bins[at + stride] = low + high, high - low


@cache
def _coarsest_first() -> Array:
    """What the first four passes leave as sums, then the differences of the fourth pass back to the first."""
    groups = np.select([np.arange(_BINS) & stride > 0 for stride in _HAAR_STRIDES[:4]], [4, 3, 2, 1])
    return np.argsort(groups, kind="stable")


@kernel(inline=True)
def _scalable_distance(query: Array, row: Array) -> Any:
    return np.float32((vector(query) - vector(row)).abs().sum())


class ScalableDistance(Measure):
    """The sum of absolute differences between the signed coefficients."""

    name = "mpeg7"

    def kernel(self, descriptor: Descriptor) -> Kernel:
        return _scalable_distance

    def sketch(self, descriptor: Descriptor) -> Sketch:
        return Sketch.weighted(np.ones(descriptor.length), -128, 127)

    def typical(self, descriptor: Any) -> float:
        return _TYPICAL[descriptor.bitplanes_discarded][descriptor.coefficients]


class ScalableColor(Descriptor):
    """Which colours there are, and how much of each."""

    name = "scalable-color"
    is_histogram = True
    coefficients: Literal[16, 32, 64, 128, 256] = 64
    bitplanes_discarded: Literal[0, 1, 2, 3, 4, 6, 8] = 0

    dtype = np.int16
    measures = (ScalableDistance(),)

    @property
    def length(self) -> int:
        return self.coefficients

    @property
    def value_range(self) -> tuple[float, float]:
        largest = 255 >> self.bitplanes_discarded
        return -largest, max(largest, 1)

    @property
    def typical_difference(self) -> float:
        low, high = self.value_range
        return _TYPICAL[self.bitplanes_discarded][self.coefficients] / self.coefficients / (high - low)

    def extract(self, picture: Picture, *_: object) -> Array:
        return scalable_color(
            own_pixels(picture), coefficients=self.coefficients, bitplanes_discarded=self.bitplanes_discarded
        )
