"""Where a still's pixels come from: memory, or a file that Pillow reads."""

from abc import ABC, abstractmethod
from contextlib import suppress
from importlib import import_module
from io import BytesIO
from math import ceil, prod
from typing import IO

from PIL import Image, ImageFile

from vizir.errors import MediaError, SkippedMediaError
from vizir.media.exif import Exif, read_exif
from vizir.media.formats import Format
from vizir.media.pillow_limit import allowing_pixels
from vizir.media.raster import Raster, Size, upright_size

INCOMPLETE = "the file is cut off or corrupt: part of the picture may be missing"

_FIRST_ROWS = 24


class Content(BytesIO):
    """A file's bytes, to be read. Pillow asks for a buffer to learn their length, which would copy them."""

    def getbuffer(self) -> memoryview:
        return memoryview(self.getvalue())


class Source(ABC):
    """What a header tells, and a way to get the pixels. `size` is as stored, before `orientation`."""

    #: The reductions that decoding can make, largest first.
    scales: tuple[int, ...] = (1,)

    def __init__(self, format: str, size: Size, exif: Exif, frames: int = 1) -> None:
        self.format = format
        self.size = size
        self.orientation = exif.orientation
        self.taken = exif.taken
        self.frames = frames
        self.damaged = False
        self.notes = ["the EXIF data is broken"] if exif.broken else []

    @abstractmethod
    def decode(self, scale: int) -> Raster: ...

    def allocated_pixels(self, scale: int) -> int:
        return ceil(self.size[0] / scale) * ceil(self.size[1] / scale)

    def check_limit(self, scale: int, max_pixels: int) -> None:
        if self.allocated_pixels(scale) > max_pixels:
            raise too_large(upright_size(self.size, self.orientation), max_pixels)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def flag_damage(self, text: str) -> None:
        self.damaged = True
        self.note(text)


def too_large(size: Size, max_pixels: int) -> SkippedMediaError:
    return SkippedMediaError(f"{size[0]} × {size[1]} pixels is over the limit of {max_pixels:,}")


class Loaded(Source):
    """Pixels that are already in memory."""

    def __init__(self, format: str, image: Image.Image, exif: Exif, frames: int = 1) -> None:
        super().__init__(format, image.size, exif, frames)
        self._image = image

    def decode(self, scale: int) -> Raster:
        return Raster(self._image, self.orientation)


class Encoded(Source):
    """The first frame of a file. Subclasses add what is particular to a format."""

    def __init__(self, format: Format, data: bytes) -> None:
        self._format = format
        self._data = data
        image = self._open()
        super().__init__(format.name, image.size, read_exif(image))
        self._unread: ImageFile.ImageFile | None = image
        self._inspect(image)

    def decode(self, scale: int) -> Raster:
        with allowing_pixels(prod(self.size)):
            image = self._loaded(scale)
        # The maximum of a PGM file is at most 65535, and Pillow stretches it to that.
        bits = 16 if (self.format, image.mode) == ("PNM", "I") else None
        return Raster(image, self.orientation, scale, bits)

    def _loaded(self, scale: int) -> ImageFile.ImageFile:
        image, self._unread = self._unread or self._open(), None
        self._prepare(image, scale)
        try:
            image.load()
        except MemoryError, Image.DecompressionBombError:
            raise
        except Exception as error:
            image.close()
            image = self._salvage(scale)
            if _is_blank(image, scale):
                raise MediaError(f"the {self.format} data is cut off or corrupt") from error
            self.flag_damage(INCOMPLETE)
        return image

    def _open(self) -> ImageFile.ImageFile:
        return open_image(self._format, Content(self._data))

    def _inspect(self, image: ImageFile.ImageFile) -> None:
        """Learn the rest of what can be known without decoding."""
        if self.format == "PSD":  # its "frames" are the layers of one picture
            return
        if self.format in ("GIF", "TIFF"):  # counting walks the file, and may stop anywhere in it
            image = self._open()
        try:
            self.frames = max(1, getattr(image, "n_frames", 1))
        except Exception:
            self.frames = image.tell() + 1
            self.flag_damage("the file is cut off or corrupt after its first frame")

    def _prepare(self, image: ImageFile.ImageFile, scale: int) -> None:
        """Set up the image for loading."""

    def _salvage(self, scale: int) -> ImageFile.ImageFile:
        """The rows that decode before loading fails."""
        image = self._open()
        self._prepare(image, scale)
        image.im = Image.new(image.mode, image.size).im  # Pillow discards only memory that it allocated.
        with suppress(Exception):
            image.load()
        image.tile = []
        return image


def open_image(format: Format, stream: IO[bytes]) -> ImageFile.ImageFile:
    """Read a header with the one plugin for its format.

    `Image.open` would import other plugins, and apply a process-wide pixel limit in place of ours.
    """
    module, _, name = format.reader.rpartition(".")
    image: ImageFile.ImageFile = getattr(import_module(module), name)(stream)
    # Viewers ignore an orientation that only XMP states, but Pillow would use it.
    image.info.pop("xmp", None)
    image.info.pop("XML:com.adobe.xmp", None)
    return image


def _is_blank(image: Image.Image, scale: int) -> bool:
    """Whether a failed decoder left only filler below its first blocks, which it may make up."""
    with suppress(Exception):  # or not even that
        core = image.im.crop((0, min(image.height // 2, _FIRST_ROWS // scale), *image.size))
        if image.mode.startswith("I;16"):
            return core.getbbox(False) is None
        extremes = (core.getband(band).getextrema() for band in range(core.bands))
        return all(low == high for low, high in extremes)
    return True
