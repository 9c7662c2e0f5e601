"""Homogeneous Texture: how coarse the texture is, and which way it runs."""

from functools import cache
from typing import Any, Literal

import numpy as np

from vizir.plugin import Array, Descriptor, Kernel, Measure, Picture, kernel, stack_array
from vizir_mpeg7 import tables

_SIDE = 128
_OVERSAMPLING = 3
_PERIOD = _OVERSAMPLING * _SIDE
_ANGLES = 180
_RADII = 63
_BANDS = 5
_DIRECTIONS = 6
_CHANNELS = _BANDS * _DIRECTIONS
_MOMENTS = 2  # The mean and the standard deviation, which start a row.

# For each element of a row: what 0 and 255 stand for, and its divisor and weight in a distance.
_LOW = np.r_[0, 1.309462, tables.ENERGY_MIN.flat, tables.DEVIATION_MIN.flat]
_HIGH = np.r_[255, 109.476530, tables.ENERGY_MAX.flat, tables.DEVIATION_MAX.flat]
_NORMS = np.r_[122.331353, 51.314701, tables.ENERGY_NORM.flat, tables.DEVIATION_NORM.flat]
_WEIGHTS = np.r_[0.28, 0.22, np.repeat([0.42, 1, 1, 0.08, 1, 0.32, 1, 1, 1, 1], _DIRECTIONS)]


def homogeneous_texture(grey: Array, *, layer: str = "full") -> Array:
    """The energy of 30 Gabor channels: 5 octaves of frequency by 6 directions.

    `grey` is `uint8` of shape (rows, columns). The result is 62 `uint8` values from 0 to 255: the mean, the
    standard deviation, 30 energies and their 30 deviations, which the "base" layer omits. Channel 6k + m has
    frequency band k, lowest first, and direction 30m°, where 0° answers to horizontal stripes.

    Source: ISO/IEC 15938-3, as its reference software (XM) computes it.

    Departures:
    - The whole picture is resized to 128 × 128. The reference reads only the top-left corner of that size,
      and refuses smaller pictures.
    - The spectrum is in single precision, which can move a value by 1.
    """
    import cv2

    patch = _resize(grey)
    places, fractions, angular, radial = _polar_grid()
    power = np.empty((_ANGLES, _RADII))
    _sample_power(_spectrum(patch).reshape(-1), places, fractions, power.reshape(-1))
    # The reference divides by one more radius than it sums over.
    samples = _ANGLES * (_RADII + 1)
    energy = (angular @ power @ radial).T.ravel() / samples
    squares = (angular**2 @ power**2 @ radial**2).T.ravel() / samples
    deviation = np.sqrt(np.maximum(squares - energy**2, 0))
    features = np.concatenate([np.ravel(cv2.meanStdDev(patch)), np.log1p(energy), np.log1p(deviation)])
    values: Array = ((features - _LOW) / (_HIGH - _LOW) * 255).clip(0, 255).astype(np.uint8)
    return values if layer == "full" else values[: _MOMENTS + _CHANNELS]


def _resize(grey: Array) -> Array:
    import cv2

    # OpenCV averages areas only when neither side grows, so growing is a step of its own.
    height, width = grey.shape
    shrunk = cv2.resize(grey, (min(width, _SIDE), min(height, _SIDE)), interpolation=cv2.INTER_AREA)
    return cv2.resize(shrunk, (_SIDE, _SIDE), interpolation=cv2.INTER_LINEAR)


