"""Bringing samples of any depth to 8 bits, by one rule for files and arrays."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from vizir.arrays import Array
from vizir.errors import InvalidArgumentError

# In the `info` of an image, or a text chunk of a PNG file: white is the object, as in a boolean array.
IS_MASK = "vizir:mask"


@dataclass(frozen=True)
class Levels:
    """The sample values that become black and white."""

    black: float
    white: float

    def to_bytes(self, samples: Array) -> Array:
        scaled = (samples.astype(np.float64) - self.black) * (255 / (self.white - self.black))
        # Only infinities lie outside the range.
        result: Array = np.rint(np.nan_to_num(scaled, copy=False).clip(0, 255)).astype(np.uint8)
        return result


def find_levels(parts: Iterable[Array]) -> Levels:
    """The range of float or wide integer samples, whose type does not state one."""
    low, high, whole, floating = 0.0, 0.0, True, False
    for part in parts:
        if floating := part.dtype.kind == "f":
            part = part[np.isfinite(part)]
            whole = whole and bool((part == np.rint(part)).all())
        low, high = min(low, float(part.min(initial=0))), max(high, float(part.max(initial=0)))
    if low == 0 and floating and high <= 1:
        return Levels(0, 1)
    if low == 0 and whole and high <= 255:
        return Levels(0, 255)
    return Levels(low, high)


def high_byte(samples: Array, bits: int = 16) -> Array:
    """What Pillow keeps of 16-bit colour, so grey is treated alike."""
    result: Array = (samples >> (bits - 8)).astype(np.uint8)
    return result


def check_array(array: Array) -> None:
    if not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4))) or not array.size:
        raise InvalidArgumentError(
            "a picture array has the shape (rows, columns) or (rows, columns, 1, 3 or 4) "
            f"and at least one pixel, not the shape {array.shape}"
        )
    if array.dtype.kind not in "buif":
        raise InvalidArgumentError(f"a picture array holds booleans, integers or floats, not {array.dtype}")


def image_from_array(array: Array) -> Image.Image:
    """An 8-bit copy of a grey, RGB or RGBA array. A grey one of booleans is marked as a mask."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim == 3 and array.shape[2] == 4:
        # Alpha has a range of its own, and colour that cannot be seen must not set the levels.
        alpha = _to_bytes(array[..., 3])
        colour = _to_bytes(np.where(alpha[..., None] > 0, array[..., :3], array.dtype.type(0)))
        return Image.fromarray(np.dstack([colour, alpha]))
    image = Image.fromarray(np.array(_to_bytes(array), order="C"))
    if array.dtype == bool and array.ndim == 2:
        image.info[IS_MASK] = "1"
    return image


def _to_bytes(samples: Array) -> Array:
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype.kind == "b":
        return np.where(samples, np.uint8(255), np.uint8(0))
    if samples.dtype.kind == "u" and samples.itemsize == 2:
        return high_byte(samples)
    parts = np.array_split(samples, min(len(samples), 1 + samples.size // 2**20))
    levels = find_levels(parts)
    return np.concatenate([levels.to_bytes(part) for part in parts])
