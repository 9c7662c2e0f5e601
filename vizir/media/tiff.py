"""TIFF: a container for scans, scientific samples and camera RAW."""

from dataclasses import replace
from math import prod
from typing import IO

import numpy as np
from PIL import Image, ImageFile, TiffImagePlugin
from PIL.TiffImagePlugin import (
    BITSPERSAMPLE,
    IMAGELENGTH,
    IMAGEWIDTH,
    PHOTOMETRIC_INTERPRETATION,
    SAMPLEFORMAT,
    SAMPLESPERPIXEL,
    SUBIFD,
    ImageFileDirectory_v2,
)
lazy import cv2

from vizir.errors import MediaError
from vizir.media.exif import Exif, read_exif
from vizir.media.formats import TIFF
from vizir.media.pillow_limit import allowing_pixels
from vizir.media.quiet import quiet_opencv, quiet_tiff
from vizir.media.raster import Raster, Size
from vizir.media.samples import image_from_array
from vizir.media.sources import Content, Encoded, Source

_SUBFILE_TYPE, _DNG_VERSION = 254, 50706
_THUMBNAIL, _FLOAT, _WHITE_IS_ZERO = 1, 3, 0


def first_directory(stream: IO[bytes]) -> ImageFileDirectory_v2:
    head = stream.read(8)
    tags = ImageFileDirectory_v2(head + stream.read(8) if head[2] == ord("+") else head)
    stream.seek(tags.next)
    tags.load(stream)
    return tags


def stored_size(tags: ImageFileDirectory_v2) -> Size:
    return int(tags[IMAGEWIDTH]), int(tags[IMAGELENGTH])


def holds_raw(tags: ImageFileDirectory_v2) -> bool:
    """Whether the first picture is only a thumbnail of sensor data."""
    return _DNG_VERSION in tags or (SUBIFD in tags and tags.get(_SUBFILE_TYPE) == _THUMBNAIL)


def open_tiff(data: bytes, tags: ImageFileDirectory_v2) -> Source:
    floating = _FLOAT in tags.get(SAMPLEFORMAT, ())
    if floating and (tags.get(SAMPLESPERPIXEL, 1) > 1 or tags[BITSPERSAMPLE][0] != 32):
        return _FloatTiff(data, tags)
    with quiet_tiff(), allowing_pixels(prod(stored_size(tags))):
        return _Tiff(TIFF, data)


class _Tiff(Encoded):
    def decode(self, scale: int) -> Raster:
        with quiet_tiff():
            raster = super().decode(scale)
        if not raster.image.mode.startswith("I;16"):
            return raster
        negative = self._tags.get(PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO
        return replace(raster, bits=self._tags[BITSPERSAMPLE][0], negative=negative)

    def _inspect(self, image: ImageFile.ImageFile) -> None:
        super()._inspect(image)
        assert isinstance(image, TiffImagePlugin.TiffImageFile)
        self._tags = image.tag_v2
        self.size = stored_size(self._tags)

    def _prepare(self, image: ImageFile.ImageFile, scale: int) -> None:
        # Left alone, Pillow would turn a second copy of the pixels, and fail on broken EXIF.
        image._size = self.size
        image.load_end = lambda: None  # type: ignore[method-assign]


class _FloatTiff(Source):
    """Colour or double-precision floats, which Pillow has no mode for."""

    def __init__(self, data: bytes, tags: ImageFileDirectory_v2) -> None:
        super().__init__(TIFF.name, stored_size(tags), replace(container_exif(data), broken=False))
        self._data = data
        self._profile = tags.get(TiffImagePlugin.ICCPROFILE)
        seen = {tags.offset}
        stream = Content(data)
        while tags.next and tags.next not in seen:
            seen.add(tags.next)
            stream.seek(tags.next)
            tags.load(stream)
        self.frames = len(seen)

    def decode(self, scale: int) -> Raster:
        with quiet_opencv():
            samples = cv2.imdecode(np.frombuffer(self._data, np.uint8), cv2.IMREAD_UNCHANGED)
        if samples is None:
            raise MediaError("the TIFF data is corrupt, or its kind of float samples is not supported")
        if samples.ndim == 3:
            samples[..., [0, 2]] = samples[..., [2, 0]]
        image = image_from_array(samples)
        image.info["icc_profile"] = self._profile
        return Raster(image)  # OpenCV has turned it


def container_exif(data: bytes) -> Exif:
    """A TIFF file has the same layout as a block of EXIF data."""
    holder = Image.Image()
    holder.info["exif"] = data
    return read_exif(holder)