def _spectrum(patch: Array) -> Array:
    """The oversampled transform about the centre, by horizontal and then vertical frequency.

    Only the lines that hold pixels, and then the horizontal frequencies that are sampled, are transformed.
    """
    import cv2

    lines = cv2.dft(_pad_about_centre(patch, np.float32), flags=cv2.DFT_ROWS | cv2.DFT_COMPLEX_OUTPUT)
    columns = _pad_about_centre(lines.view(np.complex64)[:, : _PERIOD // 2 - 1, 0].T, np.complex64)
    pairs = columns[..., None].view(np.float32)
    cv2.dft(pairs, pairs, flags=cv2.DFT_ROWS)
    return columns


def _pad_about_centre(lines: Array, dtype: type[np.generic]) -> Array:
    padded = np.zeros((len(lines), _PERIOD), dtype)
    padded[:, : _SIDE // 2], padded[:, -_SIDE // 2 :] = lines[:, _SIDE // 2 :], lines[:, : _SIDE // 2]
    return padded


@cache
def _polar_grid() -> tuple[Array, Array, Array, Array]:
    """Where the samples lie in the spectrum, and each channel's weights by angle and by radius."""
    degrees, radii = np.arange(_ANGLES), np.arange(1, _RADII + 1)
    across = np.outer(np.sin(np.radians(degrees)), _OVERSAMPLING * radii).ravel()
    down = np.outer(np.cos(np.radians(degrees)), _OVERSAMPLING * radii).ravel()
    places = np.floor(across)[:, None] * _PERIOD + (np.floor(down)[:, None] + [0, 1]) % _PERIOD
    fractions = np.stack([across % 1, down - np.floor(down)], axis=1)

    off_direction = (degrees + 90 - 30 * np.arange(_DIRECTIONS)[:, None]) % 180 - 89.5
    half_widths = 2.0 ** np.arange(_BANDS)
    off_centre = radii[:, None] - (3 * half_widths - 1.5)
    angular = 4 ** -((off_direction / 15) ** 2)
    radial = 4 ** -((off_centre / half_widths) ** 2) * radii[:, None] ** 2 / 16
    # Weights this small change nothing, and their squares would be slow subnormal numbers.
    radial[radial < 1e-30] = 0
    return places.astype(np.uint32), fractions.astype(np.float32), angular, radial


@kernel(reorder=True)
def _sample_power(spectrum: Array, places: Array, fractions: Array, power: Array) -> None:
    for sample in range(power.size):
        upper, lower = places[sample, 0], places[sample, 1]
        across, down = fractions[sample, 0], fractions[sample, 1]
        above = _blend(spectrum[upper], spectrum[np.uint32(upper + _PERIOD)], across)
        below = _blend(spectrum[lower], spectrum[np.uint32(lower + _PERIOD)], across)
        value = _blend(above, below, down)
        power[sample] = value.real * value.real + value.imag * value.imag


@kernel(inline=True, reorder=True)
def _blend(start: complex, end: complex, fraction: float) -> complex:
    step = end - start
    return start + complex(fraction * step.real, fraction * step.imag)


_STEPS = ((_HIGH - _LOW) / 255 / _NORMS).astype(np.float32)
_WEIGHTED_STEPS = (_WEIGHTS * _STEPS).astype(np.float32)


@kernel(inline=True, reorder=True)
def _texture_distance(query: Array, row: Array) -> Any:
    total = np.float32(0)
    for at in range(row.size):
        total += _WEIGHTED_STEPS[at] * abs(np.float32(query[at]) - np.float32(row[at]))
    return total


class TextureDistance(Measure):
    """The weighted sum of absolute differences."""

    name = "mpeg7"

    def kernel(self, descriptor: Descriptor) -> Kernel:
        return _texture_distance

    def typical(self, descriptor: Descriptor) -> float:
        return 4


class HomogeneousTexture(Descriptor):
    """How coarse the texture is, and which way it runs."""

    name = "homogeneous-texture"
    layer: Literal["base", "full"] = "full"
    input: Literal["floor((R+G+B)/3)"] = "floor((R+G+B)/3)"

    dtype = np.uint8
    value_range = (0, 255)
    measures = (TextureDistance(),)

    @property
    def length(self) -> int:
        return _MOMENTS + _CHANNELS * (2 if self.layer == "full" else 1)

    def extract(self, picture: Picture, *_: object) -> Array:
        return homogeneous_texture(picture.grey, layer=self.layer)

    def to_dict(self, values: Array) -> dict[str, Any]:
        average, deviation = values[:_MOMENTS].tolist()
        channels = values[_MOMENTS:].reshape(-1, _CHANNELS).tolist()
        named = dict(zip(("energy", "energy_deviation"), channels, strict=False))
        return {"average": average, "standard_deviation": deviation, **named}
