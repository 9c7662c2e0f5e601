"""Homogeneous Texture: how coarse the texture is, and which way it runs."""

from functools import cache
from types import MappingProxyType
from typing import Any, Literal

import numpy as np
lazy import cv2

from vizir.plugin import Array, Descriptor, Kernel, Measure, Picture, Sketch, kernel, vector_at
from vizir_mpeg7 import tables
from vizir_mpeg7.fourier import OVERSAMPLING, PERIOD, SIDE, oversampled_spectrum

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
    patch = _resize(grey)
    places, fractions, angular, radial = _polar_grid()
    power = np.empty((_ANGLES, _RADII))
    _sample_power(oversampled_spectrum(patch).reshape(2, -1), places, fractions, power.reshape(-1))
    # The reference divides by one more radius than it sums over.
    samples = _ANGLES * (_RADII + 1)
    energy = (angular @ power @ radial).T.ravel() / samples
    squares = (angular**2 @ power**2 @ radial**2).T.ravel() / samples
    deviation = np.sqrt(np.maximum(squares - energy**2, 0))
    features = np.concatenate([np.ravel(cv2.meanStdDev(patch)), np.log1p(energy), np.log1p(deviation)])
    values: Array = ((features - _LOW) / (_HIGH - _LOW) * 255).clip(0, 255).astype(np.uint8)
    return values if layer == "full" else values[: _MOMENTS + _CHANNELS]


def _resize(grey: Array) -> Array:
    # OpenCV averages areas only when neither side grows, so growing is a step of its own.
    height, width = grey.shape
    shrunk = cv2.resize(grey, (min(width, SIDE), min(height, SIDE)), interpolation=cv2.INTER_AREA)
    return cv2.resize(shrunk, (SIDE, SIDE), interpolation=cv2.INTER_LINEAR)


