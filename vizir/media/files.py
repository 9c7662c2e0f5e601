"""Reading a picture file and choosing its decoder."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from PIL import Image

from vizir.errors import MediaError, NotFoundError, SkippedMediaError, VizirError
from vizir.media.formats import HEAD_BYTES, JPEG, PNG, RAW, TIFF, Format, identify, require_decoder
from vizir.media.jpeg import Jpeg
from vizir.media.png import Png
from vizir.media.quiet import caught_warnings
from vizir.media.sources import Encoded, Source

# Four channels of doubles. A file longer than this for each pixel allowed is refused unread.
_MAX_BYTES_PER_PIXEL = 32
_METADATA_BYTES = 2**26


def read_file(path: str, name: str, max_pixels: int) -> bytes:
    try:
        # Without O_NONBLOCK, opening a named pipe waits for a writer.
        flags = getattr(os, "O_NONBLOCK", 0)
        with open(path, "rb", buffering=0, opener=lambda path, mode: os.open(path, mode | flags)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise MediaError("not a regular file")
            identify(name, file.read(HEAD_BYTES))  # before reading what may be hours of video
            if status.st_size > max_pixels * _MAX_BYTES_PER_PIXEL + _METADATA_BYTES:
                raise SkippedMediaError(f"the file is too long for the limit of {max_pixels:,} pixels")
            file.seek(0)
            return file.readall()
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:  # ValueError: a NUL in the name
        raise NotFoundError("no such file") from error
    except IsADirectoryError as error:
        raise MediaError("a folder, not a picture") from error
    except OSError as error:
        raise MediaError(f"cannot be read: {error.strerror}") from error


def open_data(data: bytes, name: str) -> Source:
    format, stray = identify(name, data)
    with decoding(format.name):
        source = _source(format, data[stray:])
    if stray:
        source.flag_damage("there are stray bytes before the picture")
    return source


@contextmanager
def decoding(format: str) -> Iterator[None]:
    """Silence a decoder's warnings, and turn whatever it raises into a `MediaError`."""
    try:
        with caught_warnings():
            yield
    except VizirError:
        raise
    except MemoryError as error:
        raise MediaError("there is not enough memory to decode it") from error
    except Image.DecompressionBombError as error:
        raise SkippedMediaError(f"it has more pixels than the {format} decoder accepts") from error
    except ImportError as error:
        raise SkippedMediaError(f"the {format} decoder cannot be loaded: {error}") from error
    except Exception as error:
        raise MediaError(f"the {format} data is cut off, corrupt or of an unsupported kind") from error


def _source(format: Format, data: bytes) -> Source:
    if format is JPEG:
        return Jpeg(format, data)
    if format is PNG:
        return Png(format, data)
    if format not in (TIFF, RAW):
        return Encoded(format, data)

    from vizir.media import tiff

    if format is RAW or tiff.holds_raw(tiff.first_directory(BytesIO(data))):
        require_decoder(RAW)
        from vizir.media.raw import open_raw

        if source := open_raw(data):
            return source
        if identify("", data)[0] is not TIFF:
            raise MediaError("the RAW data is corrupt, or from a camera that is not supported")
    return tiff.open_tiff(data, tiff.first_directory(BytesIO(data)))
