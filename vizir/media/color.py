"""Converting colours to sRGB through an embedded profile."""

from collections.abc import Callable
from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image
lazy from PIL import ImageCms

Conversion = Callable[[Image.Image], Image.Image]

_MODES = {b"RGB ": "RGB", b"GRAY": "L", b"CMYK": "CMYK"}


def to_srgb(image: Image.Image, profile: object) -> tuple[Image.Image, str | None]:
    """An L, RGB or CMYK image in sRGB, and a note if its colours are only approximate."""
    if not profile:
        note = "CMYK without a colour profile: colours are approximate" if image.mode == "CMYK" else None
        return _plain(image), note
    if isinstance(profile, bytes) and (mode := _MODES.get(profile[16:20])):
        # Grey pixels may come with an RGB profile, and grey with alpha arrives here as RGB.
        fits = (mode == "CMYK") == (image.mode == "CMYK") and (mode != "L" or _is_grey(image))
        if fits and (conversion := _conversion(profile, mode)):
            return conversion(image if image.mode == mode else image.convert(mode)), None
    return _plain(image), "the colour profile is unusable: colours are approximate"


def _plain(image: Image.Image) -> Image.Image:
    return image if image.mode == "RGB" else image.convert("RGB")


def _is_grey(image: Image.Image) -> bool:
    return image.mode == "L" or not np.ptp(np.asarray(image), axis=2).any()


# A collection has few distinct profiles, and building a transform costs more than applying it.
@lru_cache(maxsize=16)
def _conversion(profile: bytes, mode: str) -> Conversion | None:
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(BytesIO(profile)), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except OSError, ImageCms.PyCMSError:
        return None

    def convert(image: Image.Image) -> Image.Image:
        # Not `transform.apply`, which also serialises the shared output profile on every call.
        result = Image.new("RGB", image.size)
        transform.transform.apply(image.getim(), result.getim())
        return result

    # Most profiles are sRGB under some name. Leaving those pixels alone is faster, and exact.
    lattice = np.indices((16, 16, 16), np.uint8).reshape(3, 64, 64).transpose(1, 2, 0) * np.uint8(17)
    probe = Image.fromarray(lattice).convert(mode)
    change = np.asarray(convert(probe), np.int16) - np.asarray(_plain(probe))
    return _plain if np.abs(change).max() <= 1 else convert
