"""Choosing the decoder for the content of a file."""

from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image

from vizir.errors import MediaError, SkippedMediaError, VizirError
from vizir.media.formats import JPEG, PNG, RAW, TIFF, Format, identify, require_decoder
from vizir.media.jpeg import Jpeg
from vizir.media.png import Png
from vizir.media.quiet import caught_warnings
from vizir.media.sources import Content, Encoded, Source
lazy from vizir.media import tiff
lazy from vizir.media.raw import open_raw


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

    if format is RAW or tiff.holds_raw(tiff.first_directory(Content(data))):
        require_decoder(RAW)
        if source := open_raw(data):
            return source
        if identify("", data)[0] is not TIFF:
            raise MediaError("the RAW data is corrupt, or from a camera that is not supported")
    return tiff.open_tiff(data, tiff.first_directory(Content(data)))
