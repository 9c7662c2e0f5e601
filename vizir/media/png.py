"""PNG: metadata that follows the pixels, or that keeps Pillow from reaching them."""

import struct
import zlib
from collections.abc import Iterator

from PIL import ImageFile

from vizir.media.formats import Format
from vizir.media.sources import INCOMPLETE, Encoded

_SIGNATURE_BYTES = 8
_ESSENTIAL = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_TEXT = (b"tEXt", b"zTXt", b"iTXt")


class Png(Encoded):
    def __init__(self, format: Format, data: bytes) -> None:
        try:
            super().__init__(format, data)
        except SyntaxError, ValueError:
            # Pillow gives up over one bad checksum, or the megabytes of text that some editors add.
            chunks = [(kind, chunk, _is_intact(chunk)) for kind, chunk in _chunks(data)]
            kept = [
                chunk
                for kind, chunk, intact in chunks
                if kind in _ESSENTIAL or (intact and kind not in _TEXT)
            ]
            super().__init__(format, b"".join([data[:_SIGNATURE_BYTES], *kept]))
            if not all(intact for _, _, intact in chunks):
                self.flag_damage("part of the metadata is corrupt")

    def _open(self) -> ImageFile.ImageFile:
        image = super()._open()
        for kind, chunk in _chunks(self._data):
            if kind == b"eXIf":
                image.info.setdefault("exif", bytes(chunk[8:-4]))
        return image

    def _inspect(self, image: ImageFile.ImageFile) -> None:
        super()._inspect(image)
        if not any(kind == b"IEND" for kind, _ in _chunks(self._data)):
            self.flag_damage(INCOMPLETE)


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each chunk's kind, and the whole of it: length, kind, content and checksum."""
    position, view = _SIGNATURE_BYTES, memoryview(data)
    while position + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        if not kind.isalpha():
            return
        yield kind, view[position : position + length + 12]
        if kind == b"IEND":
            return
        position += length + 12


def _is_intact(chunk: memoryview) -> bool:
    return zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:])