@cache
def _polar_grid() -> tuple[Array, Array, Array, Array]:
    """Where the samples lie in the spectrum, and each channel's weights by angle and by radius."""
    degrees, radii = np.arange(_ANGLES), np.arange(1, _RADII + 1)
    across = np.outer(np.sin(np.radians(degrees)), OVERSAMPLING * radii).ravel()
    down = np.outer(np.cos(np.radians(degrees)), OVERSAMPLING * radii).ravel()
    places = (np.floor(down)[:, None] + [0, 1]) % PERIOD * (PERIOD // 2) + np.floor(across)[:, None]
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
        upper, lower = np.intp(places[sample, 0]), np.intp(places[sample, 1])
        across, down = fractions[sample, 0], fractions[sample, 1]
        squares = np.float32(0)
        for part in range(2):
            above = spectrum[part, upper] + across * (spectrum[part, upper + 1] - spectrum[part, upper])
            below = spectrum[part, lower] + across * (spectrum[part, lower + 1] - spectrum[part, lower])
            value = above + down * (below - above)
            squares += value * value
        power[sample] = squares


_ORIGINS = _LOW / _NORMS
_STEPS = (_HIGH - _LOW) / 255 / _NORMS


class TextureDistance(Measure):
    """The weighted sum of absolute differences.

    Subclasses take the smallest sum over several ways of pairing the channels of the two rows.
    """

    name = "mpeg7"
    turns = range(1)
    octaves = range(1)
    compared_bands = range(_BANDS)
    typical_by_layer = MappingProxyType({"base": 1.2, "full": 2.4})

    def prepare(self, descriptor: Descriptor, values: Array) -> Array:
        """For each pairing, the row that would match exactly and then the weights of its elements."""
        sources, factors, offsets = _pairings(self, values.size)
        return np.asarray(values[sources] * factors + offsets, np.float32)

    def pairing(self, length: int, turn: int, octave: int) -> Array:
        """For the matching row and the weights: the element that each comes from, a factor and an offset."""
        elements = np.arange(length)
        moments, channels = elements[:_MOMENTS], elements[_MOMENTS:].reshape(-1, _BANDS, _DIRECTIONS)
        bands = np.array(self.compared_bands)
        ours = np.append(moments, np.roll(channels, turn, axis=2)[:, bands - max(octave, 0)])
        theirs = np.append(moments, channels[:, bands - max(-octave, 0)])
        sources, factors, (offsets, weights) = pairing = np.zeros((3, 2, _lanes(length)))
        sources[0, theirs], factors[0, theirs] = ours, _STEPS[ours] / _STEPS[theirs]
        offsets[theirs] = (_ORIGINS[ours] - _ORIGINS[theirs]) / _STEPS[theirs]
        weights[theirs] = _WEIGHTS[np.append(moments, channels[:, bands])] * _STEPS[theirs]
        return pairing.reshape(3, -1)

    def kernel(self, descriptor: Descriptor) -> Kernel:
        lanes = _lanes(descriptor.length)

        @kernel(inline=True, reorder=True)
        def texture_distance(query: Array, row: Array) -> Any:
            values = vector_at(row, 0, lanes).astype(np.float32)
            smallest = np.float32(np.inf)
            for at in range(0, query.size, 2 * lanes):
                match, weights = vector_at(query, at, lanes), vector_at(query, at + lanes, lanes)
                smallest = min(smallest, ((match - values).abs() * weights).sum())
            return smallest

        return texture_distance

    def sketch(self, descriptor: Descriptor) -> Sketch | None:
        if len(self.turns) * len(self.octaves) > 1:
            return None
        length = descriptor.length
        weights = self.prepare(descriptor, np.zeros(length))[_lanes(length) :][:length]
        return Sketch.weighted(weights)._replace(example=lambda query: query[:length])

    def typical(self, descriptor: Any) -> float:
        return self.typical_by_layer[descriptor.layer]


@cache
def _pairings(measure: TextureDistance, length: int) -> tuple[Array, Array, Array]:
    """Kept, since re-ranking prepares a thousand rows for one query."""
    sources, factors, offsets = np.hstack(
        [measure.pairing(length, turn, octave) for turn in measure.turns for octave in measure.octaves]
    )
    return sources.astype(np.intp), factors, offsets


def _lanes(length: int) -> int:
    """Whole registers are much faster. The extra lanes read past the row, at worst into its padding."""
    return -(-length // 16) * 16


class RotationInvariantDistance(TextureDistance):
    """The smallest distance with one texture turned by any multiple of 30°."""

    name = "mpeg7-rotation"
    turns = range(_DIRECTIONS)
    typical_by_layer = MappingProxyType({"base": 1.1, "full": 2.2})


class ScaleInvariantDistance(TextureDistance):
    """The smallest distance over three bands, with either texture magnified by up to two octaves.

    Departure: in one direction the reference counts the mean and the standard deviation twice.
    """

    name = "mpeg7-scale"
    octaves = range(-2, 3)
    compared_bands = range(2, _BANDS)
    typical_by_layer = MappingProxyType({"base": 0.69, "full": 1.5})


class RotationScaleInvariantDistance(ScaleInvariantDistance):
    """The smallest distance with one texture both turned and magnified."""

    name = "mpeg7-rotation-scale"
    turns = range(_DIRECTIONS)
    typical_by_layer = MappingProxyType({"base": 0.62, "full": 1.3})


class HomogeneousTexture(Descriptor):
    """How coarse the texture is, and which way it runs."""

    name = "homogeneous-texture"
    layer: Literal["base", "full"] = "full"
    input: Literal["floor((R+G+B)/3)"] = "floor((R+G+B)/3)"

    dtype = np.uint8
    value_range = (0, 255)
    typical_difference = 0.085
    measures = (
        TextureDistance(),
        RotationInvariantDistance(),
        ScaleInvariantDistance(),
        RotationScaleInvariantDistance(),
    )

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
