"""The one decoder of still pictures, for indexing, queries and thumbnails. docs/media.md has its rules."""

import operator
import os
import threading
from dataclasses import replace
from datetime import datetime

import numpy as np
from PIL import Image

from vizir.arrays import Array
from vizir.errors import InvalidArgumentError
from vizir.media.exif import Exif, read_exif
from vizir.media.files import decoding, open_data
from vizir.media.picture import Picture
from vizir.media.raster import Box, Raster, upright_size
from vizir.media.reading import DEFAULT_MAX_PIXELS, read_file
from vizir.media.samples import check_array, image_from_array
from vizir.media.sources import Loaded, Source, too_large


class Still:
    """A picture whose header has been read. `at` decodes it. Threads may share one.

    `width` and `height` are upright and at full size. `frames` counts frames or pages, of which the first
    is used. `damaged` and `notes` are final after the first `at`.
    """

    def __init__(self, source: Source, max_pixels: int) -> None:
        source.check_limit(source.scales[0], max_pixels)
        self.width, self.height = upright_size(source.size, source.orientation)
        self.format: str = source.format
        self.frames: int = source.frames
        self.taken: datetime | None = source.taken
        self._source = source
        self._max_pixels = max_pixels
        self._lock = threading.Lock()
        self._rasters: dict[int, Raster] = {}
        self._pictures: dict[tuple[int, Box], Picture] = {}

    @property
    def damaged(self) -> bool:
        return self._source.damaged

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self._source.notes)

    def at(self, size: int | None, crop: Box | None = None) -> Picture:
        """The picture with its long side at most `size`, never enlarged; `None` is full size.

        `crop` is left, top, right and bottom in upright full-size pixels, and is applied first.
        """
        box = (0, 0, self.width, self.height) if crop is None else self._checked(crop)
        long_side = max(box[2] - box[0], box[3] - box[1])
        if size is not None and (not isinstance(size, int | np.integer) or size < 1):
            raise InvalidArgumentError(f"a size is a whole number of pixels, at least 1, not {size!r}")
        key = (long_side if size is None else min(int(size), long_side), box)
        with self._lock:
            if key not in self._pictures:
                with decoding(self.format):
                    self._pictures[key] = self._render(*key)
            return self._pictures[key]

    def _render(self, size: int, box: Box) -> Picture:
        width, height = box[2] - box[0], box[3] - box[1]
        long_side = max(width, height)
        # The scale depends on the request alone, so earlier requests cannot change the pixels.
        scale = next(scale for scale in self._source.scales if size * scale <= long_side)
        if scale not in self._rasters:
            self._source.check_limit(scale, self._max_pixels)
            self._rasters[scale] = self._source.decode(scale)
        target = max(1, round(width * size / long_side)), max(1, round(height * size / long_side))
        picture, note = self._rasters[scale].render((self.width, self.height), box, target)
        if note:
            self._source.note(note)
        return picture

    def _checked(self, crop: Box) -> Box:
        try:
            left, top, right, bottom = map(operator.index, crop)
        except TypeError, ValueError:
            raise InvalidArgumentError(
                f"a crop is four whole numbers (left, top, right, bottom), not {crop!r}"
            ) from None
        if not (0 <= left < right <= self.width and 0 <= top < bottom <= self.height):
            raise InvalidArgumentError(
                f"the crop {left},{top},{right},{bottom} (left, top, right, bottom) is empty "
                f"or outside the picture, which is {self.width} × {self.height}"
            )
        return left, top, right, bottom


def open_still(
    source: str | os.PathLike[str] | os.PathLike[bytes] | bytes | Array | Image.Image,
    *,
    name: str = "",
    max_pixels: int = DEFAULT_MAX_PIXELS,
) -> Still:
    """Open a path, a file's content, an array (grey, RGB or RGBA) or a Pillow image.

    `name` is the file name that goes with content. `max_pixels` limits what decoding may allocate.
    Raises `MediaError`, `NotFoundError` or `InvalidArgumentError`, whose messages leave out the path.
    """
    if isinstance(source, str | os.PathLike):
        path = os.fsdecode(source)
        name = name or path
        source = read_file(path, name, max_pixels)
    if isinstance(source, bytes | bytearray | memoryview):
        return Still(open_data(bytes(source), name), max_pixels)
    if isinstance(source, np.ndarray):
        return Still(_from_array(source, max_pixels), max_pixels)
    if isinstance(source, Image.Image):
        return Still(_from_image(source, max_pixels), max_pixels)
    raise InvalidArgumentError(
        f"a picture is a path, bytes, an array or a Pillow image, not {type(source).__name__}"
    )


def _from_array(array: Array, max_pixels: int) -> Source:
    check_array(array)
    height, width = array.shape[:2]
    if width * height > max_pixels:
        raise too_large((width, height), max_pixels)
    with decoding("array"):
        return Loaded("array", image_from_array(np.asarray(array)), Exif())


def _from_image(image: Image.Image, max_pixels: int) -> Source:
    if not image.width * image.height:
        raise InvalidArgumentError("the Pillow image has no pixels")
    if image.width * image.height > max_pixels:
        raise too_large(image.size, max_pixels)
    format = image.format or "image"
    with decoding(format):
        copy = image.copy()
        exif = read_exif(image)
        if format == "TIFF":  # Pillow turns these as it loads them
            exif = replace(exif, orientation=1)
        return Loaded(format, copy, exif)
