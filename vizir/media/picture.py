"""What a descriptor is given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vizir.arrays import Array
from vizir.errors import NotApplicableError
from vizir.kernels.jit import kernel
from vizir.media.foreground import against_border


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright 8-bit sRGB pixels. Descriptors share one picture, so they must not change it.

    `rgb` is a C-contiguous, read-only `uint8` array of shape (rows, columns, 3). `mask` is `None` or a
    boolean array of shape (rows, columns) that is true on the object. `mask_is_alpha` says that it comes
    from transparency, where otherwise it was given.
    """

    rgb: Array
    mask: Array | None = None
    mask_is_alpha: bool = False

    def __post_init__(self) -> None:
        # One array type also means one compiled version of every kernel.
        object.__setattr__(self, "rgb", _read_only(self.rgb))
        if self.mask is not None:
            object.__setattr__(self, "mask", _read_only(self.mask))

    @classmethod
    def of_mask(cls, mask: Array) -> Picture:
        """White on black, with that mask."""
        rgb = np.empty((*mask.shape, 3), np.uint8)
        _paint_white(_read_only(mask).reshape(-1), rgb.reshape(-1))
        return cls(rgb, mask)

    @cached_property
    def grey(self) -> Array:
        """⌊(R + G + B) / 3⌋, as MPEG-7 defines it."""
        grey = np.empty(self.rgb.shape[:2], np.uint8)
        _average_channels(self.rgb.reshape(-1), grey.reshape(-1))
        return _read_only(grey)

    @cached_property
    def _foreground(self) -> Array:
        return _read_only(against_border(self.rgb)) if self.mask is None else self.mask


def foreground(picture: Picture) -> Array:
    """The shape in a picture, as a read-only boolean array: its mask, or else what differs from its border.

    Raises `NotApplicableError` if there is none.
    """
    if not picture._foreground.any():
        raise NotApplicableError("The picture shows no shape against a background.")
    return picture._foreground


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture of a shot, with its presentation time in seconds."""

    picture: Picture
    time: float


def _read_only(array: Array) -> Array:
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@kernel
def _paint_white(mask: Array, rgb: Array) -> None:
    for pixel in range(mask.size):
        rgb[3 * pixel] = rgb[3 * pixel + 1] = rgb[3 * pixel + 2] = 255 if mask[pixel] else 0


@kernel
def _average_channels(rgb: Array, grey: Array) -> None:
    for pixel in range(grey.size):
        total = np.uint16(rgb[3 * pixel] + rgb[3 * pixel + 1] + rgb[3 * pixel + 2])
        grey[pixel] = total // np.uint16(3)
