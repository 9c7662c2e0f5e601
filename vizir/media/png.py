"""PNG: finding metadata that follows the pixels without decoding them."""

import struct
from collections.abc import Iterator

from PIL import ImageFile

from vizir.media.sources import Encoded


class Png(Encoded):
    def _open(self) -> ImageFile.ImageFile:
        image = super()._open()
        self._complete = False
        for kind, start, end in _chunks(self._data):
            if kind == b"eXIf":
                image.info.setdefault("exif", self._data[start:end])
            elif kind == b"IEND":
                self._complete = True
                break
        return image

    def _inspect(self, image: ImageFile.ImageFile) -> None:
        super()._inspect(image)
        if not self._complete:
            self.flag_damage("the file is cut off or corrupt: part of the picture may be missing")


def _chunks(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    position = 8
    while position + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        yield kind, position + 8, position + 8 + length
        position += length + 12
