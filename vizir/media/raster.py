"""From decoded pixels, as a file stores them, to an upright sRGB `Picture` of a given size."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor

import numpy as np
from PIL import Image

from vizir.media.color import to_srgb
from vizir.media.picture import Picture
from vizir.media.samples import IS_MASK, Levels, find_levels, high_byte

Box = tuple[int, int, int, int]
Size = tuple[int, int]

BACKGROUND = (255, 255, 255)

# Large pictures are turned, converted and reduced in strips, so the decoded pixels are never copied whole.
_STRIP_PIXELS = 2**19
# Pillow averages in fixed point, which darkens larger blocks.
_MAX_BLOCK = 128
_OPAQUE_MODES = {"1": "L", "L": "L", "CMYK": "CMYK"}
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# The orientations whose upright x, or y, runs against the stored axis that it comes from.
_X_REVERSED, _Y_REVERSED = (2, 3, 6, 7), (3, 4, 7, 8)


def upright_size(size: Size, orientation: int) -> Size:
    return (size[1], size[0]) if orientation >= 5 else size


@dataclass
class Raster:
    """A loaded image, `scale` times smaller than the full picture and not yet turned.

    `bits` is the depth of deep grey samples where the file states it, and `negative` says that 0 is white.
    """

    image: Image.Image
    orientation: int = 1
    scale: int = 1
    bits: int | None = None
    negative: bool = False

    def render(self, full: Size, crop: Box, size: Size) -> tuple[Picture, str | None]:
        """The part `crop` of the upright picture of size `full`, at `size`, and any note on its colours."""
        # Scaled JPEG decoding pads the stored right and bottom edges, which a turn may bring to the front.
        pad_x = -full[0] % self.scale if self.orientation in _X_REVERSED else 0
        pad_y = -full[1] % self.scale if self.orientation in _Y_REVERSED else 0
        left, right = (crop[0] + pad_x) / self.scale, (crop[2] + pad_x) / self.scale
        top, bottom = (crop[1] + pad_y) / self.scale, (crop[3] + pad_y) / self.scale
        box = floor(left), floor(top), ceil(right), ceil(bottom)

        # Averaging blocks is cheap. It stops at twice the size, so that the filter leaves no aliasing.
        factor = min(max(1, int(max(right - left, bottom - top) / max(size) / 2)), _MAX_BLOCK)
        exact = (left - box[0], top - box[1], right - box[0], bottom - box[1])
        resized = exact != (0, 0, *size)
        image = self._reduced(box, factor, premultiply=resized)
        if resized:
            x0, y0, x1, y1 = (edge / factor for edge in exact)
            image = image.resize(size, Image.Resampling.HAMMING, (x0, y0, x1, y1))
        picture, note = _flatten(image, self.image.info.get("icc_profile"))
        if IS_MASK in self.image.info:
            picture = Picture(picture.rgb, picture.rgb[..., 0] >= 128)
        return picture, note

    def _reduced(self, box: Box, factor: int, premultiply: bool) -> Image.Image:
        width, height = box[2] - box[0], box[3] - box[1]
        result, top = None, 0
        for strip in self._strips(box, factor):
            strip = self._eight_bit(strip)
            if premultiply and strip.mode == "RGBA":
                strip = strip.convert("RGBa")  # or hidden colour would bleed into the edges
            if factor > 1:
                strip = strip.reduce(factor)
            if result is None:
                if strip.height == ceil(height / factor):
                    return strip
                result = Image.new(strip.mode, (ceil(width / factor), ceil(height / factor)), None)
            result.paste(strip, (0, top))
            top += strip.height
        assert result is not None
        return result

    def _strips(self, box: Box, multiple: int = 1) -> Iterator[Image.Image]:
        """The upright `box` from top to bottom, in strips whose height is a multiple of `multiple`."""
        left, top, right, bottom = box
        rows = ceil(_STRIP_PIXELS / (right - left) / multiple) * multiple
        for row in range(top, bottom, rows):
            yield self._upright(left, row, right, min(row + rows, bottom))

    def _upright(self, left: int, top: int, right: int, bottom: int) -> Image.Image:
        width, height = upright_size(self.image.size, self.orientation)
        if self.orientation in _X_REVERSED:
            left, right = width - right, width - left
        if self.orientation in _Y_REVERSED:
            top, bottom = height - bottom, height - top
        stored = (top, left, bottom, right) if self.orientation >= 5 else (left, top, right, bottom)
        part = self.image if stored == (0, 0, *self.image.size) else self.image.crop(stored)
        return part.transpose(_TURNS[self.orientation]) if self.orientation in _TURNS else part

    def _eight_bit(self, strip: Image.Image) -> Image.Image:
        """The strip in mode L, RGB, RGBA or CMYK."""
        if strip.mode[0] in "IF":
            return self._deep_grey(strip)
        if strip.mode == "La":
            strip = strip.convert("LA")
        mode = "RGBA" if self._has_alpha else _OPAQUE_MODES.get(strip.mode, "RGB")
        return strip if strip.mode == mode else strip.convert(mode)

    def _deep_grey(self, strip: Image.Image) -> Image.Image:
        samples = np.asarray(strip)
        bits = self.bits or (16 if strip.mode.startswith("I;16") else None)
        grey = high_byte(samples, bits) if bits else self._levels.to_bytes(samples)
        if self.negative:
            grey = ~grey
        if (hidden := self.image.info.get("transparency")) is None:
            return Image.fromarray(grey)
        return Image.fromarray(np.dstack([grey, grey, grey, (samples != hidden) * np.uint8(255)]))

    @cached_property
    def _has_alpha(self) -> bool:
        return self.image.has_transparency_data

    @cached_property
    def _levels(self) -> Levels:
        whole = (0, 0, *upright_size(self.image.size, self.orientation))
        return find_levels(np.asarray(strip) for strip in self._strips(whole))


def _flatten(image: Image.Image, profile: object) -> tuple[Picture, str | None]:
    alpha = mask = None
    if image.mode in ("RGBA", "RGBa"):
        image = image.convert("RGBA") if image.mode == "RGBa" else image
        alpha, image = image.getchannel("A"), image.convert("RGB")
    image, note = to_srgb(image, profile)
    if alpha is not None and (opacity := np.asarray(alpha)).min() < 255:
        image = Image.composite(image, Image.new("RGB", image.size, BACKGROUND), alpha)
        mask = opacity >= 128 if opacity.min() < 128 else None
    return Picture(np.asarray(image), mask, mask_is_alpha=mask is not None), note
