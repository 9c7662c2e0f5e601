"""Parts of a picture, to be described as pictures of their own."""

from dataclasses import dataclass, field

import numpy as np

from vizir.arrays import Array
from vizir.errors import InvalidArgumentError, NotApplicableError
from vizir.media.picture import Picture


@dataclass(frozen=True, eq=False)
class _Masked(Picture):
    """Only the pixels on `mask` are the picture's own. The others are fill."""

    uncut: Picture | None = field(default=None, repr=False)


def masked(picture: Picture, mask: Array) -> Picture:
    """The box around the mask. Pixels off the mask take the mean colour of those on it."""
    if not (isinstance(mask, np.ndarray) and mask.dtype == bool and mask.shape == picture.rgb.shape[:2]):
        raise InvalidArgumentError(
            f"A mask is a boolean array of the picture's shape, {picture.rgb.shape[:2]}."
        )
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not rows.size:
        raise NotApplicableError("The mask holds no pixel.")
    box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    rgb, inside = picture.rgb[box].copy(), mask[box]
    rgb[~inside] = rgb[inside].mean(axis=0).round()
    return _Masked(rgb, inside, uncut=Picture(picture.rgb, mask))


def counted_pixels(picture: Picture) -> Array | None:
    """Where a picture is described on a mask, that mask: the other pixels are fill. Otherwise `None`."""
    return picture.mask if isinstance(picture, _Masked) else None


def cropped(picture: Picture, left: float, top: float, right: float, bottom: float) -> Picture:
    """The rectangle between these fractions of the width and height. It has at least one pixel."""
    height, width = picture.rgb.shape[:2]
    box = _span(top, bottom, height), _span(left, right, width)
    if picture.mask is None:
        return Picture(picture.rgb[box])
    is_masked = isinstance(picture, _Masked) and picture.mask[box].any()
    return (_Masked if is_masked else Picture)(picture.rgb[box], picture.mask[box], picture.mask_is_alpha)


def located(picture: Picture, left: float, top: float, right: float, bottom: float, on_mask: bool) -> Picture:
    """A rectangle of the picture as it was before `masked` cut it, and of that only what is on the mask."""
    if isinstance(picture, _Masked):
        picture, on_mask = picture.uncut or picture, True
    part = cropped(picture, left, top, right, bottom)
    return masked(part, part.mask) if on_mask and part.mask is not None else part


def _span(start: float, end: float, size: int) -> slice:
    first = min(int(start * size + 0.5), size - 1)
    return slice(first, max(int(end * size + 0.5), first + 1))
